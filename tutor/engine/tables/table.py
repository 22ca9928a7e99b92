"""A file as named columns of data rows, with titles, footers and totals set aside."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from tutor.engine.tables.body import Body, read_body
from tutor.engine.tables.cells import count_numbers, form, kind, quoted
from tutor.engine.tables.layout import SEPARATORS, Row, find_layout
from tutor.engine.tables.numbers import Numbers, Numerals
from tutor.engine.tables.strings import Indices, Strings
from tutor.protocol.errors import UserError

SAMPLE_ROWS = 200
MAX_FOOTER_ROWS = 200
TOTAL = r"^\s*((grand|sub)[ -]?)?(totals?|totale|totaal|summe|gesamt|итого|合计|合計)\s*:?\s*$"
SUMMARY = re.compile(
    r"((grand|sub)[ -]?)?total\b.*|(sum|mean|average|avg|median|min(imum)?|max(imum)?|count|sd"
    r"|(st|std|standard)\.? ?(dev(iation)?|err(or)?)|std|variance|mittelwert"
    r"|moyenne|somme|suma|soma)[.:]?|(sources?|notes?)\s*:.*|[#©].*",
    re.IGNORECASE,
)
INDEX_NAME = re.compile(r"(?i:unnamed: ?0|index|idx|row ?names|(.*[ _.])?id)|.*[a-z]I[dD]")
COUNTER_NAME = re.compile(r"|#|№|i|(s\.? ?|sr\.? ?|serial )?n[or]\.?|num|row|obs\w*|case", re.I)


class Table:
    """Columns are numbered from 0 here, and parsed when first asked for."""

    def __init__(self, text: bytes, separators: str = SEPARATORS) -> None:
        layout = find_layout(text, separators)
        body, prose, short = read_body(text, layout)
        self._separator, self._header = layout.separator, layout.header
        self._parsed: dict[int, Numbers] = {}
        end = _start_of_tail(body, lambda cells: not count_numbers(cells))
        self._samples = [_sample(column, end) for column in body.columns]
        self.names = _unique_names(layout.header)
        votes = [Counter(map(kind, sample)) for sample in self._samples]
        self.numeric = [c for c, v in enumerate(votes) if v["number"] >= max(1, v["text"])]
        self.textual = [c for c, v in enumerate(votes) if v["text"] > v["number"]]
        self.empty = [c for c, v in enumerate(votes) if not v["text"] + v["number"]]

        footer = np.arange(self._start_of_footer(body), len(body.lines))
        totals = self._totals(body)
        prose += [body.row(row) for row in np.setdiff1d(footer, totals, assume_unique=True)]
        self.notes = [
            *_left_out(layout.left_out, "above the data"),
            *layout.notes,
            *_left_out(sorted(prose), "as not data"),
            *_left_out([body.row(row) for row in totals], "as totals"),
        ]
        if short:
            self.notes.append(f"Too few cells on {list_lines(short)}: the rest were read as empty.")
        self._body = body.without(np.append(footer, totals))
        self.lines = self._body.lines
        if not len(self.lines):
            raise UserError("It has no rows of numbers.")

    def numbers(self, column: int) -> Numbers:
        if column not in self._parsed:
            numerals = Numerals(self._body.columns[column], self.lines, self.names[column])
            self._parsed[column] = numerals.parse(self._separator, self._marks)
        return self._parsed[column]

    def example(self, column: int) -> str:
        """The first words in a column of text."""
        return next(cell for cell in self._samples[column] if kind(cell) == "text")

    @cached_property
    def indices(self) -> list[int]:
        """The columns that only label the rows. Two columns of numbers are always x and y."""
        found = [column for column in self.numeric if self._is_index(column)]
        return found if len(self.numeric) - len(found) >= 2 else []

    def _is_index(self, column: int) -> bool:
        name = self._header[column]
        is_identifier = INDEX_NAME.fullmatch(name) or (not name and any(self._header))
        may_count = column == 0 and COUNTER_NAME.fullmatch(name)
        if not (may_count or (name and is_identifier)):
            return False
        if not all(cell.strip().isdigit() for cell in self._samples[column] if form(cell)):
            return False
        try:
            values = self.numbers(column).values
        except UserError:
            return bool(is_identifier)
        if is_identifier or name:
            ordered = np.sort(values) if is_identifier else values
            return not (np.diff(ordered) <= 0).any()
        return len(values) > 2 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())

    @cached_property
    def _marks(self) -> str:
        """The decimal marks that some number in the table leaves no doubt about."""
        forms = (form(cell) for column in self.numeric for cell in self._samples[column])
        return "".join({found.decimal_marks for found in forms if found} - {".,"})

    def _start_of_footer(self, body: Body) -> int:
        """Max may be a person in a column of names, unless a sure summary or Min comes first."""
        start = _start_of_tail(body, self._is_footer)
        while start < len(body.lines):
            first, label = _label(body.row(start).cells)
            following = _label(body.row(start + 1).cells)[1] if start + 1 < len(body.lines) else ""
            both = {label.lower(), following.lower()} == {"min", "max"}
            if (
                both
                or first not in self.textual
                or not (label.lower() in ("min", "max") or "#" in label)
            ):
                break
            start += 1
        return start

    def _is_footer(self, cells: list[str]) -> bool:
        _, label = _label(cells)
        if kind(label) != "text":
            return False
        if SUMMARY.fullmatch(label):
            return True
        kinds = {kind(cells[column]) for column in self.numeric}
        alone = sum(bool(cell.strip()) for cell in cells) == 1
        return "number" not in kinds and ("text" in kinds or (alone and " " in label))

    def _totals(self, body: Body) -> Indices:
        labels = [body.columns[column].matches(TOTAL) for column in self.textual[:1]]
        rows = np.flatnonzero(labels)
        # On half of the rows or more, "Total" is a category like any other.
        return rows if 2 * len(rows) < len(body.lines) else rows[:0]


def _label(cells: list[str]) -> tuple[int, str]:
    return next(((c, text.strip()) for c, text in enumerate(cells) if text.strip()), (0, ""))


def list_lines(lines: Sequence[int] | Indices) -> str:
    shown = ", ".join(map(str, lines[:5]))
    more = f" and {len(lines) - 5:,} more" if len(lines) > 5 else ""
    return f"line{'s' * (len(lines) > 1)} {shown}{more}"


def _left_out(rows: list[Row], why: str) -> list[str]:
    if not rows:
        return []
    start = quoted(" ".join(rows[0].cells)) + ", …" * (len(rows) > 1)
    return [f"Left out {list_lines([row.line for row in rows])} {why} ({start})."]


def _start_of_tail(body: Body, belongs: Callable[[list[str]], bool]) -> int:
    start = len(body.lines)
    while start > max(0, len(body.lines) - MAX_FOOTER_ROWS) and belongs(body.row(start - 1).cells):
        start -= 1
    return start


def _sample(column: Strings, end: int) -> list[str]:
    """Cells from all along a column, enough to tell whether it holds numbers."""
    rows = np.linspace(0, end - 1, min(end, SAMPLE_ROWS)).round()
    sample = column.take(rows.astype(np.int64)).tolist()
    if end > SAMPLE_ROWS and all(kind(cell) == "missing" for cell in sample):
        different = column.distinct()[0]
        return different.take(np.arange(min(len(different), SAMPLE_ROWS))).tolist()
    return sample


def _unique_names(header: list[str]) -> list[str]:
    """Names that each lead back to one column, even where the header repeats or is a numeral."""
    if [name for name in header if name][:2] == ["0", "1"]:
        header = [""] * len(header)
    names = [name or f"column {number}" for number, name in enumerate(header, 1)]
    taken = Counter([*names, *map(str, range(1, len(names) + 1))])
    return [f"{name} (column {n})" if taken[name] > 1 else name for n, name in enumerate(names, 1)]
