"""Two learners at one keyboard: they predict apart, talk, try it together, and swap."""

import math
import os
import time
from contextlib import suppress
from dataclasses import replace
from typing import Any

from tutor.app.course.activities import activity_for
from tutor.app.course.activities.base import Activity, Answers, Context, SealedActivity
from tutor.app.course.activities.choice import ChoiceActivity
from tutor.app.course.page import CHOICE, Entry, Field, Grid, Note, Page, Prose
from tutor.app.course.practice import coded_problem, practice_activity, tidy_code
from tutor.app.course.schema import Read, Step
from tutor.app.course.session import Session, find_steps
from tutor.app.record import mastery
from tutor.app.record.events import Event, Kind
from tutor.app.record.journal import Journal
from tutor.protocol.answers import Unreadable, read_number
from tutor.protocol.errors import UserError
from tutor.protocol.numerals import plural

ROUNDS = 4
SECRET = "secret"


class PairJournal(Journal):
    """The pair starts afresh, whatever either did alone, and both get the work on record."""

    def __init__(self, members: list[Journal]) -> None:
        super().__init__(" and ".join(member.name for member in members))
        self.members = members

    @property
    def notice(self) -> str:
        return next(filter(None, (member.notice for member in self.members)), "")

    def record(self, kind: Kind, step: str, **details: Any) -> Event:
        if kind != "open":
            for member, partner in zip(self.members, reversed(self.members), strict=True):
                member.record(kind, step, partner=partner.name, **details)
        return super().record(kind, step, **details)

    def record_own(self, index: int, step: str, **details: Any) -> None:
        member, partner = self.members[index], self.members[1 - index]
        member.record("answer", step, partner=partner.name, **details)
        super().record("answer", step, note=member.name, **details)


class _Recap(Activity[Read]):
    async def answer(self, answers: Answers) -> bool:
        return True


def pair_journal(names: list[str]) -> PairJournal:
    members = [Journal.open(name) for name in names]
    if len({member.name.casefold() for member in members}) != 2 or len(members) != 2:
        raise UserError("A pair needs two different names, as in --names Ada,Sam.")
    return PairJournal(members)


