"""The right value of anything that a lesson or a learner can name."""

from tutor.engine.marking.solution import Solution
from tutor.protocol.problem import Problem


def value(problem: Problem, expression: str) -> float:
    return Solution(problem).values(expression).item()
