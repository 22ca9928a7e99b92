"""One pass over a table's text, from its lines to its rows of data."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc  # type: ignore[import-untyped]

from tutor.engine.tables.cells import count_numbers, filled, kind, printable
from tutor.engine.tables.choice import Columns
from tutor.engine.tables.layout import RULE, Layout
from tutor.engine.tables.notes import Notes
from tutor.engine.tables.numbers import Floats, Mask, Notation, as_mask
from tutor.engine.tables.rows import COMMENT, Piece
from tutor.engine.tables.summaries import CLOSING_ROWS, LABEL, Summaries
from tutor.protocol.cancelling import stop_if_cancelled
from tutor.protocol.errors import UserError
from tutor.protocol.table_options import TableOptions

MAX_LINES = 20_000_000
HEAD_LINES = 1_000
REMARK = re.compile(rf"{LABEL}|(sources?|notes?)\s*:|©|.*[:=]$")


class Table:
    """Its columns are judged from the first piece, which for most files is all of it."""

    def __init__(
        self, pieces: Iterator[tuple[str, bool]], options: TableOptions, separators: str = "\t;|, "
    ) -> None:
        self._pieces, self._options, self.notes = pieces, options, Notes()
        text, self._is_last = next(pieces)
        head = text[:1_000_000].split("\n", HEAD_LINES)[:HEAD_LINES]
        wanted = ["" if options.skips(n) else line for n, line in enumerate(head, 1)]
        self._layout = layout = Layout(wanted, separators, options.header, self.notes)
        start = sum(len(line) + 1 for line in head[: layout.first.line - 1])
        self._piece = piece = self._split(text[start:], layout.first.line)
        self.columns = Columns(layout, piece)
        named = zip(self.columns.names, piece.columns, strict=True)
        self._notations = [Notation(name, cells, options.decimal) for name, cells in named]
        self._marks = {self._notations[column].mark for column in self.columns.numeric} - {""}
        self.columns.find_indices(self._numbers)

    def blocks(self, inputs: tuple[str, ...], target: str) -> Iterator[Floats]:
        """The rows of data in the chosen columns, a piece at a time."""
        chosen, count = self.columns.choose(inputs, target), 0
        self.names = [self.columns.names[column] for column in chosen]
        for column in chosen:
            self.notes.others += self._notations[column].settle(self._layout.separator, self._marks)
        if not (inputs and target):
            self.notes.others += self.columns.unused(chosen)
        # Every column of measurements helps to show whether a row is a summary.
        others = [c for c in self.columns.numeric if c not in (*chosen, *self.columns.indices)]
        summaries = Summaries(len(chosen))
        while True:
            values = np.array([self._numbers(column) for column in chosen + others]).T
            if len(block := self._data(values, chosen, summaries)):
                count += len(block)
                yield block
            if self._is_last:
                break
            stop_if_cancelled()
            text, self._is_last = next(self._pieces)
            self._piece = self._split(text, self._piece.first_line + len(values))
        if not count:
            raise UserError("No row has a value in every chosen column.")

    def _numbers(self, column: int) -> Floats:
        return self._notations[column].read(self._piece.columns[column])

    def _split(self, text: str, first_line: int) -> Piece:
        """Comments, and the lines that the user skips, become blank rows."""
        options, separator = self._options, self._layout.separator
        # Looking for one character is far quicker than for a pattern.
        may_comment = self._layout.has_comments and any(mark in text for mark in "#/%")
        if options.skip or (may_comment and re.search("\n" + COMMENT.pattern, "\n" + text)):
            lines = text.removesuffix("\n").split("\n")
            for row, line in enumerate(lines):
                if options.skip and options.skips(first_line + row):
                    lines[row] = ""
                    self.notes.add("asked", first_line + row)
                elif may_comment and (comment := COMMENT.match(line)):
                    lines[row] = line[comment.end() :]
                    if not options.keeps(first_line + row):
                        was_data = count_numbers(lines[row].split(separator)) > 1
                        reason = "comment" if was_data else "not data"
                        self.notes.add(reason, first_line + row, line)
                        lines[row] = ""
            text = "\n".join(lines) + "\n"
        piece = Piece(text, first_line, separator, len(self._layout.header))
        if first_line + len(piece.columns[0]) - 1 > MAX_LINES:
            raise UserError(f"It has more than the limit of {MAX_LINES:,} lines.")
        return piece

    def _note(self, reason: str, row: int) -> None:
        text = self._layout.separator.join(self._piece.cells(row)).strip(self._layout.separator)
        self.notes.add(reason, self._piece.first_line + row, text)

    def _data(self, values: Floats, chosen: list[int], summaries: Summaries) -> Floats:
        is_left_out = np.zeros(len(values), np.bool_)
        if self._piece.uneven or not np.isfinite(values).all():
            is_left_out = self._not_data(values, chosen)
            values[np.isinf(values) | is_left_out[:, None]] = np.nan
        labels = self._labels(is_left_out)
        for row in summaries.find(values, labels, self._is_last):
            if not self._options.keeps(self._piece.first_line + row):
                is_left_out[row], values[row] = True, np.nan
                self._note("summary", row)
        has_gap = np.asarray(np.isnan(values[:, : len(chosen)]).any(axis=1))
        for row, label in labels.items():
            is_telling = row >= len(values) - CLOSING_ROWS or re.search("(?i)total|mean", label)
            if is_telling and not has_gap[row]:
                self._note("like a summary", row)
        skipped = np.flatnonzero(has_gap & ~is_left_out) + self._piece.first_line
        for line in skipped[:5].tolist():
            self.notes.add("missing", line)
        self.notes.counts["missing"] += len(skipped[5:])
        return values[~has_gap if has_gap.any() else slice(None), : len(chosen)]

    def _labels(self, is_left_out: Mask) -> dict[int, str]:
        """The rows that are labelled like summaries. So is the only row that lacks a label."""
        labels: dict[int, str] = {}
        for column in self.columns.textual:
            cells = self._piece.columns[column]
            is_labelled = as_mask(pc.match_substring_regex(cells, LABEL)) & ~is_left_out
            blank = np.flatnonzero(as_mask(cells.is_null()) & ~is_left_out).tolist()
            for row in np.flatnonzero(is_labelled).tolist() + (blank if len(blank) == 1 else []):
                labels.setdefault(row, (cells[row].as_py() or "all").strip())
        start = self._piece.first_line
        return {row: labels[row] for row in sorted(labels) if not self._options.keeps(start + row)}

    def _not_data(self, values: Floats, chosen: list[int]) -> Mask:
        """Blank rows and remarks. A damaged row of data is refused."""
        piece, separator, header = self._piece, self._layout.separator, self._layout.header
        counts = np.isfinite(values).sum(axis=1)
        is_unreadable = np.asarray(np.isinf(values[:, : len(chosen)]).any(axis=1))
        last = (
            np.flatnonzero(counts > 1).max(initial=-1) if self._is_last else len(values)
        )  # of data
        is_left_out = np.zeros(len(values), np.bool_)
        for row in sorted({*np.flatnonzero(is_unreadable | (counts == 0)).tolist(), *piece.uneven}):
            line, text = piece.first_line + row, piece.lines[row]
            if not text.strip(f'{separator} \t"\xa0\x1a') or not any(cells := piece.cells(row)):
                is_left_out[row] = "NA" not in text  # Arrow gives NA as it does an empty cell
                continue
            label, numbers = filled(cells)[0], count_numbers(cells)
            is_odd = np.isinf(values[row]).any() or row in piece.uneven
            is_footer = row > last and kind(label) == "text" and not label[0].isdigit()
            is_left_out[row] = bool(
                RULE.fullmatch(text)
                or list(map(printable, cells)) == header
                or (not numbers and len(filled(cells)) == 1 and (is_odd or " " in label))
                or (row in piece.uneven and (not numbers or (is_footer and numbers == 1)))
                or (is_odd and (REMARK.match(label) or (is_footer and not numbers)))
            )
            if is_left_out[row]:
                self._note("not data", row)
            elif filled(cells[len(header) :]) or (separator == " " and row in piece.uneven):
                raise self._layout.wrong_width(line, len(cells), len(header))
            elif is_unreadable[row] and not re.search(r"\d", text) and row < last:
                raise UserError(
                    f"Line {line} seems to head another table. To read the one below it, give "
                    f"--header {line}; for the one above, --skip {line}-."
                )
            elif is_unreadable[row]:
                column = chosen[int(np.isinf(values[row]).argmax())]
                raise UserError(self._notations[column].fault(cells[column], line))
            elif len(cells) < len(header):
                self._note("short", row)
        return is_left_out
