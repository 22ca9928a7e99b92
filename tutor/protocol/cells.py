"""A cell is one number of the working: a quantity, for one row, feature, line and update.

`r2` is the second residual, `dw2` the derivative for the second weight, and `rx3_2` the third
row's product with the second feature. `new_loss@3` is the loss after the third update, and
`best_yhat(5)` is what the best line predicts at x = 5.
"""

import re
from functools import lru_cache
from typing import NamedTuple, get_args

from tutor.protocol.numerals import show
from tutor.protocol.quantities import QUANTITIES, Quantity, WhichLine

# Nobody works more updates than this by hand. A later one starts from the right line.
MOST_UPDATES_BY_HAND = 20
ANY_FEATURE = -1  # in a rule that holds for each of several features
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
INPUTS = rf"\(\s*{_NUMBER}(?:\s*,\s*{_NUMBER})*\s*\)"
_COUNT = r"[1-9]\d{0,8}"
_NAME = re.compile(rf"([a-z_]+)(?:({_COUNT})(?:_({_COUNT}))?)?({INPUTS})?(?:@({_COUNT}))?")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
PLACE_OF_STEM = {stem: place for place, stem in enumerate(QUANTITIES)}
_PLACE_OF_LINE = {"above": 0, "below": 0, "": 1, "best": 2}
_ON_LINE: dict[WhichLine, str] = {
    "": "{}",
    "new": "new {}",
    "best": "best {}",
    "above": "{} at w + h",
    "below": "{} at w − h",
}


class Position(NamedTuple):
    """Which parameters a number is worked from."""

    updates_done: int = 0
    line: WhichLine = ""  # never "new", which is one more update done


class Cell(NamedTuple):
    """Rows, features and updates count from 1. A 0 means that the name does not give one."""

    quantity: Quantity
    row: int = 0
    feature: int = 0
    line: WhichLine = ""
    update: int = 0
    inputs: tuple[float, ...] = ()  # of a prediction for an example that is not in the data

    @property
    def name(self) -> str:
        name = self.quantity.stem
        if self.line != self.quantity.line:
            name = f"{self.line}_{name}"
        name += "_".join(str(number) for number in (self.row, self.feature) if number)
        if self.inputs:
            name += f"({','.join(repr(value).removesuffix('.0') for value in self.inputs)})"
        return f"{name}@{self.update}" if self.update else name

    @property
    def position(self) -> Position | None:
        """None if the cell depends on the data alone."""
        if self.quantity.depends_on == "data":
            return None
        done = max(self.update, 1) - 1
        return Position(done + 1) if self.line == "new" else Position(done, self.line)

    @property
    def order(self) -> tuple[int, ...]:
        """Where it comes in the calculation: always after the cells that it is worked from."""
        within_line = (PLACE_OF_STEM[self.quantity.stem], self.row, self.feature)
        if self.position is None:
            return (-1, 0, *within_line)
        return (self.position.updates_done, _PLACE_OF_LINE[self.position.line], *within_line)

    def label(self, one_example: bool = False) -> str:
        """One example's loss is ℓ, and that of them all is L."""
        row = str(self.row or "").translate(_LOWERED)
        feature = (
            "ⱼ" if self.feature == ANY_FEATURE else str(self.feature or "").translate(_LOWERED)
        )
        text = self.quantity.label.format(i=row, j=f",{feature}" if row and feature else feature)
        if one_example:
            text = text.replace("∂L", "∂ℓ")
        if self.inputs:
            text += f"({', '.join(show(value, 8) for value in self.inputs)})"
        if self.line != self.quantity.line:
            text = _ON_LINE[self.line].format(text)
        return f"{text} (update {self.update})" if self.update else text


def _split_stem(stem: str) -> tuple[Quantity, WhichLine] | None:
    if stem in QUANTITIES:
        return QUANTITIES[stem], QUANTITIES[stem].line
    for line in get_args(WhichLine):
        quantity = QUANTITIES.get(stem.removeprefix(f"{line}_"))
        if line and quantity and quantity.depends_on == "line" and not quantity.line:
            return quantity, line
    return None


@lru_cache(maxsize=4096)
def read_cell(name: str) -> Cell | None:
    """The cell of that name, or None if no problem has one."""
    found = _NAME.fullmatch(name)
    if not found or not (split := _split_stem(found[1])):
        return None
    quantity, line = split
    numbers = [int(number) for number in found.group(2, 3) if number]
    inputs = tuple(map(float, found[4][1:-1].split(","))) if found[4] else ()
    if inputs and (numbers or quantity.stem != "yhat"):
        return None
    row = numbers.pop(0) if numbers and quantity.per_row else 0
    feature = numbers.pop(0) if numbers and quantity.per_feature else 0
    if numbers:
        return None
    # An update's number means nothing for what no update affects.
    update = 0 if quantity.depends_on == "data" or line == "best" else int(found[5] or 0)
    return Cell(quantity, row, feature, line, update, inputs)
