"""A figure drawn at one size, in the learner's appearance."""

from dataclasses import dataclass

from rich.segment import Segment

from tutor.app.render.appearance import Appearance
from tutor.app.render.plots.pictures import picture
from tutor.protocol.figure import Figure


@dataclass(frozen=True)
class Plot:
    rows: list[list[Segment]]

    def text(self) -> list[str]:
        return ["".join(segment.text for segment in row).rstrip() for row in self.rows]


def plot(figure: Figure, width: int, height: int, appearance: Appearance) -> Plot:
    lines = picture(figure, width, height, appearance)
    return Plot([[Segment(text, appearance.style(role)) for text, role in line] for line in lines])
