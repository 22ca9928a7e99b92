"""Short names for questions and wrong answers, shared by the projector and the reports."""

from tutor.app.course.page import without_claims
from tutor.app.course.schema import Choice, Code, Derivation, Formula, Numbers, Step
from tutor.app.course.sessions.exercise import is_practice
from tutor.protocol.goals import Goal
from tutor.protocol.mistakes import MISTAKES
from tutor.protocol.names import label


def gist(step: Step) -> str:
    """What the step asks, without what leads up to it. It is Markdown."""
    if isinstance(step, Formula):
        return f"Write the formula for {Goal(step.of, step.over == 'example').title}."
    if isinstance(step, Derivation) and step.goal in ("dw", "db"):
        return f"Derive {Goal(step.goal, step.over == 'example').title}."
    if isinstance(step, Numbers) and not is_practice(step) and not any(a.label for a in step.asks):
        return f"Work out {_listed([label(ask.value) for ask in step.asks])}."
    if isinstance(step, Code) and step.functions:
        return f"Write {_listed([f'`{name}`' for name in step.functions])}."
    paragraphs = step.text.strip("\n").split("\n\n")
    prose = [each for each in paragraphs if not each.startswith("    ")]  # the rest are formulas
    asking = [each for each in prose if "?" in each]
    return (asking or prose or paragraphs)[-1]


def _listed(names: list[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def right_options(step: Step | None) -> list[str]:
    """As they are recorded. A prediction may have none."""
    options = step.options if isinstance(step, Choice) else ()
    return [without_claims(option.text) for option in options if option.right]


def short_name(step: Step) -> str:
    """A practice problem's id is a code, such as tue9-2, which says little."""
    if not is_practice(step):
        return step.id
    number = step.id.partition("-")[2]
    return f"{step.skill} problem {number}" if number.isdecimal() else step.skill


def in_words(wrong: str) -> str:
    """A mistake's description, or else the wrong answer as it was given."""
    return MISTAKES[wrong].description.rstrip(".") if wrong in MISTAKES else f"“{wrong}”"
