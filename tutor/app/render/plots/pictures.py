"""Figures as lines in the learner's look. Importing this loads plotext, which is slow."""

from msgspec.structs import replace

from tutor.app.render.appearance import Appearance
from tutor.app.render.lines import Line
from tutor.app.render.plots.drawing import draw
from tutor.protocol.figure import Figure


def picture(figure: Figure, width: int, height: int, appearance: Appearance) -> list[Line]:
    # Labels are spelled out first, since that changes how much room they need.
    labelled = replace(
        figure,
        x=replace(figure.x, label=appearance.text(figure.x.label)),
        y=replace(figure.y, label=appearance.text(figure.y.label)),
        series=[replace(series, label=appearance.text(series.label)) for series in figure.series],
    )
    lines = draw(labelled, width, height, appearance.pen)
    if appearance.pen != "ascii":
        return lines
    return [[(appearance.cells(text), role) for text, role in line] for line in lines]
