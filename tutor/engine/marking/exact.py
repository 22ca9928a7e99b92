"""The right answers to a problem, and how far floating-point rounding can move them."""

from dataclasses import replace
from functools import cached_property
from math import isfinite

import torch

from tutor.engine.marking.calculation import Working
from tutor.engine.marking.change import RIGHT
from tutor.engine.marking.solution import Solution
from tutor.protocol.errors import UserError
from tutor.protocol.problem import Problem

FLOAT64_ERROR = 4e-15
FLOAT32_ERROR = 3e-7
_SOLVER_ERROR = 100  # times that of one operation


class _Shaken(Solution):
    """The solution with the targets off by a relative `error`, in the directions that hurt most."""

    def __init__(self, problem: Problem, error: float) -> None:
        super().__init__(problem, RIGHT.repeated(4))
        self._error = error

    @cached_property
    def start(self) -> Working:
        s = super().start
        sizes = s.y.abs() + s.x.abs() @ s.w[0].abs() + s.b[0].abs()
        x = s.x[:, 0]
        signs = [torch.ones_like(x), x.sign(), (x - x.mean()).sign(), s.residual[0].sign()]
        shaken = replace(s, y=s.y + self._error * sizes.max() * torch.stack(signs))
        if solver := s.solver:
            share = _SOLVER_ERROR * self._error
            return replace(shaken, solver=lambda: solver() + share * solver().abs().max())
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
