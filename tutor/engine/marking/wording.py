"""What is said to the learner about an answer."""

from collections.abc import Sequence

from tutor.protocol.mistakes import MISTAKES

MORE_DIGITS = "Nearly there: give a few more digits, so that I can be sure it is right."
CUT_OFF = "Very close. The last digit looks cut off rather than rounded: give a digit or two more."
ROUNDED_EARLY = "Very close. It looks rounded along the way: keep more digits until the end."
FLOAT32 = "Very close. The last digits are off, as float32's would be: round to five digits."
WRONG_SIGN = "Look at the sign. Should this come out positive or negative?"
UNEXPLAINED = "Not yet, and the number alone does not show why."


def causes(ids: Sequence[str]) -> str:
    return ", and ".join(MISTAKES[id].cause for id in ids)


def explain(subject: str, explanations: Sequence[tuple[str, ...]], in_code: bool = False) -> str:
    """Say what gives the answer, then ask the question that shows it."""
    likeliest = explanations[0]
    first = MISTAKES[likeliest[0]]
    question = (first.question_in_code or first.question) if in_code else first.question
    if len(likeliest) > 1:
        return f"You get {subject} if two things happen: {causes(likeliest)}. {question}"
    other = f" (It also comes out if {causes(explanations[1])}.)" if explanations[1:] else ""
    return f"You get {subject} if {causes(likeliest)}. {question}{other}"


def same_cause(earlier: str) -> str:
    return f"This has the same cause as {earlier}."


def follows(sources: str) -> str:
    return f"Worked rightly from your own {sources}, so this part is credited."


def does_not_follow(sources: str) -> str:
    return f"The number is right, but it does not follow from your {sources}. Did two slips cancel?"
