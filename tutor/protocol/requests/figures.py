"""Requests for pictures, and for the data behind them."""

from msgspec import Struct

from tutor.protocol.figure import Figure
from tutor.protocol.problem import Problem, Source
from tutor.protocol.requests.base import Request
from tutor.protocol.scene import Scene


class Frame(Struct):
    figures: list[Figure]
    position: str  # the current parameters
    readout: list[str]
    updates: int  # in the longest run
    names: list[str]  # of the parameters
    nudge: tuple[float, float]  # a coarse step across and up, for the arrow keys
    rows: int
    notes: tuple[str, ...]  # what was left out of the file, or assumed about it
    point: tuple[float, float]  # the example that is being moved


class Draw(Request[Frame]):
    scene: Scene


class RunAutograd(Request[list[list[str]]]):
    problem: Problem


class PickColumns(Request[tuple[tuple[str, ...], Source]]):
    """A file's numeric columns, and the source with some of them chosen to start from."""

    source: Source


FigureRequest = Draw | RunAutograd | PickColumns
