"""Sends the terminal only the cells that changed. Textual resends a widget's row from its start."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from rich.cells import get_character_cell_size
from rich.color import ColorSystem
from rich.console import Console
from rich.style import Style
from textual._compositor import ChopsUpdate, CompositorUpdate, LayoutUpdate
from textual.strip import Strip

Cell = tuple[str, str]  # a character, and the codes of its style
_SYSTEMS = {"standard": ColorSystem.STANDARD, "256": ColorSystem.EIGHT_BIT}
# Stepping over fewer cells than this costs more than sending them again.
_SHORTEST_JUMP = 3


@lru_cache(maxsize=512)
def _codes(style: Style | None, system: str | None) -> str:
    if not style:
        return ""
    own = (None if not c or c.is_default else c for c in (style.color, style.bgcolor))
    lean = style.without_color + Style.from_color(*own)
    return Strip.render_ansi(lean, _SYSTEMS.get(system or "", ColorSystem.TRUECOLOR))


@lru_cache(maxsize=2048)
def _cells(text: str, style: Style | None, system: str | None) -> list[Cell]:
    """A wide character has an empty cell after it, and a combining mark has no cell."""
    codes, cells = _codes(style, system), list[Cell]()
    for character in text:
        if size := get_character_cell_size(character):
            cells += [(character, codes), ("", codes)][:size]
        elif cells:
            cells[-1] = cells[-1][0] + character, codes
    return cells


class Shadow(CompositorUpdate):
    """What the terminal is showing. It stands in for each of Textual's updates."""

    def __init__(self) -> None:
        self._rows: dict[int, list[Cell]] = {}
        self._update: ChopsUpdate | LayoutUpdate | None = None

    def of(self, update: ChopsUpdate | LayoutUpdate) -> "Shadow":
        self._update = update
        return self

    def _strips(self) -> Iterator[tuple[int, int, Strip]]:
        update = self._update
        if isinstance(update, LayoutUpdate):  # a full repaint: the screen may hold anything
            self._rows.clear()
            for y, strips in enumerate(update.strips, update.region.y):
                yield update.region.x, y, Strip.join(strips)
        elif update:
            for y in sorted({y for y, _, _ in update.spans}):
                yield from (
                    (x, y, strip) for x, strip in update.chops[y].items() if strip is not None
                )

    def render_segments(self, console: Console) -> str:
        sent, pen, system = [], "", console.color_system
        for left, y, strip in self._strips():
            new = [*chain(*(_cells(text, style, system) for text, style, _ in strip))]
            row = self._rows.setdefault(y, [])
            row += [("", "?")] * (left + len(new) - len(row))
            old = row[left : left + len(new)]
            changed = [x for x, (was, now) in enumerate(zip(old, new, strict=True)) if was != now]
            # Terminals disagree about the widths of unusual characters, so send such a row whole.
            if changed and {len(character) for character, _ in {*old, *new}} != {1}:
                changed = list(range(len(new)))
            row[left : left + len(new)] = new
            at = None
            for x in changed:
                if at is None:
                    sent.append(f"\x1b[{y + 1};{left + x + 1}H")
                elif x - at >= _SHORTEST_JUMP or any(
                    cell[0] != " " or cell[1] for cell in new[at:x]
                ):
                    sent.append(f"\x1b[{x - at}C")
                elif x > at:
                    sent.append(" " * (x - at) if _is_unseen(pen) else f"\x1b[{x - at}C")
                character, codes = new[x]
                if codes != pen and not (character == " " and not codes and _is_unseen(pen)):
                    sent.append(f"\x1b[0;{codes}m" if codes else "\x1b[m")
                    pen = codes
                sent.append(character)
                at = x + 1
        return "".join(sent) + "\x1b[m" * bool(pen)


@lru_cache(maxsize=64)
def _is_unseen(codes: str) -> bool:
    """Whether a space in this style looks like any other: bold, dim and text colours only."""
    return all(
        code in ("", "1", "2") or (len(code) == 2 and code[0] in "39" and code != "38")
        for code in codes.split(";")
    )
