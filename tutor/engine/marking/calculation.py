"""The one right calculation by hand, carried out for many hypotheses at once.

A hypothesis is a set of changes, and the empty one gives the right answers. Every value has a
row for each hypothesis. Each passes through `_at(stage, value)`, where the changes made at that
stage replace it in their own rows. A thousand ways to go wrong cost a few tensor operations.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import torch
from torch import Tensor

from tutor.engine.core.objective import Objective
from tutor.engine.marking.change import Change, Way


class Hypotheses:
    def __init__(self, sets: Sequence[Way]) -> None:
        self.sets = sets
        rows: dict[Change, list[int]] = {}
        for row, changes in enumerate(sets):
            for change in changes:
                rows.setdefault(change, []).append(row)
        self.stages: dict[str, list[tuple[Change, Tensor]]] = {}
        for change, where in rows.items():
            self.stages.setdefault(change.stage, []).append((change, torch.tensor(where)))

    def __len__(self) -> int:
        return len(self.sets)


RIGHT = Hypotheses([()])


@dataclass(frozen=True, eq=False)
class Working:
    """x is (n, d), and y is (n,) or (K, n). w is (K, d) and b is (K, 1): a row to a hypothesis."""

    x: Tensor
    y: Tensor
    w: Tensor
    b: Tensor
    objective: Objective
    hypotheses: Hypotheses = RIGHT
    bias: bool = True
    method: str = "batch"
    rate: float = 0.1
    example: int = 0
    h: float = 0.1
    # The n of the whole set, in the working of one of its examples.
    sampled_from: int = 0
    at_start: bool = True
    # For code that runs a loop: the last step's gradient, and whether autograd finds this one.
    previous: Tensor | None = None
    by_autograd: bool = False

    def under(self, hypotheses: Hypotheses) -> "Working":
        count = len(hypotheses)
        w, b = self.w[:1].expand(count, -1), self.b[:1].expand(count, -1)
        return replace(self, hypotheses=hypotheses, w=w, b=b)

    def _at(self, stage: str, value: Tensor) -> Tensor:
        if changes := self.hypotheses.stages.get(stage):
            value = value.clone()
            for change, rows in changes:
                # Autograd may keep what it is given, so then that must not be written over.
                altered = change.alter(value.clone() if value.requires_grad else value, self)
                value.index_copy_(0, rows, altered.expand_as(value).index_select(0, rows))
        return value

    def _each(self, value: float) -> Tensor:
        return torch.full_like(self.b, value)

    def moved(self, theta: Tensor) -> "Working":
        there = replace(self, w=theta[:, :-1], b=theta[:, -1:], at_start=False)
        # These stages do not depend on θ, and are the dearest: each example has its mistakes.
        vars(there).update(counted=self.counted, factor=self.factor)
        return there

    @cached_property
    def theta(self) -> Tensor:
        return torch.cat([self.w, self.b], dim=1)

    # The loss

    @cached_property
    def added_bias(self) -> Tensor:
        return self._at("bias", self.b)

    @cached_property
    def prediction(self) -> Tensor:
        return self._at("prediction", self.w @ self.x.T + self.added_bias)

    @cached_property
    def residual(self) -> Tensor:
        return self._at("residual", self.y - self.prediction)

    @cached_property
    def counted(self) -> Tensor:
        """1 for each example that enters the sums."""
        ones = torch.ones(len(self.b), len(self.x), dtype=self.y.dtype)
        return ones if self.sampled_from else self._at("counted", ones)

    @cached_property
    def count(self) -> Tensor:
        return self._at("count", self._each(len(self.x)))

    @cached_property
    def per_count(self) -> Tensor:
        """The 1/n of an average."""
        return self._at("per count", 1 / self.count)

    @cached_property
    def factor(self) -> Tensor:
        averaged = self.objective.averaged and not self.sampled_from
        share = self.per_count if averaged else self._at("no average", self._each(1))
        return share * self._at("half", self._each(0.5 if self.objective.halved else 1))

    def total(self, terms: Tensor) -> Tensor:
        return (self.counted * terms).sum(dim=1, keepdim=True)

    @cached_property
    def square(self) -> Tensor:
        return self._at("square", self.residual**2)

    @cached_property
    def sum_of_squares(self) -> Tensor:
        return self._at("sum of squares", self.total(self.square))

    @cached_property
    def loss(self) -> Tensor:
        return self._at("loss", self.factor * self.sum_of_squares)

    @cached_property
    def rmse(self) -> Tensor:
        """The root of the MSE, whichever objective is in use."""
        mse = self.per_count * self._at("half", self._each(1)) * self.sum_of_squares
        return self._at("rmse", self._at("mse", mse).sqrt())

    # The gradient

    @cached_property
    def seen(self) -> "Working":
        """The working on the examples that one update looks at."""
        if self.method != "sgd" or self.sampled_from:
            return self
        row = slice(self.example, self.example + 1)
        return replace(self, x=self.x[row], y=self.y[..., row], sampled_from=len(self.x))

    @cached_property
    def sum_rx(self) -> Tensor:
        return self._at("sum of r·x", (self.counted * self.residual) @ self.x)

    @cached_property
    def sum_r(self) -> Tensor:
        return self.total(self.residual)

    @cached_property
    def gradient_factor(self) -> Tensor:
        return self._at("inner", self._each(-1)) * self._at("power", self._each(2)) * self.factor

    @cached_property
    def slopes(self) -> Tensor:
        if self.by_autograd:  # the slopes of whatever loss was computed, intended or not
            theta = self.theta.detach().requires_grad_()
            (slopes,) = torch.autograd.grad(self.moved(theta).loss.sum(), theta)
            return self._at("slopes", slopes)
        seen = self.seen
        sums = torch.cat([seen.sum_rx, seen._at("sum of r", seen.sum_r) * self.bias], dim=1)
        return self._at("slopes", seen.gradient_factor * sums)

    @cached_property
    def gradient(self) -> Tensor:
        return self._at("gradient", self.slopes)

    def nudged_loss(self, sign: int) -> Tensor:
        nudge = torch.zeros_like(self.theta)
        nudge[:, 0] = sign * self.h
        stage = "loss above" if sign > 0 else "loss below"
        return self._at(stage, self.moved(self.theta + nudge).loss)

    @cached_property
    def central(self) -> Tensor:
        return self._at("central", (self.nudged_loss(1) - self.nudged_loss(-1)) / (2 * self.h))

    # The update

    @staticmethod
    def with_bias_of(theta: Tensor, other: Tensor) -> Tensor:
        return torch.cat([theta[:, :-1], other[:, -1:]], dim=1)

    def stepped(self, gradient: Tensor) -> Tensor:
        rate = self._at("rate", self._each(self.rate)) * self._at("direction", self._each(-1))
        return self._at("old value", self.theta) + rate * gradient

    @cached_property
    def rest(self) -> Tensor:
        """What is left of each target for w·x to explain."""
        return self.y - self.added_bias

    @cached_property
    def sum_x_rest(self) -> Tensor:
        return self._at("sum of x·(y − b)", self.total(self.x[:, 0] * self.rest))

    @cached_property
    def swept(self) -> Tensor:
        w = torch.where((self.x != 0).any(), self.sum_x_rest / self.sum_xx, self.w)
        w = self._at("solved w", w)
        return torch.cat([w, self._solve_bias(self._at("weight for b", w))], dim=1)

    def _solve_bias(self, w: Tensor) -> Tensor:
        return self.per_count * (self.sum_y - w * self.sum_x) * self.bias

    @cached_property
    def updated(self) -> Tensor:
        theta = self.swept if self.method == "coordinate" else self.stepped(self.gradient)
        return self._at("updated", theta)

    @cached_property
    def after(self) -> "Working":
        return self.moved(self.updated)

    @cached_property
    def new_loss(self) -> Tensor:
        return self._at("new loss", self.after.loss)

    # Least squares

    @cached_property
    def sum_x(self) -> Tensor:
        return self._at("sum of x", self.total(self.x[:, 0]))

    @cached_property
    def sum_y(self) -> Tensor:
        return self._at("sum of y", self.total(self.y))

    @cached_property
    def sum_xx(self) -> Tensor:
        return self._at("sum of x²", self.total(self.x[:, 0] ** 2))

    @cached_property
    def sum_xy(self) -> Tensor:
        return self._at("sum of x·y", self.total(self.x[:, 0] * self.y))

    @cached_property
    def best(self) -> Tensor:
        w = self.sum_xy / self.sum_xx
        if self.bias:
            x = self.x[:, 0]
            top = self._spread(x, self.y, self.sum_xy, self.sum_y)
            w = top / self._spread(x, x, self.sum_xx, self.sum_x)
        w = self._at("best w", w)
        return self._at("best", torch.cat([w, self._solve_bias(w)], dim=1))

    def _spread(self, x: Tensor, z: Tensor, sum_xz: Tensor, sum_z: Tensor) -> Tensor:
        """n·Σxz − Σx·Σz, from centred values so that large x, such as years, lose no digits."""
        n, xc, zc = self.count, x - x.mean(), z - z.mean(dim=-1, keepdim=True)
        changed_sums = n * (sum_xz - self.total(x * z)) - (
            self.sum_x * sum_z - self.total(x) * self.total(z)
        )
        return n * self.total(xc * zc) - self.total(xc) * self.total(zc) + changed_sums

    def quantity(self, name: str) -> Tensor | None:
        """The named quantity under each hypothesis, or None if it is not worked by hand."""
        stem, number = split_name(name)
        compute = (_NUMBERED if number else _WHOLE).get(stem)
        if compute is None:
            return None
        values = compute(self)
        return values[:, max(number - 1, 0)] if number <= values.shape[1] else None


def split_name(name: str) -> tuple[str, int]:
    """`r2` is the residual of example 2. A name with no number gets 0."""
    found = re.fullmatch(r"([a-z_]+)([1-9]\d*)", name)
    return (found[1], int(found[2])) if found else (name, 0)


_WHOLE: dict[str, Callable[[Working], Tensor]] = {
    "loss": lambda s: s.loss,
    "rmse": lambda s: s.rmse,
    "mean_r": lambda s: s.sum_r * s.per_count,
    "sum_r": lambda s: s.seen.sum_r,
    "sum_rx": lambda s: s.seen.sum_rx,
    "sum_sq": lambda s: s.sum_of_squares,
    "loss_factor": lambda s: s.factor,
    "gradient_factor": lambda s: s.seen.gradient_factor,
    "dw": lambda s: s.gradient,
    "db": lambda s: s.gradient[:, -1:],
    "loss_above": lambda s: s.nudged_loss(1),
    "loss_below": lambda s: s.nudged_loss(-1),
    "central": lambda s: s.central,
    "new_w": lambda s: s.updated,
    "new_b": lambda s: s.updated[:, -1:],
    "new_loss": lambda s: s.new_loss,
    "new_sum_sq": lambda s: s.after.sum_of_squares,
    "example_loss": lambda s: s.seen.loss,
    "new_example_loss": lambda s: s.after.seen.loss,
    "sum_x": lambda s: s.sum_x,
    "sum_y": lambda s: s.sum_y,
    "sum_x_rest": lambda s: s.sum_x_rest,
    "sum_xx": lambda s: s.sum_xx,
    "sum_xy": lambda s: s.sum_xy,
    "best_w": lambda s: s.best,
    "best_b": lambda s: s.best[:, -1:],
}
# Numbered by example, or by feature for the last three.
_NUMBERED: dict[str, Callable[[Working], Tensor]] = {
    "yhat": lambda s: s.prediction,
    "r": lambda s: s.residual,
    "sq": lambda s: s.square,
    "rx": lambda s: s.residual * s.x[:, 0],
    "xx": lambda s: (s.x[:, 0] ** 2).expand_as(s.counted),
    "xy": lambda s: (s.x[:, 0] * s.y).expand_as(s.counted),
    "x_rest": lambda s: s.x[:, 0] * s.rest,
    "new_yhat": lambda s: s.after.prediction,
    "new_r": lambda s: s.after.residual,
    "new_sq": lambda s: s.after.square,
    "sum_rx": lambda s: s.seen.sum_rx,
    "dw": lambda s: s.gradient[:, :-1],
    "new_w": lambda s: s.updated[:, :-1],
}
