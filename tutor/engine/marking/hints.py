from tutor.engine.marking.describing import describe
from tutor.protocol.problem import Problem


def hints(problem: Problem, name: str) -> list[str]:
    return describe(problem, [name]).hints[name]
