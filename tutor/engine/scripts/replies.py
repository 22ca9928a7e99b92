"""Answers each request that is addressed to this package."""

from typing import Any, assert_never

from tutor.engine.scripts import runner
from tutor.protocol.requests import scripts as requests


def reply(request: requests.ScriptRequest) -> Any:
    match request:
        case requests.CheckLab(file, functions):
            return runner.check(file, functions)
        case requests.RunLab(file, experiment, problem):
            return runner.run(file, experiment, problem)
        case requests.WarmLab():
            return runner.warm()
        case _:
            assert_never(request)
