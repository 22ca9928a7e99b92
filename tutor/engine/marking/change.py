"""Changes to stages of the right calculation, and sets of them that are tried all at once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import torch
from torch import Tensor

from tutor.protocol.stages import Stage

if TYPE_CHECKING:
    from tutor.engine.marking.calculation import Working


@dataclass(frozen=True, eq=False)
class Change:
    """Replaces the value of one stage. It is given that value and the rest of the working."""

    stage: Stage
    alter: Callable[[Tensor, Working], Tensor | float]


Changes = tuple[Change, ...]


def at(stage: Stage, alter: Callable[[Tensor, Working], Tensor | float]) -> Changes:
    return (Change(stage, alter),)


def times(stage: Stage, factor: float) -> Changes:
    return at(stage, lambda value, _: value * factor)


def becomes(stage: Stage, number: float) -> Changes:
    return at(stage, lambda _value, _working: number)


@dataclass(frozen=True, eq=False)
class Hypotheses:
    """A hypothesis is a set of changes, and has one row in every value of the working."""

    count: int
    # The changes at each stage, each with a column that is true in the rows that make it.
    changes: dict[Stage, list[tuple[Change, Tensor]]]

    @classmethod
    def of(cls, sets: Sequence[Changes]) -> Hypotheses:
        rows_of: dict[Change, list[int]] = {}
        for row, changes in enumerate(sets):
            for change in changes:
                rows_of.setdefault(change, []).append(row)
        by_stage: dict[Stage, list[tuple[Change, Tensor]]] = {}
        for change, rows in rows_of.items():
            made = torch.zeros(len(sets), 1, dtype=torch.bool)
            made[rows] = True
            by_stage.setdefault(change.stage, []).append((change, made))
        return cls(len(sets), by_stage)

    def repeated(self, times: int) -> Hypotheses:
        changes = {
            stage: [(change, torch.cat([made] * times)) for change, made in listed]
            for stage, listed in self.changes.items()
        }
        return Hypotheses(self.count * times, changes)

    def __len__(self) -> int:
        return self.count


RIGHT = Hypotheses.of([()])
