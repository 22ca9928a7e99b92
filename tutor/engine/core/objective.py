"""The objective: one number that scores the parameters, and its gradient found three ways."""

from dataclasses import dataclass

import torch
from torch import Tensor

from tutor.engine.core.data import Rows
from tutor.engine.core.model import residuals


@dataclass(frozen=True)
class Objective:
    """Books differ only in what they put in front of the sum of squared residuals."""

    averaged: bool
    halved: bool

    def factor(self, count: int) -> float:
        return (0.5 if self.halved else 1.0) / (count if self.averaged else 1)


MSE = Objective(averaged=True, halved=False)
OBJECTIVES = {
    "mse": MSE,
    "half-mse": Objective(averaged=True, halved=True),
    "sse": Objective(averaged=False, halved=False),
    "half-sse": Objective(averaged=False, halved=True),
}


def loss(rows: Rows, theta: Tensor, objective: Objective = MSE) -> Tensor:
    r = residuals(rows, theta)
    factor = objective.factor(rows.count)  # 1/n for the MSE
    return factor * (r**2).sum(dim=-1)


def gradient(rows: Rows, theta: Tensor, objective: Objective = MSE) -> Tensor:
    r = residuals(rows, theta)
    factor = objective.factor(rows.count)  # 1/n for the MSE
    # r @ design is (sum of r*x, sum of r): one entry for each parameter.
    return -2 * factor * (r @ rows.design)


def central_difference(rows: Rows, theta: Tensor, h: float, objective: Objective = MSE) -> Tensor:
    # Each row of nudges moves one parameter by h and holds the others still.
    nudges = h * torch.eye(len(theta), dtype=theta.dtype)
    above = loss(rows, theta + nudges, objective)
    below = loss(rows, theta - nudges, objective)
    return (above - below) / (2 * h)


def autograd_gradient(rows: Rows, theta: Tensor, objective: Objective = MSE) -> Tensor:
    tracked = theta.clone().requires_grad_()  # record what is done with it
    score = loss(rows, tracked, objective)
    (slopes,) = torch.autograd.grad(score, tracked)  # the chain rule, backwards
    return slopes


def curvature(rows: Rows, objective: Objective = MSE) -> Tensor:
    """The matrix of second derivatives. It is the same everywhere: the loss is a bowl."""
    return 2 * objective.factor(rows.count) * (rows.design.T @ rows.design)
