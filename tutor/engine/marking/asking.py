"""Chooses the one cell to ask for: that whose value best tells the possible causes apart."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence

from tutor.engine.marking.accounts import Account, Trial
from tutor.engine.marking.hypotheses import Candidates
from tutor.engine.marking.sheet import Answer, Sheet
from tutor.engine.marking.slips import Slip, cells_behind
from tutor.protocol import expansion
from tutor.protocol.cells import Cell

# How much of the doubt goes to known mistakes that fit, as against slips.
_SHARE_OF_MISTAKES = 0.5
_MOST_ACCOUNTS = 12
_RIGHT = "right"
# A possible cause: its weight, and the reply that it predicts for each cell that is not right.
_Possibility = tuple[float, dict[Cell, Hashable]]


def _of_slips(sheet: Sheet, cells: Sequence[Cell], slips: Sequence[Slip]) -> list[_Possibility]:
    slot = sheet.exact.solution.slot
    behind = {
        cell: set(
            map(slot, expansion.working_of([cell], sheet.shape, lambda c: slot(c) in sheet.by_slot))
        )
        for cell in cells
    }
    total = sum(slip.weight for slip in slips)
    return [
        (
            slip.weight / total,
            {
                cell: "the slip" if cell == slip.cell else "after the slip"
                for cell in cells
                if slot(slip.cell) in behind[cell]
            },
        )
        for slip in slips
    ]


def _of_accounts(
    sheet: Sheet, answer: Answer, cells: Sequence[Cell], accounts: Sequence[Account]
) -> list[_Possibility]:
    if not accounts:
        return []
    solution = Trial(sheet, [answer], Candidates(account.ways for account in accounts)).solution
    replies = {
        cell: [f"{value:.6g}" for value in solution.of_cell(cell).tolist()] for cell in cells
    }
    total = sum(10**-account.needed for account in accounts)
    return [
        (
            _SHARE_OF_MISTAKES * 10**-account.needed / total,
            {cell: values[row] for cell, values in replies.items() if values[row] != values[0]},
        )
        for row, account in enumerate(accounts, start=1)
    ]


def _information(cell: Cell, possibilities: Sequence[_Possibility]) -> float:
    """The entropy of the reply."""
    weights: Counter[Hashable] = Counter()
    for weight, replies in possibilities:
        weights[replies.get(cell, _RIGHT)] += weight  # type: ignore[assignment]
    total = sum(weights.values())
    return -sum(weight / total * math.log(weight / total) for weight in weights.values() if weight)


def cell_to_ask(
    sheet: Sheet, answer: Answer, slips: Sequence[Slip], accounts: Sequence[Account]
) -> str:
    """The name of a cell, or "" if no reply would tell any of these causes from another."""
    cells = cells_behind(sheet, answer)[:-1]
    if not cells:
        return ""
    accounts = [account for account in accounts if account.ways][:_MOST_ACCOUNTS]
    possibilities = _of_slips(sheet, cells, slips) + _of_accounts(sheet, answer, cells, accounts)
    if not possibilities:
        return ""
    information = {cell: _information(cell, possibilities) for cell in cells}
    best = max(cells, key=lambda cell: round(information[cell], 9))
    return best.name if information[best] > 1e-9 else ""
