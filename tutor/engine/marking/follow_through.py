"""Follow-through: the calculation done rightly from the learner's own earlier numbers."""

from collections.abc import Mapping
from itertools import combinations

from torch import Tensor

from tutor.engine.marking.calculation import Working, split_name
from tutor.engine.marking.change import Way, at

_STAGES = {
    "yhat": "prediction",
    "r": "residual",
    "sq": "square",
    "sum_sq": "sum of squares",
    "sum_rx": "sum of r·x",
    "sum_r": "sum of r",
    "loss": "mse",
    "loss_above": "loss above",
    "loss_below": "loss below",
    "dw": "gradient",
    "db": "gradient",
    "new_w": "updated",
    "new_b": "updated",
    "sum_x": "sum of x",
    "sum_y": "sum of y",
    "sum_xx": "sum of x²",
    "sum_xy": "sum of x·y",
    "sum_x_rest": "sum of x·(y − b)",
    "best_w": "best w",
}
_MOST_MIXED = 6


def can_carry(name: str) -> bool:
    return split_name(name)[0] in _STAGES


def _pin(name: str, number: float, working: Working) -> Way:
    """The change that puts the learner's number in place of the right one."""
    stem, index = split_name(name)
    stage = "solved w" if stem == "new_w" and working.method == "coordinate" else _STAGES[stem]
    column = -1 if stem in ("db", "new_b") else max(index - 1, 0)
    if stem == "loss":
        number /= working.objective.factor(len(working.y)) * len(working.y)

    def alter(value: Tensor, s: Working) -> Tensor:
        of_one_example = s.sampled_from and stem in ("yhat", "r", "sq")
        if not s.at_start or (of_one_example and column != s.example):
            return value
        pinned = value.clone()
        pinned[:, 0 if of_one_example else column] = number
        return pinned

    return at(stage, alter)


def carried(own: Mapping[str, float], working: Working) -> list[tuple[tuple[str, ...], Way]]:
    """Each choice of own numbers to work from, fewest first: a calculator may keep the rest."""
    pins = {name: _pin(name, number, working) for name, number in own.items()}
    sizes = range(1, len(pins) + 1) if len(pins) <= _MOST_MIXED else (1, len(pins))
    chosen = [names for size in sizes for names in combinations(pins, size)]
    return [(names, sum((pins[name] for name in names), ())) for names in chosen]
