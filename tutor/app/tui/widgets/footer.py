"""One row of the keys that matter now. A click on one presses it."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len
from textual.binding import ActiveBinding, Binding
from textual.screen import Screen
from textual.widgets import Footer

from tutor.app.render.appearance import Appearance
from tutor.app.render.lines import Line, flowed
from tutor.app.tui.widgets.text import clickable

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
    """For keys that are too many for a footer."""
    items = []
    for hint in hints:
        key, label = hint.texts(appearance)
        items.append(clickable([(key, "key"), (f" {label}", "quiet")], hint.key))
    return flowed(items, width, _GAP)


def as_bindings(
    hints: Sequence[KeyHint], screen: Screen[None], appearance: Appearance
) -> dict[str, ActiveBinding]:
    """In the form that Textual's footer reads from a screen's `active_bindings`."""
    bindings = {}
    for hint in hints:
        key, label = hint.texts(appearance)
        binding = Binding(hint.key, hint.key, label, key_display=key)
        bindings[hint.key] = ActiveBinding(screen, binding, enabled=True)
    return bindings


class KeyFooter(Footer):
    def __init__(self) -> None:
        super().__init__(show_command_palette=False, compact=True)
        self._shown: list[Binding] = []

    def bindings_changed(self, screen: Screen[object]) -> None:
        """Textual's footer would build itself again at every move of the focus."""
        bindings = [each.binding for each in screen.active_bindings.values() if each.binding.show]
        if bindings != self._shown:
            self._shown = bindings
            super().bindings_changed(screen)
