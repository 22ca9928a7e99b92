"""The description of a plot, in the data's own units and for no particular size."""

from typing import Literal

from msgspec import Struct

# What a series stands for. The front end picks each role's colour.
Role = Literal["data", "main", "second", "third", "fourth", "miss", "best", "guide"]


class Series(Struct, frozen=True):
    """A NaN lifts the pen.

    `squares` takes its points in pairs, each the two ends of one square's upright side.
    `arrow` takes a point and a direction, and is always drawn the same length.
    """

    kind: Literal["points", "line", "squares", "arrow"]
    x: list[float]
    y: list[float]
    role: Role
    glyph: str = ""  # so that series differ in more than colour
    label: str = ""
    moves: bool = False  # neighbours that stay still are drawn once, and kept


class Axis(Struct, frozen=True):
    label: str
    low: float
    high: float
    log: bool = False
    whole: bool = False  # it counts something, so ticks fall on whole numbers


class Figure(Struct, frozen=True):
    x: Axis
    y: Axis
    series: list[Series]
    summary: str  # the plot told in words, for those who cannot see it
    equal: bool = False  # one scale on both axes, so that right angles look right
