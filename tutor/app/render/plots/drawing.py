"""Draws a figure with plotext, in layers, so that what stands still is drawn only once."""

import re
from functools import lru_cache
from itertools import groupby
from typing import Any, Literal, get_args

import plotext
from msgspec import msgpack

from tutor.app.render.plots.axes import Window
from tutor.app.render.plots.clipping import Point
from tutor.app.render.plots.shapes import shapes
from tutor.protocol.figure import Figure, Role, Series

Pen = Literal["braille", "blocks", "ascii"]
Run = tuple[str, str]  # some text, and the role that colours it
Ticks = tuple[tuple[float, str], ...]

SMALLEST = (16, 6)
_ROLES: tuple[Role, ...] = get_args(Role)
_COLOURED = re.compile(r"\x1b\[38;5;(\d+)m([^\x1b]*)|\x1b\[[\d;]*m|([^\x1b]+)")
_ASCII_STROKES = {"guide": ".", "miss": ":", "second": "~", "third": "=", "fourth": ","}

plotext.terminal.limit(False, False)


def draw(figure: Figure, width: int, height: int, pen: Pen = "braille") -> list[list[Run]]:
    """Exactly `height` rows, none wider than `width`."""
    if width < SMALLEST[0] or height < SMALLEST[1]:
        return [[] for _ in range(height)]
    heading = _heading(figure, width, most_rows=1 if height < 9 else 2 if height < 12 else 3)
    rows = height - len(heading) - 2
    x, y, y_ticks, margin = _windows(figure, width, rows)
    columns = width - margin
    label_room = 3 + max(len(text) for _, text in x.ticks(5))
    x_ticks = x.ticks(min(columns // label_room, 8))
    frame = _frame(width, rows + 2, x_ticks, y_ticks, figure.x.label)
    canvas: list[dict[int, Run]] = [{} for _ in range(rows)]
    for moves, layer in groupby(figure.series, key=lambda series: series.moves):
        cells = (_cells if moves else _kept_cells)(
            msgpack.encode(list(layer)), x, y, columns, rows, pen
        )
        for row, column, cell in cells:
            canvas[row][column] = cell
    body = [[(frame[i][:margin], "axis"), *_runs(row)] for i, row in enumerate(canvas)]
    return [*heading, *body, *([(line, "axis")] for line in frame[rows:])]


def _windows(figure: Figure, width: int, rows: int) -> tuple[Window, Window, Ticks, int]:
    x, y = Window.of(figure.x), Window.of(figure.y)

    def y_ticks(window: Window) -> tuple[Ticks, int]:
        ticks = window.ticks(min(rows * 2 // 3, 7))
        room = min(width // 2, max(2, *(len(text) for _, text in ticks)))
        return tuple((share, text[:room].rjust(room)) for share, text in ticks), room + 1

    ticks, margin = y_ticks(y)
    if figure.equal:  # a cell is twice as tall as it is wide
        per_cell = max((x.high - x.low) / (width - margin), (y.high - y.low) / (2 * rows))
        y = y.widened(per_cell * 2 * rows)
        ticks, margin = y_ticks(y)
        x = x.widened(per_cell * (width - margin))
    return x, y, ticks, margin


def _heading(figure: Figure, width: int, most_rows: int) -> list[list[Run]]:
    """The upright axis's label, then the legend."""
    rows: list[list[Run]] = [[(f"↑ {figure.y.label}"[:width], "label")]]
    for series in sorted(figure.series, key=lambda series: _ROLES.index(series.role)):
        if not series.label:
            continue
        entry = f"  {series.glyph or '─'} {series.label}"[:width]
        if sum(len(text) for text, _ in rows[-1]) + len(entry) > width:
            rows.append([])
        rows[-1].append((entry, series.role))
    return rows[:most_rows]


def _runs(cells: dict[int, Run]) -> list[Run]:
    """A gap joins the run before it, since a space has no colour."""
    runs: list[Run] = []
    text, role, end = "", "", 0
    for column in sorted(cells):
        character, its_role = cells[column]
        text += " " * (column - end)
        if its_role != role:
            runs.append((text, role))
            text, role = "", its_role
        text, end = text + character, column + 1
    return [*runs, (text, role)]


@lru_cache(maxsize=1)
def _figure(framed: bool) -> Any:
    """plotext has one global figure. Setting it up is slow, so it is kept while its use is."""
    figure = plotext.figure.clear()
    figure.theme("colorless")
    figure.ruler("both").lim(0, 1).alignment(lim="edge")
    if framed:
        figure.axes(False, side=1)
    else:
        figure.axes(False)
        figure.ruler("both").frequency(0)
    return figure


def _blank_figure(width: int, height: int, framed: bool) -> Any:
    figure = _figure(framed)
    figure.clear.data()
    figure.plot_size(width, height)
    return figure


@lru_cache(maxsize=32)
def _frame(width: int, height: int, x_ticks: Ticks, y_ticks: Ticks, x_label: str) -> list[str]:
    figure = _blank_figure(width, height, framed=True)
    for axis, ticks in (("x", x_ticks), ("y", y_ticks)):
        figure.ruler(axis, 0).ticks([share for share, _ in ticks], [text for _, text in ticks])
    lines: list[str] = figure.build().string(colorless=True).split("\n")[:height]
    caption = f" {x_label[: width // 2]} →"
    lines[-2] = lines[-2][: width - len(caption)] + caption
    return lines


def _cells(
    layer: bytes, x: Window, y: Window, columns: int, rows: int, pen: Pen
) -> list[tuple[int, int, Run]]:
    figure = _blank_figure(columns, rows, framed=False)
    drawn = [
        (series.role, shapes(series, x, y, 2 * rows / columns))
        for series in msgpack.decode(layer, type=list[Series])
    ]
    for role, (strokes, marks) in drawn:
        if strokes:
            symbol = {"braille": "braille", "blocks": "hd"}.get(pen) or _ASCII_STROKES.get(
                role, "*"
            )
            signal = _signal(
                figure, [point for stroke in strokes for point in stroke], symbol, role
            )
            signal.lines()
            start = 0
            for stroke in strokes:
                signal.line(start, False)
                start += len(stroke)
            figure.draw(signal)
        for glyph, alike in groupby(marks, key=lambda mark: mark[1]):
            figure.draw(_signal(figure, [point for point, _ in alike], glyph, role))
    cells: list[tuple[int, int, Run]] = []
    for row, line in enumerate(figure.build().string().split("\n")[:rows]):
        column = 0
        for colour, text, blank in _COLOURED.findall(line):
            role = _ROLES[int(colour) - 1] if text else "guide"
            cells += [(row, column + i, (c, role)) for i, c in enumerate(text) if c not in " ⠀"]
            column += len(text or blank)
    return cells


_kept_cells = lru_cache(maxsize=32)(_cells)


def _signal(figure: Any, points: list[Point], symbol: str, role: Role) -> Any:
    # The colour is only a tag, read back above: the front end chooses the real one.
    marker = plotext.marker(symbol, plotext.pixel(foreground=_ROLES.index(role) + 1))
    return figure.signal([x for x, _ in points], [y for _, y in points], marker=marker)
