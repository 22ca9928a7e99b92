"""Carries candidate mistakes through the learner's own working, to see which give the answers."""

from collections.abc import Container, Sequence

import torch
from torch import Tensor

from tutor.engine.core.data import tensor
from tutor.engine.marking.accounts import DIGITS_FOR_TWO_MISTAKES, LOCAL, Account, evidence
from tutor.engine.marking.catalogue import Way
from tutor.engine.marking.hypotheses import Candidates, candidates, is_one_habit
from tutor.engine.marking.sheet import Answer, Sheet
from tutor.engine.marking.solution import Solution
from tutor.engine.marking.wording import Cause
from tutor.protocol.cells import Position
from tutor.protocol.stages import Stage

# The loss and every derivative are worked from these, so a mistake in one shows in them all.
_SHARED_STAGES = (Stage.ADDED_BIAS, Stage.PREDICTION, Stage.RESIDUAL)
# How near a pair must come, as a share of the answer, to be worth a full trial.
_ROUGHLY = 0.002


def _compared(solution: Solution, answers: Sequence[Answer], count: int) -> tuple[Tensor, Tensor]:
    """For each answer, habit and candidate: how far the value is from what was typed, and whether
    the candidate changes that value at all."""
    values = torch.stack([solution.values(answer.name) for answer in answers])
    values = values.view(len(answers), -1, count)
    typed, noise = tensor([(a.typed.value, a.noise) for a in answers]).T[:, :, None, None]
    unchanged = values[:, :, :1]
    return (values - typed).abs(), (values - unchanged).abs() > noise + 1e-9 * unchanged.abs()


def promising_pairs(sheet: Sheet, answers: Sequence[Answer]) -> list[tuple[Way, ...]]:
    """The pairs that come near to one of these answers, where neither of the two gives it alone."""
    every_pair, own = candidates(sheet.shape.rows), sheet.unrounded()
    solution = Solution(sheet.problem, every_pair.hypotheses, own)
    # To save time, start from the last parameters that the learner gave before these answers.
    updates = (answer.updates_done + 1 for answer in sheet.answers if answer.is_parameter)
    if start := max((done for done in updates if done <= answers[0].updates_done), default=0):
        solution.go_on_from(Solution(sheet.problem, own=own).working(Position(start)))

    distance, changed = (each[:, 0] for each in _compared(solution, answers, len(every_pair.ways)))
    limit = tensor([[answer.fairly_near] for answer in answers])
    rough_limit = limit + tensor([[_ROUGHLY * abs(answer.typed.value)] for answer in answers])
    by_one = (changed & (distance <= limit))[:, every_pair.members].any(dim=2)
    is_promising = changed & (distance <= (rough_limit if own else limit)) & ~by_one
    found = (every_pair.ways[row] for row in is_promising.any(dim=0).nonzero()[:, 0].tolist())
    return [ways for ways in found if len(ways) == 2]


class Trial:
    """`mistaken_at` confines the mistakes to some updates, as it does in a `Solution`."""

    def __init__(
        self,
        sheet: Sheet,
        wrong: Sequence[Answer],
        credited: Sequence[Answer],
        tried: Candidates,
        mistaken_at: Container[int] | None = None,
    ) -> None:
        self.sheet, self.wrong, self.tried = sheet, wrong, tried
        self._least_needed = 1 if mistaken_at is None else 3
        solution = Solution(sheet.problem, tried.hypotheses, sheet.habits(), mistaken_at)
        answers = [*wrong, *credited]
        distance, changed = _compared(solution, answers, len(tried.ways))
        fits = distance <= tensor([answer.fairly_near for answer in answers])[:, None, None]
        gives = (fits & changed)[: len(wrong)]
        rows = gives.any(dim=1).any(dim=0).nonzero()[:, 0]

        # Only the candidates that give some wrong answer are looked at one by one.
        distance = torch.where(gives, distance[: len(wrong)], torch.inf).permute(2, 0, 1)[rows]
        misses = (changed[:, 0] & ~fits[:, :2].any(dim=1)).T[rows]
        self._given: dict[int, dict[Answer, list[float]]] = {}
        self._missed: dict[int, list[Answer]] = {}
        for row, distances, flags in zip(
            rows.tolist(), distance.tolist(), misses.tolist(), strict=True
        ):
            given = {
                a: each for a, each in zip(wrong, distances, strict=True) if min(each) < torch.inf
            }
            self._given[row] = given
            self._missed[row] = [
                a for a, flag in zip(answers, flags, strict=True) if flag and a not in given
            ]

    def accounts(self) -> list[Account]:
        return [account for row in self._given if (account := self._account(row))]

    def _causes(self, row: int) -> dict[Answer, Cause]:
        members: list[int] = self.tried.members[row].tolist()
        causes = {}
        for answer, distances in self._given[row].items():
            # Of a pair, only the one that matters to this answer is its cause.
            limit, enough = max(min(distances), answer.near), row
            for member in members:
                if min(self._given.get(member, {}).get(answer, [torch.inf])) <= limit:
                    enough = member
            # The last habit leaves the learner's wrong numbers out.
            from_own_numbers = distances[-1] == torch.inf
            texts = tuple(way.cause for way in self.tried.ways[enough])
            causes[answer] = Cause(self.tried.ids[enough], texts, from_own_numbers)
        return causes

    def _account(self, row: int) -> Account | None:
        ways, given, missed = self.tried.ways[row], self._given[row], self._missed[row]
        if any(way.needs_bias for way in ways) and not self.sheet.problem.bias:
            return None
        digits = {answer: evidence(answer, min(distances)) for answer, distances in given.items()}
        positions = {answer.position for answer in given}
        nearby = [answer for answer in missed if answer.position in positions]
        contradicted = [answer for answer in nearby if answer not in self.wrong]

        needed = ways[0].digits
        if len(ways) == 2:
            needed = 2 if is_one_habit(ways) else DIGITS_FOR_TWO_MISTAKES
        is_shared = any(change.stage in _SHARED_STAGES for way in ways for change in way.changes)
        is_of_rows = all(answer.cell and answer.cell.row for answer in given)
        if is_shared and not is_of_rows:
            if contradicted and (len(given) < 2 or sum(digits.values()) < 5):
                return None
            if nearby:
                needed = max(needed, 3)
        if (
            contradicted
            and len(ways) == 2
            and max(way.digits for way in ways) > 1
            and len(given) < 2
        ):
            return None
        # A common mistake is often made in just one formula, and a lost sign in just one row.
        is_often_local = ways[0].mistake == "sign" if is_of_rows else ways[0].digits == 1
        if contradicted and not (is_often_local and len(ways) == 1):
            needed += LOCAL

        against = min(1.2 * len(contradicted), 2.0)
        against += min(0.2 * (len(missed) - len(contradicted)), 0.9)
        return Account(self._causes(row), digits, max(needed, self._least_needed), against, ways)
