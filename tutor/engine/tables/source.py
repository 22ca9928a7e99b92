"""Opens a file, or standard input, as text."""

import io
import re
import sys
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from charset_normalizer import from_bytes

from tutor.protocol.errors import UserError

MAX_BYTES = 600_000_000
MAX_ROW = 1_000_000
PIECE = 4_000_000  # characters that are read at a time
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]


def open_bytes(file: str) -> BinaryIO:
    path = Path(file)
    if file != "-" and path.is_dir():
        raise UserError("It is a directory. Name a file inside it.")
    is_pipe = file == "-" or not path.is_file()
    if (len(piped(file)) if is_pipe else path.stat().st_size) > MAX_BYTES:
        raise UserError(f"It is larger than the limit of {MAX_BYTES // 10**6} MB.")
    return io.BytesIO(piped(file)) if is_pipe else path.open("rb")


@lru_cache(maxsize=1)
def piped(file: str) -> bytes:
    """Kept, since a pipe can be read only once."""
    if file == "-":
        return sys.stdin.buffer.read(MAX_BYTES + 1) if sys.stdin else b""
    with Path(file).open("rb") as stream:
        return stream.read(MAX_BYTES + 1)


def as_text(stream: BinaryIO) -> io.TextIOWrapper:
    opening = stream.read(MAX_ROW)
    stream.seek(0)
    while len(opening) > MAX_ROW // 2 and opening[-1] > 127:
        opening = opening[:-4]  # so as not to end inside a character
    # The library's statistics are meant for prose, and on rows of digits they mistake even UTF-8.
    # With a sample of one character, it takes the first encoding that decodes all the bytes.
    match = from_bytes(opening, steps=1, chunk_size=1, threshold=9, cp_isolation=ENCODINGS).best()
    return io.TextIOWrapper(stream, match.encoding if match else "utf_8", errors="replace")


def pieces(stream: io.TextIOBase) -> Iterator[tuple[str, bool]]:
    """Runs of whole lines, and whether each is the last. The last is long enough for any footer."""

    def read() -> str:
        text = stream.read(PIECE)
        rest = stream.readline(MAX_ROW)
        if len(rest) == MAX_ROW:
            raise UserError("A row is longer than the limit of 1 MB.")
        text += rest
        quotes, lines = text.count('"') if '"' in text else 0, 0
        while quotes % 2 and lines < 100:  # a quoted cell may hold line breaks
            rest = stream.readline(MAX_ROW)
            text, quotes, lines = text + rest, quotes + rest.count('"'), lines + 1
        return text

    text = read().lstrip("\ufeff")
    if not text.strip():
        raise UserError("It is empty.")
    controls = len(re.findall(r"[\x00-\x08\x0e-\x19]", text[:2000]))
    if controls > max(2, len(text[:2000]) / 30) or re.match(r'%PDF|[\[\s]*\{\s*"', text):
        raise UserError("It is not a text table or a workbook. Save it as CSV or .xlsx.")
    while len(following := read()) >= PIECE:
        yield text, False
        text = following
    yield text + following, True
