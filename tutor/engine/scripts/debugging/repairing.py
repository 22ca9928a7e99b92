"""Searches for the edits that make a script's updates right, without faulting a choice."""

from collections.abc import Iterator
from dataclasses import replace

from tutor.engine.scripts.debugging.runs import Run
from tutor.engine.scripts.debugging.trials import Trials
from tutor.engine.scripts.edits import proposed
from tutor.engine.scripts.search import Grade, Repair, Search
from tutor.engine.scripts.syntax import Edit

_MOST_TRIALS = 900
_MOST_WHOLE_TRIALS = 40
_MOST_SECONDS = 45


def is_working(run: Run) -> bool:
    """It reaches the fit, by whatever means."""
    outcome = run.outcome
    if outcome is None or run.crash or outcome.needs_bias:
        return False
    return outcome.reached_fit and (run.rule is not None or outcome.looks_settled)


def repair_of(first: Run, trials: Trials) -> Repair[Run] | None:
    # A brief trial would end before a crash that comes late, and show nothing without a loop.
    is_whole = first.main_loop is None or (first.crash is not None and first.rule is not None)
    is_acceptable = first.grade == "fair" or is_working(first)

    def attempt(text: str) -> Run:
        return trials.whole(text) if is_whole else trials.brief(text, first.main_loop)

    def grade(trial: Run) -> Grade:
        if trial.grade == "wrong" and trial.rule is None and trial.is_solved:
            return "right"
        # What is acceptable as it stands is faulted only by an edit that leaves no doubt.
        return "wrong" if is_acceptable and trial.grade == "fair" else trial.grade

    most_trials = _MOST_WHOLE_TRIALS if first.crash and first.rule else _MOST_TRIALS
    search = Search(lambda run: _edits(first, run), attempt, grade, most_trials, _MOST_SECONDS)
    return search.repair(first, most_edits=1 if is_acceptable else 3)


def _edits(first: Run, run: Run) -> Iterator[Edit]:
    """The edits that may fairly be tried, with those that the catalogue points to first."""
    named = [ids[0] for ids in run.explanations]
    if run.rule and run.rule.varies_by == "parameter":
        named.append("stepped-twice")
    outcome = None if run.crash else run.outcome
    lacks_bias = outcome is not None and run.rule is not None and outcome.could_use_bias
    is_settled = outcome is not None and not run.is_brief and outcome.looks_settled
    if is_settled and "absolute" in named:
        named.remove("absolute")
    allowed = {"sure"}
    if lacks_bias or not (is_working(run) or run.grade == "fair"):
        allowed.add("likely")
        # These could turn another kind of model, or of loss, into plain linear regression.
        is_stuck = not run.readings and not run.crash
        if is_stuck or lacks_bias or (run.is_surely_linear and not is_settled):
            allowed.add("risky")
    later = []
    for edit in proposed(run.suspects(first.main_loop)):
        if supported := tuple(id for id in edit.ids if id in named):
            yield replace(edit, ids=supported)
        elif edit.certainty in allowed:
            later.append(replace(edit, ids=edit.ids[:1]))
    yield from later
