"""The ways in which a script's numbers could be features, a target and parameters.

Nothing is known by its name. Every plausible layout is listed, and the numbers pick one.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, permutations

import numpy
from numpy.typing import NDArray

from tutor.engine.core.data import Rows, tensor
from tutor.engine.scripts.watcher.trace import OPERAND, Snapshot, Value

Array = NDArray[numpy.float64]
_MOST_POWERS = 6


def numbers(value: Value) -> Array:
    return numpy.frombuffer(value.doubles)


def variable_of(path: str) -> str:
    """`^self.x[0]` is reached through the variable `self`."""
    return re.split(r"[.\[]", path.lstrip("^"))[0]


@dataclass(frozen=True, eq=False)
class Column:
    values: Array
    label: str  # as the script would write it


Features = tuple[Column, ...]


@dataclass(frozen=True, eq=False)
class ScriptLayout:
    features: Features  # one for each parameter, the bias's column of ones included
    target: Column
    parameters: tuple[str, ...]  # paths, whose numbers are joined in this order

    @cached_property
    def _table(self) -> Array:
        return numpy.column_stack([column.values for column in (*self.features, self.target)])

    @cached_property
    def _complete(self) -> Array:
        """pandas skips missing values by itself, so a script may be right in spite of them."""
        complete: Array = self._table[numpy.isfinite(self._table).all(axis=1)]
        return complete

    @property
    def design(self) -> Array:
        return self._complete[:, :-1]

    @property
    def y(self) -> Array:
        return self._complete[:, -1]

    @cached_property
    def order(self) -> list[int]:
        """The parameters' places, in the core's order: the weights, and then the bias."""
        return sorted(range(len(self.features)), key=lambda index: index == self.bias_index)

    @property
    def weight_features(self) -> list[Column]:
        return [each for index, each in enumerate(self.features) if index != self.bias_index]

    @cached_property
    def rows(self) -> Rows:
        design, has_bias = tensor(self.design[:, self.order]), self.bias_index is not None
        return Rows(design, tensor(self.y.copy()), len(self.y), has_bias)

    @cached_property
    def bias_index(self) -> int | None:
        constant = (self.design == 1).all(axis=0)
        return int(constant.argmax()) if constant.any() else None

    def theta(self, snapshot: Snapshot) -> Array | None:
        if not all(path in snapshot for path in self.parameters):
            return None
        theta = numpy.frombuffer(b"".join(snapshot[path].doubles for path in self.parameters))
        return theta if len(theta) == len(self.features) else None


@dataclass(frozen=True, eq=False)
class Data:
    """All that has one length, and so could be the examples."""

    columns: list[Column]
    tables: list[Features]

    @cached_property
    def ones(self) -> Column:
        return Column(numpy.ones(len(self.columns[0].values)), "1")

    def has_table(self, width: int) -> bool:
        return any(len(table) == width for table in self.tables)

    def examples(self, width: int, loose_columns: bool) -> Iterator[tuple[Features, Column]]:
        """Ways to choose `width` features and a target, likeliest first."""
        choices = [table for table in self.tables if len(table) == width]
        if width == 1:
            choices = [(column,) for column in self.columns]
        yield from self._with_targets(choices)
        for table in self.tables:
            if len(table) == width + 1 > 2:  # the target is in it too
                yield from ((table[:-1], table[-1]), (table[1:], table[0]))
        if loose_columns and 1 < width <= 3:
            yield from self._with_targets(permutations(self.columns[: 8 - width], width))
        if loose_columns and 1 < width <= _MOST_POWERS:
            for column in self.columns[:3]:
                higher = (
                    Column(column.values**k, f"{column.label}**{k}") for k in range(2, width + 1)
                )
                powers = (column, *higher)
                yield from self._with_targets([powers, powers[::-1]])

    def _with_targets(self, choices: Iterable[Features]) -> Iterator[tuple[Features, Column]]:
        for features in choices:
            yield from ((features, target) for target in self.columns if target not in features)


def _label(path: str, value: Value, index: int, count: int, across: bool) -> str:
    name = path.lstrip("^" + OPERAND).split("\n")[0]
    if value.columns and not across:
        return f"{name}[{value.columns[index]!r}]"
    if count == 1:
        return name
    return f"{name}[{index}]" if across else f"{name}[:, {index}]"


def data_in(snapshot: Snapshot) -> list[Data]:
    """The snapshot's columns, grouped by length. Plain vectors come before parts of tables."""
    known: dict[bytes, Column] = {}
    groups: dict[int, Data] = {}
    for path, value in sorted(snapshot.items(), key=lambda item: _is_table(item[1])):
        shape = [size for size in value.shape if size > 1]
        if not 1 <= len(shape) <= 2:
            continue
        matrix = numbers(value).reshape(shape[0], -1)
        for across, table in enumerate((matrix, matrix.T)):
            count, width = table.shape
            if count < max(2, width - 2):
                continue
            group = groups.setdefault(count, Data([], []))
            columns = []
            for index, values in enumerate(table.T):
                key = values.tobytes()
                if key not in known:
                    known[key] = Column(values, _label(path, value, index, width, bool(across)))
                    if (values != values[0]).any():
                        group.columns.append(known[key])
                columns.append(known[key])
            if width > 1 and tuple(columns) not in group.tables:
                group.tables.append(tuple(columns))
    found = [group for group in groups.values() if len(group.columns) >= 2]
    return sorted(found, key=lambda group: -len(group.columns[0].values))


def _is_table(value: Value) -> bool:
    return sum(size > 1 for size in value.shape) > 1


def layouts(sizes: dict[str, int], data: Sequence[Data]) -> Iterator[ScriptLayout]:
    """`sizes` has the number of entries in each value that may be a parameter."""
    scalars = [path for path, size in sizes.items() if size == 1]
    pairs = [(w, b) for w in sizes for b in scalars if w != b]
    alone = [(path,) for path in sizes]
    # Several weights as separate numbers, in any order, since `features` tries every order.
    separate = [
        (*(path for path in chosen if path != bias), bias)
        for count in (3, 4)
        for chosen in combinations(scalars[:5], count)
        for bias in chosen
    ]
    for parameters in (*pairs, *alone, *separate):
        width = sum(sizes[path] for path in parameters)
        for group in data:
            for features, target in _designs(group, width, len(parameters)):
                yield ScriptLayout(features, target, parameters)


def _designs(group: Data, width: int, parts: int) -> Iterator[tuple[Features, Column]]:
    """`parts` is the number of values that hold the parameters. One alone may hold the bias too."""
    # A vector of weights that has a table of its own width is not matched with loose columns.
    loose_columns = parts > 2 or not (
        group.has_table(width - 1) or (parts == 1 and group.has_table(width))
    )
    if parts == 1:
        yield from group.examples(width, loose_columns)
    if width > 1:
        for features, target in group.examples(width - 1, loose_columns):
            yield (*features, group.ones), target
            if parts == 1:
                yield (group.ones, *features), target
