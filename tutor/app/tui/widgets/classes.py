"""Sets style classes cheaply."""

from collections.abc import Mapping

from textual.widget import Widget


def set_classes(widget: Widget, wanted: Mapping[str, bool]) -> None:
    """Textual restyles the widget and all inside it, which is slow, even if no class changes."""
    if any(widget.has_class(name) != on for name, on in wanted.items()):
        widget.update_classes(wanted)
