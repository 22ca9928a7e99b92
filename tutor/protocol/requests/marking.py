"""Requests about numbers worked by hand: their marks, hints and fresh problems."""

from msgspec import Struct

from tutor.protocol.problem import Mark, Problem
from tutor.protocol.requests.base import Request


class Worksheet(Struct):
    """A table of working. Its cells are quantities, filled in the order of `cells`."""

    header: tuple[str, ...]
    given: tuple[tuple[str, ...], ...]
    grid: tuple[tuple[str, ...], ...]
    before: tuple[str, ...]
    after: tuple[str, ...]

    @property
    def cells(self) -> list[str]:
        return [*self.before, *(cell for row in self.grid for cell in row), *self.after]


class Description(Struct):
    table: list[list[str]] = []
    facts: list[str] = []
    hints: dict[str, list[str]] = {}
    worksheets: dict[str, Worksheet] = {}


class Describe(Request[Description]):
    problem: Problem
    asks: tuple[str, ...]


class MarkNumbers(Request[dict[str, Mark]]):
    problem: Problem
    answers: dict[str, str]


class Measure(Request[list[dict[str, float]]]):
    problems: tuple[Problem, ...]
    expressions: tuple[str, ...]


class Generate(Request[Problem]):
    template: Problem
    asks: tuple[str, ...]
    seed: str


class Spoiled(Struct):
    problem: Problem
    asks: tuple[str, ...]
    working: list[list[str]]
    options: list[tuple[str, str]]  # each with its reply; the planted mistake is first


class Spoil(Request[Spoiled]):
    seed: str
    favoured: tuple[str, ...]


MarkingRequest = Describe | MarkNumbers | Measure | Generate | Spoil
