"""Figures as lines of text with no colour."""

from dataclasses import replace

from tutor.app.render.appearance import Appearance
from tutor.app.render.lines import Line
from tutor.app.render.plots.plot import plot
from tutor.protocol.figure import Figure


def picture(figure: Figure, width: int, height: int, appearance: Appearance) -> list[Line]:
    drawn = plot(figure, width, height, replace(appearance, colour=False))
    return [[(line, "")] for line in drawn.text()]
