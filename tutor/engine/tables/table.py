"""One pass over a table's text, from its lines to its rows of data."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc  # type: ignore[import-untyped]

from tutor.engine.tables.cells import count_numbers, filled, kind, printable
from tutor.engine.tables.choice import Columns
from tutor.engine.tables.layout import TableLayout
from tutor.engine.tables.notes import Notes
from tutor.engine.tables.numbers import Floats, Mask, as_mask
from tutor.engine.tables.rows import COMMENT, TablePiece
from tutor.engine.tables.summaries import LABEL, Summaries
from tutor.protocol.cancelling import stop_if_cancelled
from tutor.protocol.errors import UserError
from tutor.protocol.problem import Source

MAX_LINES = 20_000_000
HEAD_LINES = 1_000
REMARK = re.compile(rf"{LABEL}|(sources?|notes?)\s*:|©|.*[:=]$")
MARKED_LABEL = r"^(%|# |//)"
MEASUREMENT = re.compile(r"[\d.,]+ \w{1,3}")  # such as "5 min", which is no minimum


class Table:
    """Its columns are judged from the first piece, which for most files is all of it."""

    def __init__(
        self, pieces: Iterator[tuple[str, bool]], source: Source, separators: str = "\t;|, "
    ) -> None:
        self._pieces, self._source, self.notes = pieces, source, Notes()
        self._options = options = source.options
        text, self._is_last = next(pieces)
        head = text[:1_000_000].split("\n", HEAD_LINES)[:HEAD_LINES]
        wanted = ["" if options.skips(n) else line for n, line in enumerate(head, 1)]
        self._layout = layout = TableLayout(wanted, separators, options.header, self.notes)
        start = sum(len(line) + 1 for line in head[: layout.first.line - 1])
        self._piece = self._split(text[start:], layout.first.line)
        self.columns = Columns(layout, self._piece, options.decimal)
        self._notations = self.columns.notations

    def blocks(self) -> Iterator[Floats]:
        """The rows of data in the chosen columns, a piece at a time, with the target last."""
        inputs, target = self._source.inputs, self._source.target
        chosen, count = self.columns.choose(inputs, target), 0
        self.names = [self.columns.names[column] for column in chosen]
        marks = {self._notations[column].mark for column in self.columns.numeric} - {""}
        for column in chosen:
            self.notes.others += self._notations[column].settle(self._layout.separator, marks)
        if not (inputs and target):
            self.notes.others += self.columns.unused(chosen)
        # Every column of measurements helps to show whether a row is a summary.
        others = [c for c in self.columns.numeric if c not in (*chosen, *self.columns.indices)]
        summaries = Summaries(len(chosen + others), len(chosen))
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

    def _split(self, text: str, first_line: int) -> TablePiece:
        """Comments, and the lines that the user skips, become blank rows."""
        options, separator = self._options, self._layout.separator
        # Looking for one character is far quicker than for a pattern.
        may_comment = self._layout.has_comments and any(mark in text for mark in "#/%")
        if options.skip or (may_comment and re.search("\n" + COMMENT.pattern, "\n" + text)):
            lines = dict(enumerate(text.removesuffix("\n").split("\n"), first_line))
            for number, line in lines.items():
                if options.skip and options.skips(number):
                    lines[number] = ""
                    self.notes.add("asked", number)
                elif may_comment and (comment := COMMENT.match(line)):
                    lines[number] = line[comment.end() :] if options.keeps(number) else ""
                    if not lines[number]:
                        was_data = count_numbers(line[comment.end() :].split(separator)) > 1
                        self.notes.add("comment" if was_data else "not data", number, line)
            text = "\n".join(lines.values()) + "\n"
        piece = TablePiece(text, first_line, separator, len(self._layout.header))
        if first_line + len(piece.columns[0]) - 1 > MAX_LINES:
            raise UserError(f"It has more than the limit of {MAX_LINES:,} lines.")
        return piece

    def _note(self, reason: str, row: int) -> None:
        text = self._piece.lines[row].strip(self._layout.separator)
        self.notes.add(reason, self._piece.first_line + row, text)

    def _data(self, values: Floats, chosen: list[int], summaries: Summaries) -> Floats:
        is_left_out = np.zeros(len(values), np.bool_)
        if self._piece.uneven or not np.isfinite(values).all():
            is_left_out = self._not_data(values, chosen)
            values[np.isinf(values) | is_left_out[:, None]] = np.nan
        verdicts = summaries.judge(values, self._labels(values, chosen), self._is_last)
        has_gap = np.asarray(np.isnan(values[:, : len(chosen)]).any(axis=1))
        for row, is_summary in verdicts.items():
            is_kept = self._options.keeps(self._piece.first_line + row)
            if not is_kept and (is_summary or not has_gap[row]):
                self._note("summary" if is_summary else "like a summary", row)
                is_left_out[row] = has_gap[row] = is_summary
        self._note_marked_labels(~has_gap)
        skipped = np.flatnonzero(has_gap & ~is_left_out) + self._piece.first_line
        for line in skipped[:5].tolist():
            self.notes.add("missing", line)
        self.notes.counts["missing"] += len(skipped[5:])
        return values[~has_gap if has_gap.any() else slice(None), : len(chosen)]

    def _note_marked_labels(self, is_fitted: Mask) -> None:
        """A few labels that start with % or a quoted # may be rows that were commented out."""
        if 0 in self.columns.textual:
            is_marked = as_mask(pc.match_substring_regex(self._piece.columns[0], MARKED_LABEL))
            if 2 * is_marked.sum() < is_fitted.sum():
                for row in np.flatnonzero(is_marked & is_fitted).tolist():
                    self._note("like a comment", row)

    def _labels(self, values: Floats, chosen: list[int]) -> dict[int, str]:
        """The rows that are labelled like summaries, and those that lack the usual label."""
        labels: dict[int, str] = {}
        keep, has_numbers = self._options.keep, np.isfinite(values).any(axis=1)
        # A first column of numbers, such as years, may have words at its foot.
        for column in sorted({0, *self.columns.textual} - set(chosen)):
            cells = self._piece.columns[column]
            if column in self.columns.textual:
                rows = as_mask(pc.match_substring_regex(cells, LABEL))
            else:
                rows = np.isinf(self._numbers(column))
            is_blank = as_mask(cells.is_null()) & has_numbers
            if column == 0 and 3 * is_blank.sum() <= len(values):
                rows |= is_blank
            for row in np.flatnonzero(rows & has_numbers).tolist():
                if not (keep and self._options.keeps(self._piece.first_line + row)):
                    labels[row] = labels.get(row) or cells[row].as_py() or ""
        return {row: labels[row] for row in sorted(labels)}

    def _not_data(self, values: Floats, chosen: list[int]) -> Mask:
        """Blank rows and remarks. A damaged row of data is refused."""
        piece, separator, header = self._piece, self._layout.separator, self._layout.header
        counts = np.isfinite(values).sum(axis=1)
        is_unreadable = np.asarray(np.isinf(values[:, : len(chosen)]).any(axis=1))
        end = np.flatnonzero(counts > 1).max(initial=-1) if self._is_last else len(values)
        is_left_out = np.zeros(len(values), np.bool_)
        for row in sorted({*np.flatnonzero(is_unreadable | (counts == 0)).tolist(), *piece.uneven}):
            line, text = piece.first_line + row, piece.lines[row]
            is_blank = not text.strip(f'{separator} \t"\xa0\x1a')
            cells = [] if is_blank else piece.cells(row)
            is_damaged = is_unreadable[row] or len(cells) > len(header) or separator == " "
            if not any(cells):
                is_left_out[row] = is_blank  # or else it is all NA, which Arrow gives as empty
            elif self._is_remark(row, cells, is_damaged, is_at_end=row > end):
                is_left_out[row] = True
                self._note("not data", row)
            elif filled(cells[len(header) :]) or (separator == " " and row in piece.uneven):
                raise self._layout.wrong_width(line, len(cells), len(header))
            elif is_unreadable[row] and not re.search(r"\d", text) and row < end:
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

    def _is_remark(self, row: int, cells: list[str], is_damaged: bool, is_at_end: bool) -> bool:
        label, is_uneven = filled(cells)[0], row in self._piece.uneven
        is_words = kind(label) == "text" and not (label[0].isdigit() and len(filled(cells)) > 1)
        is_sentence = is_words and " " in label
        if is_damaged and REMARK.match(label) and not MEASUREMENT.fullmatch(label):
            return True
        if numbers := count_numbers(cells):  # a footnote may hold a year
            is_prose = is_uneven or (is_damaged and is_sentence and not re.search(r"\d", label))
            return is_at_end and numbers == 1 and is_words and is_prose
        if len(filled(cells)) == 1 or is_at_end:
            return is_uneven or (is_words and (is_damaged or is_sentence))
        return is_uneven or list(map(printable, cells)) == self._layout.header
