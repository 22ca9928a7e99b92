"""The panels that show examples: the data with its line, and the residuals."""

from functools import lru_cache
from typing import NamedTuple

import torch
from msgspec.structs import replace
from torch import Tensor

from tutor.engine import preparation
from tutor.engine.core.model import predict
from tutor.engine.figures.scene_runs import Stage, Trace, broken, padded
from tutor.engine.preparation import PreparedData
from tutor.protocol.figure import Axis, Figure, Series
from tutor.protocol.numerals import plural, show

FEW = 12
ALL_DRAWN = 400
MOST_MOVING = 60
MOST_SQUARES = 8
_CELLS = (64, 24)


class Cloud(NamedTuple):
    """The rows that stand for all the rest."""

    drawn: Tensor
    moving: Tensor  # the few whose residuals are drawn on every frame
    points: Series
    x: Axis
    y: Axis


@lru_cache(maxsize=8)
def cloud(prepared: PreparedData) -> Cloud:
    x, y = prepared.x[:, 0], prepared.y
    drawn = _one_per_cell(x, y) if len(y) > ALL_DRAWN else torch.arange(len(y))
    moving = torch.linspace(0, len(y) - 1, min(len(y), MOST_MOVING), dtype=torch.float64).long()
    points = Series(
        "points", x[drawn].tolist(), y[drawn].tolist(), "data", "●" if len(y) <= FEW else "•"
    )
    names = prepared.examples
    return Cloud(
        drawn, moving, points, _axis(names.inputs[0], x, 0.08), _axis(names.target, y, 0.15)
    )


def _one_per_cell(x: Tensor, y: Tensor) -> Tensor:
    """One row for each occupied cell of a coarse grid, so that no outlier is lost."""
    cell = torch.zeros(len(y), dtype=torch.long)
    for values, count in zip((x, y), _CELLS, strict=True):
        low, span = values.min(), (values.max() - values.min()).clamp(min=1e-300)
        cell = cell * count + ((values - low) / span * (count - 1)).round().long()
    rows = torch.full((_CELLS[0] * _CELLS[1],), -1).scatter_(0, cell, torch.arange(len(y)))
    return rows[rows >= 0]


def _axis(label: str, values: Tensor, room: float) -> Axis:
    low, high = values.min().item(), values.max().item()
    # The origin explains the bias, so it is shown if near; for a few points, if not too far.
    if abs(low + high) <= (5 if len(values) <= FEW else 2) * (high - low):
        low, high = min(low, 0), max(high, 0)
    return padded(label, low, high, room)


def _predicted(trace: Trace, x: Tensor, theta: Tensor | None = None) -> Tensor:
    design = trace.prepared.rows(x, x[:, 0]).design
    return predict(design, trace.theta if theta is None else theta)


def _fit(stage: Stage, trace: Trace, x: Axis, theta: Tensor | None = None) -> tuple[Tensor, Tensor]:
    across = torch.linspace(
        x.low, x.high, 2 if trace.prepared.degree == 1 else 100, dtype=torch.float64
    )
    in_own_units = across * (trace.problem.scale / stage.main.problem.scale)
    return across, _predicted(trace, in_own_units[:, None], theta)


def data_axes(stage: Stage) -> tuple[Axis, Axis]:
    problem = stage.scene.problem  # a moved example must not drag the axes with it
    still = cloud(
        preparation.data_for(replace(problem, edits=())) if problem.edits else stage.prepared
    )
    return stage.axes("data", still.x, still.y)


def data_panel(stage: Stage) -> Figure:
    prepared, main = stage.prepared, stage.main
    if prepared.x.shape[1] > 1:
        return _against_target(stage)
    x, y = data_axes(stage)
    dots, series = cloud(prepared), []
    if stage.shows("baseline"):
        level = prepared.y.mean().item()
        series.append(Series("line", [x.low, x.high], [level] * 2, "guide", "○", "baseline"))
    if stage.shows("exact"):
        across, up = _fit(stage, main, x, prepared.best)
        series.append(Series("line", across.tolist(), up.tolist(), "best", "★", "exact"))
    if stage.shows("squares") or stage.shows("residuals"):
        series.append(_misses(stage, dots.moving))
    for trace in reversed(stage.traces if stage.shows("line") else []):
        across, up = _fit(stage, trace, x)
        look = trace.role, trace.glyph, stage.legend(trace)
        series.append(Series("line", across.tolist(), up.tolist(), *look, moves=True))
    series.append(dots.points)
    if stage.scene.point is not None:
        row = stage.scene.point % len(prepared.y)
        series.append(
            Series("points", [prepared.x[row, 0].item()], [prepared.y[row].item()], "best", "◎")
        )
    return Figure(x, y, series, _data_summary(stage))


