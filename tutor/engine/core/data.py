"""Data: examples, the features made from them, and the split that holds some back."""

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

    @classmethod
    def of(cls, features: Tensor, target: Tensor, bias: bool = True) -> "Rows":
        return cls(with_ones(features) if bias else features, target, len(target))

    def take(self, index: Tensor | slice) -> "Rows":
        target = self.target[index]
        return Rows(self.design[index], target, target.shape[0])

    @cached_property
    def reduced(self) -> "Rows":
        """A few made-up rows with the same sum of squared residuals, for every theta.

        They are the R of a QR factorisation: Q only rotates the residuals, which keeps their
        length. So a step on a million examples costs no more than a step on three.
        """
        blocks = zip(torch.split(self.design, BLOCK), torch.split(self.target, BLOCK), strict=True)
        triangles = [_triangle(torch.column_stack(block)) for block in blocks]
        triangle = _triangle(torch.cat(triangles))
        return Rows(triangle[:, :-1].contiguous(), triangle[:, -1].contiguous(), self.count)


def _triangle(columns: Tensor) -> Tensor:
    triangle: Tensor = torch.linalg.qr(columns, mode="r").R
    return triangle


def with_ones(features: Tensor) -> Tensor:
    """The bias is the weight of a feature that is always 1."""
    ones = torch.ones(len(features), dtype=features.dtype)
    return torch.column_stack([features, ones])


def polynomial(features: Tensor, degree: int) -> Tensor:
    """Every feature, then every feature squared, and so on up to `degree`."""
    if degree == 1:
        return features
    return torch.cat([features**power for power in range(1, degree + 1)], dim=1)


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

    def to_original(self, theta: Tensor) -> Tensor:
        """The parameters that make the same predictions from unscaled features."""
        d = len(self.mean)
        weights = theta[..., :d] / self.spread
        return torch.cat([weights, theta[..., d:] - (weights @ self.mean)[..., None]], dim=-1)

    def to_scaled(self, theta: Tensor) -> Tensor:
        d = len(self.mean)
        return torch.cat([theta[:d] * self.spread, theta[d:] + theta[:d] @ self.mean])
