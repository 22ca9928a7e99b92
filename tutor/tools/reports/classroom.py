"""Sums up the records that a class handed in, to show what to teach again."""

import csv
import io
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from tutor.app.course.loader import Course
from tutor.app.course.page import Block, Grid, Note
from tutor.app.render.appearance import printable
from tutor.engine.marking.catalogue import BY_ID
from tutor.protocol.errors import UserError
from tutor.protocol.numerals import plural
from tutor.tools.reports import handin

SHOWN = 8


@dataclass
class Learner:
    name: str
    file: Path
    events: set[str]
    done: set[str] = field(default_factory=set)
    tried: set[str] = field(default_factory=set)
    misses: Counter[str] = field(default_factory=Counter)
    hints: Counter[str] = field(default_factory=Counter)
    mistakes: Counter[str] = field(default_factory=Counter)
    last: str = ""
    late: bool = False

    @classmethod
    def read(cls, file: Path) -> "Learner":
        record, _ = handin.read(file)
        learner = cls(printable(record.name)[:80], file, {event.id for event in record.events})
        for event in record.events:
            step = event.step
            if event.kind != "open":
                learner.tried.add(step)
            elif "/" in step:
                learner.last = step
            if event.done:
                learner.done.add(step)
            if event.kind == "hint":
                learner.hints[step] += 1
            learner.late |= event.kind == "lock" and bool(event.note)
            if event.marks and (misses := event.misses):
                learner.misses[step] += 1
                found = {id for mark in misses for ids in mark.explanations[:1] for id in ids}
                learner.mistakes.update(found & BY_ID.keys())
        return learner

    def repeats(self, other: "Learner") -> bool:
        """A name alone is no guide: on a shared account everyone may have the same one."""
        if self.name.casefold() == other.name.casefold():
            return not self.events or not self.events.isdisjoint(other.events)
        return bool(self.events) and self.events == other.events

    def stalled(self) -> set[str]:
        """Steps that were given up, or that took two misses or hints."""
        hard = {step for step, count in (self.misses + self.hints).items() if count >= 2}
        return hard | (self.tried - self.done)


def gather(files: Iterable[Path]) -> tuple[list[Learner], list[str]]:
    """The learners, and why each other file was skipped. Of two copies, the fuller one counts."""
    found, skipped = [], []
    for file in files:
        try:
            found.append(Learner.read(file))
        except UserError as error:
            skipped.append(str(error))
    kept: list[Learner] = []
    for learner in sorted(found, key=lambda learner: -len(learner.events)):
        if twin := next((other for other in kept if learner.repeats(other)), None):
            skipped.append(f"{learner.file}: this repeats the record in {twin.file}.")
        else:
            kept.append(learner)
    return sorted(kept, key=lambda learner: learner.name.casefold()), skipped


def _steps_by_outcome(course: Course, short: bool) -> dict[str, set[str]]:
    """Over the numbered lessons, so that optional ones do not count against anybody."""
    ids = [id for part in course.parts if part.numbered for id in part.lessons] or course.ids
    steps = [step for id in ids for step in course.steps(id, short)]
    found = {
        outcome: {s.key for s in steps if outcome in s.outcomes} for outcome in course.outcomes
    }
    return {outcome: keys for outcome, keys in found.items() if keys}


def summary(course: Course, learners: list[Learner], short: bool) -> list[Block]:
    outcomes = [["outcome", "steps done", "finished", "the learner can"]]
    for outcome, keys in _steps_by_outcome(course, short).items():
        shares = [len(keys & learner.done) / len(keys) for learner in learners]
        mean = f"{sum(shares) / len(shares):.0%}"
        outcomes.append([outcome, mean, str(shares.count(1)), course.outcomes[outcome]])
    stalls = Counter(
        step for learner in learners for step in learner.stalled() if course.step(step)
    )
    stall_rows = [
        [
            step,
            str(count),
            *(
                str(sum(held))
                for held in zip(
                    *(
                        (step in each.tried, each.last == step and step not in each.done)
                        for each in learners
                    ),
                    strict=True,
                )
            ),
        ]
        for step, count in sorted(stalls.items(), key=lambda item: (-item[1], item[0]))[:SHOWN]
    ]
    makers = Counter(id for learner in learners for id in learner.mistakes)
    mistake_rows = [
        [id, str(count), str(sum(each.mistakes[id] for each in learners)), BY_ID[id].cause]
        for id, count in sorted(makers.items(), key=lambda item: (-item[1], item[0]))[:SHOWN]
    ]
    return [
        Note(f"Progress of {plural(len(learners), 'learner')}, by outcome", "hint"),
        Grid(outcomes),
        Note("Where they stall: given up, or two or more misses and hints", "hint"),
        Grid([["step", "stalled", "tried", "stopped here"], *stall_rows])
        if stall_rows
        else Note("Nowhere."),
        Note("The commonest mistakes", "hint"),
        Grid([["mistake", "learners", "times", "what happens"], *mistake_rows])
        if mistake_rows
        else Note("None."),
    ]


def _inert(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    text = printable(text)
    return f"'{text}" if text.lstrip()[:1] in tuple("=+-@") else text


def as_csv(course: Course, learners: list[Learner], short: bool) -> str:
    outcomes, out = _steps_by_outcome(course, short), io.StringIO()
    # Every text is quoted, so that a semicolon in a name cannot start a cell in any locale.
    writer = csv.writer(out, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(
        [
            "name",
            "file",
            *map(_inert, outcomes),
            "steps done",
            "misses",
            "hints",
            "commonest mistake",
            "last step",
            "test seen before last change",
        ]
    )
    for each in learners:
        shares = [round(len(keys & each.done) / len(keys), 3) for keys in outcomes.values()]
        counts = [len(each.done), each.misses.total(), each.hints.total()]
        commonest = "".join(id for id, _ in each.mistakes.most_common(1))
        names = map(_inert, (each.name, each.file.name))
        writer.writerow(
            [*names, *shares, *counts, commonest, _inert(each.last), "yes" if each.late else "no"]
        )
    return out.getvalue()
