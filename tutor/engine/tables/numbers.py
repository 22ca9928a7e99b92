"""Turns a column of text into numbers, in the one notation that fits all of its cells."""

from typing import NamedTuple

import numpy as np

from tutor.engine.tables.cells import INFINITE, MINUS_SIGNS, Form, form, kind, quoted
from tutor.engine.tables.strings import Floats, Indices, Mask, Strings
from tutor.protocol.errors import UserError

# The decimal mark to assume for 1.234 or 1,234 when no other number in the file settles it,
# by separator and by the mark in the cell. Any other case is refused.
CUSTOM = {(";", ","): ",", (",", ","): ".", **{(separator, "."): "." for separator in ",\t| "}}


class Numbers(NamedTuple):
    values: Floats  # NaN where a value is missing
    notes: list[str]


class Numerals:
    """A column's cells. Each distinct shape is judged once, and then all are converted in bulk."""

    def __init__(self, cells: Strings, lines: Indices, name: str) -> None:
        self._cells, self._lines, self._name = cells, lines, quoted(name)
        self._shapes, self._shape_of_row = cells.shapes().distinct()
        self._notes: list[str] = []
        self._forms: dict[int, Form] = {}
        for shape in range(len(self._shapes)):
            text = self._shapes[shape].strip()
            if found := form(text):
                self._forms[shape] = found
            elif kind(text) != "missing":
                fault = "infinite" if INFINITE.fullmatch(text) else "not a number"
                reason = f"which is {fault}. Correct it or leave it empty."
                raise self._refusal(self._rows([shape])[0], reason)

    def parse(self, separator: str, marks_elsewhere: str) -> Numbers:
        self._check_units()
        decimal = self._decimal_mark(separator, marks_elsewhere)
        cells, used = self._cells, set("".join(self._shapes[shape] for shape in self._forms))
        for extra in sorted(used - set("9eE+-" + decimal)):
            cells = cells.replace(extra, "-" if extra in MINUS_SIGNS else "")
        if decimal == "," and "," in used:
            cells = cells.replace(",", ".")
        values = cells.floats(self._has_shape(list(self._forms)))
        if len(overflows := np.flatnonzero(np.isinf(values))):
            raise self._refusal(overflows[0], "which is too large. Use larger units.")
        return Numbers(values, self._notes)

    def _check_units(self) -> None:
        units = {found.unit: shape for shape, found in reversed(self._forms.items())}
        # A currency sign is often typed on some rows only, but 5% beside 0.05 is another scale.
        clashing = [self._rows([shape])[0] for unit, shape in units.items() if unit or "%" in units]
        if len(clashing) > 1:
            raise self._clash(clashing, "unit")
        self._notes += [f"Column {self._name} was read without its {u} signs." for u in units if u]

    def _decimal_mark(self, separator: str, elsewhere: str) -> str:
        proofs: dict[str, int] = {}  # for each mark, a row that can be read in no other way
        doubts: dict[str, list[int]] = {}  # shapes such as 9,999, by the mark that they hold
        for shape, (marks, _) in self._forms.items():
            if marks != ".," and marks not in proofs:
                proofs[marks] = int(np.argmax(self._shape_of_row == shape))
            elif marks == ".," and (held := set(self._shapes[shape]) & set(".,")):
                doubts.setdefault(held.pop(), []).append(shape)
        for mark in doubts.keys() - proofs.keys():
            rows = self._rows(doubts[mark])
            # No grouped number begins with a zero.
            if len(fractions := rows[self._cells.take(rows).matches(r"^[^0-9]*0")]):
                proofs[mark] = fractions[0]
        if len(proofs) > 1:
            raise self._clash(list(proofs.values()), "decimal mark")
        if proofs or not doubts:
            return next(iter(proofs), ".")

        mark = min(doubts)
        custom = CUSTOM.get((separator, mark)) if len(doubts) == 1 else None
        decimal = elsewhere if len(elsewhere) == 1 else custom
        if not decimal:
            raise self._refusal(
                self._rows(doubts[mark])[0],
                f'where "{mark}" could mark decimals or thousands. Remove the thousands '
                "separators, or add a 0 to the decimals of one number.",
            )
        has_whole_numbers = len(self._forms) > len(doubts[mark])
        if decimal != mark or (decimal != elsewhere and (mark == "," or has_whole_numbers)):
            role = "decimals" if decimal == mark else "thousands"
            self._notes.append(f'In column {self._name}, "{mark}" was read as marking {role}.')
        return decimal

    def _has_shape(self, shapes: list[int]) -> Mask:
        wanted = np.zeros(len(self._shapes), np.bool_)
        wanted[shapes] = True
        return wanted[self._shape_of_row]

    def _rows(self, shapes: list[int]) -> Indices:
        return np.flatnonzero(self._has_shape(shapes))

    def _cite(self, row: int) -> str:
        return f"{quoted(self._cells[row])} on line {self._lines[row]}"

    def _refusal(self, row: int, reason: str) -> UserError:
        return UserError(f"Column {self._name} has {self._cite(row)}, {reason}")

    def _clash(self, rows: list[int], what: str) -> UserError:
        one, other = sorted(rows)[:2]
        return self._refusal(other, f"but {self._cite(one)}. Use one {what} throughout.")
