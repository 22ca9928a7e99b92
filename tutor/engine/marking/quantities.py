"""The numbers that a lesson can name: those worked by hand, and those that describe a run."""

import math
from collections.abc import Callable
from dataclasses import replace

import torch
from torch import Tensor

from tutor.engine import preparation
from tutor.engine.core import evaluation
from tutor.engine.core.data import Rows, tensor
from tutor.engine.core.model import residuals
from tutor.engine.core.objective import MSE, OBJECTIVES, curvature, gradient, loss
from tutor.engine.marking.calculation import Working, split_name
from tutor.engine.preparation import PreparedData
from tutor.protocol.answers import evaluate, read_expression
from tutor.protocol.errors import UserError
from tutor.protocol.problem import Problem

# A thousand hypotheses are kept for every row, and nobody works more than this by hand.
MOST_ROWS = 1000


def working(problem: Problem) -> Working:
    prepared = preparation.data_for(problem)
    rows = prepared.train
    if rows.count > MOST_ROWS:
        raise UserError(f"Work by hand is checked on at most {MOST_ROWS:,} rows: {rows.count:,}.")
    if problem.example > rows.count:
        raise UserError(f"There is no example {problem.example}: the data has {rows.count}.")
    if prepared.width > 1 and problem.method == "coordinate":
        raise UserError("A coordinate sweep by hand needs data with one feature.")
    return Working(
        rows.design[:, : prepared.width],
        rows.target,
        tensor([problem.weights(prepared.width)]),
        tensor([[problem.b * problem.bias]]),
        OBJECTIVES[problem.objective],
        bias=problem.bias,
        method=problem.method,
        rate=problem.rate,
        example=problem.example - 1,
        h=problem.h,
    )


def values(problem: Problem, expression: str, under: Working | None = None) -> Tensor:
    """The expression's value under each of the working's hypotheses."""

    def value_of(name: str) -> Tensor:
        stem, number = split_name(name)
        if name in _OF_RUN:
            return tensor(_OF_RUN[name](problem, preparation.data_for(problem)))
        if number and stem in _OF_WEIGHT and number <= preparation.data_for(problem).width:
            return _OF_WEIGHT[stem](problem)[number - 1]
        if name in ("best_w", "best_b"):
            _require_one_line(problem)
        found = (under or working(problem)).quantity(name)
        if found is None:
            raise UserError(f"There is no quantity named “{name}” on this data.")
        return found

    try:
        result = tensor(evaluate(read_expression(expression), value_of))
    except (ArithmeticError, ValueError, TypeError):
        raise UserError(f"“{expression}” has no value.") from None
    return result.expand(len(under.b) if under else 1)


def value(problem: Problem, expression: str) -> float:
    return values(problem, expression)[0].item()


def readings(problem: Problem, expression: str, under: Working) -> Tensor:
    """As `values`, with a row for each place that the mistakes may have been made in."""
    found = [values(problem, expression, under)]
    if expression == "new_loss":  # in the update alone, or in scoring the right update
        right = replace(under, hypotheses=working(problem).hypotheses)
        found += [right.moved(under.updated).loss[:, 0], under.moved(right.updated).loss[:, 0]]
    return torch.stack(found)


def _require_one_line(problem: Problem) -> None:
    prepared = preparation.data_for(problem)
    if prepared.width > 1:
        raise UserError("best_w and best_b need data with one feature.")
    if not prepared.has_one_best:
        raise UserError("Every x is the same, so no single line is best: best_w has no value.")


def _end(problem: Problem) -> Tensor:
    return preparation.run(problem).path[-1]


def _mse(rows: Rows, problem: Problem) -> float:
    return loss(rows, _end(problem), MSE).item()


def _aim(problem: Problem, prepared: PreparedData) -> float:
    """The angle, in degrees, by which −∇L misses the best fit."""
    start = prepared.start(problem)
    downhill, ahead = -gradient(prepared.train.reduced, start), prepared.best - start
    return math.degrees(torch.cosine_similarity(downhill, ahead, dim=0).clamp(-1, 1).acos())


def _side_miss(problem: Problem, prepared: PreparedData, side: int) -> float:
    """The mean residual in the left (−1) or right (1) third of the data."""
    order = (side * prepared.x[:, 0]).argsort(descending=True)
    third = prepared.train.take(order[: max(1, len(order) // 3)])
    return residuals(third, _end(problem)).mean().item()


_OF_WEIGHT: dict[str, Callable[[Problem], Tensor]] = {
    "w": lambda p: preparation.data_for(p).start(p),
    "final_w": _end,
}
_OF_RUN: dict[str, Callable[[Problem, PreparedData], float]] = {
    "n": lambda _, s: s.train.count,
    "w": lambda p, _: p.weights(1)[0],
    "b": lambda p, _: p.b,
    "rate": lambda p, _: p.rate,
    "h": lambda p, _: p.h,
    "sigma": lambda p, _: p.sigma,
    "scale": lambda p, _: p.scale,
    "standardize": lambda p, _: p.standardize,
    "degree": lambda p, _: p.degree,
    "batch_size": lambda p, _: p.batch_size,
    "updates": lambda p, _: preparation.run(p).steps,
    "final_w": lambda p, _: _end(p)[0].item(),
    "final_b": lambda p, _: _end(p)[-1].item() * p.bias,
    "final_loss": lambda p, _: preparation.run(p).losses[-1].item(),
    "best_loss": lambda p, s: loss(s.train.reduced, s.best, OBJECTIVES[p.objective]).item(),
    "baseline": lambda _, s: evaluation.baseline_mse(s.train, s.train),
    "train_mse": lambda p, s: _mse(s.train.reduced, p),
    "validation_mse": lambda p, s: _mse(s.validation, p),
    "test_rmse": lambda p, s: evaluation.rmse(s.test, _end(p)),
    "nll": lambda p, s: evaluation.negative_log_likelihood(s.train, _end(p), p.sigma),
    "stable_rate": lambda p, s: evaluation.stable_rate(s.train.reduced, OBJECTIVES[p.objective]),
    "condition": lambda _, s: evaluation.condition_number(s.train.reduced),
    "determinant": lambda _, s: torch.linalg.det(curvature(s.train.reduced)).item(),
    "angle": _aim,
    "left_miss": lambda p, s: _side_miss(p, s, -1),
    "right_miss": lambda p, s: _side_miss(p, s, 1),
}
