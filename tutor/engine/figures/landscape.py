"""The panels that show the loss over the parameters: the contour map, and slices through it."""

import math
from functools import lru_cache

import torch
from torch import Tensor

from tutor.engine.core.data import tensor
from tutor.engine.core.objective import Objective, curvature, loss
from tutor.engine.figures.scene_runs import Stage, Trace
from tutor.engine.preparation import PreparedData
from tutor.protocol.figure import Axis, Figure, Role, Series
from tutor.protocol.numerals import show

CONTOURS = 7
# Beyond this ratio of the axes' spans, one scale for both would leave only a sliver in view.
MOST_UNEQUAL = 5
_ARROWS: tuple[tuple[int, Role, str], ...] = ((1, "miss", "∇L"), (-1, "best", "−∇L"))


def pair(stage: Stage) -> tuple[int, int]:
    count = len(stage.anchor)
    first, second = stage.scene.pair or (0, count - 1)
    return first % count, second % count


def spans(stage: Stage) -> tuple[list[float], list[float]]:
    """The middle and half-width of each parameter's axis: the start and the best fit both show."""
    return _spans(stage.prepared, stage.objective, tuple(stage.anchor.tolist()))


@lru_cache(maxsize=8)
def _spans(
    prepared: PreparedData, objective: Objective, start: tuple[float, ...]
) -> tuple[list[float], list[float]]:
    rows, best, anchor = prepared.train.reduced, prepared.best, tensor(start)
    at_start, at_best, at_zero = loss(rows, torch.stack([anchor, best, 0 * best]), objective)
    rise = torch.maximum(at_start - at_best, 0.1 * at_zero)
    steepness = curvature(rows, objective).diagonal()
    natural = (2 * rise / steepness).sqrt().nan_to_num(1, 1, 1) if rise > 0 else 1 + 0 * best
    # Descent first drops to the valley's floor along the steepest axis, so that place shows too.
    floor, steepest = anchor.clone(), int(steepness.argmax())
    floor[steepest] -= _above_lowest(prepared, anchor, steepest)
    low, high = torch.stack([best, anchor, floor]).aminmax(dim=0)
    return ((low + high) / 2).tolist(), torch.maximum(0.75 * (high - low), 0.45 * natural).tolist()


def _above_lowest(prepared: PreparedData, theta: Tensor, index: int) -> float:
    """How far that parameter is beyond the lowest point of its slice."""
    row = curvature(prepared.train.reduced)[index]
    return (row @ (theta - prepared.best) / row[index]).nan_to_num(0, 0, 0).item()


def map_axes(stage: Stage) -> tuple[Axis, Axis]:
    middle, half = spans(stage)
    names = stage.prepared.parameter_names
    x, y = (Axis(names[i], middle[i] - half[i], middle[i] + half[i]) for i in pair(stage))
    return stage.axes("map", x, y)


def map_panel(stage: Stage) -> Figure:
    i, j = pair(stage)
    if i == j:
        return slice_panel(stage, 0)
    x, y = map_axes(stage)
    equal = 1 / MOST_UNEQUAL <= (x.high - x.low) / (y.high - y.low) <= MOST_UNEQUAL
    equal &= stage.shows("gradient") or "map" not in stage.scene.limits
    series = [_contours(stage, x, y)]
    # A run in other units, or of another model, has no place on this map.
    alike = [trace for trace in stage.traces if trace.prepared is stage.prepared]
    for trace in reversed(alike):
        path = _path(trace)
        if trace.gone_wrong:  # once it has left, its later swings would only flood the map
            gone = (path[:, i] < x.low) | (path[:, i] > x.high)
            gone |= (path[:, j] < y.low) | (path[:, j] > y.high)
            path = path[gone.cumsum(dim=0) <= 3]
        across, up = path[:, i].tolist(), path[:, j].tolist()
        series.append(Series("line", across, up, trace.role, moves=True))
    here, slope = stage.main.theta.tolist(), stage.gradient.tolist()
    if stage.shows("gradient") and equal and math.hypot(slope[i], slope[j]) > 1e-9:
        for sign, role, name in _ARROWS:
            across, up = [here[i], sign * slope[i]], [here[j], sign * slope[j]]
            series.append(Series("arrow", across, up, role, "", name, moves=True))
    for trace in reversed(alike):
        end = trace.theta.tolist()
        look = trace.role, trace.glyph, stage.legend(trace) if trace.run.steps else ""
        series.append(Series("points", [end[i]], [end[j]], *look, moves=True))
    if stage.shows("exact"):  # last, so that a run that has arrived does not hide it
        best = stage.prepared.best.tolist()
        series.append(Series("points", [best[i]], [best[j]], "best", "★", "exact", moves=True))
    if stage.shows("gradient") and not equal:  # they would not look square to the contours
        y = Axis(f"{y.label} (no arrows: the scales differ)", y.low, y.high)
    return Figure(x, y, series, _map_summary(stage, alike), equal)


