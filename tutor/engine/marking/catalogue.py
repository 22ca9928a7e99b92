"""Every known mistake: the small change that it makes to the right calculation, and its wording.

To add one, add an entry. The order is the order of likelihood. `cause` completes "You get 8
if …", and `question` should lead the learner to see it without giving the answer away.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from tutor.engine.marking.change import Way, at, becomes, times

if TYPE_CHECKING:
    from torch import Tensor

    from tutor.engine.marking.calculation import Working


@dataclass(frozen=True, eq=False)
class Mistake:
    id: str
    cause: str
    question: str
    ways: Sequence[Way] = ()
    # Ways that single out one example, given its index.
    ways_for_row: Callable[[int], Sequence[Way]] | None = None
    only_in_code: bool = False


def _is_row(row: int, working: Working) -> Tensor:
    return working.y.new_tensor([index == row for index in range(len(working.y))])


def _only(row: int) -> list[Way]:
    alone = at("counted", lambda _, s: _is_row(row, s))
    return [alone + _ONE_EXAMPLE, alone]


def _without(row: int) -> list[Way]:
    others = at("counted", lambda _, s: 1 - _is_row(row, s))
    return [others, others + _ONE_FEWER]


def _bias_slope_at_new_weight(slopes: Tensor, s: Working) -> Tensor:
    if s.method == "coordinate":
        return slopes
    half_way = s.moved(s.with_bias_of(s.stepped(slopes), s.theta))
    return s.with_bias_of(slopes, half_way.slopes)


def _piled_up(of_w: int, of_b: int) -> Way:
    def add_previous(slopes: Tensor, s: Working) -> Tensor:
        if s.previous is None:
            return slopes
        return slopes + s.with_bias_of(of_w * s.previous, of_b * s.previous)

    return at("gradient", add_previous)


_ONE_EXAMPLE = becomes("count", 1)
_ONE_FEWER = at("count", lambda n, _: n - 1)
_SQUARED_SUM_OF_X = at("sum of x²", lambda _, s: s.sum_x**2)
_PRODUCTS_OF_SUMS = (
    at("sum of r·x", lambda _, s: s.sum_r * (s.counted @ s.x))
    + at("sum of x·(y − b)", lambda _, s: s.sum_x * s.total(s.rest))
    + at("sum of x·y", lambda _, s: s.sum_x * s.sum_y)
)

CATALOGUE = (
    Mistake(
        "sign",
        "a minus sign is lost",
        "The residual is r = y − ŷ. When ŷ goes up, which way does r go?",
        [times("inner", -1), times("residual", -1)],
    ),
    Mistake(
        "sum",
        "the terms are added up but not averaged",
        "How many examples are there, and where does that number come in?",
        [becomes("per count", 1)],
    ),
    Mistake(
        "no-two",
        "the 2 from the power rule is left out",
        "What is the derivative of r² with respect to r?",
        [becomes("power", 1)],
    ),
    Mistake(
        "half",
        "a ½ is put in front, a convention that some books use",
        "That is not in use here. What stands in front of the sum in this formula?",
        [becomes("half", 0.5)],
    ),
    Mistake(
        "no-half",
        "the ½ in front of the loss is left out",
        "It is only a convention, but this problem uses it. Where does it go?",
        [becomes("half", 1)],
    ),
    Mistake(
        "mean",
        "it is divided by n, although nothing is averaged here",
        "Does the formula for this one have a 1/n in it?",
        [at("no average", lambda one, s: one / (s.sampled_from or s.count))],
    ),
    Mistake(
        "uphill",
        "the step is added instead of subtracted",
        "The gradient points to where the loss rises. Which way do you want to go?",
        [times("direction", -1)],
    ),
    Mistake(
        "no-x",
        "the factor x is left out",
        "When w grows by 1, by how much does the prediction w·x + b grow?",
        [
            at("sum of r·x", lambda _, s: s.sum_r)
            + at("sum of x·(y − b)", lambda _, s: s.total(s.rest))
        ],
    ),
    Mistake(
        "x-in-bias",
        "∂L/∂b is given a factor x",
        "When b grows by 1, by how much does the prediction w·x + b grow?",
        [at("sum of r", lambda _, s: s.total(s.residual * s.x[:, 0]))],
    ),
    Mistake(
        "no-bias",
        "the prediction leaves out b",
        "What are the two parts of ŷ?",
        [becomes("bias", 0) + at("best w", lambda _, s: s.sum_xy / s.sum_xx)],
    ),
    Mistake(
        "bracket",
        "b gets the wrong sign, as it does in r = y − w·x + b",
        "The prediction is w·x + b, and all of it is subtracted from y. Where do the brackets go?",
        [times("bias", -1)],
    ),
    Mistake(
        "unsquared",
        "the residuals are not squared",
        "What is done to each residual, so that misses above and below cannot cancel?",
        [at("square", lambda _, s: s.residual)],
    ),
    Mistake(
        "root",
        "MSE and RMSE are mixed up",
        "Which of the two ends with a square root, and which is wanted here?",
        [at("loss", lambda loss, _: loss.sqrt()) + at("rmse", lambda rmse, _: rmse**2)],
    ),
    Mistake(
        "absolute",
        "the residuals' sizes are used instead of their squares",
        "That is a fair score too, but not this one. What does the S in MSE stand for?",
        [at("square", lambda _, s: s.residual.abs())],
    ),
    Mistake(
        "negative-square",
        "the square of a negative residual stays negative",
        "What is a negative number times itself? A calculator needs brackets for that.",
        [at("square", lambda square, s: square * s.residual.sign())],
    ),
    Mistake(
        "square-of-sum",
        "the residuals are added first and squared afterwards",
        "In Σr², which comes first, the squaring or the adding?",
        [
            at("sum of squares", lambda _, s: s.sum_r**2),
            at("sum of squares", lambda _, s: s.sum_r**2 / s.count),
        ],
    ),
    Mistake(
        "swapped",
        "the entries for w and b change places",
        "The order is (w, b). Which of the two is tied to x?",
        [
            at("slopes", lambda pair, _: pair.roll(1, 1))
            + at("best", lambda pair, _: pair.roll(1, 1)),
            at("updated", lambda pair, _: pair.roll(1, 1)),
        ],
    ),
    Mistake(
        "no-rate",
        "the learning rate is left out",
        "The gradient gives the direction. What sets the length of the step?",
        [becomes("rate", 1)],
    ),
    Mistake(
        "step-only",
        "the step is taken as the new value",
        "The step says how far to move. Where does the move start from?",
        [becomes("old value", 0)],
    ),
    Mistake(
        "rate-slip",
        "the learning rate is out by a power of ten",
        "Look at η again. Where is its decimal point?",
        [times("rate", factor) for factor in (10, 0.1, 100, 0.01)],
    ),
    Mistake(
        "sequential",
        "∂L/∂b is worked out after w has already moved",
        "A gradient belongs to one point. At which w should both derivatives be taken?",
        [at("gradient", _bias_slope_at_new_weight)],
    ),
    Mistake(
        "stale-weight",
        "b is solved with the old w",
        "A sweep has just improved w. Which w should the solve for b build on?",
        [at("weight for b", lambda _, s: s.w)],
    ),
    Mistake(
        "stale-loss",
        "the loss is still that of the old w and b",
        "The line has moved. What are its residuals now?",
        [at("new loss", lambda _, s: s.loss)],
    ),
    Mistake(
        "product-of-sums",
        "things are added up first and multiplied afterwards",
        "Each example has its own product. What do you get by multiplying row by row first?",
        [_PRODUCTS_OF_SUMS, _SQUARED_SUM_OF_X, _PRODUCTS_OF_SUMS + _SQUARED_SUM_OF_X],
    ),
    Mistake(
        "by-x",
        "the derivative is taken with respect to x, which brings out a factor w",
        "The data is fixed and w is what moves. What multiplies w in w·x + b?",
        [at("sum of r·x", lambda _, s: s.sum_r * s.w)],
    ),
    Mistake(
        "divided-twice",
        "it is divided by n twice",
        "A mean already holds one 1/n. Is there a second in your working?",
        [at("per count", lambda share, s: share / s.count)],
    ),
    Mistake(
        "n-minus-one",
        "it is divided by n − 1, as a sample variance is",
        "This is a plain average. How many terms are being averaged?",
        [at("per count", lambda share, s: share * s.count / (s.count - 1))],
    ),
    Mistake(
        "times-n",
        "it is multiplied by n instead of divided",
        "A calculator reads 1/2*n as (1/2)·n. Is your n under the fraction bar?",
        [at("per count", lambda _, s: s.count)],
    ),
    Mistake(
        "missed-row",
        "one example is left out",
        "Count the terms in your sum. Is there one for every example?",
        ways_for_row=_without,
    ),
    Mistake(
        "one-row",
        "only one example is counted",
        "This is about the whole data set. What do the other examples add?",
        ways_for_row=_only,
    ),
    # The lab knows `broadcast` by the shapes that it sees, and `leak` by moving a held-out row.
    Mistake(
        "broadcast",
        "a column of shape (n, 1) meets a flat tensor of shape (n,), making an n × n residual",
        "Print both shapes just before you subtract. Which one has lost its column?",
        only_in_code=True,
    ),
    Mistake(
        "no-zero-grad",
        "the gradients pile up from step to step",
        "backward() adds to .grad. Where in your loop is .grad cleared?",
        [_piled_up(1, 1), _piled_up(1, 0), _piled_up(0, 1)],
        only_in_code=True,
    ),
    Mistake(
        "no-step",
        "a gradient is found but the parameters are not updated",
        "backward() only fills .grad. Which line moves w and b, and is .grad still filled then?",
        [
            at("updated", lambda _, s: s.theta),
            at("updated", lambda new, s: s.with_bias_of(new, s.theta)),
            at("updated", lambda new, s: s.with_bias_of(s.theta, new)),
        ],
        only_in_code=True,
    ),
    Mistake(
        "rebound",
        "the update makes a new tensor, which has no .grad of its own",
        "w = w - … binds the name to another tensor. Which operator changes it in place?",
        [at("updated", lambda new, s: new if s.previous is None else s.theta)],
        only_in_code=True,
    ),
    Mistake(
        "leak",
        "held-out rows help to set the mean or the spread",
        "A new example arrives alone, after training. Whose mean and spread can it be scaled by?",
        only_in_code=True,
    ),
)
BY_ID = {mistake.id: mistake for mistake in CATALOGUE}
