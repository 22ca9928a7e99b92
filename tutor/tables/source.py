"""Gets a file's bytes, within the size limit, and turns text into UTF-8."""

import sys
from pathlib import Path

from charset_normalizer import from_bytes

from tutor.errors import UserError

MAX_BYTES = 600_000_000
# What spreadsheets and editors save in. With every codec allowed, short files match rare ones.
ENCODINGS = [
    *("utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"),
    *("cp1252", "cp1250", "cp1251", "cp932", "gb18030", "cp949"),
]


def read_bytes(file: str) -> bytes:
    too_large = UserError(f"It is larger than the limit of {MAX_BYTES // 10**6} MB.")
    if file == "-":
        data = sys.stdin.buffer.read(MAX_BYTES + 1) if sys.stdin else b""
    elif Path(file).is_dir():
        raise UserError("It is a directory. Name a file inside it.")
    elif Path(file).stat().st_size > MAX_BYTES:
        raise too_large
    else:
        with Path(file).open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise too_large
    return data


def as_utf8(data: bytes) -> bytes:
    # Rows of signs and digits look like noise to the default threshold, which is meant for prose.
    match = from_bytes(data, cp_isolation=ENCODINGS, threshold=1.0).best()
    if match is None:
        raise UserError("It is not text or a workbook. Save the table as CSV or .xlsx.")
    return str(match).encode()
