"""Finds the separator, the header and the first row of data from a file's opening lines."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from tutor.engine.tables.cells import count_numbers, kind, printable, quoted
from tutor.protocol.errors import UserError

SEPARATORS = "\t;|, "  # a tie goes to the earlier one
MAX_COLUMNS = 2_000
HEAD_BYTES = 1_000_000
HEAD_LINES = 1_000
ENOUGH_ROWS = 50
UNIT = re.compile(
    r"[(\[].*[)\]]|[-%$€£]|°.?|units?|eur|usd|gbp|years?|days?|min|sec|pcs"
    r"|([kcmµμn]?(m|g|s|l|v|a|w|n|j|pa|hz|h|k|wh)[23²³]?/?){1,2}",
    re.IGNORECASE,
)


class Row(NamedTuple):
    line: int  # from 1
    cells: list[str]


@dataclass(frozen=True)
class Layout:
    separator: str
    header: list[str]  # one entry a column, empty where the column has no name
    first_line: int
    offset: int  # where `first_line` starts, in bytes
    left_out: list[Row]
    notes: list[str]


def find_layout(text: bytes, separators: str) -> Layout:
    head = text[:HEAD_BYTES].splitlines(keepends=True)[:HEAD_LINES]
    lines = [line.decode(errors="ignore") for line in head]
    if not any(line.strip() for line in lines):
        raise UserError("It is empty.")
    opening = text[:2000]
    controls = len(re.findall(rb"[\x00-\x08\x0e-\x19]", opening))
    if controls > max(2, len(opening) / 30) or re.match(rb'%PDF|[\[\s]*\{\s*"', opening):
        raise UserError("It is not a text table or a workbook. Save it as CSV or .xlsx.")
    present = [mark for mark in separators if any(mark in line for line in lines) or mark == " "]
    readings = {separator: _rows(lines, separator) for separator in present or separators}
    separator = max(readings, key=lambda separator: _tidiness(readings[separator]))
    rows = readings[separator]
    if not any(count_numbers(row.cells) for row in rows):
        start = quoted(next(line for line in lines if line.strip()))
        raise UserError(f"It has no rows of numbers. It begins with {start}.")
    width = _usual_width(rows)
    if width > MAX_COLUMNS:
        raise UserError(f"It has {width:,} columns, past the limit of {MAX_COLUMNS:,}.")
    header, first = _header_and_first_row(rows, width)
    names = _names(header, first, lines, separator, width) if header else []
    left_out = [row for row in rows if row.line < first.line and not (names and row is header)]
    if not names and separator == ",":
        _check_for_decimal_commas(lines, first)
    notes = []
    if header and names and count_numbers(names):
        notes.append(f"Line {header.line} holds numbers, but was read as the column names.")
    elif not names and any(kind(cell) == "text" for cell in first.cells):
        notes.append(f"No header was found, so line {first.line} was read as data.")
    offset = sum(map(len, head[: first.line - 1]))
    names = [printable(name) for name in names] + [""] * (width - len(names))
    return Layout(separator, names, first.line, offset, left_out, notes)


def split_line(line: str, separator: str) -> list[str]:
    if separator == " ":
        line = line.replace("\t", " ").strip()
    return next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), [])


def _rows(lines: list[str], separator: str) -> list[Row]:
    """The opening rows that are not blank."""
    if separator == " ":
        lines = [line.replace("\t", " ").strip() + "\n" for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows: list[Row] = []
    line, with_numbers = 1, 0
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                rows.append(Row(line, cells))
                with_numbers += count_numbers(cells) > 1 and not cells[0].startswith("#")
            if with_numbers == ENOUGH_ROWS:
                break
            line = reader.line_num + 1
    except csv.Error:
        pass  # an endless cell: the rows before it are all that this separator explains
    return rows


def _usual_width(rows: list[Row]) -> int:
    votes: Counter[int] = Counter()
    for row in reversed(rows):
        if not row.cells[0].startswith("#"):
            votes[len(row.cells)] += (0, 1, 100)[min(2, count_numbers(row.cells))]
    return max(votes, key=lambda width: (votes[width], width), default=1)


def _tidiness(rows: list[Row]) -> tuple[int, float]:
    """The right separator gives rows of one width, with few digits stranded inside words."""
    width = _usual_width(rows)
    most, score = 0, 0.0
    for cells in (row.cells for row in rows if len(row.cells) == width > 1):
        numbers = count_numbers(cells)
        stranded = sum(kind(c) == "text" and any(map(str.isdigit, c)) for c in cells)
        most = max(most, numbers)
        score += (1 + numbers) / (1 + numbers + stranded) if numbers else 0.5
    return min(most, 2), score


def _header_and_first_row(rows: list[Row], width: int) -> tuple[Row | None, Row]:
    usual = [row.cells for row in rows if len(row.cells) == width and count_numbers(row.cells)]
    votes = [Counter(kind(cells[column]) for cells in usual) for column in range(width)]
    numeric = [c for c, vote in enumerate(votes) if vote["number"] >= max(1, vote["text"])]

    def picked(row: Row) -> list[str]:
        return [row.cells[column].strip() for column in numeric if column < len(row.cells)]

    def tally(row: Row) -> Counter[str]:
        return Counter(map(kind, picked(row)))

    def is_data(row: Row) -> bool:
        return not tally(row)["text"] and tally(row)["number"] >= min(2, len(numeric))

    def could_name(row: Row) -> bool:
        cells = picked(row)
        # Beside a number, "about 3" is a slip in the data, while "size" beside 2020 is a name.
        slip = tally(row)["number"] and any(re.search(r"\d", c) and not c.isdigit() for c in cells)
        return tally(row)["text"] > 0 and _filled(row) >= min(2, width) and not slip

    def has_words(row: Row) -> bool:
        cells = "".join(picked(row))
        return any(map(str.isalpha, cells)) or not any(map(str.isdigit, cells))

    def could_be_data(row: Row) -> bool:
        fits = tally(row)["number"] or (any(picked(row)) and not tally(row)["text"])
        return len(row.cells) == width and bool(fits)

    start = next((i for i, row in enumerate(rows) if is_data(row)), len(rows) - 1)
    candidates = [i for i in range(start) if could_name(rows[i])]
    # A row of words wins over a nearer one that may be data with a slip in it.
    wordy = [i for i in candidates if not tally(rows[i])["number"] and has_words(rows[i])]
    fitting = [i for i in wordy if len(rows[i].cells) == width]
    if not candidates:
        if start + 1 < len(rows) and _numbers_as_names(rows[start], rows[start + 1], numeric):
            return rows[start], rows[start + 1]
        while start and could_be_data(rows[start - 1]):
            start -= 1
        return None, rows[start]
    last = (fitting or wordy or candidates)[-1]
    header = rows[last]
    if last - 1 in wordy and _is_units_row(header, rows[last - 1]):
        header = rows[last - 1]
    return header, rows[last + 1]


def _filled(row: Row) -> int:
    return len([cell for cell in row.cells if cell.strip()])


def _is_units_row(row: Row, above: Row) -> bool:
    if len(above.cells) != len(row.cells) or _filled(above) < _filled(row):
        return False
    units = sum(bool(UNIT.fullmatch(cell.strip())) for cell in row.cells)
    return 2 * units >= _filled(row) or _filled(above) > _filled(row) + 1


def _numbers_as_names(row: Row, below: Row, numeric: list[int]) -> bool:
    """Whether the columns are headed by years, or by the 0, 1, 2 that pandas gives them."""
    cells = [cell.strip() for cell in row.cells]
    counting = [str(i) for i in range(len(cells))]
    if cells == ["", *counting[:-1]] or (cells == counting and "." in "".join(below.cells)):
        return True

    def years(cells: list[str]) -> list[int]:
        named = (cells[column].strip() for column in numeric if column < len(cells))
        return [int(cell) for cell in named if re.fullmatch(r"(19|20)\d\d", cell)]

    steps = [abs(later - earlier) for earlier, later in pairwise(years(cells))]
    in_a_series = len(steps) == len(numeric) - 1 > 0 and all(0 < step <= 10 for step in steps)
    return in_a_series and not years(below.cells)


def _names(header: Row, first: Row, lines: list[str], separator: str, width: int) -> list[str]:
    """The header's cells, one to a column. Empty if it is a title after all."""
    names = list(header.cells)
    names[0] = re.sub(r"^#\s*(?=\w)", "", names[0])  # NumPy writes its header as a comment
    if separator == " " and len(names) != width:
        line = lines[header.line - 1].strip().removeprefix("#").strip()
        for names in (split_line(line, " "), re.split(r"\s{2,}|\t", line)):
            if len(names) == width:
                return names
        names = header.cells
    if len(names) == width - 1 and separator != "," and first.cells[-1].strip():
        # R and pandas give no name to the column of row labels.
        label = first.cells[0].strip()
        if label in ("0", "1") or kind(label) == "text":
            return ["", *names]
    if len(names) != width and (separator == " " or header.cells[0].startswith("#")):
        return []
    if count_numbers(first.cells) and "".join(first.cells[len(names) :]).strip():
        raise too_many_cells(first, len(names), separator)
    while len(names) > width and not names[-1].strip():
        names.pop()
    return names


def _check_for_decimal_commas(lines: list[str], first: Row) -> None:
    """Under a single name, 1,5 is as likely to be one number as two."""
    data = [bool(re.fullmatch(r"-?\d+(,\d+)?", line.strip())) for line in lines]
    if all(data[first.line - 1 : -1]) and data[first.line - 1] and (above := data.index(True)):
        name = lines[above - 1].strip()
        if name and "," not in name and not name.startswith("#"):
            raise UserError(
                f"Line {above} names one column, so {quoted(lines[first.line - 1])} on line "
                f"{first.line} may be one number with a decimal comma. A fit needs two columns: "
                "if it has them, name both."
            )


def too_many_cells(row: Row, width: int, separator: str) -> UserError:
    return UserError(
        f"Line {row.line} has {len(row.cells)} cells, but the table has {width} columns. "
        + ("Put a number or text that holds a comma in quotes." if separator == "," else "")
        + ("Put text that holds a space in quotes." if separator == " " else "")
        + ("Name every column, or remove the extra cell." if separator not in ", " else "")
    )
