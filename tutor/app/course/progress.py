"""Whether a step is done, and whether it was done unaided. Both are derived from its answers."""

from collections.abc import Iterable

from tutor.app.course import schema
from tutor.app.course.schema import Step
from tutor.app.record.events import Event
from tutor.app.record.journal import Journal
from tutor.protocol.problem import Mark

Entered = dict[str, tuple[str, Mark]]

MOST_TWINS = 2
# In a hint event's values: 1 if the hint gave the solution or ruled an option out, and else 0.
GAVE_AWAY = "gave_away"


def twin_key(step: Step, number: int) -> str:
    return f"{step.key}+twin{number}"


def entered(events: Iterable[Event]) -> Entered:
    """The text and mark that each field now has. An answer with no mark empties its field."""
    fields: Entered = {}
    for event in events:
        if event.kind == "problem":  # a pair may have had other numbers than the learner had alone
            fields = {}
        elif event.kind == "answer":
            for name, text in (event.answers or {}).items():
                if event.marks and name in event.marks:
                    fields[name] = text, event.marks[name]
                else:
                    fields.pop(name, None)
            if event.done:  # a second terminal cannot undo a finished step
                break
    return fields


def is_done(journal: Journal, step: Step) -> bool:
    return _is_done(step, journal.current(step.key))


def is_unaided(journal: Journal, step: Step) -> bool:
    """The learner got it, or a twin of it, with no solution shown and no option ruled out."""
    keys = [step.key, *(twin_key(step, number) for number in range(1, MOST_TWINS + 1))]
    for key in keys if is_done(journal, step) else []:
        events = journal.current(key)
        if _is_done(step, events) and not was_aided(step, events):
            return True
    return False


def is_checked(step: Step) -> bool:
    """Whether it has a right answer. Reading, predicting and guessing have none."""
    if isinstance(step, schema.Choice):
        return not step.is_prediction
    if isinstance(step, schema.Experiment):
        return bool(step.goal)
    return step.kind not in ("read", "guess", "explain", "lock")


def was_aided(step: Step, events: Iterable[Event]) -> bool:
    if not is_checked(step):
        return False
    has_options = step.kind in ("choice", "sort", "explain")
    for event in events:
        if event.kind == "hint" and _gave_away(event):
            return True
        if has_options and event.misses:
            return True
        if event.done:
            break
    return False


def _gave_away(hint: Event) -> bool:
    if hint.values and GAVE_AWAY in hint.values:
        return bool(hint.values[GAVE_AWAY])
    # Format 1 did not say which hint was the solution, so any of them may have been.
    return hint.note != "working"


def _is_done(step: Step, events: list[Event]) -> bool:
    if any(event.done for event in events):
        return True
    if not isinstance(step, schema.Numbers):
        return False
    fields = entered(events)
    return all(ask.value in fields and fields[ask.value][1].verdict == "right" for ask in step.asks)
