"""Bases for the parts of a page, which spare Textual work that would change nothing."""

from textual.geometry import Size
from textual.reactive import var
from textual.widget import Widget


class LaidOutOnce(Widget):
    """Its place does not depend on its virtual size, so a change in that needs no new layout."""

    virtual_size = var(Size(0, 0), init=False)


class Borderless(LaidOutOnce):
    """A container with nothing of its own to paint but a background."""

    BLANK = True
