"""The way in: from a file's name to the chosen columns of numbers."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from tutor.engine.tables import source
from tutor.engine.tables.cells import printable, quoted
from tutor.engine.tables.numbers import Floats
from tutor.engine.tables.table import Table
from tutor.protocol.errors import UserError
from tutor.protocol.problem import Source
from tutor.protocol.table_options import TableOptions

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class Reader:
    """Gives blocks of rows, with the target last. After the last, `table` says what was read."""

    def __init__(self, wanted: Source) -> None:
        self._wanted = wanted

    def __iter__(self) -> Iterator[Floats]:
        with opened(self._wanted.file, self._wanted.options) as self.table:
            yield from self.table.blocks(self._wanted.inputs, self._wanted.target)


@contextmanager
def opened(file: str, options: TableOptions) -> Iterator[Table]:
    """The file "-" is standard input. Every failure's message names the file."""
    name = "Standard input" if file == "-" else printable(file)
    try:
        with source.open_bytes(file) as stream, np.errstate(all="ignore"):
            is_workbook = stream.read(4) in WORKBOOK_SIGNATURES
            stream.seek(0)
            if is_workbook:
                yield _sheet(stream.read(), options)
            elif options.sheet:
                raise UserError("It is not a workbook, so it has no sheets.")
            else:
                yield Table(source.pieces(source.as_text(stream)), options)
    except UserError as error:
        raise UserError(f"{name}: {error}") from error
    except OSError as error:
        raise UserError(f"{name}: {error.strerror or 'It cannot be read'}.") from error
    except MemoryError as error:
        raise UserError(f"{name}: It is too large for this machine's memory.") from error


def _sheet(workbook: bytes, options: TableOptions) -> Table:
    """The sheet that was asked for, or else the first that has two columns of numbers."""
    from tutor.engine.tables.sheets import sheets

    problems = []
    for name, text, has_others in sheets(workbook, options.sheet):
        try:
            table = Table(source.pieces(io.StringIO(text)), options, separators="\t")
            if len(table.columns.numeric) < 2:
                raise UserError("It has fewer than two columns of numbers.")
        except UserError as error:
            problems.append(f"Sheet {quoted(name)}: {error}")
            continue
        if has_others:
            table.notes.others.append(f"Read sheet {quoted(name)}. For another, give --sheet.")
        return table
    raise UserError(" ".join(problems[:3]) or "It is an empty workbook.")
