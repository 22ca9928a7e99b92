"""What a user can say about a table file, where it could be read in two ways."""

import math
from functools import lru_cache
from typing import Annotated, Literal

from msgspec import Meta, Struct

LINES = r"^([0-9]{1,9}(-[0-9]{0,9})?(,|$))*$"  # such as 4,7-9,20-


class TableOptions(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Lines are numbered from 1. Whatever is not given is worked out from the file."""

    header: Annotated[int, Meta(ge=0)] | None = None  # the line of column names, or 0 for none
    decimal: Literal["", ".", ","] = ""
    skip: Annotated[str, Meta(pattern=LINES)] = ""  # lines that are not data
    keep: Annotated[str, Meta(pattern=LINES)] = ""  # data that looks like a summary or a comment
    sheet: str = ""  # of a workbook

    def skips(self, line: int) -> bool:
        return any(first <= line <= last for first, last in _ranges(self.skip))

    def keeps(self, line: int) -> bool:
        return any(first <= line <= last for first, last in _ranges(self.keep))


@lru_cache(maxsize=8)
def _ranges(lines: str) -> list[tuple[float, float]]:
    ends = (part.split("-") for part in lines.split(",") if part)
    return [(int(end[0]), int(end[-1]) if end[-1] else math.inf) for end in ends]
