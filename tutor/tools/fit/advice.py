"""Says, from the data, why a run went as it did and what to try next."""

import math

import torch

from tutor.app.course.page import Note
from tutor.engine.core import evaluation
from tutor.engine.core.objective import OBJECTIVES, loss
from tutor.engine.core.optimizers import column_lengths
from tutor.protocol.numerals import plural, round_rate, show
from tutor.tools.fit.fit import Fit, rows_per_update, safe_rate

NARROW = 100  # a valley this many times steeper across than along makes descent crawl


def advice(fit: Fit) -> list[Note]:
    notes = []
    if not fit.prepared.has_one_best:
        notes.append(Note(_redundancy(fit), "near", "The parameters are not unique"))
    if fit.run.status in ("unstable", "diverging"):
        notes.append(Note(_blow_up(fit), "bad", "This is not a fit"))
    elif fit.run.status == "finished":
        notes.append(_progress(fit))
    return notes


def _flattest(fit: Fit) -> list[str]:
    """The columns that come nearest to cancelling one another."""
    rows = fit.prepared.train.reduced
    direction = torch.linalg.svd(rows.design / column_lengths(rows)).Vh[-1].abs()
    names = [*fit.features, "the bias"]
    return [names[j] for j in (direction > 0.2 * direction.max()).nonzero()[:, 0].tolist()]


def _redundancy(fit: Fit) -> str:
    rows, names = fit.prepared.train, _flattest(fit)
    if rows.count < rows.design.shape[1]:
        cause = f"{plural(rows.count, 'row')} cannot settle {rows.design.shape[1]} parameters"
    elif len(names) == 1 or (len(names) == 2 and names[1] == "the bias"):
        cause = f"{names[0]} is the same in every row"
    else:
        cause = f"one of {', '.join(names)} can be worked out from the rest"
    return (
        f"{cause}, so other values give the very same predictions. Do not read meaning into them."
    )


def _culprit(fit: Fit) -> str:
    """What makes the valley narrow, and the cure."""
    prepared = fit.prepared
    condition = evaluation.condition_number(prepared.train.reduced)
    if not NARROW < condition < math.inf:
        return ""
    valley = f"The loss is a narrow valley, {show(condition, 2)} times steeper across than along"
    features = prepared.train.design[:, : prepared.width]
    sizes, spreads = features.square().mean(dim=0).sqrt(), features.std(dim=0, correction=0)
    # How far each feature is from the size of the bias's column of ones, or from being centred.
    oddness = torch.maximum(sizes.log().abs(), (sizes / spreads).log())
    worst = int(oddness.argmax())
    if prepared.scaler or oddness[worst] < math.log(3):
        alike = " and ".join(_flattest(fit))
        return f" {valley}, because {alike} move almost together. Drop one, or use --method exact."
    size, spread = show(sizes[worst].item(), 3), show(spreads[worst].item(), 3)
    return (
        f" {valley}. The feature to blame is {fit.features[worst]}: its values are about {size}"
        f" in size, with a spread of {spread}. Try --standardize."
    )


def _blow_up(fit: Fit) -> str:
    problem, limit = fit.problem, safe_rate(fit.prepared, fit.problem)
    ended = (
        "The safety stop ended the run"
        if fit.run.status == "unstable"
        else "The loss was still growing"
    )
    count = fit.prepared.train.count
    bound = (
        "The largest stable rate here is"
        if rows_per_update(problem, count) == count
        else "On these rows a rate is sure to be stable up to"
    )
    ended += f" after {plural(fit.run.steps, 'update')}"
    if problem.rate < limit or problem.method == "coordinate":
        return f"{ended}. Start nearer, with smaller --w and --b."
    return (
        f"{ended}: each step overshoots by more than the last."
        f" {bound} {show(limit, 4 if problem.rate > 1.01 * limit else 9)},"
        f" and yours is {show(problem.rate, 9)}."
        f" Try --rate {round_rate(limit):g}.{_culprit(fit)}"
    )


def _progress(fit: Fit) -> Note:
    prepared, problem = fit.prepared, fit.problem
    rows, objective = prepared.train.reduced, OBJECTIVES[problem.objective]
    best, size = (
        loss(rows, theta, objective).item() for theta in (prepared.best, 0 * prepared.best)
    )
    best *= best > 1e-26 * size  # an exact fit leaves only rounding
    excess = fit.loss - best
    if excess <= 1e-9 * best + 1e-20 * size:
        return Note("Its loss matches that of the exact least-squares fit.", "good", "Converged")
    gap = f"Least squares reaches a loss of {show(best, 6)}, which is {show(excess, 3)} lower."
    limit = safe_rate(prepared, problem)
    if culprit := _culprit(fit):
        cure = culprit
    elif problem.method != "coordinate" and problem.rate < limit / 30:
        cure = f" The rate is small for this data, which is stable up to {show(limit, 3)}."
        cure += f" Try --rate {round_rate(limit):g}."
    elif rows_per_update(problem, rows.count) < rows.count:
        cure = " Updates from a few rows keep jittering. Try a smaller --rate with more --steps."
    else:
        cure = " Try more --steps."
    return Note(gap + cure, "near", "Not the best fit yet")
