"""The numbers that a lesson can name but nobody works by hand: settings, and measures of a run."""

import math
import re
from collections.abc import Callable

import torch
from torch import Tensor

from tutor.engine import preparation
from tutor.engine.core import evaluation
from tutor.engine.core.data import Rows
from tutor.engine.core.model import residuals
from tutor.engine.core.objective import MSE, curvature, gradient, loss
from tutor.engine.preparation import PreparedData
from tutor.protocol.problem import Problem


def measure_of_run(problem: Problem, name: str) -> float | None:
    """None if the name is not one of these."""
    if name in _OF_RUN:
        return _OF_RUN[name](problem, preparation.data_for(problem))
    weight = re.fullmatch(r"final_w([1-9]\d*)", name)
    if weight and int(weight[1]) <= preparation.data_for(problem).width:
        return _end(problem)[int(weight[1]) - 1].item()
    return None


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


_OF_RUN: dict[str, Callable[[Problem, PreparedData], float]] = {
    "n": lambda _, data: data.train.count,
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
    "final_b": lambda p, _: _end(p)[-1].item() if p.bias else 0.0,
    "final_loss": lambda p, _: preparation.run(p).losses[-1].item(),
    "baseline": lambda _, data: evaluation.baseline_mse(data.train, data.train),
    "train_mse": lambda p, data: _mse(data.train.reduced, p),
    "validation_mse": lambda p, data: _mse(data.validation, p),
    "test_rmse": lambda p, data: evaluation.rmse(data.test, _end(p)),
    "nll": lambda p, data: evaluation.negative_log_likelihood(data.train, _end(p), p.sigma),
    "condition": lambda _, data: evaluation.condition_number(data.train.reduced),
    "determinant": lambda _, data: torch.linalg.det(curvature(data.train.reduced)).item(),
    "angle": _aim,
    "left_miss": lambda p, data: _side_miss(p, data, -1),
    "right_miss": lambda p, data: _side_miss(p, data, 1),
}
