"""Answers each request that is addressed to this package."""

from typing import Any, assert_never

from tutor.engine.scripts.lab.client import LabClient
from tutor.protocol.requests import scripts as requests

LAB = LabClient()  # its process starts with the first request, and ends when this one does


def reply(request: requests.ScriptRequest) -> Any:
    match request:
        case requests.CheckLab(file, functions, thorough):
            return LAB.check(file, functions, thorough)
        case requests.RunLab(file, experiment, problem):
            return LAB.run(file, experiment, problem)
        case requests.ScoreLab(file, problems, scores):
            return LAB.score(file, problems, scores)
        case requests.WarmLab():
            return LAB.warm()
        case _:
            assert_never(request)
