"""Where a run went, measured by the core against the least-squares fit."""

import math
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from tutor.engine.core import evaluation
from tutor.engine.core.data import Rows, tensor
from tutor.engine.core.model import residuals
from tutor.engine.core.objective import curvature, loss
from tutor.engine.core.optimizers import least_squares
from tutor.engine.scripts.reading.descent import Descent
from tutor.engine.scripts.watcher.trace import Snapshot, Trace

# A run has reached the fit if its loss is above the least by no more than the sum of
# these shares of the least loss, and of the loss of always predicting the mean.
_NEAR = (0.25, 0.02)
_NEAR_WHEN_SAMPLED = (0.5, 0.02)  # updates from a few rows never stop jittering
# In a valley this many times steeper across than along, the loss drops at once to a level that
# looks good, while some parameter has not moved at all.
VERY_NARROW = 3000
_NEAR_WHEN_NARROW = (0.1, 0.003)
_ENDLESS = 10**7  # the updates that a loop with no fixed end is taken to have


@dataclass(frozen=True, eq=False)
class DescentOutcome:
    descent: Descent
    trace: Trace

    @cached_property
    def rows(self) -> Rows:
        """A penalty on the parameters is the same as a few more rows with a target of 0."""
        layout, rule = self.descent.layout, self.descent.rule
        rows = layout.rows
        if rule is None or not rule.penalties:
            return rows.reduced
        extra = (rows.count * tensor(rule.penalties)[layout.order]).sqrt().diag()
        target = torch.cat([rows.target, 0 * extra[0]])
        return Rows(torch.cat([rows.design, extra]), target, rows.count).reduced

    @cached_property
    def best(self) -> Tensor:
        return least_squares(self.rows)

    @cached_property
    def least_loss(self) -> float:
        return self.loss_at(self.best)

    @cached_property
    def baseline(self) -> float:
        rows = self.descent.layout.rows
        return evaluation.baseline_mse(rows, rows)

    def loss_at(self, theta: Tensor) -> float:
        value = loss(self.rows, theta).item()
        return math.inf if math.isnan(value) else value

    def _points(self, snapshots: list[tuple[int, Snapshot]]) -> list[tuple[int, Tensor]]:
        layout = self.descent.layout
        thetas = ((count, layout.theta(snapshot)) for count, snapshot in snapshots)
        return [(count, tensor(each[layout.order])) for count, each in thetas if each is not None]

    @cached_property
    def path(self) -> list[tuple[int, Tensor]]:
        """The parameters after some numbers of updates: the first few, and then ever fewer."""
        loop = self.descent.loop
        first = [(0, loop.steps[0][0]), *enumerate((after for _, after in loop.steps), 1)]
        points = dict(self._points([*loop.checkpoints, *loop.ends[-1:], *first]))
        return sorted(points.items(), key=lambda point: point[0])

    @property
    def updates(self) -> int:
        return self.descent.loop.passes

    @cached_property
    def planned_updates(self) -> int:
        """How many there would have been, had nothing cut the run short."""
        loop = self.descent.loop
        outermost = next(each for each in self.trace.loops if each.number == loop.outermost)
        if outermost.planned is None:
            return max(_ENDLESS, self.updates) if self.trace.stopped else self.updates
        if loop.planned and loop is not outermost:
            return max(self.updates, loop.planned * outermost.planned)
        return max(self.updates, self.updates * outermost.planned // max(1, outermost.passes))

    @cached_property
    def final_loss(self) -> float:
        return self.loss_at(self.path[-1][1])

    @cached_property
    def is_very_narrow(self) -> bool:
        return VERY_NARROW < evaluation.condition_number(self.rows) < math.inf

    def is_near(self, value: float) -> bool:
        of_least, of_baseline = _NEAR_WHEN_SAMPLED if self.descent.is_sampled else _NEAR
        if self.is_very_narrow:
            of_least, of_baseline = _NEAR_WHEN_NARROW
        return value - self.least_loss <= of_least * self.least_loss + of_baseline * self.baseline

    @cached_property
    def reached_fit(self) -> bool:
        """Any of the loop's runs counts, since a script may try a bad rate on purpose."""
        ends = [theta for _, theta in (*self._points(self.descent.loop.ends), self.path[-1])]
        if self.descent.is_sampled and not self.blew_up:  # the last update may be an unlucky one
            ends += [theta for _, theta in self.path[-4:]]
        if any(self.is_near(self.loss_at(theta)) for theta in ends):
            return True
        rule = self.descent.rule
        if not self.trace.stopped or rule is None or self.blew_up:
            return False
        if rule.name == "adaptive":  # there is no formula for where it would have ended
            return self.final_loss < self.loss_at(self.path[0][1])
        rate = rule.rate / (1 - rule.memory)
        return self.would_reach_fit(min(rate, self.stable_rate / 2), self.planned_updates)

    @cached_property
    def stable_rate(self) -> float:
        return evaluation.stable_rate(self.rows)

    @cached_property
    def blew_up(self) -> bool:
        rule = self.descent.rule
        if rule and rule.name == "plain" and not rule.varies_by and rule.rate > self.stable_rate:
            return True
        return self.final_loss > 1.001 * max(self.loss_at(self.path[0][1]), self.least_loss)

    @property
    def goes_astray(self) -> bool:
        """It begins as plain batch descent at a stable rate, which could never end so high."""
        rule = self.descent.rule
        if rule is None or rule.name != "plain" or rule.varies_by or self.descent.is_sampled:
            return False
        return rule.rate < self.stable_rate and self.blew_up and not self.reached_fit

    @property
    def looks_settled(self) -> bool:
        """Most of the way to the fit, as a right descent of some other loss would be."""
        start = self.loss_at(self.path[0][1])
        is_lower = self.final_loss - self.least_loss < 0.25 * (start - self.least_loss)
        if is_lower and self._has_least_mae:
            return True
        # Among many layouts, some pair of unrelated columns would pass for a poor fit.
        is_close = self.final_loss < min(
            2.5 * self.least_loss + 0.1 * self.baseline, 0.9 * self.baseline
        )
        return is_lower and is_close

    @property
    def _has_least_mae(self) -> bool:
        """Outliers keep such a fit far from least squares, which is why it is chosen."""
        rows = self.descent.layout.rows
        own, best = (residuals(rows, theta).abs().mean() for theta in (self.path[-1][1], self.best))
        return bool(own < 0.98 * best)

    def right_path(self, rate: float, counts: list[int]) -> Tensor:
        """Batch descent from the same start. On a bowl, any number of updates has a formula."""
        steepness, directions = torch.linalg.eigh(curvature(self.rows))
        start = self.path[0][1]
        covered = 1 - (1 - rate * steepness) ** tensor(counts)[:, None]
        thetas: Tensor = start + (covered * ((self.best - start) @ directions)) @ directions.T
        return thetas

    def would_reach_fit(self, rate: float, updates: int) -> bool:
        return self.is_near(self.loss_at(self.right_path(rate, [updates])[0]))

    @cached_property
    def loss_with_bias(self) -> float:
        """The least that there would be, if the model had a bias."""
        layout = self.descent.layout
        if layout.bias_index is not None:
            return self.least_loss
        return evaluation.least_loss(Rows.of(layout.rows.design, layout.rows.target))

    @property
    def could_use_bias(self) -> bool:
        lacks_one = self.descent.layout.bias_index is None
        return lacks_one and self.least_loss > 1.02 * self.loss_with_bias + 1e-9 * self.baseline

    @property
    def needs_bias(self) -> bool:
        gain = self.least_loss - self.loss_with_bias
        return self.could_use_bias and gain > 2 * self.loss_with_bias + 0.1 * self.baseline
