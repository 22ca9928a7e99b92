"""Turns a column of text into numbers, in the one notation that fits all of its cells."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tutor.errors import UserError
from tutor.tables.cells import INFINITE, MINUS_SIGNS, Form, form, kind, quoted
from tutor.tables.strings import Floats, Indices, Strings

# The decimal mark to assume for 1.234 or 1,234 when no other number in the file settles it,
# by separator and by the mark in the cell. Any other case is refused.
CUSTOM = {(";", ","): ",", (",", ","): ".", **{(separator, "."): "." for separator in ",\t| "}}


class Numbers(NamedTuple):
    values: Floats  # NaN where a value is missing
    notes: list[str]


def parse(
    cells: Strings, lines: Indices, name: str, separator: str, marks_elsewhere: Callable[[], str]
) -> Numbers:
    """Each distinct shape of cell is judged once, and then the column is converted in bulk."""
    shapes, shape_of_row = cells.shapes().distinct()

    def first_row(shape: int) -> int:
        return int(np.argmax(shape_of_row == shape))

    def cite(row: int) -> str:
        return f"{quoted(cells[row])} on line {lines[row]}"

    def refuse(row: int, reason: str) -> UserError:
        return UserError(f"Column {quoted(name)} has {cite(row)}, {reason}")

    forms: dict[int, Form] = {}
    for shape in range(len(shapes)):
        if found := form(shapes[shape]):
            forms[shape] = found
        elif INFINITE.fullmatch(shapes[shape].strip()):
            raise refuse(first_row(shape), "which is infinite. Correct it or leave it empty.")
        elif kind(shapes[shape]) == "text":
            raise refuse(first_row(shape), "which is not a number. Correct it or leave it empty.")

    notes = []
    units = {found.unit: shape for shape, found in reversed(forms.items())}
    # A currency sign is often typed on some rows only, but 5% beside 0.05 is another scale.
    clashing = [shape for unit, shape in units.items() if unit or "%" in units]
    if len(clashing) > 1:
        one, other = sorted(map(first_row, clashing))[:2]
        raise refuse(other, f"but {cite(one)}. Use one unit throughout.")
    notes += [f"Column {quoted(name)} was read without its {u} signs." for u in units if u]

    settled = {found.decimal_marks: shape for shape, found in reversed(forms.items())}
    if "." in settled and "," in settled:
        one, other = sorted((first_row(settled["."]), first_row(settled[","])))
        raise refuse(other, f"but {cite(one)}. Use one decimal mark throughout.")
    decimal = "," if "," in settled else "."
    # Shapes such as 9,999 can be read either way, unless the digits begin with a zero.
    open_shapes = {
        mark: [s for s, f in forms.items() if f.decimal_marks == ".," and mark in shapes[s]]
        for mark in ".,"
    }
    is_settled = "." in settled or "," in settled
    for mark in (mark for mark in ".," if open_shapes[mark]):
        rows = np.flatnonzero(np.isin(shape_of_row, open_shapes[mark]))
        if is_settled and mark == decimal:
            continue
        fractions = rows[cells.take(rows).matches(r"^[^0-9]*0")]
        if len(fractions) and is_settled:
            raise refuse(fractions[0], "which has another decimal mark than the rest. Use one.")
        if len(fractions):
            decimal, is_settled = mark, True
    if not is_settled and any(open_shapes.values()):
        mark = "," if open_shapes[","] else "."
        row, elsewhere = first_row(open_shapes[mark][0]), marks_elsewhere()
        decimal = elsewhere if len(elsewhere) == 1 else CUSTOM.get((separator, mark), "")
        if not decimal or (all(open_shapes.values()) and len(elsewhere) != 1):
            raise refuse(
                row,
                f'where "{mark}" could mark decimals or thousands. Remove the thousands '
                "separators, or add a 0 to the decimals of one number.",
            )
        has_whole_numbers = len(forms) > len(open_shapes[mark])
        if decimal != mark or (decimal != elsewhere and (mark == "," or has_whole_numbers)):
            role = "decimals" if decimal == mark else "thousands"
            notes.append(f'In column {quoted(name)}, "{mark}" was read as marking {role}.')

    used = set("".join(shapes[shape] for shape in forms))
    for extra in sorted(used - set("9eE+-" + decimal)):
        cells_sign = "-" if extra in MINUS_SIGNS else ""
        cells = cells.replace(extra, cells_sign)
    if decimal == ",":
        cells = cells.replace(",", ".")
    values = cells.floats(np.isin(np.arange(len(shapes)), list(forms))[shape_of_row])
    if np.isinf(values).any():
        raise refuse(int(np.argmax(np.isinf(values))), "which is too large. Use larger units.")
    return Numbers(values, notes)
