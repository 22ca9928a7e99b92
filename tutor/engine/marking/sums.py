"""The part of the calculation that needs no line: sums of the data, and the best line from them.

Every value has a row for each hypothesis, and passes through `at(stage, value)`, where the
changes at that stage replace it in their own rows. Read `at(…, value)` as plain `value`, and
what is left is the textbook. A thousand ways to go wrong cost a few tensor operations.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, cast

import torch
from torch import Tensor

from tutor.engine.core.data import with_ones
from tutor.engine.core.objective import Objective
from tutor.engine.marking.change import RIGHT, Hypotheses
from tutor.engine.marking.own_numbers import OwnNumbers
from tutor.protocol.cells import Position
from tutor.protocol.stages import Stage

if TYPE_CHECKING:
    from tutor.engine.marking.calculation import Working


@dataclass(frozen=True, eq=False)
class Sums:
    """x is (n, d), and y is (n,) or (K, n). w is (K, d) and b is (K, 1), for K hypotheses."""

    x: Tensor
    y: Tensor
    w: Tensor
    b: Tensor
    objective: Objective
    hypotheses: Hypotheses = RIGHT
    bias: bool = True
    own: OwnNumbers | None = None
    position: Position | None = None
    # Gives the best weights where no formula by hand does, as with several features.
    solver: Callable[[], Tensor] | None = None

    @cached_property
    def worked(self) -> dict[Stage, Tensor]:
        """What each stage came to, before the learner's own numbers were put in its place."""
        return {}

    def at(self, stage: Stage, value: Tensor) -> Tensor:
        for change, made in self.hypotheses.changes.get(stage, ()):
            altered = change.alter(value, cast("Working", self))
            if altered is not value:
                value = torch.where(made, altered, value)
        self.worked[stage] = value
        return self.with_own(stage, value)

    def with_own(self, stage: Stage, value: Tensor) -> Tensor:
        if self.own is None:
            return value
        value = self.own.put_in(stage, None, value)
        return self.own.put_in(stage, self.position, value) if self.position else value

    def each(self, number: float) -> Tensor:
        return torch.full_like(self.b, number)

    # Adding up

    @cached_property
    def counted(self) -> Tensor:
        """1 for each example that enters the sums."""
        return self.at(Stage.COUNTED, self.x.new_ones(len(self.b), len(self.x)))

    def total(self, terms: Tensor) -> Tensor:
        return (self.counted * terms).sum(dim=1, keepdim=True)

    def totals(self, terms: Tensor) -> Tensor:
        """A sum for each feature, of terms that have the shape of x."""
        if terms.dim() == 2:  # the same under every hypothesis
            return self.counted @ terms
        return (self.counted[:, :, None] * terms).sum(dim=1)

    def flat(self, terms: Tensor) -> Tensor:
        """Terms that have the shape of x, as one row for each hypothesis."""
        return terms.expand(len(self.b), *self.x.shape).flatten(1)

    def like_x(self, terms: Tensor) -> Tensor:
        return terms.reshape(-1, *self.x.shape)

    @cached_property
    def count(self) -> Tensor:
        return self.at(Stage.COUNT, self.each(len(self.x)))

    @cached_property
    def per_count(self) -> Tensor:
        """The 1/n of an average."""
        return self.at(Stage.AVERAGED_AGAIN, self.at(Stage.PER_COUNT, 1 / self.count))

    @cached_property
    def no_average(self) -> Tensor:
        return self.at(Stage.NO_AVERAGE, self.each(1))

    @cached_property
    def half(self) -> Tensor:
        return self.at(Stage.HALF, self.each(0.5 if self.objective.halved else 1))

    @cached_property
    def loss_factor(self) -> Tensor:
        share = self.per_count if self.objective.averaged else self.no_average
        return self.at(Stage.LOSS_FACTOR, share * self.half)

    # The sums of least squares

    @cached_property
    def xx(self) -> Tensor:
        return self.at(Stage.XX, self.flat(self.x * self.x))

    @cached_property
    def xy(self) -> Tensor:
        return self.at(Stage.XY, self.flat(self.x * self.y[..., None]))

    @cached_property
    def sum_x(self) -> Tensor:
        return self.at(Stage.SUM_X, self.totals(self.x))

    @cached_property
    def sum_y(self) -> Tensor:
        return self.at(Stage.SUM_Y, self.totals(self.y[..., None]))

    @cached_property
    def sum_xx(self) -> Tensor:
        return self.at(Stage.SUM_XX, self.totals(self.like_x(self.xx)))

    @cached_property
    def sum_xy(self) -> Tensor:
        return self.at(Stage.SUM_XY, self.totals(self.like_x(self.xy)))

    @cached_property
    def mean_x(self) -> Tensor:
        return self.at(Stage.MEAN_X, self.per_count * self.sum_x)

    @cached_property
    def mean_y(self) -> Tensor:
        return self.at(Stage.MEAN_Y, self.per_count * self.sum_y)

    @cached_property
    def sxx(self) -> Tensor:
        x = self.x, self.sum_x, self.mean_x
        return self.at(Stage.SXX, self._spread(x, x, self.sum_xx))

    @cached_property
    def sxy(self) -> Tensor:
        x, y = (self.x, self.sum_x, self.mean_x), (self.y[..., None], self.sum_y, self.mean_y)
        return self.at(Stage.SXY, self._spread(x, y, self.sum_xy))

    @cached_property
    def syy(self) -> Tensor:
        y = self.y[..., None], self.sum_y, self.mean_y
        return self.at(Stage.SYY, self._spread(y, y, self.totals(y[0] * y[0])))

    def _spread(
        self, left: tuple[Tensor, ...], right: tuple[Tensor, ...], sum_uv: Tensor
    ) -> Tensor:
        """Σuv − Σu·Σv/n, for two columns that each come with their sum and their mean.

        That formula loses its digits on large values such as years. So it is worked on centred
        columns, and then whatever a wrong sum or a wrong mean would change is added to it.
        """
        (u, sum_u, mean_u), (v, sum_v, mean_v) = left, right
        n, totals = self.count, self.totals
        u_centred = u - u.mean(dim=-2, keepdim=True)
        v_centred = v - v.mean(dim=-2, keepdim=True)
        centred = totals(u_centred * v_centred) - totals(u_centred) * totals(v_centred) / n
        if self.own is None and not self.hypotheses.changes:
            return centred
        from_sums = (sum_uv - totals(u * v)) - (sum_u * sum_v - totals(u) * totals(v)) / n
        from_means = n * (mean_u - self.per_count * sum_u) * (mean_v - self.per_count * sum_v)
        return centred + from_sums + from_means

    @cached_property
    def correlation(self) -> Tensor:
        return self.at(Stage.CORRELATION, self.sxy / (self.sxx * self.syy).sqrt())

    # The best line

    def bias_for(self, w: Tensor) -> Tensor:
        """The best b for these weights: ȳ − w·x̄."""
        if not self.bias:
            return self.each(0)
        line_at_mean = (w * self.mean_x).sum(dim=1, keepdim=True)
        return self.mean_y - self.at(Stage.LINE_AT_MEAN, line_at_mean)

    def own_weights(self, stage: Stage, w: Tensor) -> Tensor:
        """The weights that the learner has for a stage whose b is found from them."""
        return self.with_own(stage, torch.cat([w, self.b], dim=1))[:, :-1]

    @cached_property
    def best(self) -> Tensor:
        if self.solver:
            w = self.solver().expand_as(self.w)
        elif self.bias:
            w = self.at(Stage.BEST_W, self.sxy / self.sxx)
        else:
            w = self.at(Stage.BEST_W, self.sum_xy / self.sum_xx)
        b = self.bias_for(self.own_weights(Stage.BEST, w))
        return self.at(Stage.BEST, torch.cat([w, b], dim=1))

    # How large a rate can be

    @cached_property
    def design(self) -> Tensor:
        return with_ones(self.x) if self.bias else self.x

    @cached_property
    def curvature(self) -> Tensor:
        largest = torch.linalg.eigvalsh(self.design.T @ self.design)[-1]
        return self.at(Stage.CURVATURE, 2 * self.loss_factor * largest)

    @cached_property
    def stable_rate(self) -> Tensor:
        return self.at(Stage.STABLE_RATE, 2 / self.curvature)
