"""A learner's record, to be read by a person."""

import re
import time
from collections.abc import Iterator, Sequence

from tutor.app.course.activities.base import cell, heading
from tutor.app.course.activities.experiment import on_data
from tutor.app.course.activities.explain import TICKED, WORDS
from tutor.app.course.activities.guess import REASON, SIDES
from tutor.app.course.activities.lock import final_table
from tutor.app.course.loader import Course
from tutor.app.course.page import CHOICE, without_claims
from tutor.app.course.practice import known_skills
from tutor.app.course.schema import Choice, Experiment, Explain, Step
from tutor.app.record.events import Event
from tutor.app.record.journal import Journal
from tutor.app.render.appearance import Appearance, printable
from tutor.app.render.lines import text_of
from tutor.engine.marking.catalogue import BY_ID
from tutor.protocol.errors import UserError
from tutor.protocol.names import METHODS, label
from tutor.protocol.numerals import plural, show
from tutor.protocol.problem import Problem
from tutor.protocol.requests.figures import Draw

TITLE = "# Learning record"
PRACTICE_SHOWN = 50


def text(words: str) -> str:
    """Anyone's words, so that they stay words in Markdown."""
    return re.sub(r"([\\`*_\[\]<>|&~#!$@]|(?<=\w):(?=//)|(?<=www)\.)", r"\\\1", printable(words))


