"""What a picture shows. A still plot and each frame of the live view are both a `Scene`."""

from typing import Literal

from msgspec import Struct

from tutor.protocol.problem import Problem

Panel = Literal["data", "residuals", "map", "curve", "slice-w", "slice-b", "difference"]
Detail = Literal[
    "line",  # the model's predictions
    "residuals",
    "squares",
    "baseline",
    "tangent",
    "chord",  # the two points of a central difference
    "gradient",  # both arrows on the map
    "exact",  # the least-squares answer
    "log",  # the loss curve on a log axis
    "epochs",  # the loss curve against epochs, not updates
    "loss",  # the loss, in the readout
    "change",  # a step's predicted and real change in loss, in the readout
    "unlabelled",  # no legend, where it would give an answer away
]


class Scene(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    problem: Problem = Problem()  # the run that the controls act on
    others: tuple[Problem, ...] = ()  # runs or fixed lines drawn beside it
    panels: tuple[Panel, ...] = ("data",)
    show: tuple[Detail, ...] = ()
    at: int | None = None  # how many updates have been played; None for all of them
    # The point that the axes are chosen around, so that they hold still while it moves.
    anchor: Problem | None = None
    limits: dict[Panel, tuple[float, float, float, float]] = {}  # left, right, bottom, top
    pair: tuple[int, int] | None = None  # the parameters on the map; by default, first and last
    point: int | None = None  # the row of the example that is being moved
