"""Accounts of a whole sheet: the causes that give its wrong answers and spare its right ones.

Evidence is counted in digits. An account is believed once the answers that it reproduces have
more digits than chance would match, and the one with most to spare is told first.
"""

from collections.abc import Collection, Container, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from tutor.engine.core.data import tensor
from tutor.engine.marking.catalogue import Way
from tutor.engine.marking.hypotheses import RANK, Candidates, is_one_habit
from tutor.engine.marking.own_numbers import UNUSED, OwnNumbers, Variant
from tutor.engine.marking.sheet import Answer, Sheet
from tutor.engine.marking.solution import Solution
from tutor.engine.marking.wording import Cause
from tutor.protocol.stages import Stage

DIGITS_FOR_TWO_MISTAKES = 4
_MOST_DIGITS_COUNTED = 6
# The loss and every derivative are worked from these, so a mistake in one shows in them all.
_SHARED_STAGES = (Stage.ADDED_BIAS, Stage.PREDICTION, Stage.RESIDUAL)
# A factor can go wrong in only a few ways, so even a short one shows its cause.
_FACTORS = (Stage.LOSS_FACTOR, Stage.GRADIENT_FACTOR)


@dataclass(frozen=True, eq=False)
class Account:
    causes: dict[Answer, Cause]  # of each wrong answer that it gives
    digits: dict[Answer, float]  # the evidence that each of those is
    needed: float  # the evidence that it takes to rule out chance
    against: float = 0.0  # for the other answers that it would change, and does not give
    ways: tuple[Way, ...] = ()

    @property
    def is_believed(self) -> bool:
        return sum(self.digits.values()) >= self.needed

    def score(self, answers: Container[Answer]) -> float:
        evidence = sum(digits for answer, digits in self.digits.items() if answer in answers)
        return round(evidence - self.needed - self.against, 6)

    def order(self, answers: Container[Answer]) -> tuple[float, int]:
        ids = {id for cause in self.causes.values() for id in cause.ids}
        return -self.score(answers), sum(RANK[id] for id in ids)


def _digits_needed(ways: tuple[Way, ...]) -> int:
    if len(ways) == 1:
        return ways[0].digits
    return 2 if is_one_habit(ways) else DIGITS_FOR_TWO_MISTAKES


def evidence(answer: Answer, distance: float) -> float:
    """The digits of the answer that a value at this distance accounts for."""
    if answer.slot and answer.slot.stage in _FACTORS and distance <= answer.near:
        return DIGITS_FOR_TWO_MISTAKES
    digits = min(max(answer.typed.digits, 1), _MOST_DIGITS_COUNTED)
    # A value that only rounds to a short number is a looser match than one that equals it.
    return digits if distance <= answer.near else min(digits, 3) - 1.1


def habits(sheet: Sheet, wrong: Collection[Answer]) -> OwnNumbers | None:
    """Working on from earlier answers unrounded, as typed, or (last) from the right ones only."""
    if len(sheet.answers) == 1:
        return None
    answers = sheet.by_slot.items()
    variants: list[Variant] = [
        {},
        {slot: answer.as_typed for slot, answer in answers},
        {slot: UNUSED for slot, answer in answers if not answer.rounds_exact or answer in wrong},
    ]
    return OwnNumbers({slot: answer.unrounded for slot, answer in answers}, variants)


