"""A problem as a learner or a script states it, and its marks as JSON."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Raw, Struct

from tutor.engine import preparation
from tutor.engine.marking.verdicts import mark_numbers
from tutor.protocol.errors import UserError
from tutor.protocol.problem import Mark, ObjectiveName, Problem, Source

NAMES = ("loss", "rmse", "dw", "db", "new_w", "new_b", "new_loss", "best_w", "best_b")
_ALIASES = {"dm": "dw", "new_m": "new_w", "best_m": "best_w"}
Bounded = Annotated[float, Meta(ge=-1e100, le=1e100)]


class Homework(Struct, forbid_unknown_fields=True):
    x: tuple[Bounded, ...] = ()
    y: tuple[Bounded, ...] = ()
    w: Bounded = 0.0
    b: Bounded = 0.0
    rate: Annotated[float, Meta(gt=0, le=1e100)] | None = None
    objective: ObjectiveName = "mse"
    method: Literal["batch", "sgd", "coordinate"] | None = (
        None  # by default, what `example` implies
    )
    example: Annotated[int, Meta(ge=1)] | None = None
    no_bias: bool = False
    answers: dict[str, Raw] = {}  # raw, since 0.80 says more than 0.8 does
    id: Any = None  # the caller's own, and ignored

    def problem(self, data: Source | None = None) -> Problem:
        method = self.method or ("sgd" if self.example else "batch")
        if self.method == "sgd" and not self.example:
            raise UserError("An SGD step uses one example. Say which, as in --example 1.")
        if self.no_bias and self.b:
            raise UserError("A line with no bias has no b. Drop one of the two.")
        problem = Problem(
            data or Source(x=self.x, y=self.y),
            w=self.w,
            b=self.b,
            rate=self.rate or Problem().rate,
            objective=self.objective,
            method=method,
            example=self.example if self.example and method == "sgd" else 1,
            bias=not self.no_bias,
        )
        if preparation.data_for(problem).width > 1:
            raise UserError("Work by hand is checked on data with one feature.")
        return problem

    def obstacle(self, name: str) -> str:
        """Why this problem has no such quantity, if it has none."""
        if name not in NAMES:
            return f"There is no answer called “{name[:40]}”. The names are: {', '.join(NAMES)}."
        if self.no_bias and name.endswith("b"):
            return f"A line with no bias has no {name}."
        if name.startswith("new") and self.method != "coordinate" and not self.rate:
            return f"{name} depends on the learning rate. Give it, as in --rate 0.1."
        return ""

    def names(self, problem: Problem) -> list[str]:
        """Every quantity that this problem has."""
        solvable = preparation.data_for(problem).has_one_best
        return [n for n in NAMES if not self.obstacle(n) and (solvable or not n.startswith("best"))]

    def mark(self, problem: Problem, answers: Mapping[str, str]) -> dict[str, Mark]:
        for obstacle in filter(None, map(self.obstacle, answers)):
            raise UserError(obstacle)
        return mark_numbers(problem, answers)


def _by_name(given: Iterable[tuple[str, str]]) -> dict[str, str]:
    answers: dict[str, str] = {}
    for typed, value in given:
        name = typed.strip().lower().replace("-", "_")
        if (name := _ALIASES.get(name, name)) in answers:
            raise UserError(f"{name} is answered twice.")
        answers[name] = value
    return answers


def named_answers(arguments: Sequence[str]) -> dict[str, str]:
    for argument in (argument for argument in arguments if "=" not in argument):
        raise UserError(f"“{argument[:40]}” is not NAME=VALUE. Use no spaces, as in dw=-8.")
    return _by_name(argument.partition("=")[::2] for argument in arguments)


def as_json_line(marks: Mapping[str, Mark]) -> str:
    return json.dumps(
        {
            name: {
                "verdict": m.verdict,
                "expected": m.expected,
                "explanations": m.explanations,
                "message": m.message,
            }
            for name, m in marks.items()
        }
    )


def mark_line(line: bytes) -> str:
    try:
        given = msgspec.json.decode(line.removeprefix(b"\xef\xbb\xbf"), type=dict[str, Raw])
        for choice in given.keys() & {"objective", "method"}:  # in any case, as their options are
            given[choice] = Raw(bytes(given[choice]).lower())
        homework = msgspec.json.decode(msgspec.json.encode(given), type=Homework)
        if not homework.answers:
            raise UserError("There are no answers to mark.")
        texts = {name: bytes(raw).decode() for name, raw in homework.answers.items()}
        answers = _by_name((n, json.loads(t) if t[0] == '"' else t) for n, t in texts.items())
        return as_json_line(homework.mark(homework.problem(), answers))
    except (UserError, msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        return json.dumps({"error": str(error)})
