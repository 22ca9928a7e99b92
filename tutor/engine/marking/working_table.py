from tutor.engine.marking.describing import describe
from tutor.protocol.problem import Problem
from tutor.protocol.requests.marking import WorkingGrid


def worksheet(problem: Problem, name: str) -> WorkingGrid | None:
    return describe(problem, [name]).grids.get(name)
