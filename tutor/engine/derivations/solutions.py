"""An equation's solution at each random point. Two equations agree when their solutions do."""

import torch
from torch import Tensor

from tutor.engine.derivations.points import POINTS, Points
from tutor.protocol.answers import Node, read_formula
from tutor.protocol.goals import Goal

_MOST_ROUNDS = 40


def _gap(points: Points, equation: Node) -> Tensor:
    """The left side less the right."""
    return points.value(equation)[:, :1].detach()


def solve(goal: Goal, equation: Node) -> Tensor:
    """By the secant method, which takes one round on a linear equation. NaN where it fails."""

    def gap_at(value: Tensor) -> Tensor:
        return _gap(Points(goal, {goal.parameter: value}), equation)

    old = Points(goal).value(read_formula(goal.parameter)).detach()
    new = old + 1
    old_gap, new_gap = gap_at(old), gap_at(new)
    # Where the unknown cancels out, all that is left of the slope is rounding error.
    new = torch.where((new_gap - old_gap).abs() > 1e-10, new, torch.nan)
    small = 1e-11 * (old_gap.abs() + new_gap.abs())
    for _ in range(_MOST_ROUNDS):
        found = new_gap.abs() <= small
        if (found | ~new.isfinite()).all():
            break
        step = torch.where(found, 0, new_gap * (new - old) / (new_gap - old_gap))
        old, old_gap, new = new, new_gap, new - step
        new_gap = gap_at(new)
    return torch.where(new_gap.abs() <= small, new, torch.nan)


class EquationSolution:
    def __init__(self, goal: Goal, equation: Node) -> None:
        self._goal = goal
        self._values = solve(goal, equation)
        self._found = self._values.isfinite()
        self._at = Points(goal, {goal.parameter: self._values})
        self._beside = Points(goal, {goal.parameter: self._values + 1})

    def satisfies(self, equation: Node) -> bool:
        """Whether the equation holds at this solution, and would not hold just anywhere."""
        at, beside = _gap(self._at, equation).abs(), _gap(self._beside, equation).abs()
        allowed = max(self._goal.tolerance, 1e-8) * (1 + self._values.abs())
        holds = (at <= allowed * beside) & (beside > 1e-10)
        holds &= beside.isfinite()
        return bool(self._found.sum() >= POINTS / 2 and holds[self._found].all())

    def agrees_with(self, equation: Node) -> bool:
        """Whether the equation has this solution, and no other that can be found."""
        if not self.satisfies(equation):
            return False
        theirs = solve(self._goal, equation)
        both = self._found & theirs.isfinite()
        allowed = max(self._goal.tolerance, 1e-4)
        return torch.allclose(theirs[both], self._values[both], rtol=allowed, atol=allowed)
