"""The ways in which a loop could be choosing rows for its updates."""

import math
from collections.abc import Iterator, Sequence

import numpy

from tutor.engine.scripts.reading.layouts import Array, ScriptLayout, numbers
from tutor.engine.scripts.watcher.trace import Snapshot, Value

Batches = list[list[int]]  # the rows of each update
_MOST_SIZES = 6


def row_counts(
    layout: ScriptLayout, afters: Sequence[Snapshot], literals: Sequence[float]
) -> Array:
    """For each way, each update and each row: how often the row is used. The first is all rows."""
    count = len(layout.y)
    ways = [numpy.ones((len(afters), count))]
    seen = set()
    for batches in _ways(layout, afters, literals):
        key = tuple(map(tuple, batches))
        # Using the same few rows every time is a fault, and no way of sampling.
        if key not in seen and all(batches) and len(set(map(frozenset, batches))) > 1:
            seen.add(key)
            ways.append(numpy.array([numpy.bincount(rows, minlength=count) for rows in batches]))
    return numpy.array(ways)


def _ways(
    layout: ScriptLayout, afters: Sequence[Snapshot], literals: Sequence[float]
) -> Iterator[Batches]:
    count, finder = len(layout.y), _RowFinder(layout)
    orders = [[list(range(count))] * len(afters)]
    sizes = [1]
    for path, first in afters[0].items():
        if path in layout.parameters or not all(path in after for after in afters):
            continue
        varies = any(after[path].doubles != first.doubles for after in afters)
        if first.whole and not first.shape:
            sizes.append(int(numbers(afters[min(1, len(afters) - 1)][path])[0]))
        if not varies and count not in first.shape:
            continue
        rows = []
        for after in afters:
            found = finder.rows(after[path], after)
            if not found:
                break
            rows.append(found)
        else:
            if len(rows[0]) != count:
                yield rows
            elif rows not in orders:
                orders.append(rows)
    sizes += [int(literal) for literal in literals if isinstance(literal, int)]
    for size in [size for size in dict.fromkeys(sizes) if 0 < size < count][:_MOST_SIZES]:
        # The last, short batch is either used or dropped.
        for each_epoch in {math.ceil(count / size), count // size}:
            starts = [size * (step % each_epoch) for step in range(len(afters))]
            for order in orders:
                yield [rows[at : at + size] for rows, at in zip(order, starts, strict=True)]


def _rounded(values: Array) -> list[list[float]]:
    """A batch may be a float32 copy of float64 data."""
    return list(values.astype(numpy.float32).tolist())


class _RowFinder:
    def __init__(self, layout: ScriptLayout) -> None:
        self._layout = layout
        self._rows_with: dict[float, list[int]] = {}
        for row, target in enumerate(layout.y.astype(numpy.float32).tolist()):
            self._rows_with.setdefault(target, []).append(row)
        self._found: dict[bytes, list[int]] = {}

    def rows(self, value: Value, snapshot: Snapshot) -> list[int]:
        """The rows that a value stands for, by holding their targets or their numbers."""
        values = numbers(value)
        if value.whole and value.shape in ((), (len(values),)) and not self._is_target(values):
            return [int(index) % len(self._layout.y) for index in values]
        if len(values) > 50 and value.doubles in self._found:
            return self._found[value.doubles]
        tables = [values.reshape(value.shape[0] if value.shape else 1, -1), values[None]]
        for table in tables[: 2 if len(values) <= 1 + len(self._layout.features) else 1]:
            for targets in _rounded(table.T[::-1]):
                if all(target in self._rows_with for target in targets):
                    self._found[value.doubles] = self._with_targets(targets, snapshot)
                    return self._found[value.doubles]
        return []

    def _is_target(self, values: Array) -> bool:
        """Whole numbers are taken for row numbers, unless they are too large to be."""
        return bool(values.max() >= len(self._layout.y)) and all(
            value in self._rows_with for value in values.tolist()
        )

    def _with_targets(self, targets: list[float], snapshot: Snapshot) -> list[int]:
        choices = [self._rows_with[target] for target in targets]
        if all(len(rows) == 1 for rows in choices):
            return [rows[0] for rows in choices]
        # Rows that share a target are told apart by the features that are held beside it.
        beside: list[set[float]] = [set() for _ in targets]
        for value in snapshot.values():
            is_one_row = len(targets) == 1 and len(value.doubles) <= 8 * self._layout.design[0].size
            if is_one_row or value.shape[:1] == (len(targets),):
                table = _rounded(numbers(value).reshape(len(targets), -1))
                for held, row in zip(beside, table, strict=True):
                    held.update(row)
        features = _rounded(self._layout.design)
        return [
            max(rows, key=lambda row: len(held.intersection(features[row])))
            for rows, held in zip(choices, beside, strict=True)
        ]
