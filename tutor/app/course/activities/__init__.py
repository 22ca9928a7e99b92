"""What each kind of step does. An activity's state is a replay of its step's events."""

from typing import Any

from tutor.app.course.activities.base import Activity, Context, ReadActivity, SealedActivity
from tutor.app.course.activities.choice import ChoiceActivity, SortActivity
from tutor.app.course.activities.code import CodeActivity
from tutor.app.course.activities.experiment import ExperimentActivity
from tutor.app.course.activities.explain import ExplainActivity
from tutor.app.course.activities.formula import FormulaActivity
from tutor.app.course.activities.guess import GuessActivity
from tutor.app.course.activities.lock import LockActivity
from tutor.app.course.activities.numbers import NumbersActivity
from tutor.app.course.loader import lock_before
from tutor.app.course.schema import Step

_KINDS: dict[str, type[Activity[Any]]] = {
    "read": ReadActivity,
    "choice": ChoiceActivity,
    "sort": SortActivity,
    "numbers": NumbersActivity,
    "formula": FormulaActivity,
    "guess": GuessActivity,
    "explain": ExplainActivity,
    "experiment": ExperimentActivity,
    "lock": LockActivity,
    "code": CodeActivity,
}


def activity_for(step: Step, context: Context) -> Activity[Any]:
    lock = lock_before(context.course, step)
    if lock and not context.journal.is_done(lock.key):
        return SealedActivity(lock, context)
    return _KINDS[step.kind](step, context)