class PairSession(Session):
    def __init__(
        self,
        context: Context,
        journal: PairJournal,
        target: str,
        code: str,
        minutes: float,
        short: bool,
    ) -> None:
        code = tidy_code(code) if code else os.urandom(5).hex()
        super().__init__(replace(context, journal=journal, seed=code))
        self.journal, self.names = journal, [member.name for member in journal.members]
        self.steps = pair_steps(self.context, target, short)
        self._ends = time.monotonic() + 60 * minutes if minutes else None
        self._predictions: dict[str, list[str]] = {}
        self._discussed: set[str] = set()
        self._timers: dict[str, float] = {}
        self._go(0)

    def _go(self, index: int) -> None:
        self.index = index
        if index == len(self.steps):
            self.activity = _Recap(Read(id="recap", phase="fit", text=""), self.context)
            return
        step = self.steps[index]
        self.activity = (practice_activity if _is_practice(step) else activity_for)(
            step, self.context
        )
        if step.minutes:
            self._timers.setdefault(step.key, time.monotonic() + 60 * step.minutes)

    async def forward(self) -> None:
        if self.index == len(self.steps):
            self.finished = True
        else:
            self._go(self.index + 1)

    async def back(self) -> None:
        self._go(max(0, self.index - 1))

    async def skip(self) -> None:
        await (self.forward() if self.index == len(self.steps) else super().skip())

    @property
    def _made(self) -> list[str] | None:
        """The hidden predictions so far, while this step is still at that stage."""
        step = self.activity.step
        predicts = _is_practice(step) or (step.kind == "choice" and step.phase == "predict")
        if not predicts or step.key in self._discussed:
            return None
        return self._predictions.setdefault(step.key, [])

    async def enter(self, answers: Answers) -> None:
        made, activity = self._made, self.activity
        if isinstance(activity, SealedActivity):
            keys = [step.key for step in self.steps]
            return self._go(
                keys.index(activity.step.key) if activity.step.key in keys else self.index + 1
            )
        if made is None:
            return await super().enter(answers)
        if len(made) == 2:
            self._discussed.add(activity.step.key)
            return await self.forward() if activity.done else None
        await activity.ready()
        text, activity.said = answers.get(SECRET, "").strip(), []
        if isinstance(activity, ChoiceActivity):
            options = {str(number): option for number, option in enumerate(activity.options, 1)}
            text = options.get(text, "")
        if not text:
            activity.say(
                "Type your prediction first. For a list of options, type the number of one."
            )
            return None
        practice = _is_practice(activity.step)
        given = {"prediction" if practice else CHOICE: text}
        self.journal.record_own(len(made), activity.step.key, answers=given, done=not practice)
        made.append(text)
        return None

    def countdown(self) -> str:
        """When time is up nothing is taken away: the pair is only told."""
        ends = self._timers.get(self.activity.step.key) if not self.activity.done else None
        ends = min(filter(None, (ends, self._ends)), default=None)
        if ends is None or self.index == len(self.steps):
            return ""
        left = round(ends - time.monotonic())
        return (
            f"{left // 60}:{left % 60:02} left" if left > 0 else "time is up: finish your thought"
        )

    def dress(self, page: Page) -> None:
        if self.index == len(self.steps):
            return self._recap(page)
        step = self.steps[self.index]
        rounds = sum(earlier.kind != "read" for earlier in self.steps[: self.index])
        typist, reasoner = self.names[rounds % 2], self.names[1 - rounds % 2]
        page.title = (
            f"Practice: {step.skill}"
            if _is_practice(step)
            else self.context.course.heading(step.lesson)
        )
        page.status = f"step {self.index + 1} of {len(self.steps)}"
        page.banner = f"{typist} types, {reasoner} reasons aloud"
        page.actions += ["back", "skip"]
        if (made := self._made) is not None:
            self._dress_prediction(page, made)
        page.banner = " · ".join(filter(None, (page.banner, self.countdown())))
        return None

    def _dress_prediction(self, page: Page, made: list[str]) -> None:
        subject = page.fields[0].label if page.fields else ""
        page.id += f"/secret/{len(made)}"
        page.entries = [Entry(entry.text, entry.value) for entry in page.entries]
        page.actions = [action for action in page.actions if action not in ("hint", "working")]
        page.fields, page.closed, page.feedback = [], len(made) == 2, list(self.activity.said)
        if len(made) < 2:
            name, other = self.names[len(made)], self.names[1 - len(made)]
            page.banner = f"{name} predicts while {other} looks away"
            page.fields, page.enter = [Field(SECRET, "Your prediction", "secret")], "commit"
            how = (
                f"Without working it out, estimate {subject}."
                if subject
                else "Type an option's number."
            )
            page.feedback = page.feedback or [
                Note(f"{how} It stays hidden until both are in.", "quiet")
            ]
            return
        agreed = _agree(*made)
        page.banner = (
            "You agree. Can each of you say why?"
            if agreed
            else "You differ. Try to convince each other"
        )
        page.feedback = [
            Note(text, "hint", name) for name, text in zip(self.names, made, strict=True)
        ]
        page.enter = "try it"

    def _recap(self, page: Page) -> None:
        asked = [self.journal.history(step.key) for step in self.steps if step.kind != "read"]
        marked = [events for events in asked if any(event.marks for event in events)]
        both = [made for made in self._predictions.values() if len(made) == 2]
        slips = [m.message for events in marked for e in events for m in e.misses if m.explanations]
        rows = [
            [
                "Steps done",
                f"{sum(any(e.done for e in events) for events in asked)} of {len(asked)}",
            ],
            [
                "Right first time",
                f"{sum(bool(mastery.outcome(events)) for events in marked)} of {len(marked)}",
            ],
            ["Predictions you shared", f"{sum(_agree(*made) for made in both)} of {len(both)}"],
            [
                "Help taken",
                plural(sum(e.kind == "hint" for events in asked for e in events), "hint"),
            ],
        ]
        page.blocks = [Prose("**What you did together**"), Grid(rows, header=False)]
        page.blocks += [
            Note(slip, "near", "To talk over")
            for slip in dict.fromkeys(s for s in slips if s.startswith("You"))
        ][:3]
        page.blocks.append(
            Note(
                "This work is on both your records. To see yours: tutor report --as NAME",
                "quiet",
            )
        )
        page.title, page.phase, page.closed, page.enter, page.actions = (
            "Recap",
            "",
            True,
            "finish",
            ["back"],
        )


def _agree(first: str, second: str) -> bool:
    with suppress(Unreadable):
        return math.isclose(read_number(first).value, read_number(second).value)
    return first.casefold() == second.casefold()


def _is_practice(step: Step) -> bool:
    return step.lesson.startswith("practice/")


def pair_steps(context: Context, target: str, short: bool) -> list[Step]:
    """A lesson from the step named, or rounds of a topic. A name that is both means the lesson."""
    course, name = context.course, target.lower()
    topic = name.removeprefix("practice/")
    if not name or (topic in course.topics and name not in course.ids):
        return [coded_problem(course, topic, context.seed, index) for index in range(ROUNDS)]
    try:
        steps, named = find_steps(course, target, short)
    except UserError as error:
        raise UserError(f"{error} The practice topics are: {', '.join(course.topics)}.") from None
    return steps[steps.index(named) :] if named in steps else steps
