"""Writes a workbook's sheets out as tab-separated text, so that one reader serves both."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Iterator

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from tutor.protocol.errors import UserError

MAX_UNPACKED_BYTES = 600_000_000
MAX_CELLS = 20_000_000
DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)


def sheets(data: bytes) -> Iterator[tuple[str, bytes, bool]]:
    """Each visible sheet's name, its text with a line to a row, and whether it is the only one."""
    try:
        if data.startswith(b"PK"):
            _check_size(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for about in book.sheets_metadata:
            if about.visible != SheetVisibleEnum.Visible:
                continue
            sheet = book.get_sheet_by_name(about.name)
            if sheet.start is not None:
                text = io.StringIO()
                rows = (map(_as_text, row) for row in sheet.iter_rows())
                csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
                yield about.name, text.getvalue().encode(), len(book.sheet_names) == 1
    except DAMAGE as error:
        raise UserError(
            "It is a damaged or password-protected workbook, or another kind of archive. "
            "Save the table again as .xlsx or CSV."
        ) from error


def _check_size(data: bytes) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell far away can exhaust memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            limit = MAX_UNPACKED_BYTES // 10**6
            raise UserError(f"It unpacks to more than the limit of {limit} MB. Save it as CSV.")
        for name in archive.namelist():
            with archive.open(name) as part:
                corner = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096))
            if corner:
                width = sum((c - 64) * 26**i for i, c in enumerate(reversed(corner[1])))
                if width * int(corner[2]) > MAX_CELLS:
                    raise UserError(
                        f"A sheet reaches cell {(corner[1] + corner[2]).decode()}, past the limit "
                        f"of {MAX_CELLS:,} cells. Copy the table into a new workbook."
                    )


def _as_text(value: object) -> str:
    if not isinstance(value, float):
        return " ".join(str(value).split())
    text = repr(value).removesuffix(".0")
    # A fourth decimal keeps a stored 1.234 from looking like a grouped 1234.
    return text + "0" if text[-4:-3] == "." and "e" not in text else text
