"""Turns a `Problem` into the core's tensors and runs. Results are cached, so asking is cheap."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, repeat
from pathlib import Path

import torch
from msgspec.structs import replace
from torch import Tensor

from tutor.engine.core import optimizers
from tutor.engine.core.data import Rows, Scaler, polynomial, split, tensor
from tutor.engine.core.evaluation import is_unique
from tutor.engine.core.objective import OBJECTIVES, loss
from tutor.engine.core.optimizers import Run
from tutor.protocol.errors import UserError
from tutor.protocol.problem import Problem, Source

# Squares and sums of squares of numbers up to this size still fit in a float64.
LARGEST = 1e100


@dataclass(frozen=True, eq=False)
class Examples:
    """Raw examples, in their own units."""

    x: Tensor  # (n, d)
    y: Tensor  # (n,)
    inputs: tuple[str, ...]
    target: str
    skipped: int = 0
    notes: tuple[str, ...] = ()  # what the reader left out or assumed


@dataclass(frozen=True, eq=False)
class PreparedData:
    """Examples as one model sees them. `x` and `y` are the training rows in their own units."""

    examples: Examples
    x: Tensor
    y: Tensor
    held_out: tuple[slice, slice]
    degree: int
    bias: bool
    scaler: Scaler | None

    def rows(self, x: Tensor, y: Tensor) -> Rows:
        features = polynomial(x, self.degree)
        return Rows.of(self.scaler.apply(features) if self.scaler else features, y, self.bias)

    @cached_property
    def train(self) -> Rows:
        return self.rows(self.x, self.y)

    @property
    def validation(self) -> Rows:
        return self._held("validation", self.held_out[0])

    @property
    def test(self) -> Rows:
        return self._held("test", self.held_out[1])

    def _held(self, name: str, part: slice) -> Rows:
        if part.start == part.stop:
            raise UserError(f"This data has no {name} rows.")
        return self.rows(self.examples.x[part], self.examples.y[part])

    @cached_property
    def has_one_best(self) -> bool:
        return is_unique(self.train.reduced)

    @cached_property
    def best(self) -> Tensor:
        return optimizers.least_squares(self.train.reduced)

    @property
    def width(self) -> int:
        """How many weights the model has."""
        return self.x.shape[1] * self.degree

    @property
    def parameter_names(self) -> list[str]:
        weights = ["w"] if self.width == 1 else [f"w{j + 1}" for j in range(self.width)]
        return weights + ["b"] * self.bias

    def start(self, problem: Problem) -> Tensor:
        return tensor([*problem.weights(self.width), *[problem.b] * self.bias])


@lru_cache(maxsize=4)
def _read(file: str, inputs: tuple[str, ...], target: str) -> Examples:
    from tutor.engine.tables import read_columns

    found = read_columns(file, inputs, target)
    x, y = tensor(found.x), tensor(found.y)
    return Examples(x, y, found.inputs, found.target, found.skipped, found.notes)


def load(source: Source) -> Examples:
    if source.file:
        return _read(source.file, source.inputs, source.target)
    rows = [row if isinstance(row, tuple) else (row,) for row in source.x]
    if not rows and not source.y:
        raise UserError("No data is given.")
    if len(rows) != len(source.y):
        raise UserError(f"x has {len(rows)} values and y has {len(source.y)}: give them in pairs.")
    width = len(rows[0])
    if not width or any(len(row) != width for row in rows):
        raise UserError("Every row of x needs the same number of features.")
    names = ("x",) if width == 1 else tuple(f"x{j + 1}" for j in range(width))
    return Examples(tensor(rows), tensor(source.y), names, "y")


def pick_columns(source: Source) -> tuple[tuple[str, ...], Source]:
    """Where no target is named, take the last column that is free, against the first."""
    from tutor.engine.tables import numeric_columns

    names = numeric_columns(source.file)
    if not source.target and len(names) > 2:
        source = replace(source, inputs=source.inputs or names[:1])
        for name in reversed(names):
            with suppress(UserError):
                source = replace(source, target=load(replace(source, target=name)).target)
                break
    found = load(source)
    return names, replace(source, inputs=found.inputs, target=found.target)


def data_for(problem: Problem) -> PreparedData:
    p = problem
    return _prepared(p.data, p.edits, p.scale, p.degree, p.bias, p.standardize)


@lru_cache(maxsize=8)
def _prepared(
    source: Source,
    edits: tuple[tuple[int, float, float], ...],
    scale: float,
    degree: int,
    bias: bool,
    standardize: bool,
) -> PreparedData:
    examples = load(source)
    if scale != 1:
        scaled = examples.x.clone()
        scaled[:, 0] *= scale
        examples = Examples(scaled, examples.y, examples.inputs, examples.target)
    return prepare(examples, source.validation, source.test, degree, bias, standardize, edits)


def prepare(
    examples: Examples,
    validation: int,
    test: int,
    degree: int,
    bias: bool,
    standardize: bool,
    edits: tuple[tuple[int, float, float], ...] = (),
) -> PreparedData:
    count = len(examples.y)
    if validation + test >= count:
        raise UserError(f"Holding out {validation + test} of {count} rows leaves none to fit.")
    train, validation_part, test_part = split(count, validation, test)
    x, y = _edited(examples.x[train], examples.y[train], edits)
    for column, power in (*((column, degree) for column in x.T), (y, 1)):
        low, high = column.aminmax()
        size = torch.maximum(-low, high)
        if size != 0 and not 1 / LARGEST <= size**power <= LARGEST:
            raise UserError("A column, or a power of one, is beyond 1e±100. Use other units.")
    scaler = Scaler.fit(polynomial(x, degree), centre=bias) if standardize else None
    return PreparedData(examples, x, y, (validation_part, test_part), degree, bias, scaler)


def _edited(
    x: Tensor, y: Tensor, edits: tuple[tuple[int, float, float], ...]
) -> tuple[Tensor, Tensor]:
    if not edits:
        return x, y
    added = max(0, max(row for row, _, _ in edits) + 1 - len(y))
    x, y = torch.cat([x, x[:1].expand(added, -1)]), torch.cat([y, y[:1].expand(added)])
    for row, new_x, new_y in edits:
        x[row, 0], y[row] = new_x, new_y
    return x, y


def batches(problem: Problem, count: int) -> Iterator[Tensor | slice]:
    """The rows that each update of a sampled method looks at."""
    seed = problem.seed or 0
    if problem.method == "minibatch":
        return optimizers.shuffled_batches(count, problem.batch_size, seed)
    shipped = problem.data.order and problem.seed is None
    order = map(int, Path(problem.data.order).read_text().split() if shipped else ())
    first = (slice(row, row + 1) for row in order)
    return chain(first, optimizers.sampled_examples(count, seed))


def run(problem: Problem) -> Run:
    return _cached_run(replace(problem, label=""))


@lru_cache(maxsize=32)
def _cached_run(problem: Problem) -> Run:
    prepared = data_for(problem)
    return run_on(prepared, problem, prepared.start(problem))


def run_on(
    prepared: PreparedData,
    problem: Problem,
    start: Tensor,
    progress: Callable[[int], None] | None = None,
) -> Run:
    """Carry out the problem's procedure from `start`."""
    rows, objective = prepared.train, OBJECTIVES[problem.objective]
    if problem.method in ("exact", "baseline"):
        theta = prepared.best if problem.method == "exact" else _flat(prepared)
        return Run(theta[None], loss(rows.reduced, theta[None], objective), "solved")
    noisy = problem.method in ("sgd", "minibatch")
    if problem.method == "coordinate":
        updates = optimizers.coordinate_descent(rows.reduced, start)
    else:
        seen = map(rows.take, batches(problem, rows.count)) if noisy else repeat(rows.reduced)
        updates = optimizers.gradient_descent(seen, start, problem.rate, objective)
    return optimizers.follow(updates, rows, start, problem.steps, objective, noisy, progress)


def _flat(prepared: PreparedData) -> Tensor:
    if not prepared.bias:
        raise UserError("The baseline is a flat line, which needs a bias.")
    return tensor([0.0] * prepared.width + [prepared.y.mean().item()])