class Trial:
    """Some candidates, each carried through the learner's own working."""

    def __init__(
        self,
        sheet: Sheet,
        wrong: Sequence[Answer],
        candidates: Candidates,
        mistaken_at: Container[int] | None = None,
    ) -> None:
        self.sheet, self.wrong, self.candidates = sheet, wrong, candidates
        own = habits(sheet, wrong)
        self.solution = Solution(sheet.problem, candidates.hypotheses, own, mistaken_at)

    def _compare(self, answers: Sequence[Answer]) -> tuple[Tensor, Tensor, Tensor]:
        """For each answer, habit and candidate: its distance from what was typed, whether that
        could be a rounding, and whether the candidate changes the value at all."""
        values = torch.stack([self.solution.values(answer.name) for answer in answers])
        values = values.view(len(answers), -1, len(self.candidates.ways))
        limits = tensor([(a.typed.value, a.fairly_near, a.noise) for a in answers])
        typed, fairly_near, noise = limits.T[:, :, None, None]
        unchanged = values[:, :, :1]
        distance = (values - typed).abs()
        changed = (values - unchanged).abs() > noise + 1e-9 * unchanged.abs()
        return distance, distance <= fairly_near, changed

    def needing_two(self, answers: Sequence[Answer]) -> list[tuple[Way, ...]]:
        """The pairs that give one of these answers, where neither of the two does so alone."""
        _, fits, changed = self._compare(answers)
        gives = (fits & changed).any(dim=1)
        by_one = gives[:, self.candidates.members].any(dim=2)
        rows = (gives & ~by_one).any(dim=0).nonzero()[:, 0].tolist()
        return [self.candidates.ways[row] for row in rows if len(self.candidates.ways[row]) == 2]

    def accounts(self, credited: Sequence[Answer], least_needed: int = 1) -> list[Account]:
        answers, count = [*self.wrong, *credited], len(self.wrong)
        distance, fits, changed = self._compare(answers)
        gives = (fits & changed)[:count]
        misses = changed[:, 0] & ~fits[:, :2].any(dim=1)
        distance = torch.where(gives, distance[:count], torch.inf)
        rows = gives.any(dim=1).any(dim=0).nonzero()[:, 0]
        # For each of those rows and each wrong answer, the distance under each habit.
        distances = dict(zip(rows.tolist(), distance.permute(2, 0, 1)[rows].tolist(), strict=True))
        found = []
        for row, missed in zip(distances, misses.T[rows].tolist(), strict=True):
            spoilt = [answer for answer, miss in zip(answers, missed, strict=True) if miss]
            if account := self._account(row, distances, spoilt, least_needed):
                found.append(account)
        return found

    def _account(
        self, row: int, distances: dict[int, list[list[float]]], missed: list[Answer], needed: int
    ) -> Account | None:
        ways = self.candidates.ways[row]
        if any(way.needs_bias for way in ways) and not self.sheet.problem.bias:
            return None
        members = [
            member for member in self.candidates.members[row].tolist() if member in distances
        ]
        causes, digits = {}, {}
        for index, answer in enumerate(self.wrong):
            nearest = min(distances[row][index])
            if nearest == torch.inf:
                continue
            # Of a pair, only the one that matters to this answer is its cause.
            enough = [m for m in members if min(distances[m][index]) <= max(nearest, answer.near)]
            made = self.candidates.ways[enough[0]] if enough else ways
            causes[answer] = Cause(
                tuple(way.mistake for way in made),
                tuple(way.cause for way in made),
                from_own_numbers=distances[row][index][-1] == torch.inf,
            )
            digits[answer] = evidence(answer, nearest)

        positions = {answer.cell.position for answer in causes if answer.cell}
        missed = [answer for answer in missed if answer not in causes]
        nearby = [answer for answer in missed if answer.cell and answer.cell.position in positions]
        contradicted = [answer for answer in nearby if answer not in self.wrong]
        needed = max(needed, _digits_needed(ways))
        is_shared = any(change.stage in _SHARED_STAGES for way in ways for change in way.changes)
        if all(answer.cell and answer.cell.row for answer in causes):
            if contradicted and ways[0].mistake != "sign":  # the other rows were worked rightly
                needed = max(needed, 2)
        elif is_shared and contradicted and (len(causes) < 2 or sum(digits.values()) < 5):
            return None
        elif is_shared and nearby:
            needed = max(needed, 3)
        against = min(0.8 * len(contradicted), 2) + min(
            0.2 * (len(missed) - len(contradicted)), 0.9
        )
        return Account(causes, digits, needed, against, ways)


def choose(accounts: Sequence[Account], wrong: Sequence[Answer]) -> dict[Answer, Account]:
    """The best account that is believed, then the best for what it leaves over, and so on."""
    chosen: dict[Answer, Account] = {}
    left = set(wrong)
    believed = [account for account in accounts if account.is_believed]
    while useful := [account for account in believed if not left.isdisjoint(account.causes)]:
        best = min(useful, key=lambda account: account.order(left))
        chosen |= {answer: best for answer in best.causes if answer in left}
        left -= best.causes.keys()
    return chosen


def rivals(answer: Answer, best: Account, accounts: Sequence[Account]) -> list[Account]:
    """The best account of an answer, then those that fit the sheet as well, likeliest first."""
    size = len(best.causes[answer].ids)
    others = [
        account
        for account in accounts
        if account is not best
        and (account.is_believed or not best.is_believed)
        and account.causes.keys() >= best.causes.keys()
        and account.against <= best.against
        and len(account.causes[answer].ids) <= size
    ]
    return [best, *sorted(others, key=lambda account: account.order(best.causes))]