def _path(trace: Trace) -> Tensor:
    path = trace.run.path[trace.played()]
    if trace.problem.method != "coordinate" or len(path) < 2:
        return path
    # A sweep moves one parameter at a time, which draws a staircase.
    moved = torch.ones(path.shape[1], path.shape[1]).tril().bool()
    corners = torch.where(moved, path[1:, None], path[:-1, None])
    return torch.cat([path[:1], corners.flatten(0, 1)])


def _contours(stage: Stage, x: Axis, y: Axis) -> Series:
    """Exact ellipses, since the loss is quadratic. Other parameters are held where they are."""
    both = list(pair(stage))
    units = stage.anchor.new_tensor([x.high - x.low, y.high - y.low]) / 2
    whole = curvature(stage.rows, stage.objective)
    bowl = whole[both][:, both] * units * units[:, None]
    held = stage.main.theta - stage.prepared.best
    held[both] = 0
    pull = (whole[both] @ held * units).nan_to_num(0, 0, 0)
    if not bowl.isfinite().all() or not bowl.any():
        return Series("line", [], [], "guide")
    centre = stage.prepared.best[both] - torch.linalg.pinv(bowl, hermitian=True) @ pull * units
    steepness, directions = torch.linalg.eigh(bowl)
    # A redundant column makes the valley endless; a very long ellipse looks the same.
    radii = (steepness[-1] / steepness.clamp(min=steepness[-1] / 40**2)).sqrt()
    angles = torch.linspace(0, 2 * math.pi, 65, dtype=torch.float64)
    ring = torch.stack([angles.cos(), angles.sin()], dim=1) * radii @ directions.T * units
    ring = torch.cat([ring, ring[:1] * math.nan])
    sizes = 0.12 * torch.arange(1, CONTOURS + 1, dtype=torch.float64) ** 1.55
    points = (centre + sizes[:, None, None] * ring).flatten(0, 1)
    return Series("line", points[:, 0].tolist(), points[:, 1].tolist(), "guide")


def _map_summary(stage: Stage, traces: list[Trace]) -> str:
    def place(theta: Tensor) -> str:
        return f"({', '.join(show(theta[k].item(), 3) for k in pair(stage))})"

    names = ", ".join(stage.prepared.parameter_names[k] for k in pair(stage))
    told = [f"A map of the loss over ({names}): rings of equal loss around one lowest point."]
    for trace in traces:
        start = f"goes from {place(trace.run.path[0])} to" if trace.at else "is at"
        told.append(f"{stage.legend(trace) or 'The point'} {start} {place(trace.theta)}.")
    if stage.shows("gradient"):
        told.append(f"The downhill arrow points along {place(-stage.gradient)}.")
    if stage.shows("exact"):
        told.append(f"The lowest point is {place(stage.prepared.best)}.")
    return " ".join(told)


def slice_axis(stage: Stage, index: int) -> Axis:
    """From the start to as far beyond the slice's lowest point."""
    away = _above_lowest(stage.prepared, stage.anchor, index)
    lowest = stage.anchor[index].item() - away
    half = max(1.45 * abs(away), spans(stage)[1][index])
    return Axis(stage.prepared.parameter_names[index], lowest - half, lowest + half)


def slice_panel(stage: Stage, index: int) -> Figure:
    theta, h = stage.main.theta, stage.scene.problem.h
    here, slope = theta[index].item(), stage.gradient[index].item()

    def along(values: list[float], through: Tensor = theta) -> list[float]:
        thetas = through.repeat(len(values), 1)
        thetas[:, index] = theta.new_tensor(values)
        return stage.loss(thetas).tolist()

    x = slice_axis(stage, index)
    names = stage.prepared.parameter_names
    held = (
        f", {names[1 - abs(index)]} held at {show(theta[1 - abs(index)].item(), 3)}"
        if len(names) == 2
        else ""
    )
    top = max(along([x.low, x.high], stage.anchor))
    x, y = stage.axes("slice-b" if index else "slice-w", x, Axis(f"loss{held}", -0.04 * top, top))
    across = torch.linspace(x.low, x.high, 49, dtype=torch.float64).tolist()
    up, (level,) = along(across), along([here])
    series = [Series("line", across, up, "data")]
    if stage.shows("tangent"):
        ends = [here - (x.high - x.low) / 4, here + (x.high - x.low) / 4]
        heights = [level + slope * (end - here) for end in ends]
        series.append(Series("line", ends, heights, "second", "", "tangent", moves=True))
    if stage.shows("chord"):
        ends = [here - h, here + h]
        series.append(Series("line", ends, along(ends), "third", moves=True))
        series.append(
            Series("points", ends, along(ends), "third", "■", f"{x.label} ± h", moves=True)
        )
    series.append(Series("points", [here], [level], "main", "◆", moves=True))
    side = (
        "on its left wall"
        if slope < -1e-9
        else "on its right wall"
        if slope > 1e-9
        else "at its bottom"
    )
    summary = f"The loss along {x.label} is a U shape. {x.label} = {show(here, 3)} is {side}."
    return Figure(x, y, series, summary)
