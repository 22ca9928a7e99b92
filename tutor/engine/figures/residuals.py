"""The panels that show how a fit misses: its residuals, and its predictions against the targets."""

from msgspec.structs import replace
from torch import Tensor

from tutor.engine.figures.cloud import ALL_DRAWN, cloud, dot, feature, kind_of_dots, predicted
from tutor.engine.figures.scene_runs import SceneRuns
from tutor.protocol.figure import Axis, Figure, Series
from tutor.protocol.numerals import round_step, show


def _sample(shown: SceneRuns) -> tuple[Tensor, Tensor, str]:
    """The rows that are drawn afresh, their predictions, and a word on how many they are."""
    prepared, dots = shown.prepared, cloud(shown)
    rows = dots.drawn if len(prepared.y) <= ALL_DRAWN or shown.scene.at is None else dots.moving
    note = "" if len(rows) == len(prepared.y) else f" ({len(rows)} of the rows)"
    return rows, predicted(prepared, prepared.x[rows], shown.main.theta), note


def _beyond(axis: Axis) -> list[float]:
    span = axis.high - axis.low
    return [axis.low - span, axis.high + span]


def predictions_panel(shown: SceneRuns) -> Figure:
    rows, predictions, note = _sample(shown)
    x, targets = cloud(shown).y, shown.prepared.y[rows]
    series = [
        Series("line", _beyond(x), _beyond(x), "best", label="perfect"),
        Series(kind_of_dots(rows), targets.tolist(), predictions.tolist(), "main", dot(shown)),
    ]
    worst = show((targets - predictions).abs().max().item(), 3)
    summary = f"Predictions against {x.label}{note}. The largest miss is {worst}."
    y = replace(x, label=f"prediction{note}")
    return Figure(*shown.axes("predictions", x, y), series, summary)


def residuals_panel(shown: SceneRuns) -> Figure:
    prepared = shown.prepared
    rows, predictions, note = _sample(shown)
    misses = prepared.y[rows] - predictions
    across, x = prepared.x[rows, feature(shown)], cloud(shown).x
    if prepared.x.shape[1] > 1 and shown.scene.feature is None:
        across, x = predictions, replace(cloud(shown).y, label="prediction")
    reach = misses.nan_to_num(0, 0, 0).abs().max().item()
    if 1e-290 < reach < 1e290:  # round, so that it mostly holds still while the line moves
        step = round_step(reach / 4)
        reach = (reach // step + 1) * step
    x, y = shown.axes("residuals", x, Axis(f"residual{note}", -reach, reach))
    series = [
        Series("line", _beyond(x), [0, 0], "main"),
        Series(kind_of_dots(rows), across.tolist(), misses.tolist(), "miss", dot(shown)),
    ]
    thirds = [part for part in misses[across.argsort()].tensor_split(3) if len(part)]
    means = ", ".join(show(part.mean().item(), 2) for part in thirds)
    return Figure(x, y, series, f"Residuals against {x.label}. Left to right they average {means}.")
