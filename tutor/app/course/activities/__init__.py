"""What each kind of step does. An activity's state is a replay of its step's events."""

from importlib import import_module
from typing import Any

from tutor.app.course import progress
from tutor.app.course.activities.base import Activity, Context, SealedActivity
from tutor.app.course.chosen_table import on_chosen_table
from tutor.app.course.loader import lock_before
from tutor.app.course.schema import Explain, Step

# The module and class for each kind. A launch imports only the kind that it opens on.
_KINDS = {
    "read": ("base", "ReadActivity"),
    "choice": ("choice", "ChoiceActivity"),
    "sort": ("choice", "SortActivity"),
    "numbers": ("numbers", "NumbersActivity"),
    "worked": ("worked", "WorkedActivity"),
    "formula": ("formula", "FormulaActivity"),
    "derivation": ("derivation", "DerivationActivity"),
    "guess": ("guess", "GuessActivity"),
    "explain": ("explain", "PiecesActivity"),
    "explain with no pieces": ("explain", "CompareActivity"),
    "experiment": ("experiment", "ExperimentActivity"),
    "lock": ("lock", "LockActivity"),
    "lock after code": ("code", "LabLockActivity"),
    "code": ("code", "CodeActivity"),
    "table": ("table", "TableActivity"),
    "summary": ("summary", "SummaryActivity"),
}


def activity_for(step: Step, context: Context) -> Activity[Any]:
    course = context.course
    lock = lock_before(course, step)
    if lock and not progress.is_done(context.journal, lock):
        return SealedActivity(lock, context)
    kind = step.kind
    if isinstance(step, Explain) and not step.pieces:
        kind = "explain with no pieces"
    elif kind == "lock" and any(each.kind == "code" for each in course.steps(step.lesson)):
        kind = "lock after code"
    return _class_for(kind)(on_chosen_table(course, context.journal, step), context)


def import_all() -> None:
    """For a front end to call once it is on screen, so that no later step waits for an import."""
    for kind in _KINDS:
        _class_for(kind)


def _class_for(kind: str) -> type[Activity[Any]]:
    module, name = _KINDS[kind]
    found: type[Activity[Any]] = getattr(import_module(f"{__name__}.{module}"), name)
    return found
