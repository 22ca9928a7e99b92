"""One question on the projector: how many have answered, and then what they said."""

from collections import Counter
from typing import Any, Literal

from msgspec.structs import replace

from tutor.app.course.activities import activity_for
from tutor.app.course.activities.base import Activity, Context
from tutor.app.course.activities.choice import ChoiceActivity
from tutor.app.course.activities.numbers import NumbersActivity, given_blocks
from tutor.app.course.bars import Bar, Bars
from tutor.app.course.commands import Popup
from tutor.app.course.exercise import is_practice
from tutor.app.course.loader import lock_before
from tutor.app.course.page import Block, Note, Page, Prose, Tone
from tutor.app.course.practice import practice_activity
from tutor.app.course.schema import Step
from tutor.app.room.class_state import Watcher
from tutor.app.room.tally import Tally
from tutor.protocol.mistakes import MISTAKES
from tutor.protocol.scene import Scene

Shown = Literal["question", "results", "answer"]
MISTAKES_SHOWN = 4


def share_bar(label: str, count: int, total: int, tone: Tone = "hint") -> Bar:
    return Bar(label, count / total if total else 0, f"{count:>{len(str(total))}} of {total}", tone)


class QuestionResults(Activity[Step]):
    def __init__(self, step: Step, context: Context, watcher: Watcher) -> None:
        super().__init__(step, context)
        self.watcher = watcher
        self.shown: Shown = "question"
        if lock := lock_before(context.course, step):  # which would seal it
            context.journal.record("lock", lock.key, done=True)
        # The question as learners have it, with the same numbers and order of options.
        self.asked: Activity[Any] = (practice_activity if is_practice(step) else activity_for)(
            step, context
        )

    @property
    def tally(self) -> Tally:
        return self.watcher.state.tally(self.step)

    @property
    def has_answer(self) -> bool:
        if isinstance(self.asked, ChoiceActivity):
            return any(option.right for option in self.asked.step.options)
        return isinstance(self.asked, NumbersActivity) or self._has_lines

    @property
    def _has_lines(self) -> bool:
        return self.step.kind == "guess" or bool(self.tally.guesses)

    async def prepare(self) -> None:
        if isinstance(self.asked, ChoiceActivity | NumbersActivity):
            await self.asked.ready()

    def scene(self) -> Scene | None:
        if self.shown == "question":
            return self.asked.scene() if self.step.kind not in ("code", "lock") else None
        if not self._has_lines:
            is_answer = self.shown == "answer" and isinstance(self.asked, ChoiceActivity)
            return self.step.reveal if is_answer else None
        guesses = tuple(sorted(self.tally.guesses.values()))
        problem = replace(self.step.problem, steps=0, label="")
        panels = ("data", "map" if problem.bias else "slice-w")
        show = ("exact",) if self.shown == "answer" else ()
        return Scene(problem, panels=panels, show=show, guesses=guesses)  # type: ignore[arg-type]

    def page(self) -> Page:
        scene = self.scene()
        page = Page(f"{self.step.key}/{self.shown}", closed=True)
        page.panels = len(scene.panels) if scene else 0
        page.figures = self.frame.figures if self.frame and scene else []
        if self.shown == "question":
            page.blocks = self._question()
        elif self._has_lines:
            page.blocks = [self._about_lines()]
        elif isinstance(self.asked, ChoiceActivity):
            page.blocks = [self._last_paragraph(), *self._split(self.asked)]
        elif self.shown == "answer" and isinstance(self.asked, NumbersActivity):
            page.blocks = [self._last_paragraph(), *self._working(self.asked)]
        else:
            page.blocks = [self._last_paragraph(), *self._outcome()]
        page.feedback = self.said
        return page

    def _question(self) -> list[Block]:
        blocks: list[Block] = [Prose(self.asked.step.text)]
        if isinstance(self.asked, ChoiceActivity | NumbersActivity):
            blocks = self.asked.page().blocks
        if isinstance(self.asked, ChoiceActivity) and self._prepared:
            options = enumerate(self.asked.options, 1)
            blocks.append(Prose("\n".join(f"{number}. {text}" for number, text in options)))
        started = len(self.watcher.state.learners)
        return [*blocks, Bars.of([share_bar("Answered", self.tally.learners, started)])]

    def _last_paragraph(self) -> Block:
        """The question without what led up to it, so that the results have the room."""
        return Prose(self.asked.step.text.strip("\n").rpartition("\n\n")[2])

    def _about_lines(self) -> Block:
        count = len(self.tally.guesses)
        lines = "One line so far" if count == 1 else f"Our {count} lines"
        return Note(f"{lines}. On the plot of the loss, each line is a single point.")

    def _split(self, asked: ChoiceActivity) -> list[Block]:
        tally, bars = self.tally, []
        for number, (text, option) in enumerate(asked.options.items(), 1):
            is_marked = self.shown == "answer" and option.right
            label = f"{number}. {text}{' ✓' if is_marked else ''}"
            tone: Tone = "good" if is_marked else "hint"
            if tally.second_votes:
                bars.append(_vote_bar(label, tally.first_votes, text, "quiet", " before"))
                bars.append(_vote_bar("", tally.last_votes, text, tone, " after"))
            else:
                bars.append(_vote_bar(label, tally.first_votes, text, tone, ""))
        blocks: list[Block] = [Bars.of(bars)]
        if self.shown == "results" and tally.second_votes:
            blocks.append(Note("Before and after talking it over.", "quiet"))
        if self.shown == "answer":
            blocks += [
                Prose(o.reply, "good", "Why") for o in asked.step.options if o.right and o.reply
            ]
        return blocks

    def _outcome(self) -> list[Block]:
        tally, started = self.tally, len(self.watcher.state.learners)
        if not tally.is_question:
            return [Bars.of([share_bar("Done", tally.done, started, "good")])]
        later = max(0, tally.unaided - tally.right_first_time)
        bars = [
            share_bar("Right first time", tally.right_first_time, started, "good"),
            share_bar("Right in the end, unaided", later, started),
            share_bar("Right with the solution", tally.done - tally.unaided, started, "near"),
            share_bar("Not there yet", started - tally.done, started, "quiet"),
        ]
        slips = [
            Bar(f"{number}. {_named(wrong)}", count / started, str(count), "bad")
            for number, (wrong, count) in enumerate(self.common_mistakes().items(), 1)
        ]
        if not slips:
            return [Bars.of(bars)]
        return [
            Bars.of(bars, spaced=False),
            Prose("**The commonest mistakes**"),
            Bars.of(slips, spaced=False),
        ]

    def common_mistakes(self) -> dict[str, int]:
        """Something that one learner typed is never projected: it could be anything."""
        if isinstance(self.asked, ChoiceActivity):
            return {}
        common = [(w, count) for w, count in self.tally.wrong.items() if w in MISTAKES or count > 1]
        return dict(common[:MISTAKES_SHOWN])

    def _working(self, asked: NumbersActivity) -> list[Block]:
        if not self._prepared:
            return []
        given = given_blocks(asked.description) if asked.step.given else []
        if not asked.description.lines:
            return given + [Prose(asked.ladder(name)[1][-1], "good") for name in asked.names]
        # A line may break between two cells' sums, but not inside one.
        rows = [
            ",  ".join(p.replace(" ", "\xa0") for p in line.parts)
            for line in asked.description.lines
        ]
        return [*given, Prose("\n".join(f"    {row}" for row in rows))]

    async def worked_example(self, wrong: str) -> Popup:
        """A mistake, the question that leads out of it, and the working done rightly."""
        await self.ready()
        blocks: list[Block] = []
        if mistake := MISTAKES.get(wrong):
            made = self.tally.examples.get(wrong)
            gives = f"It gives {made.most_common(1)[0][0]}. " if made else ""
            blocks.append(Prose(gives + mistake.question, "near", "Ask the class"))
        if isinstance(self.asked, NumbersActivity):
            blocks += self._working(self.asked)
        elif hints := self.asked.ladder("")[1]:
            blocks.append(Prose(hints[-1], "good", "Solution"))
        return Popup(_named(wrong), blocks)


def _named(wrong: str) -> str:
    return MISTAKES[wrong].description.rstrip(".") if wrong in MISTAKES else f"“{wrong}”"


def _vote_bar(label: str, votes: Counter[str], option: str, tone: Tone, when: str) -> Bar:
    share = votes[option] / votes.total() if votes else 0
    return Bar(label, share, f"{votes[option]:>3} {share:>4.0%}{when}", tone)
