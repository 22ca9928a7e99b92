"""The values of formulas at random points, with autograd taking every derivative in them.

A tensor has a row for each point. One that differs between examples has a column for each.
"""

import math
import random
from collections.abc import Mapping
from functools import cache, lru_cache

import torch
from msgspec.structs import replace
from torch import Tensor

from tutor.protocol.answers import Node, Unreadable, read_formula
from tutor.protocol.answers.tree import OPERATIONS
from tutor.protocol.goals import STATISTICS, Goal

POINTS = 16
MOST_EXAMPLES = 5
OF_THE_BEST_LINE = ("correlation", "r_squared")


def _tensor(values: object) -> Tensor:
    return torch.tensor(values, dtype=torch.float64)


# The points have data sets of 3, 4 and 5 examples, so that no number can pass for n.
_COUNTS = _tensor([[MOST_EXAMPLES - point % 3] for point in range(POINTS)])


@cache
def _drawn(name: str) -> Tensor:
    """Values of both signs and away from zero: the same ones each time."""
    draw = random.Random(name)
    columns = MOST_EXAMPLES if name[0] in "xy" else 1
    return _tensor(
        [
            [draw.uniform(0.5, 3.5) * draw.choice((-1, 1)) for _ in range(columns)]
            for _ in range(POINTS)
        ]
    )


def _key(name: str) -> str:
    return {"w": "w1", "x": "x1"}.get(name, name)


@lru_cache(maxsize=64)
def definitions(goal: Goal) -> dict[str, Node]:
    """The names that stand for a formula."""
    texts = {
        name: replace(goal, features=1, one_example=False).formula(quantity)
        for name, quantity in STATISTICS.items()
    } | {
        "ŷ": goal.prediction(),
        "r": "y − ŷ",
        "L": goal.loss(),
        "ℓ": replace(goal, one_example=True).loss(),
        "x0": "1",
        "cov": f"Sxy/({goal.spread_divisor})",
        "var(x)": f"Sxx/({goal.spread_divisor})",
        "var(y)": f"Syy/({goal.spread_divisor})",
        "sx": "√(var(x))",
        "sy": "√(var(y))",
        "corr": "Sxy/√(Sxx·Syy)",
    }
    if goal.name == "r_squared":
        texts["L"] = "Σr²"  # as in 1 − SSE/SST
    for name in "wb":
        texts[f"new_{name}"] = replace(goal, name=f"new_{name}").start if goal.is_update else name
    return {name: read_formula(text) for name, text in texts.items()}


def same(first: Tensor, second: Tensor) -> bool:
    """Whether two values agree at every point. The first example stands for them all."""
    return torch.allclose(first[:, 0], second[:, 0], rtol=1e-9, atol=1e-9)


class Points:
    def __init__(self, goal: Goal, given: Mapping[str, Tensor] | None = None) -> None:
        """`given` takes the place of the random values of some parameters."""
        self._definitions = definitions(goal)
        self._known: dict[Node, Tensor] = {}
        numbered = [f"{letter}{j + 1}" for letter in "wx" for j in range(goal.features)]
        values = {name: _drawn(name) for name in ("y", "b", "η", *numbered)}
        self._counts, self._tolerance = _COUNTS, goal.tolerance
        if goal.examples:
            self._counts = torch.full_like(_COUNTS, len(goal.examples))
            columns = zip([*numbered[goal.features :], "y"], _tensor(goal.examples).T, strict=True)
            values |= {name: column.expand(POINTS, -1) for name, column in columns}
            if goal.rate:
                values["η"] = torch.full_like(_COUNTS, goal.rate)
        self._counted = torch.arange(values["y"].shape[1]) < self._counts
        values |= {_key(name): value for name, value in (given or {}).items()}
        if not goal.bias:
            values["b"] = torch.zeros_like(_COUNTS)
        # Added to every prediction, so that there is something to differentiate ∂/∂ŷ by.
        values["nudge"] = torch.zeros_like(values["y"])
        self._leaves = {name: value.detach().requires_grad_() for name, value in values.items()}
        # While one best parameter is solved for, the other is at its best too.
        if goal.name == "best-w":
            self._set("b", "ybar − w·xbar")
        elif goal.name == "best-b":
            self._set("w1", "Sxy/Sxx")
        elif goal.name in OF_THE_BEST_LINE and goal.bias:
            self._set("w1", "Sxy/Sxx")
            self._set("b", "ybar − w·xbar")

    def _set(self, name: str, formula: str) -> None:
        self._leaves[name] = self.value(read_formula(formula)).detach().requires_grad_()

    def value(self, node: Node) -> Tensor:
        if (known := self._known.get(node)) is None:
            known = self._known[node] = self._evaluate(node)
        return known

    def equal(self, first: Node, second: Node) -> bool:
        one, other = self.value(first), self.value(second)
        if not self._tolerance:
            return same(one, other)
        gap, size = (one - other)[:, 0].abs().max(), other[:, 0].abs().max()
        return bool(gap <= self._tolerance * size + 1e-9)

    def _evaluate(self, node: Node) -> Tensor:
        if node.kind == "number":
            return torch.full_like(_COUNTS, float(node.text))
        if node.kind == "name":
            return self._named(node.text)
        parts = [self.value(part) for part in node.parts]
        if node.kind == "derivative":
            # r = y − ŷ, so r moves as y does when the prediction is held still.
            variable = {"r": "y", "ŷ": "nudge"}.get(node.text, node.text)
            return _derivative(parts[0], self._leaf(variable))
        if node.kind in ("sum", "mean"):
            total = torch.where(self._counted, parts[0], 0).sum(dim=1, keepdim=True)
            return total / self._counts if node.kind == "mean" else total
        result: Tensor = OPERATIONS["-" if node.kind == "=" else node.kind](*parts)
        return result

    def _named(self, name: str) -> Tensor:
        if name == "n":
            return self._counts
        if name == "π":
            return torch.full_like(_COUNTS, math.pi)
        if name not in self._definitions:
            return self._leaf(name)
        value = self.value(self._definitions[name])
        return value + self._leaves["nudge"] if name == "ŷ" else value

    def _leaf(self, name: str) -> Tensor:
        if _key(name) not in self._leaves:
            square = f" For a square, write {name[0]}^2." if name[1:] == "2" else ""
            raise Unreadable(f"There is no feature {name[1:]} here, so there is no {name}.{square}")
        return self._leaves[_key(name)]


def _derivative(value: Tensor, variable: Tensor) -> Tensor:
    if value.shape[1] <= variable.shape[1]:
        return _backward(value, variable)
    # One backward pass gives only a weighted total of the examples' derivatives. A second
    # pass, with respect to the weights, takes that total apart again.
    weights = torch.ones_like(value, requires_grad=True)
    total = _backward(value, variable, weights)
    return _backward(total, weights)


def _backward(value: Tensor, variable: Tensor, weights: Tensor | float = 1.0) -> Tensor:
    # Passing the weights to autograd itself would make it import SymPy, which is slow to load.
    total = (weights * value).sum()
    if not total.requires_grad:
        return torch.zeros_like(variable)
    (slopes,) = torch.autograd.grad(total, variable, create_graph=True, materialize_grads=True)
    return slopes
