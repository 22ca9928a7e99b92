"""The numbers under the live view: where the point is, and the arithmetic that took it there."""

from functools import lru_cache
from itertools import islice

from torch import Tensor

from tutor.engine import preparation
from tutor.engine.core.objective import central_difference, gradient
from tutor.engine.figures.curves import difference_errors
from tutor.engine.figures.landscape import pair
from tutor.engine.figures.scene_runs import Stage
from tutor.protocol.numerals import operand, plural, show
from tutor.protocol.problem import Problem


def position(stage: Stage) -> str:
    main, names = stage.main, stage.prepared.parameter_names
    parts = [f"{names[k]} = {show(main.theta[k].item(), 4)}" for k in sorted(set(pair(stage)))]
    parts += ["standardized"] * main.problem.standardize
    unit = "sweep" if main.problem.method == "coordinate" else "update"
    return "   ".join([f"{unit} {main.at} of {main.problem.steps}"] * bool(main.run.steps) + parts)


def readout(stage: Stage) -> list[str]:
    main, shown, parts = stage.main, sorted(set(pair(stage))), []
    if stage.shows("loss"):
        parts.append(f"loss = {show(main.run.losses[main.at].item(), 4)}")
    if stage.shows("gradient"):
        parts.append(f"∇L = ({', '.join(show(stage.gradient[k].item(), 4) for k in shown)})")
    elif stage.shows("tangent"):
        index = -1 if "slice-w" not in stage.scene.panels else 0
        parts.append(f"slope = {show(stage.gradient[index].item())}")
    lines = ["   ".join(parts)] if parts else []
    if stage.shows("change"):
        lines.append(_change(stage))
    elif "difference" in stage.scene.panels:
        lines = _difference(stage)
    elif main.run.steps:
        lines.append(_arithmetic(stage, shown))
    return lines


def _change(stage: Stage) -> str:
    rate, theta = stage.scene.problem.rate, stage.main.run.path[0]
    slopes = gradient(stage.rows, theta, stage.objective)
    step = -rate * slopes
    predicted, real = slopes @ step, stage.loss(theta + step) - stage.loss(theta)
    return (
        f"a step of η = {show(rate)}:   predicted ΔL = {show(predicted.item(), 4)}"
        f"   real ΔL = {show(real.item(), 4)}"
    )


def _difference(stage: Stage) -> list[str]:
    h, theta = stage.scene.problem.h, stage.main.theta
    estimate = central_difference(stage.prepared.train, theta, h, stage.objective)[0].item()
    on_loss, on_curve = difference_errors(stage, h)
    return [
        f"estimate = {show(estimate, 12)}   formula = {show(stage.gradient[0].item(), 12)}",
        f"error on the loss = {show(on_loss, 2)}   on e^w = {show(on_curve, 2)}",
    ]


@lru_cache(maxsize=4)
def _batches(problem: Problem, count: int, steps: int) -> list[Tensor | slice]:
    return list(islice(preparation.batches(problem, count), steps))


def _arithmetic(stage: Stage, shown: list[int]) -> str:
    main, names = stage.main, stage.prepared.parameter_names
    problem, run = main.problem, main.run
    if main.at == run.steps and run.status == "unstable":
        return (
            f"Unstable: stopped for safety after {plural(run.steps, 'update')}. This is not a fit."
        )
    if not main.at:
        return "Nothing has been updated yet."
    old, new = run.path[main.at - 1].tolist(), main.theta.tolist()
    if problem.method == "coordinate":
        return "   then ".join(f"{names[k]}: {show(old[k], 4)} → {show(new[k], 4)}" for k in shown)
    rows, lead = stage.rows, ""
    if problem.method != "batch":
        batch = _batches(problem, rows.count, run.steps)[main.at - 1]
        rows = stage.prepared.train.take(batch)
        lead = (
            f"row {batch.stop}: " if isinstance(batch, slice) else f"{plural(rows.count, 'row')}: "
        )
    slopes = gradient(rows, run.path[main.at - 1], stage.objective).tolist()
    return lead + "   ".join(
        f"{names[k]} ← {show(old[k], 3)} − {show(problem.rate, 3)}·{operand(slopes[k], 3)}"
        f" = {show(new[k], 3)}"
        for k in shown
    )
