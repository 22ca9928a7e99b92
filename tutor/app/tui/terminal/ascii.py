"""Keeps borders, scrollbars and whatever else Textual draws to 7-bit ASCII."""

from dataclasses import dataclass

from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter

from tutor.app.render.appearance import narrow


@dataclass(frozen=True)  # all are equal, so Textual's cache of filtered lines holds
class AsciiFilter(LineFilter):
    enabled = True

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(narrow(text), style) for text, style, _ in segments]
