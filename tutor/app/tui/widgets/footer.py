"""Keys and what they do. A click on one presses it."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from rich.cells import cell_len

from tutor.app.render.appearance import Appearance
from tutor.app.render.lines import Line, flowed
from tutor.app.tui.widgets.text import TextView, clickable

_GAP = 2
_KEY_LABELS = {"escape": "esc", "pageup": "pgup", "pagedown": "pgdn", "question_mark": "?"}


class KeyHint(NamedTuple):
    key: str
    label: str
    key_label: str = ""

    def texts(self, appearance: Appearance) -> tuple[str, str]:
        key = self.key_label or _KEY_LABELS.get(self.key) or self.key.replace("ctrl+", "^")
        return appearance.text(key), appearance.text(self.label)


def room_for(hints: Sequence[KeyHint], appearance: Appearance) -> int:
    """The width of a footer that shows them all."""
    return sum(cell_len(" ".join(hint.texts(appearance))) + _GAP for hint in hints)


def key_lines(hints: Sequence[KeyHint], appearance: Appearance, width: int) -> list[Line]:
    items = []
    for hint in hints:
        key, label = hint.texts(appearance)
        items.append(clickable([(key, "key"), (f" {label}", "")], hint.key))
    return flowed(items, width, _GAP)


class KeyBar(TextView):
    """For keys that change with the page. Textual's footer is too slow to rebuild at each step."""

    def show_keys(self, hints: list[KeyHint], appearance: Appearance) -> None:
        self.show(hints, partial(key_lines, hints, appearance), appearance)
