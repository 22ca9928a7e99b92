"""What one cell's text is: a number in some notation, a mark for a missing value, or words."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal, NamedTuple

Kind = Literal["number", "missing", "text"]

MINUS_SIGNS = "−–‒‐‑－"
GROUPING = "'’ \u00a0\u202f\u2009"  # between thousands, besides points and commas
MISSING = re.compile(
    r"|[-−–—.?*_]+|na|n/a|n\.a\.?|n\.?d\.?|<na>|[-+]?nan|null|none|nil|missing|\\n|…"
    r"|#(n/a|na|nv|(div/\d|value|ref|num|null)!|name\?)",
    re.IGNORECASE,
)
INFINITE = re.compile(r"[-+−]?(inf|infinity|∞)", re.IGNORECASE)

_SIGN = rf"[-+{MINUS_SIGNS}]"
_NUMBER = re.compile(
    rf"(?:{_SIGN}?(?P<before>[$€£¥₹])\s?|(?P<signed>[$€£¥₹])\s?{_SIGN}|{_SIGN}?)"
    rf"(?P<digits>[.,]?[0-9](?:[0-9.,{GROUPING}]*[0-9])?[.,]?)(?:[eE]{_SIGN}?[0-9]+)?"
    r"\s?(?P<after>[$€£¥₹%])?"
)


def _digits(decimal: str, group: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}([{group}{GROUPING}])\d{{3}}(\1\d{{3}})*"
    lakhs = rf"[1-9]\d?([{group}]\d\d)+[{group}]\d{{3}}"
    # "12." is a number as Fortran prints it, but "12," is part of a list.
    fraction = r"\.\d*" if decimal == "." else r",\d+"
    return re.compile(rf"(?:\d*|{grouped}|{lakhs})({fraction})?")


_NOTATIONS = {".": _digits(".", ","), ",": _digits(",", ".")}


class Form(NamedTuple):
    """How a number is written."""

    decimal_marks: str  # each mark under which it can be read: ".", "," or ".,"
    unit: str


@lru_cache(maxsize=4096)
def form(cell: str) -> Form | None:
    parts = _NUMBER.fullmatch(cell.strip())
    if not parts:
        return None
    marks = "".join(m for m, digits in _NOTATIONS.items() if digits.fullmatch(parts["digits"]))
    unit = "".join(parts[name] or "" for name in ("before", "signed", "after"))
    return Form(marks, unit) if marks else None


@lru_cache(maxsize=4096)
def kind(cell: str) -> Kind:
    cell = cell.strip()
    if form(cell) or INFINITE.fullmatch(cell):
        return "number"
    return "missing" if MISSING.fullmatch(cell) else "text"


def count_numbers(row: list[str]) -> int:
    return sum(kind(cell) == "number" for cell in row)


def printable(text: str) -> str:
    """Text from a file, made safe to show: no colour codes, controls or line breaks."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", text)
    kept = (c for c in text if c.isspace() or unicodedata.category(c) not in ("Cc", "Cf", "Cs"))
    return unicodedata.normalize("NFC", " ".join("".join(kept).split()))


def quoted(text: str) -> str:
    shown = printable(text[:200])
    return f'"{shown}"' if len(shown) <= 40 else f'"{shown[:39]}…"'
