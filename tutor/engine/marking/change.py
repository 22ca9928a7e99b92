"""A change to one stage of the right calculation. No PyTorch here, nor in the catalogue."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from torch import Tensor

    from tutor.engine.marking.calculation import Working


@dataclass(frozen=True, eq=False)
class Change:
    """Replaces the value of one stage. It is given that value and the rest of the working."""

    stage: str
    alter: Callable[[Tensor, Working], Tensor]


Way = tuple[Change, ...]  # one way of making a mistake


def at(stage: str, alter: Callable[[Tensor, Working], Tensor]) -> Way:
    return (Change(stage, alter),)


def times(stage: str, factor: float) -> Way:
    return at(stage, lambda value, _: value * factor)


def becomes(stage: str, number: float) -> Way:
    return at(stage, lambda value, _: value.new_tensor(number))
