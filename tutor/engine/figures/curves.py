"""The panels that show a quantity as something changes: loss curves, and the error against h."""

import math

import torch
from torch import Tensor

from tutor.engine.core.objective import central_difference
from tutor.engine.figures.scene_runs import Stage, Trace
from tutor.protocol.figure import Axis, Figure, Series
from tutor.protocol.numerals import show

SMALLEST_ERROR = 1e-17


def _epochs_per_update(trace: Trace) -> float:
    count = trace.prepared.train.count
    sizes = {"sgd": 1, "minibatch": trace.problem.batch_size}
    return 1 / math.ceil(count / sizes.get(trace.problem.method, count))


def curve_panel(stage: Stage) -> Figure:
    by_epoch, log = stage.shows("epochs"), stage.shows("log")
    series, told, longest = [], [], 1.0
    for trace in stage.traces:
        unit = _epochs_per_update(trace) if by_epoch else 1
        played, losses = trace.played(), trace.run.losses
        across, up = (played.double() * unit).tolist(), losses[played].tolist()
        longest = max(longest, trace.problem.steps * unit)
        look = trace.role, trace.glyph, stage.legend(trace)
        series.append(Series("points", across[-1:], up[-1:], *look[:2], moves=True))
        series.append(Series("line", across, up, *look, moves=True))
        quarters = sorted({trace.at * part // 4 for part in range(5)})
        steps = ", ".join(f"{show(losses[k].item(), 3)} after {k}" for k in quarters)
        told.append(f"{stage.legend(trace) or 'The loss'}: {steps}.")
    y = _loss_axis(stage, log)
    if stage.shows("exact"):
        floor = stage.loss(stage.prepared.best).item()
        series.append(Series("line", [0, longest], [floor, floor], "best", "", "least possible"))
    x = Axis("epochs" if by_epoch else "updates", 0, longest, whole=True)
    summary = f"The loss after so many updates. {' '.join(told)}"
    return Figure(*stage.axes("curve", x, y), series[::-1], summary)


def _loss_axis(stage: Stage, log: bool) -> Axis:
    """Chosen from the whole of every run, so that it holds still while they play."""
    losses = torch.cat([trace.run.losses for trace in stage.traces]).nan_to_num(0, 0, 0)
    highest = losses.max().item()
    if log:
        return Axis(
            "loss (log)", max(losses.min().item(), 1e-20 * highest) / 1.5, highest * 1.5, True
        )
    start = max(trace.run.losses[0].item() for trace in stage.traces)
    return Axis("loss", 0, 1.05 * min(highest, 4 * start))  # a diverging run leaves by the top


def difference_errors(stage: Stage, h: float) -> tuple[float, float]:
    """How far a central difference is from the true slope: on the loss, and on the curve e^w."""
    theta = stage.main.theta
    estimate = central_difference(stage.prepared.train, theta, h, stage.objective)[0]
    w: Tensor = theta[0]
    curved = ((w + h).exp() - (w - h).exp()) / (2 * h) - w.exp()
    return abs((estimate - stage.gradient[0]).item()), abs(curved.item())


def difference_panel(stage: Stage) -> Figure:
    h = stage.scene.problem.h
    sizes = [10 ** (power / 2) for power in range(-30, 1)]
    errors = [[max(e, SMALLEST_ERROR) for e in difference_errors(stage, s)] for s in [*sizes, h]]
    on_loss, on_curve = (list(column) for column in zip(*errors[:-1], strict=True))
    series = [
        Series("line", sizes, on_curve, "second", "■", "e^w"),
        Series("line", sizes, on_loss, "main", "◆", "the loss"),
        Series("points", [h, h], errors[-1], "best", "◎", moves=True),
    ]
    table = "; ".join(
        f"h = {show(sizes[k], 1)}: {show(on_loss[k], 1)} and {show(on_curve[k], 1)}"
        for k in (30, 20, 10, 0)
    )
    summary = f"The error of a central difference, on the loss and on e^w. {table}."
    return Figure(Axis("h", 5e-16, 2, True), Axis("error", 5e-18, 10, True), series, summary)
