"""Finds why the wrong answers of a sheet are wrong, or else what to ask next."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from tutor.engine.marking import accounts
from tutor.engine.marking.accounts import Account, Trial
from tutor.engine.marking.asking import cell_to_ask
from tutor.engine.marking.hypotheses import Candidates, candidates, likely
from tutor.engine.marking.other_questions import other_questions
from tutor.engine.marking.sheet import Answer, Sheet
from tutor.engine.marking.slips import Slip, slips
from tutor.engine.marking.wording import Cause
from tutor.protocol import expansion
from tutor.protocol.stages import Stage

# Pairs are tried where rows × features × updates is no more than this.
MOST_PRODUCTS_IN_PAIRS = 1000
DIGITS_FOR_A_SLIP = 4
_MOST_SEARCHES_FOR_A_SLIP = 3
_SURE = 0.9


class Finding(NamedTuple):
    causes: tuple[Cause, ...] = ()  # likeliest first
    believed: int = 1  # how many of them are worth a mention
    ask: str = ""
    is_located: bool = False  # all that it is worked from is right


def _updates_done(answer: Answer) -> int:
    return answer.cell.position.updates_done if answer.cell and answer.cell.position else 0


class Diagnosis:
    """`nearly` holds those of the wrong answers that rounding alone could account for, and
    `worked_on` those that a later answer follows from."""

    def __init__(
        self,
        sheet: Sheet,
        wrong: Sequence[Answer],
        credited: Sequence[Answer],
        nearly: Collection[Answer],
        worked_on: Collection[Answer],
    ) -> None:
        self.sheet, self.wrong, self.credited = sheet, wrong, credited
        self.nearly, self.worked_on = nearly, worked_on
        self.accounts = self._of_one_mistake() + other_questions(sheet, wrong)
        self.chosen = accounts.choose(self.accounts, wrong)
        if self._unexplained() or len(set(self.chosen.values())) > 1:
            self.accounts += self._of_two_mistakes(self._unexplained() or list(self.chosen))
            self.chosen = accounts.choose(self.accounts, wrong)

    def _unexplained(self) -> list[Answer]:
        return [a for a in self.wrong if a not in self.chosen and a not in self.nearly]

    def _of_one_mistake(self) -> list[Account]:
        sheet, singles = self.sheet, likely(self.sheet.shape.rows)
        found = Trial(sheet, self.wrong, singles).accounts(self.credited)
        # A loss given without its parameters may be wrong in the updates alone, or in the scoring.
        first = self.wrong[0]
        assert first.cell is not None
        has_parameters = any(slot.stage == Stage.UPDATED for slot in sheet.by_slot)
        if first.cell.line == "new" and not has_parameters:
            done = _updates_done(first)
            for part in (range(done), {done}):
                found += Trial(sheet, self.wrong, singles, part).accounts(self.credited, 3)
        return found

    def _of_two_mistakes(self, answers: Sequence[Answer]) -> list[Account]:
        """Every pair is tried as far as the first of the answers, and the few that fit on all."""
        sheet, shape = self.sheet, self.sheet.shape
        done = min(map(_updates_done, answers))
        if shape.rows * shape.features * (done + 1) > MOST_PRODUCTS_IN_PAIRS:
            return []
        first = [a for a in answers if _updates_done(a) == done and a not in self.nearly]
        pairs = Trial(sheet, self.wrong, candidates(shape.rows)).needing_two(first) if first else []
        if not pairs:
            return []
        members = dict.fromkeys((way,) for pair in pairs for way in pair)
        found = Trial(sheet, self.wrong, Candidates([*members, *pairs])).accounts(self.credited)
        return [account for account in found if len(account.ways) == 2]

    def findings(self) -> dict[Answer, Finding]:
        found = {answer: self._told(answer, best) for answer, best in self.chosen.items()}
        for answer in self._unexplained()[:_MOST_SEARCHES_FOR_A_SLIP]:
            if answer not in found:
                found |= self._looked_into(answer)
                if found[answer].ask:
                    return found
        for answer, best in self.chosen.items():
            rivals = accounts.rivals(answer, best, self.accounts)
            as_likely = [
                rival for rival in rivals if rival.score(best.causes) >= best.score(best.causes)
            ]
            if len({rival.causes[answer].ids for rival in as_likely}) > 1:
                found[answer] = found[answer]._replace(
                    ask=cell_to_ask(self.sheet, answer, (), as_likely)
                )
                break
        return found

    def _told(self, answer: Answer, best: Account) -> Finding:
        causes: dict[tuple[str, ...], Cause] = {}
        believed = set()
        for rival in accounts.rivals(answer, best, self.accounts):
            cause = rival.causes[answer]
            causes.setdefault(cause.ids, cause)
            if rival.needed <= best.needed:
                believed.add(cause.ids)
        return Finding(tuple(causes.values()), len(believed))

    def _looked_into(self, answer: Answer) -> dict[Answer, Finding]:
        """What can be said of an answer that no known mistake explains beyond doubt."""
        sheet = self.sheet
        possible = slips(sheet, answer, self._unexplained(), self.credited)
        doubtful = [account for account in self.accounts if answer in account.causes]
        doubtful.sort(key=lambda account: account.order(account.causes))
        if not possible:
            return {answer: Finding()}
        likeliest = max(possible, key=lambda slip: slip.weight)
        is_sure = likeliest.weight >= _SURE * sum(slip.weight for slip in possible)
        is_here = likeliest.cell == answer.cell
        ask = cell_to_ask(sheet, answer, possible, doubtful)

        if not ask and doubtful and len(doubtful[0].ways) < 2:
            return {
                answer: self._told(answer, doubtful[0])
            }  # nothing else is left that it could be
        if is_here and answer in self.worked_on and (not ask or (is_sure and likeliest.kind)):
            return {answer: Finding((self._slip_in(likeliest),), is_located=True)}
        digits = sum(accounts.evidence(given, 0) for given in likeliest.gives)
        if is_sure and likeliest.kind and digits >= DIGITS_FOR_A_SLIP:
            cause = self._slip_in(likeliest)
            return {given: Finding((cause,)) for given in likeliest.gives}
        has_sources = bool(expansion.sources(likeliest.cell, sheet.shape))
        return {answer: Finding(ask=ask, is_located=is_here and has_sources and not ask)}

    def _slip_in(self, slip: Slip) -> Cause:
        text = f"{self.sheet.label(slip.cell.name)} {slip.kind}" if slip.kind else ""
        return Cause(("cell-slip",), (text,))
