"""Marks the answers to one problem together. The rules and their order are in docs/checking.md."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import isfinite

import torch
from msgspec.structs import replace
from torch import Tensor

from tutor.engine.marking import precision, quantities, wording
from tutor.engine.marking.calculation import Hypotheses, Working, split_name
from tutor.engine.marking.follow_through import can_carry, carried
from tutor.engine.marking.hypotheses import suspects
from tutor.engine.marking.precision import equals, gives, is_precise, loosened, rounds
from tutor.protocol.answers import Typed, Unreadable, read_number
from tutor.protocol.errors import UserError
from tutor.protocol.names import label
from tutor.protocol.numerals import show
from tutor.protocol.problem import Mark, Problem

_CALCULATION_ORDER = (
    *("yhat", "r", "sq", "sum", "loss", "rmse", "central"),
    *("dw", "db", "new_w", "new_b", "best_w", "best_b"),
)


# Only these leave room for two mistakes. A lesson's own arithmetic on quantities is not
# diagnosed at all: the learner was given its parts, and did not work them out.
_LONG_CALCULATIONS = {"loss", "rmse", "dw", "db", "new_w", "new_b", "new_loss", "best_w", "best_b"}


@dataclass(frozen=True)
class _Answer:
    name: str
    typed: Typed
    exact: float
    noise: float

    def is_exact(self) -> bool:
        return bool(equals(self.typed, torch.tensor(self.exact, dtype=torch.float64), self.noise))


def mark_numbers(problem: Problem, answers: Mapping[str, str]) -> dict[str, Mark]:
    """`answers` maps quantities, or expressions in them, to what was typed."""
    return _Marking(problem, answers).marks()


def _position(name: str) -> int:
    """Where a quantity comes in the calculation, so that its sources are marked before it."""
    places = [i for i, stem in enumerate(_CALCULATION_ORDER) if name.startswith(stem)]
    return places[-1] if places else len(_CALCULATION_ORDER)


class _Marking:
    def __init__(self, problem: Problem, texts: Mapping[str, str]) -> None:
        self.problem, self.names = problem, list(texts)
        self.right = quantities.working(problem)
        self.suspects = suspects(len(self.right.y))
        self.shaken = precision.shaken(self.right, precision.FLOAT64_ERROR)
        self.found: dict[str, Mark] = {}
        self.answers: dict[str, _Answer] = {}
        self._readings: dict[str, Tensor] = {}
        self._remarked_on: set[str] = set()
        for name in sorted(texts, key=_position):
            exact = self._values(name, self.right).item()
            if not isfinite(exact):
                raise UserError(f"{name} has no finite value on this problem.")
            noise = self._reach(name, exact, self.shaken)
            exact = 0.0 if abs(exact) <= noise else exact
            try:
                self.answers[name] = _Answer(name, read_number(texts[name]), exact, noise)
            except Unreadable as error:
                self.found[name] = Mark("unreadable", str(error), expected=exact)

    def marks(self) -> dict[str, Mark]:
        for name, answer in self.answers.items():
            self.found[name] = replace(self._judge(answer), expected=answer.exact)
        return {name: self.found[name] for name in self.names}

    def _values(self, name: str, working: Working) -> Tensor:
        return quantities.values(self.problem, name, working)

    def _reach(self, name: str, exact: float, shaken: Working) -> float:
        values: list[float] = self._values(name, shaken).tolist()
        return max(abs(value - exact) for value in values)

    @cached_property
    def _mistaken(self) -> Working:
        return self.right.under(self.suspects.hypotheses)

    def _candidates(self, name: str) -> Tensor:
        if name not in self._readings:
            self._readings[name] = quantities.readings(self.problem, name, self._mistaken)
        return self._readings[name]

    def _judge(self, answer: _Answer) -> Mark:
        typed, exact = answer.typed, self.right.y.new_tensor(answer.exact)
        if answer.is_exact():
            return self._right(answer)
        if rounds(typed, exact, answer.noise):
            sure = is_precise(typed) and not self._has_rival(answer)
            return self._right(answer) if sure else Mark("close", wording.MORE_DIGITS)
        if mark := self._followed(answer) or self._explained(answer, typed):
            return mark
        if rounds(loosened(typed), exact, answer.noise):
            return Mark("close", wording.ROUNDED_EARLY if typed.calculated else wording.MORE_DIGITS)
        if message := self._slip(answer):
            return Mark("close", message)
        return (
            (None if typed.calculated else self._explained(answer, loosened(typed)))
            or self._explained_from_own(answer)
            or Mark("wrong", wording.WRONG_SIGN if gives(typed, -exact, 0) else wording.UNEXPLAINED)
        )

    @cached_property
    def _singly_mistaken(self) -> Working:
        """Not the mistakes about one example: leaving out a typical one barely moves a mean."""
        return self.right.under(suspects(0, pairs=False).hypotheses)

    @cached_property
    def _unrefuted(self) -> Tensor:
        """The single mistakes that no right answer to this problem rules out."""
        standing = torch.ones(len(self._singly_mistaken.b), dtype=torch.bool)
        for answer in self.answers.values():
            fits = rounds(
                answer.typed, self._values(answer.name, self._singly_mistaken), answer.noise
            )
            standing &= fits | ~fits[0]
        return standing

    def _has_rival(self, answer: _Answer) -> bool:
        """Whether one mistake, or no update at all, gives another value that rounds the same."""
        rivals = self._values(answer.name, self._singly_mistaken)[self._unrefuted]
        if answer.name.startswith(("new_w", "new_b")) and answer.name[4:].isalnum():
            rivals = torch.cat([rivals, self._values(answer.name[4:], self.right)])
        other = (rivals - answer.exact).abs() > answer.noise + 1e-12 * abs(answer.exact)
        return bool((other & rounds(answer.typed, rivals, answer.noise)).any())

    # Follow-through

    @cached_property
    def _carried(self) -> tuple[list[tuple[str, ...]], Working]:
        own = {
            name: answer.typed.value
            for name, answer in self.answers.items()
            if can_carry(name) and not answer.is_exact()
        }
        choices = carried(own, self.right)
        hypotheses = Hypotheses([(), *(way for _, way in choices)])
        return [(), *(names for names, _ in choices)], self.right.under(hypotheses)

    def _from_own(self, answer: _Answer) -> list[tuple[tuple[str, ...], Tensor]]:
        """The other values that the answer takes when it is worked from earlier answers."""
        choices, working = self._carried
        values = self._values(answer.name, working)
        return [
            (choices[row], values[row])
            for row in (values != values[0]).nonzero()[:, 0].tolist()
            if all(name in self.found for name in choices[row])
        ]

    def _labels(self, names: tuple[str, ...]) -> str:
        return " and ".join(label(name) for name in names)

    def _right(self, answer: _Answer) -> Mark:
        own = self._from_own(answer)
        wrong = {name for name, mark in self.found.items() if mark.verdict == "wrong"}
        ignored = [names for names, _ in own if set(names) <= wrong - self._remarked_on]
        if ignored and not any(rounds(answer.typed, value, answer.noise) for _, value in own):
            self._remarked_on.update(ignored[0])
            return Mark("right", wording.does_not_follow(self._labels(ignored[0])))
        return Mark("right")

    def _followed(self, answer: _Answer) -> Mark | None:
        match = rounds if is_precise(answer.typed) else equals
        fits = [
            names
            for names, value in self._from_own(answer)
            if match(answer.typed, value, answer.noise)
        ]
        for allowed in ({"right"}, {"right", "close"}):
            if any({self.found[name].verdict for name in names} <= allowed for names in fits):
                close = "close" in allowed
                return Mark("close", wording.ROUNDED_EARLY) if close else Mark("right")
        if not fits:
            return None
        causes = self._causes(answer, answer.typed)
        return Mark("follows", wording.follows(self._labels(fits[0])), causes)

    # Diagnosis

    def _matching(self, answer: _Answer, typed: Typed) -> Tensor:
        found = gives(typed, self._candidates(answer.name), answer.noise)
        # Two mistakes made in different places match too many numbers by chance.
        found[2:] &= self.suspects.sizes < 2
        if split_name(answer.name)[0] not in _LONG_CALCULATIONS:
            found &= self.suspects.sizes < (2 if answer.name.isidentifier() else 1)
        return found.any(dim=0)

    @cached_property
    def _support(self) -> Tensor:
        """For each hypothesis, how many of the answers it agrees with."""
        agreed = [
            rounds(loosened(answer.typed), self._candidates(name), answer.noise).any(dim=0)
            for name, answer in self.answers.items()
        ]
        return torch.stack(agreed).sum(dim=0)

    def _causes(self, answer: _Answer, typed: Typed) -> tuple[tuple[str, ...], ...]:
        return tuple(self.suspects.smallest(self._matching(answer, typed), self._support))

    def _explained(self, answer: _Answer, typed: Typed) -> Mark | None:
        causes = self._causes(answer, typed)
        if not causes:
            return None
        for name, earlier in self.found.items():
            if earlier.verdict == "wrong" and earlier.explanations[:1] == causes[:1]:
                return Mark("wrong", wording.same_cause(label(name)), causes)
        return Mark("wrong", wording.explain(show(typed.value, 8), causes), causes)

    def _explained_from_own(self, answer: _Answer) -> Mark | None:
        """One mistake, made on top of earlier numbers that were already off."""
        own = {
            name: self.answers[name].typed.value
            for names, _ in self._from_own(answer)
            for name in names
        }
        if not own or not answer.name.isidentifier():
            return None
        _, pins = carried(own, self.right)[-1]
        singles = suspects(0, pairs=False)
        working = self.right.under(Hypotheses([pins + way for way in singles.hypotheses.sets]))
        matching = gives(answer.typed, self._values(answer.name, working), answer.noise)
        if not (causes := tuple(singles.smallest(matching))):
            return None
        subject = f"{show(answer.typed.value, 8)} from your own numbers"
        return Mark("wrong", wording.explain(subject, causes), causes)

    def _slip(self, answer: _Answer) -> str:
        """The message for a number that is off only in how it was rounded."""
        typed, exact = answer.typed, answer.exact
        if precision.is_cut_off(typed, exact):
            return wording.CUT_OFF
        early = self._values(answer.name, self.right.under(precision.ROUNDED_EARLY))
        near = abs(typed.value - exact) < 0.2 * abs(exact)
        if near and (rounds if typed.digits > 1 else equals)(typed, early, answer.noise).any():
            return wording.ROUNDED_EARLY
        shaken = precision.shaken(self.right, precision.FLOAT32_ERROR)
        band = self._reach(answer.name, exact, shaken) + precision.FLOAT32_ERROR * abs(exact)
        if typed.digits and abs(typed.value - exact) <= band + typed.quantum / 2 * (
            typed.digits > 4
        ):
            return wording.FLOAT32
        return ""
