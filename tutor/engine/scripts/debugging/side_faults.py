"""Faults that leave the updates themselves right: in the data, or in the loss that is shown."""

import ast
from dataclasses import replace

import numpy

from tutor.engine.scripts.debugging.runs import ScriptRun
from tutor.engine.scripts.debugging.trials import Trials
from tutor.engine.scripts.edits import formulas, proposed
from tutor.engine.scripts.edits.missing_rows import with_gaps
from tutor.engine.scripts.reading.layouts import Array, numbers, variable_of
from tutor.engine.scripts.search import Grade, Mend, Repair, Search
from tutor.engine.scripts.syntax import Edit, called_name, lines_of, names_in

_SCALING = ("std", "stdev", "pstdev", "fit_transform", "zscore", "scale")


def missing_value(run: ScriptRun) -> Mend | None:
    training = run.training_code(run.main_loop)
    gapped = with_gaps(training) if run.main_loop is not None else []
    ends = (
        value
        for loop in run.trace.loops
        for _, after in loop.steps[:1]
        for path, value in after.items()
        if path not in gapped
    )
    if not gapped or run.rule or not any(numpy.isnan(numbers(value)).all() for value in ends):
        return None
    return Mend(("missing-value",), lines_of(training.making(gapped[0])))


def shuffled_apart(run: ScriptRun, trials: Trials) -> Repair[ScriptRun] | None:
    """Shuffling is to blame only if a line then explains next to nothing, and without it, much."""
    script, outcome = run.script, run.outcome
    shuffles = [
        each
        for each in script.nodes
        if isinstance(each, ast.Expr) and called_name(each.value) == "shuffle"
    ]
    if not shuffles or outcome is None:
        return None
    if min(outcome.final_loss, 2 * outcome.least_loss) < 0.7 * outcome.baseline:
        return None
    changes = tuple(script.replacing(each, "pass  # no shuffle") for each in shuffles)
    cause = "the features and the targets are shuffled apart, so rows no longer belong together"
    edit = Edit((), changes, lines_of(shuffles), cause=cause)
    trial = trials.whole(edit.applied(run.text))
    if trial.outcome is None or not trial.is_working:
        return None
    explains_much = trial.outcome.final_loss < 0.3 * trial.outcome.baseline
    return Repair(run.text, run).then(edit, trial) if explains_much else None


def _is_standardized(table: Array) -> bool:
    spreads = (table.std(axis=0, ddof=less) for less in (0, 1))
    is_centred = numpy.allclose(table.mean(axis=0), 0, atol=1e-5)
    return is_centred and any(numpy.allclose(spread, 1, atol=1e-5) for spread in spreads)


def leak(run: ScriptRun) -> Mend | None:
    """All the rows were scaled together, or the held-out rows by their own mean and spread."""
    assert run.outcome is not None
    layout = run.outcome.descent.layout
    train = layout.design[:, layout.order][:, : len(layout.weight_features)]
    tables = {
        path: numbers(value).reshape(value.shape[0], -1)
        for path, value in run.training_code(run.main_loop).values.items()
        if value.shape
        and value.shape[0] > 2
        and len(numbers(value)) == value.shape[0] * train.shape[1]
    }
    counts = {len(table) for table in tables.values()}
    if len({reading.loop.outermost for reading in run.readings}) > 1:
        return None  # another table may belong to another fit
    for path, table in tables.items():
        if len(table) == len(train) or not _is_standardized(table):
            continue
        has_training_rows = numpy.isin(train.astype("float32"), table.astype("float32")).all()
        rest = len(table) - len(train)  # held out, in one part or in two
        is_split = rest in counts or any(rest - count in counts for count in counts)
        is_together = has_training_rows and is_split and run.rule is not None
        is_apart = len(table) < len(train) and _is_standardized(train)
        if (is_together and not _is_standardized(train)) or is_apart:
            return Mend(("leak",), _scaling_lines(run, variable_of(path)))
    return None


def _scaling_lines(run: ScriptRun, name: str) -> tuple[int, ...]:
    made = [
        each
        for each in run.script.nodes
        if isinstance(each, ast.Assign) and name in names_in(*each.targets)
    ]
    scaling = [
        each
        for each in made
        if any(
            isinstance(node, ast.Div) or called_name(node) in _SCALING for node in ast.walk(each)
        )
    ]
    return tuple(each.lineno for each in (scaling or made)[-1:])


def _holds(run: ScriptRun, summed_first: bool) -> bool:
    """Whether the script works out the mean of r², or else the square of Σr over n."""
    if run.outcome is None or len(run.outcome.descent.steps.moves) < 3:
        return False
    descent = run.outcome.descent
    layout, steps = descent.layout, descent.steps
    values = [numbers(value) for value in descent.loop.steps[2][1].values() if len(value.shape) < 2]
    held = numpy.concatenate(values)
    for theta in (steps.thetas[2], steps.thetas[2] + steps.moves[2]):
        r = layout.y - layout.design @ theta
        loss = r.sum() ** 2 / len(r) if summed_first else (r**2).mean()
        if any(numpy.isclose(held, share * loss, rtol=1e-6, atol=0).any() for share in (1, 0.5)):
            return True
    return False


def wrong_loss(run: ScriptRun, trials: Trials) -> Repair[ScriptRun] | None:
    """The gradient is worked by hand, so the run goes well in spite of the loss it shows."""
    if not _holds(run, summed_first=True) or _holds(run, summed_first=False):
        return None

    def grade(trial: ScriptRun) -> Grade:
        return "right" if trial.is_working and _holds(trial, summed_first=False) else "wrong"

    edits = [
        replace(each, ids=each.ids[:1])
        for each in proposed(run.training_code(run.main_loop), [formulas.squares])
        if "square-of-sum" in each.ids
    ]
    return Search(lambda _: edits, trials.whole, grade, 5, 20).repair(run, most_edits=1)
