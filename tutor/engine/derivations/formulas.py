"""Marks a typed derivative by its values at random points, so any equivalent form is right."""

import math
import random
import re
from functools import lru_cache

import torch
from torch import Tensor

from tutor.engine.core.data import Rows, tensor
from tutor.engine.core.objective import OBJECTIVES, autograd_gradient, loss
from tutor.engine.marking import wording
from tutor.engine.marking.calculation import Working
from tutor.engine.marking.hypotheses import suspects
from tutor.protocol.answers import Node, Unreadable, evaluate, names_in, read_formula
from tutor.protocol.answers.tree import sum_depth
from tutor.protocol.problem import Mark, ObjectiveName

_OF_AN_EXAMPLE = {"x", "y", "r", "ŷ"}
# Habits under which the formula would be right. They earn a question rather than a miss.
_OTHER_READINGS = (
    (r"sum(?=\s*\()", "Σ", "Where does the sum end? Put all that it covers in its brackets."),
    (r"(?<![a-z])m(?![a-z])", "n", "Here m stands for the weight. Write n for the row count."),
)


@lru_cache
def _probes(objective: ObjectiveName, one_example: bool) -> list[Working]:
    """Points with every mix of signs, on sets of several sizes so that n cannot hide."""
    draw = random.Random(0).random

    def number(negative: int) -> float:
        return (0.5 + 3 * draw()) * (-1 if negative else 1)

    return [
        Working(
            tensor([[number((k + i) & 1)] for i in range(3 + k % 3)]),
            tensor([3 * number((k + i) & 2) for i in range(3 + k % 3)]),
            tensor([[number(k & 4)]]),
            tensor([[number(k & 8)]]),
            OBJECTIVES[objective],
            method="sgd" if one_example else "batch",
        )
        for k in range(16)
    ]


def _truth(probe: Working, name: str) -> float:
    rows, theta = Rows.of(probe.seen.x, probe.seen.y), probe.theta[0]
    if name == "loss":
        return loss(rows, theta, probe.objective).item()
    return autograd_gradient(rows, theta, probe.objective)[-1 if name == "db" else 0].item()


def _value(formula: Node, probe: Working) -> float:
    shared = {"w": probe.w.item(), "b": probe.b.item(), "n": float(len(probe.y))}
    columns = probe.x[:, 0], probe.y, probe.prediction[0], probe.residual[0]
    rows = [
        {**shared, **dict(zip(("x", "y", "ŷ", "r"), row, strict=True))}
        for row in torch.stack(columns, dim=1).tolist()
    ]
    try:
        return float(evaluate(formula, rows[0].__getitem__, rows))
    except (ArithmeticError, ValueError, TypeError):
        return math.nan


def _agrees(values: Tensor, typed: float) -> Tensor:
    return torch.isclose(values, tensor(typed), rtol=1e-9, atol=1e-9)


def mark_formula(text: str, name: str, one_example: bool, objective: ObjectiveName = "mse") -> Mark:
    """`name` is `loss`, `dw` or `db`: of one example, or of the whole set."""
    try:
        formula = read_formula(text)
    except Unreadable as error:
        return Mark("unreadable", str(error))
    probes = _probes(objective, one_example)
    typed = [_value(formula, probe) for probe in probes]
    if all(_agrees(tensor(_truth(p, name)), v) for p, v in zip(probes, typed, strict=True)):
        return Mark("right")
    for pattern, meant, message in _OTHER_READINGS:
        other = re.sub(pattern, meant, text)
        if other != text and mark_formula(other, name, one_example, objective).verdict == "right":
            return Mark("unreadable", message)
    if one_example and sum_depth(formula):
        return Mark("wrong", "This adds over examples. With just one, what is there to add?")
    free = sorted(names_in(formula, outside_sums=True) & _OF_AN_EXAMPLE)
    if free and not one_example:
        return Mark(
            "wrong",
            f"Your {free[0]} stands outside any sum, so which example's {free[0]} is it? "
            "Put everything that differs between examples inside sum(…) or mean(…).",
        )
    known = suspects(0)
    matching = torch.ones(len(known.ids), dtype=torch.bool)
    for k in (0, 7, 14):
        working = probes[k].under(known.hypotheses)
        values = working.seen.loss[:, 0] if name == "loss" else working.quantity(name)
        assert values is not None
        matching &= _agrees(values, typed[k])
    if causes := tuple(known.smallest(matching)):
        return Mark("wrong", wording.explain("this", causes), causes)
    return Mark("wrong", "Not yet: with numbers put in, this differs from what PyTorch finds.")
