"""Splits the data rows into columns of text, and sets aside the lines that are not data."""

import csv
import io
import re
from dataclasses import dataclass

import numpy as np

from tutor.engine.tables.cells import count_numbers, kind
from tutor.engine.tables.layout import HEAD_BYTES, Layout, Row, split_line, too_many_cells
from tutor.engine.tables.strings import Indices, Strings, split
from tutor.protocol.errors import UserError

MAX_LINES = 20_000_000


@dataclass(frozen=True)
class Body:
    columns: list[Strings]
    lines: Indices  # each row's line in the file

    def take(self, rows: Indices) -> "Body":
        return Body([column.take(rows) for column in self.columns], self.lines[rows])

    def without(self, rows: Indices) -> "Body":
        return self.take(np.delete(np.arange(len(self.lines)), rows)) if len(rows) else self

    def row(self, index: int) -> Row:
        return Row(int(self.lines[index]), [column[index] for column in self.columns])


def read_body(text: bytes, layout: Layout) -> tuple[Body, list[Row], list[int]]:
    """The rows that are not blank, the lines of prose among them, and the lines that were short."""
    separator, width = layout.separator, len(layout.header)
    # A full count takes time, so it is made only where the opening lines give cause.
    estimate = text.count(b"\n", 0, HEAD_BYTES) * max(1, len(text) / HEAD_BYTES)
    if estimate > MAX_LINES // 2 and text.count(b"\n") > MAX_LINES:
        raise UserError(f"It has more than the limit of {MAX_LINES:,} lines.")
    ragged: dict[int, str] = {}
    has_quotes = b'"' in text
    columns = split(_tightened(text, layout), separator, width, has_quotes, ragged.__setitem__)
    count = len(columns[0]) + len(ragged)
    regular = np.delete(np.arange(count), list(ragged))
    lines = np.arange(count) + layout.first_line
    if has_quotes:
        lines += _lines_inside_cells(columns, regular, ragged, layout)
    body = Body(columns, lines[regular])
    body = body.without(_blank_rows(columns))

    last_line = body.lines[-1] if len(body.lines) else lines[-1]
    prose, uneven = [], []
    for index, line in ragged.items():
        row = Row(int(lines[index]), split_line(line, separator))
        if _is_prose(row.cells, at_end=row.line > last_line):
            prose.append(row)
        elif any(cell.strip() for cell in row.cells[width:]):
            raise too_many_cells(row, width, separator)
        elif separator == " ":
            raise UserError(
                f"Line {row.line} has {len(row.cells)} of the table's {width} cells, and spaces "
                "do not show which is missing. Write NA in its place."
            )
        else:
            uneven.append(row)
    prose = [row for row in prose if "".join(row.cells).strip()]
    return _merged(body, uneven), prose, [row.line for row in uneven if len(row.cells) < width]


def _tightened(text: bytes, layout: Layout) -> bytes | memoryview:
    """The data rows, without padding that would split a cell or hide its opening quote."""
    if layout.separator != " ":
        mark = layout.separator.encode()
        if mark + b' "' in text[:HEAD_BYTES]:
            return text[layout.offset :].replace(mark + b' "', mark + b'"')
        return memoryview(text)[layout.offset :]
    codes = np.frombuffer(text[layout.offset :].replace(b"\t", b" ") + b"\n", np.uint8)
    # Keep the last space of each run, unless it ends the line or begins it.
    codes = codes[(codes != 32) | (np.roll(codes, -1) > 32)]
    before = np.roll(codes, 1)
    return memoryview(codes[(codes != 32) | ((before != 10) & (before != 13))])


def _lines_inside_cells(
    columns: list[Strings], regular: Indices, ragged: dict[int, str], layout: Layout
) -> Indices:
    """For each row, how many line breaks lie inside quoted cells above it."""
    breaks = np.zeros(len(regular) + len(ragged), np.int64)
    spanning = {index: text for index, text in ragged.items() if "\n" in text}
    breaks[list(spanning)] = [text.count("\n") for text in spanning.values()]
    for column in (column for column in columns if column.holds(b"\n")):
        counts = column.count("\n")
        breaks[regular] += counts
        rows = np.flatnonzero(counts)
        spanning.update(zip(regular[rows].tolist(), column.take(rows).tolist(), strict=True))
    above = np.cumsum(breaks) - breaks
    for index, text in sorted(spanning.items()):
        for line in re.split(r"[\r\n]+", text)[1:]:
            cells = line.split(layout.separator)
            if len(cells) == len(columns) and count_numbers(cells) > 1:
                raise UserError(
                    f"A quotation mark on line {layout.first_line + index + above[index]} is "
                    "not closed, and swallows the rows below. Close it or remove it."
                )
    return above


def _blank_rows(columns: list[Strings]) -> Indices:
    rows = np.flatnonzero(columns[0].blank())
    for column in columns[1:]:
        rows = rows[column.take(rows).blank()]
    return rows


def _is_prose(cells: list[str], at_end: bool) -> bool:
    """Whether a row of the wrong width is a remark, and not a damaged row of data."""
    if not cells or re.match(r"#(\s|$)", cells[0]) or not count_numbers(cells):
        return True
    return at_end and kind(cells[0]) == "text" and count_numbers(cells) < 2


def _merged(body: Body, uneven: list[Row]) -> Body:
    if not uneven:
        return body
    width, text = len(body.columns), io.StringIO()
    csv.writer(text).writerows((row.cells + [""] * width)[:width] for row in uneven)
    added = split(text.getvalue().encode(), ",", width, True, lambda *_: None)
    columns = [old.followed_by(new) for old, new in zip(body.columns, added, strict=True)]
    lines = np.append(body.lines, [row.line for row in uneven])
    return Body(columns, lines).take(np.argsort(lines, kind="stable"))
