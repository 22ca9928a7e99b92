"""The learner's own numbers, put into the calculation so that later stages work on from them."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from tutor.engine.core.data import tensor
from tutor.protocol.cells import Position
from tutor.protocol.stages import Stage


class Slot(NamedTuple):
    """Where a cell is among the values of the working. Two names for one number share a slot."""

    stage: Stage
    position: Position | None
    column: int


class Own(NamedTuple):
    """`number` replaces the calculated value, unless that is `within` this much of it."""

    number: float
    within: float = -1.0


UNUSED = Own(0.0, math.inf)
Variant = Mapping[Slot, Own]


class OwnNumbers:
    """Several variants of one choice of numbers. Each variant gets an equal block of the rows."""

    def __init__(self, common: Variant, variants: Sequence[Variant]) -> None:
        self.count = len(variants)
        self._common: dict[tuple[Stage, Position | None], list[tuple[int, Own]]] = {}
        self._varied: dict[tuple[Stage, Position | None], list[tuple[int, int, Own]]] = {}
        for (stage, position, column), own in common.items():
            self._common.setdefault((stage, position), []).append((column, own))
        for index, variant in enumerate(variants):
            for (stage, position, column), own in variant.items():
                self._varied.setdefault((stage, position), []).append((index, column, own))

    def put_in(self, stage: Stage, position: Position | None, value: Tensor) -> Tensor:
        common, varied = self._common.get((stage, position)), self._varied.get((stage, position))
        if not common and not varied:
            return value
        row = [UNUSED] * value.shape[1]
        for column, own in common or ():
            row[column] = own
        table = tensor(row).expand(self.count, -1, -1)
        if varied:
            indices, columns, owns = zip(*varied, strict=True)
            table = table.index_put((torch.tensor(indices), torch.tensor(columns)), tensor(owns))
        numbers, within = table[:, None].unbind(dim=-1)
        blocks = value.reshape(self.count, -1, value.shape[1])
        return torch.where((blocks - numbers).abs() > within, numbers, blocks).reshape(value.shape)