def _misses(stage: Stage, rows: Tensor) -> Series:
    squares, count = stage.shows("squares"), len(stage.prepared.y)
    if squares and len(rows) > MOST_SQUARES:  # more would merge into one blot
        spaced = torch.linspace(0, len(rows) - 1, MOST_SQUARES).round().long()
        rows = rows[stage.prepared.x[rows, 0].argsort()][spaced]
    x, y = stage.prepared.x[rows], stage.prepared.y[rows]
    predicted = _predicted(stage.main, x)
    if squares:
        across, up = x[:, 0].repeat_interleave(2), torch.stack([y, predicted], dim=1).flatten()
        name = f"r², for {len(rows)} of {count:,}" if len(rows) < count else "r²"
        return Series("squares", across.tolist(), up.tolist(), "miss", "□", name, moves=True)
    return Series("line", broken(x[:, 0], x[:, 0]), broken(y, predicted), "miss", moves=True)


def _data_summary(stage: Stage) -> str:
    prepared = stage.prepared
    points = cloud(prepared).points
    ends = [points.x.index(min(points.x)), points.x.index(max(points.x))]
    listed = range(len(points.x)) if len(points.x) <= 6 else ends
    pairs = [f"({show(points.x[i], 3)}, {show(points.y[i], 3)})" for i in listed]
    where = ", ".join(pairs) if len(points.x) <= 6 else f"from {pairs[0]} to {pairs[1]}"
    names = prepared.examples
    told = [
        f"{names.target} against {names.inputs[0]}, {plural(len(prepared.y), 'point')}: {where}."
    ]
    across = prepared.x.new_tensor([[points.x[i]] for i in ends])
    for trace in stage.traces if stage.shows("line") else []:
        left, right = (show(value, 3) for value in _predicted(trace, across).tolist())
        name = f" ({stage.legend(trace)})" if stage.legend(trace) else ""
        told.append(f"The fit{name} goes from {left} at the left to {right} at the right.")
    return " ".join(told)


def _sample(stage: Stage) -> tuple[Tensor, Tensor, str]:
    """Targets and predictions of the rows that are drawn afresh, and a word on how many."""
    prepared, dots = stage.prepared, cloud(stage.prepared)
    rows = dots.drawn if len(prepared.y) <= ALL_DRAWN or stage.scene.at is None else dots.moving
    note = "" if len(rows) == len(prepared.y) else f" ({len(rows)} of the rows)"
    return rows, _predicted(stage.main, prepared.x[rows]), note


def _against_target(stage: Stage) -> Figure:
    """With several features there is no one x, so each prediction is set against its target."""
    rows, predicted, note = _sample(stage)
    y, target = cloud(stage.prepared).y, stage.prepared.y[rows]
    series = [
        Series("line", [y.low, y.high], [y.low, y.high], "guide", label="perfect"),
        Series("points", target.tolist(), predicted.tolist(), "main", "•", moves=True),
    ]
    worst = show((target - predicted).abs().max().item(), 3)
    summary = f"Predictions against {y.label}{note}. The largest miss is {worst}."
    return Figure(y, Axis(f"prediction{note}", y.low, y.high), series, summary)


def residuals_panel(stage: Stage) -> Figure:
    prepared = stage.prepared
    rows, predicted, note = _sample(stage)
    misses = prepared.y[rows] - predicted
    across, x = prepared.x[rows, 0], cloud(prepared).x
    if prepared.x.shape[1] > 1:
        across, x = predicted, replace(cloud(prepared).y, label="prediction")
    reach = 1.2 * misses.nan_to_num(0, 0, 0).abs().max().item()
    x, y = stage.axes("residuals", x, Axis(f"residual{note}", -reach, reach))
    series = [
        Series("line", [x.low, x.high], [0, 0], "guide"),
        Series("points", across.tolist(), misses.tolist(), "miss", "•", moves=True),
    ]
    thirds = [part for part in misses[across.argsort()].tensor_split(3) if len(part)]
    means = ", ".join(show(part.mean().item(), 2) for part in thirds)
    return Figure(x, y, series, f"Residuals against {x.label}. Left to right they average {means}.")
