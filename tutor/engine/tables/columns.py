"""The reader's entry points: from a file's name to the chosen columns of numbers."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from tutor.engine.tables.cells import printable, quoted
from tutor.engine.tables.choice import choose, unused_notes
from tutor.engine.tables.source import as_utf8, read_bytes
from tutor.engine.tables.strings import Floats
from tutor.engine.tables.table import Table, list_lines
from tutor.protocol.errors import UserError
from tutor.protocol.numerals import plural

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True, eq=False)
class Columns:
    x: Floats  # (n, d)
    y: Floats  # (n,)
    inputs: tuple[str, ...]
    target: str
    skipped: int  # data rows dropped for a missing value in a chosen column
    notes: tuple[str, ...]  # sentences that say what was left out or assumed


def read_columns(file: str, inputs: tuple[str, ...] = (), target: str = "") -> Columns:
    """Columns are chosen by name or by number from 1. The file "-" is standard input."""
    with _naming(file):
        table = _table(file)
        xs, y = choose(table, inputs, target)
        parsed = [table.numbers(column) for column in (*xs, y)]
        keep = ~np.logical_or.reduce([np.isnan(numbers.values) for numbers in parsed])
        if not keep.any():
            raise UserError("No row has a value in every chosen column.")
    notes = [*table.notes, *(note for numbers in parsed for note in numbers.notes)]
    if not (inputs and target):
        notes += unused_notes(table, [*xs, y])
    if skipped := int(np.count_nonzero(~keep)):
        where = list_lines(table.lines[~keep])
        notes.append(f"Skipped {plural(skipped, 'row')} with a missing value ({where}).")
    *features, values = (numbers.values[keep] for numbers in parsed)
    if _ends_in_sum(values) and all(map(_ends_in_sum, features)):
        notes.append(f"Left out line {table.lines[keep][-1]}, which totals the rows above it.")
        features, values = [feature[:-1] for feature in features], values[:-1]
    names = tuple(table.names[column] for column in xs)
    return Columns(np.column_stack(features), values, names, table.names[y], skipped, tuple(notes))


def numeric_columns(file: str) -> tuple[str, ...]:
    """The names that a learner could pick."""
    with _naming(file):
        table = _table(file)
        return tuple(table.names[c] for c in table.numeric if c not in table.indices)


def _ends_in_sum(values: Floats) -> bool:
    # In a table of a few small numbers this happens by chance, as in 1, 2, 3.
    with np.errstate(all="ignore"):
        return len(values) > 5 and bool(abs(values[:-1].sum() / values[-1] - 1) < 1e-9)


@contextmanager
def _naming(file: str) -> Iterator[None]:
    """Start every failure's message with the file's name."""
    name = "Standard input" if file == "-" else printable(file)
    try:
        yield
    except UserError as error:
        raise UserError(f"{name}: {error}") from error
    except OSError as error:
        raise UserError(f"{name}: {error.strerror or 'It cannot be read'}.") from error
    except MemoryError as error:
        raise UserError(f"{name}: It is too large for this machine's memory.") from error


def _table(file: str) -> Table:
    # A pipe can be read only once, while a file is read again when it changes.
    if file == "-" or not Path(file).is_file():
        return _load(file, ())
    status = Path(file).stat()
    return _load(file, (status.st_ino, status.st_mtime_ns, status.st_size))


@lru_cache(maxsize=1)
def _load(file: str, version: tuple[int, ...]) -> Table:
    data = read_bytes(file)
    if data.startswith(WORKBOOK_SIGNATURES):
        return _first_table(data)
    data = as_utf8(data)
    return Table(data)


def _first_table(workbook: bytes) -> Table:
    """The first sheet that has two columns of numbers."""
    from tutor.engine.tables.sheets import sheets

    problems = []
    for name, text, is_only_sheet in sheets(workbook):
        try:
            table = Table(text, "\t")
        except UserError as error:
            problems.append(f"Sheet {quoted(name)}: {error}")
            continue
        if len(table.numeric) >= 2:
            if not is_only_sheet:
                table.notes.insert(0, f"Read sheet {quoted(name)} and no other.")
            return table
        problems.append(f"Sheet {quoted(name)} has fewer than two columns of numbers.")
    raise UserError(" ".join(problems[:3]) or "It is an empty workbook.")
