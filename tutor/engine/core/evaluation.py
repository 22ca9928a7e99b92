"""Evaluation: how good a fit is, and how hard the data makes it to find."""

import math

import torch
from torch import Tensor

from tutor.engine.core.data import Rows
from tutor.engine.core.model import predict, residuals
from tutor.engine.core.objective import MSE, Objective, curvature, loss
from tutor.engine.core.optimizers import REDUNDANT, column_lengths, least_squares


def rmse(rows: Rows, theta: Tensor) -> float:
    # The square root brings the score back to the target's own units.
    return math.sqrt(loss(rows, theta, MSE).item())


def baseline_mse(train: Rows, scored: Rows) -> float:
    # Ignore the input and always predict the mean of the *training* targets.
    return ((scored.target - train.target.mean()) ** 2).mean().item()


def least_loss(rows: Rows, objective: Objective = MSE) -> float:
    # Centring changes no residual, and spares them the rounding error of a huge bias.
    centred = rows.centred()
    theta = least_squares(rows)
    if rows.bias:
        ones = centred.design[:, -1]
        theta[-1] = 0
        theta[-1] = ones @ residuals(centred, theta) / rows.count
    return loss(centred, theta, objective).item()


def stable_rate(rows: Rows, objective: Objective = MSE) -> float:
    # Above this rate, each batch step overshoots the steepest direction by more.
    steepest = torch.linalg.eigvalsh(curvature(rows, objective))[-1].item()
    return float(2 / steepest) if steepest > 0 else math.inf


def condition_number(rows: Rows) -> float:
    """How many times more the loss curves in its steepest direction than in its flattest."""
    if not is_unique(rows):
        return math.inf
    sizes = torch.linalg.svdvals(rows.design)
    return float((sizes[0] / sizes[-1]) ** 2)


def is_unique(rows: Rows) -> bool:
    """Whether just one theta has the least loss: no column is a mix of the others."""
    scaled = rows.centred().design / column_lengths(rows)
    rank = torch.linalg.matrix_rank(scaled, rtol=REDUNDANT)
    return int(rank) == rows.design.shape[1]


def negative_log_likelihood(rows: Rows, theta: Tensor, sigma: float) -> float:
    # Each target is its prediction plus independent Gaussian noise.
    noise = torch.distributions.Normal(predict(rows.design, theta), sigma)
    return float(-noise.log_prob(rows.target).sum())  # type: ignore[no-untyped-call]
