"""What each kind of step does. An activity's state is a replay of its step's events."""

from typing import Any

from tutor.app.course import progress
from tutor.app.course.activities.base import Activity, Context, ReadActivity, SealedActivity
from tutor.app.course.activities.choice import ChoiceActivity, SortActivity
from tutor.app.course.activities.code import CodeActivity
from tutor.app.course.activities.derivation import DerivationActivity
from tutor.app.course.activities.experiment import ExperimentActivity
from tutor.app.course.activities.explain import CompareActivity, PiecesActivity
from tutor.app.course.activities.formula import FormulaActivity
from tutor.app.course.activities.guess import GuessActivity
from tutor.app.course.activities.lock import LockActivity
from tutor.app.course.activities.numbers import NumbersActivity
from tutor.app.course.activities.summary import SummaryActivity
from tutor.app.course.activities.table import TableActivity
from tutor.app.course.activities.worked import WorkedActivity
from tutor.app.course.chosen_table import on_chosen_table
from tutor.app.course.loader import lock_before
from tutor.app.course.schema import Explain, Step

_KINDS: dict[str, type[Activity[Any]]] = {
    "read": ReadActivity,
    "choice": ChoiceActivity,
    "sort": SortActivity,
    "numbers": NumbersActivity,
    "worked": WorkedActivity,
    "formula": FormulaActivity,
    "derivation": DerivationActivity,
    "guess": GuessActivity,
    "explain": PiecesActivity,
    "experiment": ExperimentActivity,
    "lock": LockActivity,
    "code": CodeActivity,
    "table": TableActivity,
    "summary": SummaryActivity,
}


def activity_for(step: Step, context: Context) -> Activity[Any]:
    lock = lock_before(context.course, step)
    if lock and not progress.is_done(context.journal, lock):
        return SealedActivity(lock, context)
    step = on_chosen_table(context.course, context.journal, step)
    if isinstance(step, Explain) and not step.pieces:
        return CompareActivity(step, context)
    return _KINDS[step.kind](step, context)
