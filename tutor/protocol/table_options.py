"""What a user can say about a table file, where it could be read in two ways."""

from typing import Annotated, Literal

from msgspec import Meta, Struct


class TableOptions(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Lines are numbered from 1. Whatever is not given is worked out from the file."""

    header: Annotated[int, Meta(ge=0)] | None = None  # the line of column names, or 0 for none
    decimal: Literal["", ".", ","] = ""
    skip: tuple[int, ...] = ()  # lines that are not data
    keep: tuple[int, ...] = ()  # lines that are data, though they look like summaries or comments
    sheet: str = ""  # of a workbook
