"""Searches for the edits that make a script's updates right, without faulting a choice."""

from collections.abc import Iterator
from dataclasses import replace

from tutor.engine.scripts import crashes
from tutor.engine.scripts.debugging.runs import ScriptRun
from tutor.engine.scripts.debugging.trials import Trials
from tutor.engine.scripts.edits import PROPOSERS, formulas, proposed, statements
from tutor.engine.scripts.search import Grade, Repair, Search
from tutor.engine.scripts.syntax import Edit

_MOST_BRIEF_TRIALS = 900
_MOST_WHOLE_TRIALS = 50
_MOST_SECONDS = 90


def repair_of(first: ScriptRun, trials: Trials) -> Repair[ScriptRun] | None:
    """The result of a repair is always a whole run."""
    found = _repair_of_descent(first, trials) if first.main_loop is not None else None
    if found is None and not (first.crash or first.rule or first.is_surely_linear):
        found = _repair_of_formula(first, trials)
    return found


def _repair_of_descent(first: ScriptRun, trials: Trials) -> Repair[ScriptRun] | None:
    # A brief trial would end before a fault that only shows late.
    has_begun_well = (
        first.rule is not None and first.outcome is not None and first.outcome.updates > 3
    )
    is_late = has_begun_well and (first.crash is not None or first.goes_astray)
    is_acceptable = first.grade == "fair" or first.is_working

    def attempt(text: str) -> ScriptRun:
        brief = None if is_late else trials.brief(text, first.main_loop)
        if brief is not None and brief.grade != "right":
            return brief
        return trials.whole(text)

    def grade(trial: ScriptRun) -> Grade:
        if trial.grade == "crash" and trial.crashed_after_training and not is_late:
            return "fair"  # the updates are mended, and what follows them is another matter
        if is_late and trial.grade != "crash" and not trial.is_working:
            return "wrong"
        # What is acceptable as it stands is faulted only by an edit that leaves no doubt.
        return "wrong" if is_acceptable and trial.grade == "fair" else trial.grade

    most_trials = _MOST_WHOLE_TRIALS if is_late else _MOST_BRIEF_TRIALS
    search = Search(lambda run: _edits(first, run), attempt, grade, most_trials, _MOST_SECONDS)
    repair = search.repair(first, most_edits=1 if is_acceptable or is_late else 3)
    if repair and repair.result.is_brief:
        return replace(repair, result=trials.whole(repair.result.text))
    return repair


def _repair_of_formula(first: ScriptRun, trials: Trials) -> Repair[ScriptRun] | None:
    """For a script that solves for the fit, and has no updates to look at."""
    if sum(loop.seconds for loop in first.trace.loops) > 0.2:
        return None

    def edits(run: ScriptRun) -> Iterator[Edit]:
        proposers = [formulas.solved_line, formulas.brackets, formulas.squares]
        for edit in proposed(run.training_code(None), proposers):
            if edit.certainty != "risky":
                yield replace(edit, ids=edit.ids[:1])

    def grade(trial: ScriptRun) -> Grade:
        return "right" if trial.is_solved else "wrong"

    return Search(edits, trials.whole, grade, _MOST_WHOLE_TRIALS, _MOST_SECONDS).repair(first, 1)


def _edits(first: ScriptRun, run: ScriptRun) -> Iterator[Edit]:
    """The edits that may fairly be tried, with those that the catalogue points to first."""
    named = {ids[0] for ids in run.explanations}
    if run.rule and run.rule.varies_by == "parameter":
        named.add("stepped-twice")
    if run.crash and (known := crashes.in_the_method(run.crash)):
        named.update(known.ids)
    if run.goes_astray:
        named.add("absolute")  # |r| is r, until some prediction passes its target
    if run.repeats_its_step and not run.looks_settled:
        named.add("stale-gradient")
    if run.looks_settled:
        named.discard("absolute")  # a fair choice of loss
    allowed = _allowed_certainties(run)
    later = []
    never_ran = any(loop.number == first.main_loop and not loop.passes for loop in run.trace.loops)
    proposers = [statements.stopping_tests] if never_ran else PROPOSERS
    for edit in proposed(run.training_code(first.main_loop), proposers):
        if supported := tuple(id for id in edit.ids if id in named):
            yield replace(edit, ids=supported)
        elif edit.certainty in allowed:
            later.append(replace(edit, ids=edit.ids[:1]))
    yield from later


def _allowed_certainties(run: ScriptRun) -> tuple[str, ...]:
    if run.crash:
        return "sure", "likely"
    # No edit can bring in a bias that descends rightly, unless one was meant.
    if run.outcome is None or (run.rule and run.outcome.could_use_bias):
        return "sure", "likely", "risky"
    if run.is_working or run.grade == "fair":
        return ("sure",)
    # A risky edit could turn another kind of model, or of loss, into plain linear regression.
    if run.is_surely_linear and not run.looks_settled:
        return "sure", "likely", "risky"
    return "sure", "likely"
