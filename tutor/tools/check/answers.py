"""What was handed in: each answer under the name that it was typed with, and its mark."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from tutor.app.course.homework_problem import Homework
from tutor.protocol.answers import Unreadable, read_formula, split_values
from tutor.protocol.answers.fields import labelled_values
from tutor.protocol.answers.labels import quantity_name
from tutor.protocol.answers.numbers import is_arithmetic
from tutor.protocol.errors import UserError
from tutor.protocol.problem import Mark
from tutor.tools.check.names import meanings

_WORST_FIRST = ("wrong", "unreadable", "close", "follows", "right")
# The first = that is outside brackets.
_NAME_AND_VALUE = re.compile(r"((?:[^=(]|\([^()]*\)|\()*?)=(.*)", re.DOTALL)


@dataclass
class Entry:
    """One quantity's answer."""

    name: str  # the marker's name for it
    text: str
    mark: Mark = field(default_factory=lambda: Mark("unreadable"))
    link: int = 0  # in a chain, the first expression that is wrong
    number: str = ""  # the arithmetic that it ends on, if it does
    worked: list[str] = field(default_factory=list)  # the right derivation, if it is a formula

    def as_json(self) -> dict[str, Any]:
        mark = self.mark
        found = {
            "verdict": mark.verdict,
            "expected": mark.expected,
            "explanations": mark.explanations,
            "message": mark.message,
        }
        extras = {"link": self.link, "ask": mark.ask}
        return found | {key: value for key, value in extras.items() if value}


@dataclass
class Answer:
    typed: str
    entries: list[Entry]  # several for a vector

    @property
    def worst(self) -> Entry:
        return min(self.entries, key=lambda entry: _WORST_FIRST.index(entry.mark.verdict))

    def as_json(self) -> dict[str, Any]:
        if len(self.entries) == 1:
            return self.worst.as_json()
        return self.worst.as_json() | {
            "expected": [entry.mark.expected for entry in self.entries],
            "entries": {entry.name: entry.as_json() for entry in self.entries},
        }


def named_texts(argument: str) -> list[tuple[str, str]]:
    """The names and values in one argument, which is usually just NAME=VALUE."""
    found = _NAME_AND_VALUE.fullmatch(argument)
    if not found or not found[1].strip():
        raise UserError(f"“{argument[:40]}” is not NAME=VALUE. Use no spaces, as in dw=-8.")
    try:
        groups = labelled_values(argument)  # w=1,b=2 and (w,b)=(1,2)
    except Unreadable as error:
        raise UserError(str(error)) from None
    single = [(label, values[0]) for label, values in groups if label and len(values) == 1]
    are_numbers = len(single) == len(groups) and all(is_arithmetic(value) for _, value in single)
    if are_numbers and len(single) > 1 and "," in argument:
        return single
    return [(found[1].strip(), found[2].strip())]


def read_answers(given: Iterable[tuple[str, str]], homework: Homework) -> list[Answer]:
    answers = [_answer(typed, text, homework) for typed, text in given]
    seen: dict[str, str] = {}
    for answer in answers:
        for entry in answer.entries:
            if entry.name in seen:
                also = (
                    f", the second time as {answer.typed}"
                    if seen[entry.name] != answer.typed
                    else ""
                )
                raise UserError(f"{seen[entry.name]} is answered twice{also}.")
            seen[entry.name] = answer.typed
    return answers


def _answer(typed: str, text: str, homework: Homework) -> Answer:
    if derivative := _derivative_begun_by(typed):
        return Answer(typed, [Entry(meanings(derivative, homework)[0], f"{typed} = {text}")])
    values = split_values(text)
    names = meanings(typed, homework, len(values))
    if len(names) == 1:
        return Answer(typed, [Entry(names[0], text)])
    if len(values) != len(names):
        raise UserError(
            f"{typed} has {len(names)} entries here: {', '.join(names[:6])}. "
            f"Give them all, as in {typed}=(1, 2), or each under its own name."
        )
    return Answer(typed, [Entry(*pair) for pair in zip(names, values, strict=True)])


def _derivative_begun_by(typed: str) -> str:
    """For a derivation with no name before it, as in d/dw (y − wx − b)² = …."""
    if re.fullmatch(r"d(w\d*|b)(@.*)?", quantity_name(typed)):
        return ""
    try:
        tree = read_formula(typed)
    except Unreadable:
        return ""
    return f"d{tree.text}" if tree.kind == "derivative" and tree.text[0] in "wb" else ""
