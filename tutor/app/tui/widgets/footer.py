"""Keys and what they do. A click on one presses it."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from rich.cells import cell_len
from textual.binding import Binding
from textual.keys import format_key
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Footer
from textual.widgets._footer import FooterKey

from tutor.app.render.appearance import Appearance
from tutor.app.render.lines import Line, flowed
from tutor.app.tui.widgets.quick import LaidOutOnce
from tutor.app.tui.widgets.text import TextView, clickable

_GAP = 2


def key_name(key: str) -> str:
    """As Textual writes it, but for Enter, whose sign few fonts have."""
    return key if key == "enter" else format_key(key).replace("ctrl+", "^")


def labelled(
    key: str, action: str, label: str, appearance: Appearance, key_label: str = ""
) -> Binding:
    shown_as = appearance.text(key_label or key_name(key))
    return Binding(key, action, appearance.text(label), bool(label), shown_as, priority=True)


def room_for(bindings: Sequence[Binding]) -> int:
    """The width of a footer that shows them."""
    shown = (f"{each.key_display} {each.description}" for each in bindings if each.show)
    return sum(cell_len(text) + _GAP for text in shown)


class _Key(FooterKey, LaidOutOnce):
    pass


class KeyFooter(Footer, LaidOutOnce):
    """It keeps its keys and relabels them. Textual makes them all afresh, which doubles a step."""

    BLANK = True  # it has only a background to paint

    def __init__(self) -> None:
        super().__init__(show_command_palette=False, compact=True)
        self._shown: dict[Binding, FooterKey] = {}

    def bindings_changed(self, screen: Screen[Any]) -> None:
        wanted = [each.binding for each in screen.active_bindings.values() if each.binding.show]
        if wanted == list(self._shown):
            return
        kept = {binding: key for binding, key in self._shown.items() if binding in wanted}
        spare = [key for key in self.query_children(FooterKey) if key not in kept.values()]
        self._shown = {each: kept.get(each) or self._key_for(each, spare) for each in wanted}
        for key in spare:
            key.display = False
        order: list[Widget] = [*self._shown.values(), *spare]
        self.sort_children(key=order.index)

    def _key_for(self, binding: Binding, spare: list[FooterKey]) -> FooterKey:
        if spare:
            key = spare.pop(0)
        else:
            self.mount(key := _Key("", "", "", "", classes="-compact"))
        key.key, key.description = binding.key, binding.description
        key.key_display = self.app.get_key_display(binding)
        key.display = True
        return key.refresh(layout=True)


class KeyList(TextView):
    """For more keys than the footer's one row can hold."""

    def show_keys(self, bindings: list[Binding], appearance: Appearance) -> None:
        self.show(bindings, partial(_key_lines, bindings), appearance)


def _key_lines(bindings: Sequence[Binding], width: int) -> list[Line]:
    items = [
        clickable([(f"{each.key_display}", "key"), (f" {each.description}", "")], each.key)
        for each in bindings
    ]
    return flowed(items, width, _GAP)
