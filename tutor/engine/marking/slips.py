"""Looks for one slip of arithmetic: a single cell that is out, with all the rest worked rightly.

Each cell behind a wrong answer is moved a little each way. That shows what it would have had to
be to give the answer, and whether the other answers agree. Some such values are likelier than
others: a lost sign is, and a number with far more decimals than the true one is not.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch

from tutor.engine.core.data import tensor
from tutor.engine.marking.own_numbers import Own, OwnNumbers, Variant
from tutor.engine.marking.sheet import Answer, Sheet
from tutor.engine.marking.solution import Solution
from tutor.protocol.cells import Cell

_MOST_DECIMALS = 6
_TINY = 1e-300  # in place of zero, as a divisor
EACH_FURTHER_ANSWER = 30  # how much likelier a slip is for giving another wrong answer too


class Slip(NamedTuple):
    cell: Cell
    weight: float  # in proportion to the chance that this is where it went wrong
    gives: tuple[Answer, ...]
    kind: str  # how the cell is out, if that is a common way


def _last_place(value: float) -> float:
    """The size of a unit in the value's last decimal, or 0 if its decimals go on."""
    for decimals in range(_MOST_DECIMALS + 1):
        if abs(round(value, decimals) - value) <= 1e-11 * max(abs(value), 1e-3):
            return 10.0**-decimals
    return 0.0


def _common_slips(cell: Cell, value: float) -> Iterator[tuple[float, float, str]]:
    """What the cell is often taken to be, with how often, and what to call it."""
    yield -value, 0.25, "has the wrong sign"
    yield value * 10, 0.04, "is out by a power of ten"
    yield value / 10, 0.04, "is out by a power of ten"
    if cell.row and cell.quantity.minor:
        yield 0.0, 0.08, "is left out"
    digits = f"{value:.10g}"
    for place in range(len(digits) - 1):
        if digits[place : place + 2].isdigit() and "e" not in digits:
            swapped = digits[:place] + digits[place + 1] + digits[place] + digits[place + 2 :]
            yield float(swapped), 0.04, "has two digits swapped"
    if cell.quantity.stem in ("sq", "xx") and value > 0:
        yield 2 * math.sqrt(value), 0.08, "is doubled instead of squared"
        yield math.sqrt(value), 0.04, "is not squared"


def _chance(cell: Cell, value: float, error: float, doubt: float) -> tuple[float, str]:
    """The chance that a slip puts the cell out by `error`, give or take `doubt`, and its kind."""
    unit = _last_place(value)
    width = 2 * max(doubt, 1e-5 * abs(error))
    if unit > width:
        is_as_short = abs(error / unit - round(error / unit)) * unit <= width / 2
        width = unit if is_as_short else width / 10
    # Small errors are commoner than large ones, and few are larger than the value itself.
    size = max(abs(error) + unit, _TINY)
    chance = width / (8 * size * (1 + size / max(abs(value) + unit, _TINY)))
    for slipped, how_often, kind in _common_slips(cell, value):
        if slipped != value and abs(slipped - value - error) <= doubt + 1e-9 * abs(value):
            return chance + how_often, kind
    return chance, ""


def _how_often_wrong(cell: Cell) -> float:
    if cell.quantity.stem.endswith("_factor"):
        return 0.2  # most ways to get a factor wrong are known mistakes
    return 1.0


def slips(
    sheet: Sheet, answer: Answer, wrong: Sequence[Answer], credited: Sequence[Answer]
) -> list[Slip]:
    """The cells in which one slip would give this answer and spare the credited ones."""
    cells, own = sheet.cells_behind(answer), sheet.working_of(answer)[-1]
    carried = {slot: each.unrounded for slot, each in sheet.by_slot.items()}
    plain = Solution(sheet.problem, own=OwnNumbers(carried, [{}]))
    expected = plain.values(answer.name).item()
    error = answer.typed.value - expected
    if not math.isfinite(error) or not error:
        return []
    chance, kind = _chance(own, expected, error, answer.near)
    found = [Slip(own, chance, (answer,), kind)]
    if not cells:
        return found

    values = [plain.of_cell(cell).item() for cell in cells]
    steps = [0.05 * (abs(value) or 1) for value in values]
    variants: list[Variant] = [{}]
    for cell, value, step in zip(cells, values, steps, strict=True):
        slot = plain.slot(cell)
        assert slot is not None
        variants += [{slot: Own(value + step)}, {slot: Own(value - step)}]
    # Here a right answer must stay as it is, or a small move would pass through it unseen.
    fixed = {slot: Own(own_number.number) for slot, own_number in carried.items()}
    moved = Solution(sheet.problem, own=OwnNumbers(fixed, variants))
    answers = [answer, *(other for other in wrong if other is not answer), *credited]
    table = torch.stack([moved.values(each.name) for each in answers])

    # Nearly every answer is a parabola in any one cell: slope·e + bend·e², for an error e.
    base, up, down, h = table[:, :1], table[:, 1::2], table[:, 2::2], tensor(steps)
    slope, bend = (up - down) / (2 * h), (up + down - 2 * base) / (2 * h**2)
    misses = tensor([[each.typed.value] for each in answers]) - base
    root = (slope[0] ** 2 + 4 * bend[0] * misses[0]).sqrt()
    errors = torch.stack([2 * misses[0] / (slope[0] + sign * root) for sign in (1, -1)])[:, None]
    doubts = answer.near / root.clamp(min=math.sqrt(answer.near) * 1e-3)
    effects = slope * errors + bend * errors**2
    allowed = tensor([[each.fairly_near] for each in answers])
    allowed = allowed + (slope + 2 * bend * errors).abs() * doubts + bend.abs() * doubts**2
    is_affected = effects.abs() > allowed
    is_given = (effects - misses).abs() <= allowed + 0.02 * effects.abs()

    count = len(answers) - len(credited)
    is_possible = errors[:, 0].isfinite() & ~is_affected[:, count:].any(dim=1)
    gives, clashes = (is_affected & is_given)[:, :count], (is_affected & ~is_given)[:, :count]
    for which, index in is_possible.nonzero().tolist():
        cell, flags = cells[index], gives[which, :, index].tolist()
        chance, kind = _chance(
            cell, values[index], errors[which, 0, index].item(), doubts[index].item()
        )
        given = (answer, *(a for a, flag in zip(answers[1:], flags[1:], strict=False) if flag))
        support = min(len(given) - 1, 3) - min(int(clashes[which, :, index].sum()), 3)
        weight = _how_often_wrong(cell) * chance * EACH_FURTHER_ANSWER**support
        found.append(Slip(cell, weight, given, kind))
    return found
