"""The one right calculation by hand at one line: its loss, its gradient and its update.

It is carried out for many hypotheses at once, as `sums` explains.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import torch
from torch import Tensor

from tutor.engine.marking.change import Hypotheses
from tutor.engine.marking.sums import Sums
from tutor.protocol.cells import Position
from tutor.protocol.quantities import WhichLine
from tutor.protocol.stages import Stage

# What is the same at every line, and so is worked out only once.
_KEPT_WHEN_MOVED = (
    *("counted", "count", "per_count", "no_average", "half", "loss_factor", "gradient_factor"),
    *("signed_rate", "design", "sum_x", "sum_y", "sum_xx", "mean_x", "mean_y"),
)


@dataclass(frozen=True, eq=False)
class Working(Sums):
    method: str = "batch"
    rate: float = 0.1
    example: int = 0  # the row that an SGD update uses
    h: float = 0.1
    before: "Working | None" = None  # the update that led to this line
    previous: Tensor | None = None  # the gradient that it used
    # For learners' code: whether autograd finds the gradient, and the batch size that is set.
    by_autograd: bool = False
    batch_size: int = 0

    def under(self, hypotheses: Hypotheses) -> "Working":
        count = len(hypotheses)
        w, b = self.w[:1].expand(count, -1), self.b[:1].expand(count, -1)
        return replace(self, hypotheses=hypotheses, w=w, b=b)

    @cached_property
    def theta(self) -> Tensor:
        return torch.cat([self.w, self.b], dim=1)

    @staticmethod
    def with_bias_of(theta: Tensor, other: Tensor) -> Tensor:
        return torch.cat([theta[:, :-1], other[:, -1:]], dim=1)

    # Other lines

    def moved(self, theta: Tensor, position: Position | None = None) -> "Working":
        there = replace(self, w=theta[:, :-1], b=theta[:, -1:], position=position, before=None)
        return self._sharing_with(there)

    @property
    def after(self) -> "Working":
        """The working of the next update."""
        there = replace(
            self,
            w=self.updated[:, :-1],
            b=self.updated[:, -1:],
            position=Position(self.position.updates_done + 1) if self.position else None,
            example=(self.example + 1) % len(self.x),
            before=self,
            previous=None if self.method == "coordinate" else self.gradient,
        )
        return self._sharing_with(there)

    def _sharing_with(self, there: "Working") -> "Working":
        known = vars(self)
        vars(there).update({name: known[name] for name in _KEPT_WHEN_MOVED if name in known})
        return there

    def _nudged(self, line: WhichLine, step: float) -> "Working":
        theta = self.theta.clone()
        theta[:, 0] += step
        return self.moved(theta, self.position._replace(line=line) if self.position else None)

    @cached_property
    def above(self) -> "Working":
        return self._nudged("above", self.h)

    @cached_property
    def below(self) -> "Working":
        return self._nudged("below", -self.h)

    @cached_property
    def best_line(self) -> "Working":
        return self.moved(self.best, Position(line="best"))

    # The loss

    @cached_property
    def added_bias(self) -> Tensor:
        return self.at(Stage.ADDED_BIAS, self.b)

    def predict(self, x: Tensor) -> Tensor:
        return self.w @ x.T + self.added_bias

    @cached_property
    def prediction(self) -> Tensor:
        return self.at(Stage.PREDICTION, self.predict(self.x))

    @cached_property
    def residual(self) -> Tensor:
        return self.at(Stage.RESIDUAL, self.y - self.prediction)

    @cached_property
    def mean_residual(self) -> Tensor:
        return self.at(Stage.MEAN_RESIDUAL, self.per_count * self.total(self.residual))

    @cached_property
    def square(self) -> Tensor:
        return self.at(Stage.SQUARE, self.residual**2)

    @cached_property
    def sum_of_squares(self) -> Tensor:
        return self.at(Stage.SUM_OF_SQUARES, self.total(self.square))

    @cached_property
    def loss(self) -> Tensor:
        return self.at(Stage.LOSS, self.loss_factor * self.sum_of_squares)

    @cached_property
    def rmse(self) -> Tensor:
        """The root of the MSE, whichever objective is in use."""
        mse = self.per_count * self.at(Stage.HALF, self.each(1)) * self.sum_of_squares
        # A learner who has given a loss of their own takes the root of that.
        n = len(self.x)
        own_mse = self.loss / self.objective.factor(n) / n
        has_own_loss = (self.loss - self.worked[Stage.LOSS]).abs() > 0
        return self.at(Stage.RMSE, torch.where(has_own_loss, own_mse, mse).sqrt())

    @cached_property
    def mae(self) -> Tensor:
        return self.at(Stage.MAE, self.per_count * self.total(self.residual.abs()))

    def _loss_of_example(self, row: int) -> Tensor:
        if self.method != "sgd":
            return self.loss_factor * self.sum_of_squares
        return self.no_average * self.half * self.square[:, row, None]

    @cached_property
    def example_loss(self) -> Tensor:
        return self.at(Stage.EXAMPLE_LOSS, self._loss_of_example(self.example))

    @cached_property
    def last_example_loss(self) -> Tensor:
        """The loss, at this line, of the example that the last update used."""
        return self.at(Stage.LAST_EXAMPLE_LOSS, self._loss_of_example(self.example - 1))

    @cached_property
    def r_squared(self) -> Tensor:
        """Asked of the best line only."""
        if self.bias and self.x.shape[1] == 1:
            return self.at(Stage.R_SQUARED, self.correlation**2)
        return self.at(Stage.R_SQUARED, 1 - self.sum_of_squares / self.syy)

    # The gradient

    @cached_property
    def sampled(self) -> Tensor:
        """1 for each example that this update looks at."""
        if self.method != "sgd":
            return self.counted
        one_example = torch.zeros_like(self.counted)
        one_example[:, self.example] = 1
        return self.at(Stage.SAMPLED, one_example)

    def sampled_total(self, terms: Tensor) -> Tensor:
        return (self.sampled * terms).sum(dim=1, keepdim=True)

    @cached_property
    def r_in_gradient(self) -> Tensor:
        return self.at(Stage.R_IN_GRADIENT, self.residual)

    def times_r(self, x: Tensor) -> Tensor:
        return self.flat(self.r_in_gradient[:, :, None] * x)

    @cached_property
    def rx(self) -> Tensor:
        return self.at(Stage.RX, self.times_r(self.x))

    @cached_property
    def sum_rx(self) -> Tensor:
        return self.at(Stage.SUM_RX, (self.sampled[:, :, None] * self.like_x(self.rx)).sum(dim=1))

    @cached_property
    def sum_r(self) -> Tensor:
        return self.at(Stage.SUM_R, self.sampled_total(self.r_in_gradient))

    @cached_property
    def gradient_factor(self) -> Tensor:
        """The chain rule: 2r is the derivative of r², and r falls by 1 as ŷ rises by 1."""
        in_front = self.no_average * self.half if self.method == "sgd" else self.loss_factor
        two = self.at(Stage.POWER_RULE, self.each(2))
        minus = self.at(Stage.INNER_DERIVATIVE, self.each(-1))
        return self.at(Stage.GRADIENT_FACTOR, minus * two * in_front)

    @cached_property
    def slopes(self) -> Tensor:
        """The derivatives at this line."""
        if self.by_autograd:  # those of whatever loss was computed, intended or not
            theta = self.theta.detach().requires_grad_()
            (slopes,) = torch.autograd.grad(self.moved(theta).loss.sum(), theta)
            return self.at(Stage.SLOPES, slopes)
        sums = torch.cat([self.sum_rx, self.sum_r if self.bias else self.each(0)], dim=1)
        return self.at(Stage.SLOPES, self.gradient_factor * sums)

    @cached_property
    def gradient(self) -> Tensor:
        """The derivatives that the update uses, which a mistake may take from another line."""
        return self.at(Stage.GRADIENT, self.slopes)

    @cached_property
    def central(self) -> Tensor:
        return self.at(Stage.CENTRAL, (self.above.loss - self.below.loss) / (2 * self.h))

    # The update

    @cached_property
    def signed_rate(self) -> Tensor:
        return self.at(Stage.DIRECTION, self.each(-1)) * self.at(Stage.RATE, self.each(self.rate))

    @cached_property
    def old_value(self) -> Tensor:
        return self.at(Stage.OLD_VALUE, self.theta)

    @cached_property
    def step(self) -> Tensor:
        return self.at(Stage.STEP, self.signed_rate * self.gradient)

    @cached_property
    def rest(self) -> Tensor:
        """What is left of each target for w·x to explain."""
        return self.y - self.added_bias

    @cached_property
    def x_rest(self) -> Tensor:
        return self.at(Stage.X_REST, self.x[:, 0] * self.rest)

    @cached_property
    def sum_x_rest(self) -> Tensor:
        return self.at(Stage.SUM_X_REST, self.total(self.x_rest))

    def _swept(self) -> Tensor:
        """Solve for w with b held still, and then for b with the new w."""
        w = self.sum_x_rest / self.sum_xx if self.x.any() else self.w
        weight_for_bias = self.at(Stage.WEIGHT_FOR_BIAS, self.own_weights(Stage.UPDATED, w))
        return torch.cat([w, self.bias_for(weight_for_bias)], dim=1)

    @cached_property
    def updated(self) -> Tensor:
        theta = self._swept() if self.method == "coordinate" else self.old_value + self.step
        return self.at(Stage.UPDATED, theta)