def table(rows: Sequence[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(map(text, row))} |" for row in rows]
    return "\n".join([lines[0], "|" + " --- |" * len(rows[0]), *lines[1:]])


class Report:
    def __init__(self, course: Course, journal: Journal, appearance: Appearance) -> None:
        self.course, self.journal, self.appearance = course, journal, appearance

    def written(self) -> str:
        return "\n\n".join(self._parts()) + "\n"

    def _parts(self) -> Iterator[str]:
        journal = self.journal
        yield f"{TITLE}: {text(journal.name)}"
        if not (worked := [event for event in journal.events if event.kind != "open"]):
            yield "Nothing has been recorded yet."
            return
        first, last = (time.strftime("%Y-%m-%d", time.localtime(worked[i].at)) for i in (0, -1))
        yield f"Work from {first} to {last}. This record is formative, and its owner can edit it."
        by_lesson: dict[str, list[str]] = {id: [] for id in self.course.ids}
        for key in dict.fromkeys(event.step for event in worked if "/" in event.step):
            by_lesson.setdefault(key.partition("/")[0], []).append(key)
        for id, keys in by_lesson.items():
            if keys and id != "practice":
                yield from self._lesson(id, keys)
        if skills := [s for s in known_skills(self.course, journal).values() if s.tried]:
            rows = [
                [s.id, str(s.tried), str(s.streak), "yes" if s.mastered else "not yet"]
                for s in skills
            ]
            yield "## Practice"
            yield table([["skill", "problems", "right in a row", "mastered"], *rows])
        for key in by_lesson.get("practice", [])[-PRACTICE_SHOWN:]:
            events = journal.history(key)
            if any(event.answers for event in events):
                yield f"### {text(key.replace('/', ' '))}"
                yield from self._step(None, events)

    def _lesson(self, id: str, keys: list[str]) -> Iterator[str]:
        steps = {step.key: step for step in self.course.steps(id)} if id in self.course.ids else {}
        yield f"## {text(self.course.heading(id) if steps else id)}"
        done = (
            f"{sum(map(self.journal.is_done, steps))} of {len(steps)} steps done." if steps else ""
        )
        restarts = len(self.journal.history(id, "restart"))
        yield (
            done + f" Restarted {plural(restarts, 'time')}." * bool(restarts)
            or "From another course."
        )
        # Work on a step that has since left the course is still shown.
        for key in [key for key in steps if key in keys] + [
            key for key in keys if key not in steps
        ]:
            events = [event for event in self.journal.history(key) if event.kind != "open"]
            if body := list(self._step(steps.get(key), events)):
                yield f"### {text(key.partition('/')[2])}"
                if key in steps:
                    question = without_claims(steps[key].text).strip().replace("\n    ", "\n")
                    yield "\n".join(f"> {line}".rstrip() for line in question.splitlines())
                yield from body

    def _step(self, step: Step | None, events: list[Event]) -> Iterator[str]:
        trials = [event for event in events if event.kind == "trial"]
        if trials and trials[0].scene:
            yield from self._experiment(step, trials)
        elif trials:
            yield _guesses(events)
        if lines := [line for event in events for line in _told(step, event)]:
            yield "\n".join(f"- {line}" for line in lines)
        for lock in (event for event in events if event.kind == "lock"):
            when = (
                "The test score had been seen before this change."
                if lock.note
                else "It was locked before any test score was seen."
            )
            yield f"Choice: {text((lock.answers or {}).get(CHOICE, ''))}. **{when}**"
            yield table(final_table(lock))
        hints, partners = sum(e.kind == "hint" for e in events), {e.partner for e in events} - {""}
        remarks = [f"{plural(hints, 'hint')} taken."] * bool(hints)
        remarks += ["Skipped."] * (events[-1].kind == "skip")
        if remarks or (partners and not (step and step.kind == "read")):
            yield " ".join([*remarks, *(f"With {text(name)}." for name in sorted(partners))])

    def _experiment(self, step: Step | None, trials: list[Event]) -> Iterator[str]:
        columns = {
            c.value: heading(c)
            for c in (step.columns if step else ())
            if c.value not in ("rate", "updates")
        }
        columns.setdefault("final_loss", "loss")
        rows = [
            [
                str(number),
                _settings(trial.scene.problem),
                cell((trial.values or {}).get("updates", 0), 7),
            ]
            + [cell((trial.values or {}).get(name)) for name in columns]
            + ["yes" if trial.done else "not yet"]
            for number, trial in enumerate(trials, 1)
            if trial.scene
        ]
        yield table(
            [
                ["trial", "settings and budget", "updates made", *columns.values(), "step done"],
                *rows,
            ]
        )
        if isinstance(step, Experiment) and (scene := trials[-1].scene):
            from tutor.app.render.plots.pictures import picture
            from tutor.engine.server import answer

            try:
                figures = answer(Draw(on_data(scene, step.problem.data))).figures
            except UserError as error:
                figures = []
                yield f"No plot: {text(str(error))}"
            for figure in figures:
                lines = (
                    text_of(line).rstrip() for line in picture(figure, 64, 16, self.appearance)
                )
                yield "\n".join(["```text", *lines, "```"])


def _settings(p: Problem) -> str:
    weights = ", ".join(show(w, 4) for w in (p.w if isinstance(p.w, tuple) else (p.w,)))
    said = [f"w = {weights}", f"b = {show(p.b, 4)}"] if p.method != "exact" else ["exact"]
    if p.steps:
        size = f" of {p.batch_size}" if p.method == "minibatch" else ""
        rate = f" at η = {show(p.rate)}" if p.method != "coordinate" else ""
        said = [f"{METHODS[p.method]}{size}{rate}", f"budget {plural(p.steps, 'update')}"]
    said += [f"x times {show(p.scale)}"] * (p.scale != 1) + [f"degree {p.degree}"] * (p.degree > 1)
    return ", ".join(said + ["standardized"] * p.standardize + ["a point moved"] * bool(p.edits))


def _guesses(events: list[Event]) -> str:
    rows: list[list[str]] = []
    for event in events:
        values, answers = event.values or {}, event.answers or {}
        if event.kind == "trial":
            numbers = [cell(values.get(name, 0)) for name in ("w", "b", "loss")]
            rows.append([str(len(rows) + 1), *numbers, answers.get(REASON, ""), ""])
        elif rows and answers.keys() == set(SIDES):
            rows[-1][-1] = ", ".join(f"{side}: {answers[side]}" for side in SIDES)
    return table([["guess", "w", "b", "MSE", "reason", "the line looked"], *rows])


def _told(step: Step | None, event: Event) -> Iterator[str]:
    answers = event.answers or {}
    if event.problem:
        data, p = event.problem.data, event.problem
        yield text(f"Given x = {data.x}, y = {data.y}, w = {p.w}, b = {p.b}, η = {p.rate}")
    if event.kind not in ("answer", "cell"):
        return
    for name, mark in (event.marks or {}).items():
        given = " = ".join(filter(None, ("" if name == CHOICE else label(name), answers.get(name))))
        ids = mark.explanations[0] if mark.explanations else ()
        cause = "; ".join(BY_ID[id].cause for id in ids if id in BY_ID)
        yield f"{mark.verdict.capitalize()}: {text(given)}" + f" ({text(cause)})" * bool(cause)
    if "prediction" in answers:
        yield f"Predicted: {text(answers['prediction'])}"
    elif WORDS in answers:
        yield f"In their own words: {text(answers[WORDS])}"
    elif TICKED in answers:
        ticked = [point for point in answers[TICKED].split("\n") if point]
        of = f" of {len(step.points)}" if isinstance(step, Explain) else ""
        yield f"Key points ticked: {len(ticked)}{of}. {text('; '.join(ticked))}".rstrip()
    elif CHOICE in answers and not event.marks:
        yield f"Predicted: {text(answers[CHOICE])}"
        for option in step.options if isinstance(step, Choice) else ():
            yield from [f"What happened: {text(without_claims(option.text))}"] * option.right
