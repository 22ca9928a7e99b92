"""Keeps borders, scrollbars and whatever else Textual draws to 7-bit ASCII."""

from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter

from tutor.app.render.appearance import narrow


class _AsciiFilter(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(narrow(text), style) for text, style, _ in segments]


ASCII_FILTER = _AsciiFilter()  # just one, since Textual keeps the lines that each has filtered
