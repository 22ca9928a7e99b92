"""Carries out one fit, choosing what was not given."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import msgspec
import numpy
import torch
from torch import Tensor

from tutor.engine import preparation
from tutor.engine.core import evaluation
from tutor.engine.core.objective import OBJECTIVES
from tutor.engine.core.optimizers import Run
from tutor.engine.preparation import PreparedData
from tutor.protocol.errors import UserError
from tutor.protocol.numerals import round_rate
from tutor.protocol.problem import MAX_STEPS, Problem

MOST_PARAMETERS = 1000
MOST_NUMBERS = 10**8  # in the design matrix, or along the path
DEFAULT_STEPS = 1000


@dataclass(frozen=True, eq=False)
class Fit:
    problem: Problem
    prepared: PreparedData
    run: Run
    rate_was_chosen: bool

    @cached_property
    def path(self) -> Tensor:
        """The parameters at each step, in the file's own units."""
        return (
            self.prepared.scaler.to_original(self.run.path)
            if self.prepared.scaler
            else self.run.path
        )

    @property
    def weights(self) -> list[float]:
        return self.path[-1, : self.prepared.width].tolist()

    @property
    def bias(self) -> float:
        return self.path[-1, -1].item() if self.prepared.bias else 0.0

    @property
    def loss(self) -> float:
        return self.run.losses[-1].item()

    @property
    def holds_out(self) -> bool:
        return len(self.prepared.y) < len(self.prepared.examples.y)

    @property
    def features(self) -> list[str]:
        inputs, degree = self.prepared.examples.inputs, self.prepared.degree
        return [
            name + (f"^{power}" if power > 1 else "")
            for power in range(1, degree + 1)
            for name in inputs
        ]


def rows_per_update(problem: Problem, count: int) -> int:
    return min(count, {"sgd": 1, "minibatch": problem.batch_size}.get(problem.method, count))


def safe_rate(prepared: PreparedData, problem: Problem) -> float:
    """Below this no update can overshoot, even one on the most extreme rows."""
    objective, rows = OBJECTIVES[problem.objective], prepared.train
    size = rows_per_update(problem, rows.count)
    if size == rows.count:
        return evaluation.stable_rate(rows.reduced, objective)
    steepest = rows.design.square().sum(dim=1).max().item() * size * objective.factor(size)
    return 1 / steepest if steepest else math.inf


def _prepared(problem: Problem, holdout: float | None) -> PreparedData:
    examples = preparation.load(problem.data)
    count = len(examples.y) - problem.data.validation - problem.data.test
    width = examples.x.shape[1] * problem.degree
    if width > MOST_PARAMETERS or width * count > MOST_NUMBERS:
        raise UserError(
            f"{count:,} rows of {width:,} features is too many. The limits are"
            f" {MOST_PARAMETERS:,} features, and {MOST_NUMBERS:,} rows times features."
        )
    order: Tensor | slice = slice(count)
    if holdout:
        order = torch.from_numpy(numpy.random.RandomState(problem.seed or 0).permutation(count))
    examples = replace(examples, x=examples.x[order], y=examples.y[order])
    held = max(1, round(holdout * count)) if holdout else 0
    return preparation.prepare(examples, 0, held, problem.degree, problem.bias, problem.standardize)


def fit(
    problem: Problem,
    rate: float | None = None,
    steps: int | None = None,
    epochs: int | None = None,
    holdout: float | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Fit:
    prepared = _prepared(problem, holdout)
    if isinstance(problem.w, tuple) and len(problem.w) != prepared.width:
        raise UserError(
            f"--w has {len(problem.w)} values, and the model has {prepared.width} weights."
        )
    count = prepared.train.count
    if epochs is not None:
        steps = epochs * math.ceil(count / rows_per_update(problem, count))
    steps = DEFAULT_STEPS if steps is None else steps
    if steps > MAX_STEPS * 20 or steps * prepared.width > MOST_NUMBERS:
        raise UserError(f"That is {steps:,} updates, which is more than can be kept. Take fewer.")
    data = msgspec.structs.replace(problem.data, order="") if holdout else problem.data
    chosen = rate or round_rate(safe_rate(prepared, problem))
    problem = msgspec.structs.replace(problem, data=data, rate=chosen, steps=steps)
    start = (
        prepared.scaler.to_scaled(prepared.start(problem))
        if prepared.scaler
        else prepared.start(problem)
    )
    report = (lambda done: progress(done, problem.steps)) if progress else None
    return Fit(
        problem, prepared, preparation.run_on(prepared, problem, start, report), rate is None
    )
