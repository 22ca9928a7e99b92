"""Figures as lines in the learner's look. Importing this loads plotext, which is slow."""

from msgspec.structs import replace

from tutor.display.lines import Line
from tutor.display.look import Look
from tutor.plots.drawing import draw
from tutor.plots.figure import Figure


def picture(figure: Figure, width: int, height: int, look: Look) -> list[Line]:
    # Labels are spelled out first, since that changes how much room they need.
    labelled = replace(
        figure,
        x=replace(figure.x, label=look.text(figure.x.label)),
        y=replace(figure.y, label=look.text(figure.y.label)),
        series=[replace(series, label=look.text(series.label)) for series in figure.series],
    )
    lines = draw(labelled, width, height, look.pen)
    if look.pen != "ascii":
        return lines
    return [[(look.cells(text), role) for text, role in line] for line in lines]
