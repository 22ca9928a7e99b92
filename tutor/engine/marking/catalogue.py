"""The small change that each mistake makes to the right calculation.

A mistake can be made in several ways. To add one, name it in `tutor.protocol.mistakes` and add
its ways to `LATER_WAYS`. In each change, `s` is the working so far.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import torch
from torch import Tensor

from tutor.engine.marking.calculation import Working
from tutor.engine.marking.change import Changes, at, becomes, times
from tutor.protocol.stages import Stage


@dataclass(frozen=True, eq=False)
class Way:
    mistake: str
    changes: Changes
    # How many digits it must account for before it is named. A short number is met by chance.
    digits: int = 1
    cause: str = ""  # said in place of the mistake's own, where this is more exact
    needs_bias: bool = False
    in_pairs: bool = True

    @cached_property
    def stages(self) -> frozenset[Stage]:
        return frozenset(change.stage for change in self.changes)


def _in_turn(order: Callable[[int], Sequence[slice]]) -> Changes:
    """The parameters move a group at a time, and each group's derivatives are taken afresh.

    `order` is given the place of the last parameter, which is b if there is one.
    """

    def alter(slopes: Tensor, s: Working) -> Tensor:
        if s.method == "coordinate":
            return slopes
        used, weights = slopes.clone(), s.gradient_factor * s.sampled
        # What a move does to the residuals is added up, which is quicker than starting again.
        lowered = torch.zeros_like(weights)
        for moving, following in pairwise(order(s.design.shape[1] - 1)):
            lowered = lowered + (s.signed_rate * used[:, moving]) @ s.design[:, moving].T
            used[:, following] -= (weights * lowered) @ s.design[:, following]
        return used

    return at(Stage.GRADIENT, alter)


def _one_by_one(indices: Sequence[int]) -> list[slice]:
    return [slice(index, index + 1) for index in indices]


def _piled_up(of_w: int, of_b: int) -> Changes:
    def alter(slopes: Tensor, s: Working) -> Tensor:
        if s.previous is None:
            return slopes
        return slopes + s.with_bias_of(of_w * s.previous, of_b * s.previous)

    return at(Stage.GRADIENT, alter)


def _other_rate(rate: float, digits: int) -> Way:
    def alter(given: Tensor, s: Working) -> Tensor | float:
        is_power_of_ten_out = f"{rate:e}".split("e")[0] == f"{s.rate:e}".split("e")[0]
        return given if is_power_of_ten_out else rate

    cause = f"the learning rate is taken as {rate}"
    return Way("other-rate", at(Stage.RATE, alter), digits, cause, in_pairs=digits < 3)


def _divided_by(count: Callable[[Working], int]) -> Changes:
    """A count of 1 is left alone: that is the mistake of not averaging."""
    return at(Stage.PER_COUNT, lambda share, s: 1 / count(s) if count(s) > 1 else share)


def _at_each(stages: Sequence[Stage], alter: Callable[[Tensor, Working], Tensor]) -> Changes:
    return tuple(change for stage in stages for change in at(stage, alter))


def _rolled(pair: Tensor, _: Working) -> Tensor:
    return pair.roll(1, 1)


_LOSSES = (Stage.LOSS, Stage.EXAMPLE_LOSS, Stage.LAST_EXAMPLE_LOSS)
_SPREADS = (Stage.SXX, Stage.SXY, Stage.SYY)
_ONE_EXAMPLE = becomes(Stage.COUNT, 1)
_ONE_FEWER = at(Stage.COUNT, lambda n, _: n - 1)
_SQUARED_SUM_OF_X = at(Stage.SUM_XX, lambda _, s: s.sum_x**2)
_PRODUCTS_OF_SUMS = (
    at(Stage.SUM_RX, lambda _, s: s.sampled_total(s.r_in_gradient) * (s.sampled @ s.x))
    + at(Stage.SUM_X_REST, lambda _, s: s.sum_x * s.total(s.rest))
    + at(Stage.SUM_XY, lambda _, s: s.sum_x * s.sum_y)
)

# Generated problems are drawn to show each of these, and one of them is planted for the learner
# to find. So a class code's problems depend on this list and its order: never change it.
FIRST_WAYS = (
    Way("sign", times(Stage.INNER_DERIVATIVE, -1)),
    Way("sign", times(Stage.RESIDUAL, -1)),
    Way("sum", becomes(Stage.PER_COUNT, 1)),
    Way("no-two", becomes(Stage.POWER_RULE, 1)),
    Way("half", becomes(Stage.HALF, 0.5)),
    Way("no-half", becomes(Stage.HALF, 1)),
    Way("mean", at(Stage.NO_AVERAGE, lambda one, s: one / s.count)),
    Way("uphill", times(Stage.DIRECTION, -1)),
    Way(
        "no-x",
        at(Stage.RX, lambda _, s: s.times_r(torch.ones_like(s.x)))
        + at(Stage.X_REST, lambda _, s: s.rest),
    ),
    Way("x-in-bias", at(Stage.SUM_R, lambda _, s: s.sampled_total(s.r_in_gradient * s.x[:, 0]))),
    Way(
        "no-bias",
        becomes(Stage.ADDED_BIAS, 0) + at(Stage.BEST_W, lambda _, s: s.sum_xy / s.sum_xx),
    ),
    Way("bracket", times(Stage.ADDED_BIAS, -1)),
    Way("unsquared", at(Stage.SQUARE, lambda _, s: s.residual)),
    Way(
        "root",
        _at_each(_LOSSES, lambda loss, _: loss.sqrt()) + at(Stage.RMSE, lambda rmse, _: rmse**2),
    ),
    Way("absolute", at(Stage.SQUARE, lambda _, s: s.residual.abs())),
    Way("negative-square", at(Stage.SQUARE, lambda square, s: square * s.residual.sign())),
    Way("square-of-sum", at(Stage.SUM_OF_SQUARES, lambda _, s: s.total(s.residual) ** 2)),
    Way("square-of-sum", at(Stage.SUM_OF_SQUARES, lambda _, s: s.total(s.residual) ** 2 / s.count)),
    Way("swapped", _at_each((Stage.SLOPES, Stage.BEST), _rolled), needs_bias=True),
    Way("swapped", at(Stage.UPDATED, _rolled), needs_bias=True),
    Way("no-rate", becomes(Stage.RATE, 1)),
    Way("step-only", becomes(Stage.OLD_VALUE, 0)),
    *(Way("rate-slip", times(Stage.RATE, factor)) for factor in (10, 0.1, 100, 0.01)),
    Way(
        "sequential",
        _in_turn(lambda last: [slice(0, last), slice(last, last + 1)]),
        cause="∂L/∂b is worked out after w has already moved",
        needs_bias=True,
    ),
    Way("stale-weight", at(Stage.WEIGHT_FOR_BIAS, lambda _, s: s.w)),
    Way("stale-loss", at(Stage.LOSS, lambda loss, s: s.before.loss if s.before else loss)),
    Way("product-of-sums", _PRODUCTS_OF_SUMS),
    Way("product-of-sums", _SQUARED_SUM_OF_X),
    Way("product-of-sums", _PRODUCTS_OF_SUMS + _SQUARED_SUM_OF_X),
    Way("by-x", at(Stage.RX, lambda _, s: s.times_r(s.w[:, None]))),
    Way("divided-twice", at(Stage.AVERAGED_AGAIN, lambda share, s: share / s.count)),
    Way("n-minus-one", at(Stage.PER_COUNT, lambda share, s: share * s.count / (s.count - 1))),
    Way("times-n", at(Stage.PER_COUNT, lambda _, s: s.count)),
)

LATER_WAYS = (
    Way("no-step", at(Stage.UPDATED, lambda _, s: s.theta)),
    Way("no-step", at(Stage.UPDATED, lambda new, s: s.with_bias_of(new, s.theta)), 2),
    Way("no-step", at(Stage.UPDATED, lambda new, s: s.with_bias_of(s.theta, new)), 2),
    Way(
        "sequential",
        _in_turn(lambda last: [slice(last, last + 1), slice(0, last)]),
        cause="∂L/∂w is worked out after b has already moved",
        needs_bias=True,
    ),
    *(
        Way("sequential", _in_turn(order), 2, in_pairs=False)
        for order in (
            lambda last: _one_by_one(range(last + 1)),
            lambda last: _one_by_one([last, *range(last)]),
            lambda last: _one_by_one(range(last, -1, -1)),
        )
    ),
    Way("wrong-count", times(Stage.CENTRAL, 2), cause="the rise is divided by h, and not by 2h"),
    Way(
        "wrong-count",
        _divided_by(lambda s: len(s.design.T)),
        2,
        "it is divided by the number of parameters",
    ),
    Way(
        "wrong-count",
        _divided_by(lambda s: s.x.shape[1]),
        2,
        "it is divided by the number of features",
    ),
    *(_other_rate(rate, 1) for rate in (0.1, 0.01)),
    *(_other_rate(rate, 2) for rate in (0.5, 0.2, 0.05, 0.02, 0.001)),
    *(_other_rate(rate, 3) for rate in (0.4, 0.3, 0.25, 0.04, 0.03, 0.005, 0.003, 0.002, 0.0001)),
    Way(
        "other-quantity",
        at(Stage.SAMPLED, lambda _, s: s.counted / s.count),
        2,
        "the gradient of all the examples is taken, as in a batch step",
    ),
    Way("wrong-variable", at(Stage.STEP, lambda step, _: step[:, :1]), 2),
    Way("wrong-variable", at(Stage.STEP, lambda step, _: step[:, -1:]), 2, needs_bias=True),
    Way("wrong-variable", at(Stage.OLD_VALUE, lambda old, _: old[:, :1]), 2),
    Way("wrong-variable", at(Stage.OLD_VALUE, lambda old, _: old[:, -1:]), 2, needs_bias=True),
    Way(
        "wrong-variable",
        at(Stage.RX, lambda _, s: s.times_r(s.x.roll(1, 1))),
        2,
        "another weight's feature is used",
    ),
    Way(
        "wrong-variable",
        at(Stage.RX, lambda _, s: s.times_r(s.x[:, :1])),
        2,
        "the first feature is used for every weight",
    ),
    Way(
        "stale-gradient",
        at(Stage.GRADIENT, lambda slopes, s: slopes if s.previous is None else s.previous),
    ),
    Way(
        "stale-gradient",
        at(Stage.GRADIENT, lambda slopes, s: s.before.slopes if s.before else slopes),
        2,
    ),
    Way("stepped-twice", at(Stage.STEP, lambda step, s: s.with_bias_of(2 * step, step)), 2),
    Way("stepped-twice", at(Stage.STEP, lambda step, s: s.with_bias_of(step, 2 * step)), 2),
    Way("squared-residual", at(Stage.R_IN_GRADIENT, lambda r, _: r**2), 2),
    Way("inverted", at(Stage.BEST_W, lambda w, _: 1 / w)),
    Way(
        "other-quantity",
        at(Stage.BEST_W, lambda _, s: s.sxy / s.syy),
        2,
        "x is predicted from y, and not y from x",
        needs_bias=True,
        in_pairs=False,
    ),
    Way("intercept-sign", times(Stage.LINE_AT_MEAN, -1)),
    Way("mean", _at_each(_SPREADS, lambda spread, s: spread / s.count), 2),
    Way("n-minus-one", _at_each(_SPREADS, lambda spread, s: spread / (s.count - 1)), 2),
)

WAYS_IN_CODE = (
    *(Way("no-zero-grad", _piled_up(*parts)) for parts in ((1, 1), (1, 0), (0, 1))),
    Way("rebound", at(Stage.UPDATED, lambda new, s: new if s.previous is None else s.theta)),
    Way("wrong-count", _divided_by(lambda s: s.batch_size), 2),
)


def ways_for_row(row: int) -> tuple[Way, ...]:
    """The ways that single out one example. Like `FIRST_WAYS`, they must not change."""
    others = at(Stage.COUNTED, lambda _, s: 1 - _only(row, s))
    alone = at(Stage.COUNTED, lambda _, s: _only(row, s))
    return (
        Way("missed-row", others, 2),
        Way("missed-row", others + _ONE_FEWER, 2),
        Way("one-row", alone + _ONE_EXAMPLE, 2),
        Way("one-row", alone, 2),
    )


def other_example(row: int) -> Way:
    used = at(Stage.SAMPLED, lambda _, s: _only(row, s))
    return Way("other-quantity", used, 2, f"the update uses example {row + 1}")


def _only(row: int, s: Working) -> Tensor:
    return (torch.arange(len(s.x)) == row).to(s.x.dtype)
