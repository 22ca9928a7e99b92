"""Gets a file's bytes, within the size limit, and turns text into UTF-8."""

import sys
from pathlib import Path

from charset_normalizer import from_bytes

from tutor.protocol.errors import UserError

MAX_BYTES = 600_000_000
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]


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
    # The library's statistics are meant for prose, and on rows of digits they mistake even UTF-8.
    # With a sample of one character, it takes the first encoding that decodes the whole file.
    match = from_bytes(data, steps=1, chunk_size=1, threshold=9, cp_isolation=ENCODINGS).best()
    if match and match.encoding == "utf_8" and not match.bom:
        return data  # spares a large copy
    return str(match or "").encode()
