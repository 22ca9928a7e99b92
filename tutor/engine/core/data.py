"""Data: examples, the features made from them, and the split that holds some back."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

BLOCK = 8192  # rows that are reduced at a time, so that they stay in the processor's cache


def tensor(values: Any) -> Tensor:
    return torch.as_tensor(values, dtype=torch.float64)


@dataclass(frozen=True, eq=False)
class Rows:
    """Examples ready to fit. `count` is the n of the formulas."""

    design: Tensor  # one row for each example, one column for each parameter
    target: Tensor
    count: int
    bias: bool = False  # whether the last column is the bias's

    @classmethod
    def of(cls, features: Tensor, target: Tensor, bias: bool = True) -> "Rows":
        return cls(with_ones(features) if bias else features, target, len(target), bias)

    def take(self, index: Tensor | slice) -> "Rows":
        target = self.target[index]
        return Rows(self.design[index], target, target.shape[0], self.bias)

    @cached_property
    def means(self) -> tuple[Tensor, Tensor]:
        """The mean of each feature, and of the target. The bias's own entry is 0."""
        x_mean, y_mean = self.design.new_zeros(self.design.shape[1]), self.target.new_zeros(())
        if self.bias:  # without one, moving the data would change the fit, so both stay 0
            ones = self.design[:, -1]
            x_mean[:-1] = ones @ self.design[:, :-1] / self.count
            y_mean = ones @ self.target / self.count
        return x_mean, y_mean

    def shifted(self, x_shift: Tensor, y_shift: Tensor) -> "Rows":
        ones = self.design[:, -1]
        design = self.design + torch.outer(ones, x_shift)
        return Rows(design, self.target + ones * y_shift, self.count, self.bias)

    def centred(self) -> "Rows":
        """Measured from the means. Years and clock times then lose no digits to their size."""
        x_mean, y_mean = self.means
        return self.shifted(-x_mean, -y_mean)

    @cached_property
    def blocks(self) -> Sequence["Rows"]:
        """Each `BLOCK` of rows, reduced."""
        starts = range(0, len(self.target), BLOCK)
        return [_reduce(self.take(slice(i, i + BLOCK))) for i in starts]

    @cached_property
    def reduced(self) -> "Rows":
        """A few made-up rows with the same sum of squared residuals, for every theta.

        So a step on a million examples costs no more than a step on three.
        """
        return _reduce(self) if len(self.target) <= BLOCK else combined(self.blocks)


def combined(parts: Sequence[Rows]) -> Rows:
    """The reduced rows of several sets of rows taken together."""
    design = torch.cat([part.design for part in parts])
    target = torch.cat([part.target for part in parts])
    return _reduce(Rows(design, target, sum(part.count for part in parts), parts[0].bias))


def _reduce(rows: Rows) -> Rows:
    """The R of a QR factorisation: Q only rotates the residuals, which keeps their length."""
    centred = rows.centred()
    # With the bias's column first, only the first row of R holds the means, however large.
    columns = torch.column_stack([centred.design.roll(1, dims=1), centred.target])
    triangle = torch.linalg.qr(columns, mode="r").R
    few = Rows(triangle[:, :-1].roll(-1, dims=1), triangle[:, -1], rows.count, rows.bias)
    return few.shifted(*rows.means)


def with_ones(features: Tensor) -> Tensor:
    """The bias is the weight of a feature that is always 1."""
    ones = torch.ones(len(features), dtype=features.dtype)
    return torch.column_stack([features, ones])


def polynomial(features: Tensor, degree: int) -> Tensor:
    """Every feature, then every feature squared, and so on up to `degree`."""
    if degree == 1:
        return features
    return torch.cat([features**power for power in range(1, degree + 1)], dim=1)


def polynomial_about(x: Tensor, origin: Tensor, degree: int, bias: bool) -> Tensor:
    """Features for the same curves as `polynomial`, that stay distinct where x is far from 0."""
    if not origin.any():
        return polynomial(x, degree)
    if bias:
        return polynomial(x - origin, degree)
    # With no bias the curve must pass through 0, so every term keeps one factor of x.
    return torch.cat([x * (x - origin) ** power for power in range(degree)], dim=1)


def expand(theta: Tensor, origin: Tensor, bias: bool) -> Tensor:
    """From the parameters for `polynomial_about`, those of the same curve in powers of x."""
    if not origin.any():
        return theta
    lowest = 1 if bias else 0  # the lowest power of (x - origin) among the features
    weights = theta[..., :-1] if bias else theta
    by_power = weights.reshape(*theta.shape[:-1], -1, len(origin)).unbind(dim=-2)
    expanded = theta.new_zeros(*theta.shape[:-1], lowest + len(by_power), len(origin))
    for power, weight in enumerate(by_power, lowest):
        for lower in range(power + 1):  # the binomial theorem
            share = math.comb(power, lower) * (-origin) ** (power - lower)
            expanded[..., lower, :] += share * weight
    if not bias:
        return expanded.flatten(-2)
    constant = theta[..., -1:] + expanded[..., 0, :].sum(dim=-1, keepdim=True)
    return torch.cat([expanded[..., 1:, :].flatten(-2), constant], dim=-1)


def split(count: int, validation: int, test: int) -> tuple[slice, slice, slice]:
    """The training, validation and test parts of `count` rows that are already shuffled."""
    train = count - validation - test
    return slice(train), slice(train, train + validation), slice(train + validation, count)


@dataclass(frozen=True, eq=False)
class Scaler:
    """Standardizes features with the mean and spread of the training rows alone."""

    mean: Tensor
    spread: Tensor

    @classmethod
    def fit(cls, train: Tensor, centre: bool = True) -> "Scaler":
        """A model without a bias is not centred: shifting its features would change its fit."""
        mean = train.mean(dim=0) if centre else torch.zeros_like(train[0])
        if centre:  # the mean of equal numbers can differ from them by a rounding error
            mean = torch.where(train.amin(dim=0) == train.amax(dim=0), train[0], mean)
        spread = (train - mean).square().mean(dim=0).sqrt()
        return cls(mean, torch.where(spread > 0, spread, 1.0))

    def apply(self, features: Tensor) -> Tensor:
        return (features - self.mean) / self.spread

    @classmethod
    def fit_rows(cls, train: Rows) -> "Scaler":
        """As `fit`, for rows that may have been reduced."""
        d = train.design.shape[1] - (1 if train.bias else 0)
        mean = train.means[0][:d]
        spread = train.centred().design[:, :d].norm(dim=0) / math.sqrt(train.count)
        return cls(mean, torch.where(spread > 1e-15 * mean.abs(), spread, 1.0))

    def apply_to_rows(self, rows: Rows) -> Rows:
        design = rows.centred().design
        design[:, : len(self.spread)] /= self.spread
        return Rows(design, rows.target, rows.count, rows.bias)

    def to_original(self, theta: Tensor) -> Tensor:
        """The parameters that make the same predictions from unscaled features."""
        d = len(self.mean)
        weights = theta[..., :d] / self.spread
        return torch.cat([weights, theta[..., d:] - (weights @ self.mean)[..., None]], dim=-1)

    def to_scaled(self, theta: Tensor) -> Tensor:
        d = len(self.mean)
        return torch.cat([theta[:d] * self.spread, theta[d:] + theta[:d] @ self.mean])
