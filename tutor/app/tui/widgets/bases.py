"""Bases for the parts of a page, which spare Textual work that would change nothing."""

from textual.geometry import Region, Size
from textual.reactive import var
from textual.strip import Strip
from textual.widget import Widget


class LaidOutOnce(Widget):
    """Its place does not depend on its virtual size, so a change in that needs no new layout."""

    virtual_size = var(Size(0, 0), init=False)


class Unpainted(LaidOutOnce):
    """A container that only places its children. The screen shows through it."""

    def render_lines(self, crop: Region) -> list[Strip]:
        return []
