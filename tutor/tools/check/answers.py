"""What was handed in: each answer under the name that it was typed with, and its mark."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from tutor.app.course.homework.problem import Homework
from tutor.engine.marking import right_values
from tutor.protocol.answers import Unreadable, read_formula, read_number, split_values
from tutor.protocol.answers.fields import labelled_values
from tutor.protocol.answers.labels import quantity_name
from tutor.protocol.answers.numbers import is_arithmetic
from tutor.protocol.answers.tokens import PLAIN_DIGITS
from tutor.protocol.cells import read_cell
from tutor.protocol.errors import UserError
from tutor.protocol.problem import Mark
from tutor.tools.check.names import asks_for_best_line, meanings, r2_is_r_squared, two_readings

_WORST_FIRST = ("wrong", "unreadable", "close", "follows", "right")
# The first = that is outside brackets.
_NAME_AND_VALUE = re.compile(r"((?:[^=(]|\([^()]*\)|\()*?)=(.*)", re.DOTALL)
_TERM = re.compile(
    r"(?P<sign>[-+−]?)\s*(?P<number>[\d.,/]+(?:[eE][-+]?\d+)?)?[\s*·]*"
    r"(?P<x>x_?(?P<index>[\d₁-₉]*))?\s*"
)


@dataclass
class AnswerEntry:
    """One quantity's answer."""

    name: str  # the marker's name for it
    text: str
    mark: Mark = field(default_factory=lambda: Mark("unreadable"))
    link: int = 0  # in a chain, the first expression that is wrong
    number: str = ""  # the arithmetic that it ends on, if it does
    worked: list[str] = field(default_factory=list)  # the right derivation, if it is a formula

    @property
    def update(self) -> int:
        cell = read_cell(self.name)
        return max(cell.update, 1) if cell else 1

    def as_json(self) -> dict[str, Any]:
        mark = self.mark
        found = {
            "verdict": mark.verdict,
            "expected": mark.expected,
            "explanations": mark.explanations,
            "message": mark.message,
        }
        extras = {"link": self.link, "ask": mark.ask, "ask_also": mark.ask_also}
        return found | {key: value for key, value in extras.items() if value}


@dataclass
class AnswerArgument:
    typed: str
    entries: list[AnswerEntry]  # several for a vector

    @property
    def worst(self) -> AnswerEntry:
        return min(self.entries, key=lambda entry: _WORST_FIRST.index(entry.mark.verdict))

    def as_json(self) -> dict[str, Any]:
        if len(self.entries) == 1:
            return self.worst.as_json()
        return self.worst.as_json() | {
            "expected": [entry.mark.expected for entry in self.entries],
            "entries": {entry.name: entry.as_json() for entry in self.entries},
        }


def joined(arguments: Sequence[str]) -> list[str]:
    """The shell makes three arguments of dw = -8."""
    found: list[str] = []
    for argument in arguments:
        if found and (
            argument.startswith("=") or (found[-1].endswith("=") and "=" not in argument)
        ):
            found[-1] += argument
        else:
            found.append(argument)
    return found


def named_texts(argument: str) -> list[tuple[str, str]]:
    """The names and values in one argument, which is usually just NAME=VALUE."""
    found = _NAME_AND_VALUE.fullmatch(argument)
    if not found or not found[1].strip():
        raise UserError(
            f"“{argument[:40]}” is not NAME=VALUE. Put spaces in quotes, as in 'dw=2 * -4'."
        )
    try:
        groups = labelled_values(argument)  # w=1,b=2 and (w,b)=(1,2)
    except Unreadable as error:
        raise UserError(str(error)) from None
    single = [(label, values[0]) for label, values in groups if label and len(values) == 1]
    are_numbers = len(single) == len(groups) and all(is_arithmetic(value) for _, value in single)
    if are_numbers and len(single) > 1 and "," in argument:
        return single
    return [(found[1].removesuffix(":").strip(), found[2].strip())]


def read_answers(given: Sequence[tuple[str, str]], homework: Homework) -> list[AnswerArgument]:
    names = ["w" if _coefficients(typed, text) else typed for typed, text in given]
    homework = replace(homework, about_best_line=asks_for_best_line(names, homework))
    answers = [_answer(typed, text, homework) for typed, text in given]
    if r2_is_r_squared(names, homework):
        answers[names.index("r2")].entries[0].name = "r_squared"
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


def _answer(typed: str, text: str, homework: Homework) -> AnswerArgument:
    if derivative := _derivative_begun_by(typed):
        return AnswerArgument(
            typed, [AnswerEntry(meanings(derivative, homework)[0], f"{typed} = {text}")]
        )
    if coefficients := _coefficients(typed, text):
        if homework.no_bias and coefficients["b"] == "0":
            del coefficients["b"]
        if len(coefficients.keys() - {"b"}) != homework.features:
            raise UserError(f"The line {typed}={text[:40]} needs a term for each feature.")
        entries = [
            AnswerEntry(meanings(name, homework)[0], value) for name, value in coefficients.items()
        ]
        return AnswerArgument(typed, entries)
    if readings := two_readings(typed, homework):
        return AnswerArgument(typed, [AnswerEntry(_as_meant(readings, text, homework), text)])
    values = split_values(text)
    is_list = all(map(is_arithmetic, values))  # and not the lines of a derivation
    names = meanings(typed, homework, len(values) if is_list else 1)
    if len(names) == 1:
        return AnswerArgument(typed, [AnswerEntry(names[0], text)])
    if len(values) != len(names):
        raise UserError(
            f"{typed} has {len(names)} entries here: {', '.join(names[:6])}. "
            f"Give them all, as in {typed}=(1, 2), or each under its own name."
        )
    return AnswerArgument(typed, [AnswerEntry(*pair) for pair in zip(names, values, strict=True)])


def _as_meant(readings: tuple[str, str], text: str, homework: Homework) -> str:
    """The usual reading, unless the answer is the value of the other."""
    usual, other = readings
    try:
        typed = read_number(text.rpartition("=")[2]).value
        by_usual, by_other = (right_values.value(homework.problem, name) for name in readings)
    except UserError:
        return usual
    miss = abs(typed - by_other)
    return other if miss < min(abs(typed - by_usual), 0.02 * abs(by_other)) else usual


def _coefficients(typed: str, text: str) -> dict[str, str]:
    """Each parameter's value as typed, if the answer is a whole line such as y=1.5 + 0.95x."""
    if not re.fullmatch(r"y|yhat|[yhf](hat)?\(x\)", quantity_name(typed)):
        return {}
    terms = [_TERM.fullmatch(term) for term in re.split(r"(?<=[^eE])(?=[-+−])", text.strip())]
    found = {}
    for term in terms:
        if term is None or not (term["number"] or term["x"]):
            return {}
        name = f"w{term['index'].translate(PLAIN_DIGITS) or 1}" if term["x"] else "b"
        found[name] = term["sign"] + (term["number"] or "1")
    is_line = len(found) == len(terms) and found.keys() != {"b"}
    return found | {"b": found.get("b", "0")} if is_line else {}


def _derivative_begun_by(typed: str) -> str:
    """For a derivation with no name before it, as in d/dw (y − wx − b)² = …."""
    if re.fullmatch(r"d(w\d*|b)(@.*)?", quantity_name(typed)):
        return ""
    try:
        tree = read_formula(typed)
    except Unreadable:
        return ""
    return f"d{tree.text}" if tree.kind == "derivative" and tree.text[0] in "wb" else ""
