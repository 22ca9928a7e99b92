"""A learner's answers to one problem, read and put in the order of calculation."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from tutor.engine.marking import precision
from tutor.engine.marking.exact import Exact
from tutor.engine.marking.own_numbers import Own, Slot
from tutor.engine.marking.solution import check_size
from tutor.protocol import expansion
from tutor.protocol.answers import Typed, Unreadable, read_number
from tutor.protocol.cells import Cell, read_cell
from tutor.protocol.names import label
from tutor.protocol.problem import Mark, Problem


@dataclass(frozen=True, eq=False)
class Answer:
    name: str
    cell: Cell | None  # None for a lesson's own arithmetic, and for what is not worked by hand
    slot: Slot | None
    typed: Typed
    exact: float
    noise: float

    @cached_property
    def is_exact(self) -> bool:
        return precision.equals(self.typed, self.exact, self.noise)

    @cached_property
    def rounds_exact(self) -> bool:
        return precision.rounds(precision.by_value(self.typed), self.exact, self.noise)

    @property
    def _slack(self) -> float:
        # A mistaken calculation can be less stable than the right one.
        return self.noise + 1e-9 * abs(self.typed.value)

    @cached_property
    def near(self) -> float:
        """A value this near gives the answer, to three digits or more."""
        return precision.reach(precision.padded(self.typed, 3), self._slack)

    @cached_property
    def fairly_near(self) -> float:
        """A value this near could have been rounded to the answer."""
        typed = self.typed if self.typed.calculated else precision.loosened(self.typed)
        return precision.reach(precision.padded(typed, 2), self._slack)

    @property
    def as_typed(self) -> Own:
        return Own(self.typed.value)

    @property
    def unrounded(self) -> Own:
        """As a calculator would hold it, with all the digits that were not written down."""
        if self.is_exact or self.rounds_exact:
            return Own(self.exact, self.near)
        return Own(self.typed.value, self.fairly_near)


class Sheet:
    def __init__(self, problem: Problem, texts: Mapping[str, str]) -> None:
        self.problem, self.exact = problem, Exact(problem)
        solution = self.exact.solution
        check_size(solution, texts)
        self.answers: list[Answer] = []
        self.unreadable: dict[str, Mark] = {}
        for name, text in texts.items():
            value = self.exact.value(name)
            try:
                typed = read_number(text)
            except Unreadable as error:
                self.unreadable[name] = Mark("unreadable", str(error), expected=value)
                continue
            cell = read_cell(name)
            cell = (
                expansion.normalised(cell, solution.shape) if cell and cell.quantity.stage else None
            )
            slot = solution.slot(cell) if cell else None
            self.answers.append(Answer(name, cell, slot, typed, value, self.exact.noise(name)))
        self.answers.sort(key=lambda answer: answer.cell.order if answer.cell else (math.inf,))
        self.shape = expansion.shape_for(solution.shape, (a.cell for a in self.answers if a.cell))
        # The answers that later ones can be worked from.
        self.by_slot = {answer.slot: answer for answer in reversed(self.answers) if answer.slot}

    def label(self, name: str) -> str:
        return label(name, one_example=self.problem.method == "sgd")
