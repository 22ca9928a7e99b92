"""The widget that shows one figure, and reports where the mouse drags on it."""

from dataclasses import dataclass
from typing import Literal

from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from tutor.app.render.appearance import Appearance
from tutor.protocol.figure import Figure


class PlotView(Widget):
    DEFAULT_CSS = "PlotView { width: 1fr; height: 1fr; }"
    ALLOW_SELECT = False

    @dataclass
    class Dragged(Message):
        """The mouse is at (x, y), in the units of the figure's axes."""

        view: "PlotView"
        phase: Literal["press", "move", "release"]
        x: float
        y: float

    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.figure: Figure | None = None
        self._appearance = Appearance()
        self._strips: list[Strip] | None = None

    def show(self, figure: Figure | None, appearance: Appearance) -> None:
        if (figure, appearance) != (self.figure, self._appearance):
            self.figure, self._appearance, self._strips = figure, appearance, None
            self.refresh()

    def on_resize(self) -> None:
        self._strips = None

    def render_line(self, y: int) -> Strip:
        width, height = self.size
        if self._strips is None and self.figure:
            from tutor.app.render.plots.plot import plot

            rows = plot(self.figure, width, height, self._appearance).rows
            self._strips = [Strip(row).adjust_cell_length(width) for row in rows]
        strip = self._strips[y] if self._strips and y < len(self._strips) else Strip.blank(width)
        return strip.apply_style(self.rich_style)
