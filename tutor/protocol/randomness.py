"""Chance that comes out the same on every machine, so that a class code means one thing."""

import random
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


class Dice:
    """Built on `random()` alone, which Python keeps the same in every version."""

    def __init__(self, seed: str) -> None:
        self._next = random.Random(seed).random

    def pick(self, options: Sequence[T]) -> T:
        return options[int(self._next() * len(options))]

    def shuffled(self, options: Sequence[T]) -> list[T]:
        return sorted(options, key=lambda _: self._next())
