"""Work on whole columns of text, done by Arrow on one thread.

Arrays cross to and from NumPy as buffers, because Arrow's own converters import pandas wherever it
is installed, which takes longer than reading a million rows.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa  # type: ignore[import-untyped]
from numpy.typing import NDArray

# pyarrow.compute wraps these same functions, and takes 20 ms more to import.
from pyarrow import _compute, csv

from tutor.protocol.errors import UserError

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]
Mask = NDArray[np.bool_]

BLOCK_BYTES = 1_000_000


def _call(function: str, *arrays: Any, options: Any = None) -> Any:
    return _compute.call_function(function, arrays, options)


def _values(array: Any, dtype: type[Any]) -> NDArray[Any]:
    return np.frombuffer(array.buffers()[1], dtype, len(array))


def _flags(array: Any) -> Mask:
    bits = np.frombuffer(array.buffers()[1], np.uint8)
    return np.unpackbits(bits, count=len(array), bitorder="little").view(np.bool_)


class Strings:
    def __init__(self, array: Any) -> None:
        self.array = array  # an Arrow string array with no nulls and no offset

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, row: int) -> str:
        return str(self.array[row].as_py())

    def tolist(self) -> list[str]:
        return list(self.array.to_pylist())

    def take(self, rows: Indices) -> "Strings":
        buffer = pa.py_buffer(np.ascontiguousarray(rows, np.int64))
        indices = pa.Array.from_buffers(pa.int64(), len(rows), [None, buffer])
        return Strings(_call("take", self.array, indices))

    def followed_by(self, other: "Strings") -> "Strings":
        return Strings(pa.concat_arrays([self.array, other.array]))

    def matches(self, pattern: str) -> Mask:
        options = _compute.MatchSubstringOptions(pattern, ignore_case=True)
        return _flags(_call("match_substring_regex", self.array, options=options))

    def holds(self, byte: bytes) -> bool:
        return byte in self.array.buffers()[2].to_pybytes()

    def count(self, text: str) -> NDArray[np.int32]:
        options = _compute.MatchSubstringOptions(text)
        return _values(_call("count_substring", self.array, options=options), np.int32)

    def blank(self) -> Mask:
        empty = ~_values(_call("binary_length", self.array), np.int32).astype(np.bool_)
        return empty | _flags(_call("utf8_is_space", self.array))

    def replace(self, old: str, new: str) -> "Strings":
        if len(old.encode()) == len(new.encode()) == 1:
            return self._shift(ord(old), 1, ord(new))
        options = _compute.ReplaceSubstringOptions(old, new)
        return Strings(_call("replace_substring", self.array, options=options))

    def distinct(self) -> tuple["Strings", NDArray[np.int32]]:
        """The different texts in order of appearance, and which of them each row holds."""
        encoded = _call("dictionary_encode", self.array)
        return Strings(encoded.dictionary), _values(encoded.indices, np.int32)

    def shapes(self) -> "Strings":
        """Every digit turned into a 9. A million numbers have only a few dozen shapes."""
        return self._shift(ord("0"), 10, ord("9"))

    def floats(self, present: Mask) -> Floats:
        """Correctly rounded values of plain numerals, and NaN where none is present."""
        validity = pa.py_buffer(np.packbits(present, bitorder="little"))
        cells = pa.Array.from_buffers(pa.string(), len(self), [validity, *self.array.buffers()[1:]])
        parsed = _call("cast", cells, options=_compute.CastOptions(pa.float64()))
        return np.where(present, _values(parsed, np.float64), np.nan)

    def _shift(self, first: int, count: int, new: int) -> "Strings":
        """Turn `count` consecutive byte values into `new`."""
        _, offsets, data = self.array.buffers()
        shifted = pa.allocate_buffer(data.size)
        source, result = np.frombuffer(data, np.uint8), np.frombuffer(shifted, np.uint8)
        for start in range(0, data.size, 2**16):  # pieces that stay in the processor's cache
            piece = source[start : start + 2**16]
            change = (piece - np.uint8(first) < count) * (np.uint8(new) - piece)
            result[start : start + 2**16] = piece + change
        return Strings(pa.Array.from_buffers(pa.string(), len(self), [None, offsets, shifted]))


def split(
    text: bytes | memoryview,
    separator: str,
    width: int,
    has_quotes: bool,
    ragged: Callable[[int, str], None],
) -> list[Strings]:
    """The columns of the rows that have `width` cells. Other rows go to `ragged`, from 0."""

    def set_aside(row: Any) -> str:
        ragged(row.number - 1, row.text)
        return "skip"

    names = [str(column) for column in range(width)]
    try:
        pieces = csv.read_csv(
            pa.BufferReader(text),
            csv.ReadOptions(use_threads=False, column_names=names, block_size=BLOCK_BYTES),
            csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=has_quotes,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        ).columns
    except pa.ArrowInvalid as error:
        raise UserError(
            "A row runs on for over a megabyte. Is a quotation mark left open?"
        ) from error
    # Popping frees each column's pieces before the next is joined.
    return [Strings(pa.concat_arrays(pieces.pop(0).chunks)) for _ in names]
