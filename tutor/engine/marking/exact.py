"""The right answers to a problem, and how far floating-point rounding can move them."""

from dataclasses import replace
from functools import cached_property
from math import isfinite

import torch
from torch import Tensor

from tutor.engine.marking.calculation import Working
from tutor.engine.marking.change import RIGHT
from tutor.engine.marking.solution import Solution
from tutor.protocol.cells import Position
from tutor.protocol.errors import UserError
from tutor.protocol.problem import Problem

FLOAT64_ERROR = 4e-15
FLOAT32_ERROR = 3e-7
_SOLVER_ERROR = 100  # times that of one operation
_SHARE_FOR_ONE_PREDICTION = 0.1  # the errors above allow for a whole calculation


def _reach(s: Working, weights: Tensor) -> float:
    """How far a solver's weights move for a relative error of 1 in the data."""
    spread = s.x.amax(dim=0) - s.x.amin(dim=0)
    varies = spread > 0
    # Inputs such as years lose digits: the leading ones are the same in every row.
    offsets: list[float] = (s.x.abs().amax(dim=0) / spread)[varies].tolist()
    slopes: list[float] = (s.y.abs().max() / spread)[varies].tolist()
    return max([_SOLVER_ERROR, *offsets]) * max([weights.abs().max().item(), *slopes])


class _Shaken(Solution):
    """The solution with the targets off by a relative `error`, in the directions that hurt most."""

    def __init__(self, problem: Problem, error: float) -> None:
        super().__init__(problem, RIGHT.repeated(4))
        self._error = error

    def _shake(self, s: Working, error: float) -> Working:
        sizes = s.y.abs() + s.x.abs() @ s.w[0].abs() + s.b[0].abs()
        x = s.x[:, 0]
        signs = [torch.ones_like(x), x.sign(), (x - x.mean()).sign(), s.residual[0].sign()]
        return replace(s, y=s.y + error * sizes.max() * torch.stack(signs))

    @cached_property
    def _best_line(self) -> Working:
        """The best line follows shaken targets, so they are shaken again once it is found."""
        return self._shake(self.start.best_line, self._error * _SHARE_FOR_ONE_PREDICTION)

    def working(self, position: Position | None) -> Working:
        return (
            self._best_line if position and position.line == "best" else super().working(position)
        )

    @cached_property
    def start(self) -> Working:
        s = super().start
        shaken = self._shake(s, self._error)
        if solver := s.solver:
            return replace(shaken, solver=lambda: solver() + self._error * _reach(s, solver()))
        return shaken


class Exact:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.solution = Solution(problem)
        self._shaken = {error: _Shaken(problem, error) for error in (FLOAT64_ERROR, FLOAT32_ERROR)}
        self._noise: dict[tuple[str, float], float] = {}

    def noise(self, name: str, error: float = FLOAT64_ERROR) -> float:
        if (name, error) not in self._noise:
            value = self.solution.values(name).item()
            shaken: list[float] = self._shaken[error].values(name).tolist()
            moves = (abs(each - value) for each in shaken if isfinite(each))
            self._noise[name, error] = max(moves, default=0.0)
        return self._noise[name, error]

    def value(self, name: str) -> float:
        """A value that is only noise is 0."""
        value = self.solution.values(name).item()
        if not isfinite(value):
            raise UserError(f"{name} has no finite value on this problem.")
        return 0.0 if abs(value) <= self.noise(name) else value
