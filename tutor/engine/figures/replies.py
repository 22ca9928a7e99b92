"""Answers each request that is addressed to this package."""

from typing import Any, assert_never

from tutor.engine import preparation
from tutor.engine.figures.autograd import transcript
from tutor.engine.figures.frames import frame
from tutor.protocol.requests import figures as requests


def reply(request: requests.FigureRequest) -> Any:
    match request:
        case requests.Draw(scene):
            return frame(scene)
        case requests.RunAutograd(problem):
            return transcript(problem)
        case requests.PickColumns(source):
            return preparation.pick_columns(source)
        case _:
            assert_never(request)
