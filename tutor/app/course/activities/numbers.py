"""Working numbers out by hand, with the working table for when nothing explains a miss."""

from collections.abc import Iterable

from msgspec.structs import replace

from tutor.app.course.activities.base import Activity, Answers, Context
from tutor.app.course.activities.working import WorkingTable
from tutor.app.course.commands import Command
from tutor.app.course.page import TONES, Block, Field, Grid, Note, Page
from tutor.app.course.schema import Ask, Numbers
from tutor.app.record.events import Event
from tutor.protocol.answers import spread
from tutor.protocol.names import label
from tutor.protocol.problem import Mark, Problem, Verdict
from tutor.protocol.requests.marking import Describe, Description, Generate, MarkNumbers
from tutor.protocol.scene import Scene

Entered = dict[str, tuple[str, Mark]]


def entered(events: Iterable[Event]) -> Entered:
    """The latest text and mark of each field."""
    return {
        name: (text, event.marks[name])
        for event in events
        for name, text in (event.answers or {}).items()
        if event.marks and name in event.marks
    }


def given_blocks(description: Description) -> list[Block]:
    table: list[Block] = [Grid(description.table, header=False)] if description.table else []
    facts = "   ".join(fact.replace(" ", "\xa0") for fact in description.facts)
    return table + ([Note(facts, "hint")] if facts else [])


class NumbersActivity(Activity[Numbers]):
    def __init__(self, step: Numbers, context: Context) -> None:
        super().__init__(step, context)
        self.names = [ask.value for ask in step.asks]
        self.description = Description()
        self.working: WorkingTable | None = None

    @property
    def problem(self) -> Problem:
        drawn = self.events("problem") if self.step.generate else []
        return (drawn[-1].problem if drawn else None) or self.step.problem

    def _entered(self) -> Entered:
        # A pair may have done this step on other numbers than the learner did alone.
        drawn = self.events("problem")
        return entered(e for e in self.events("answer") if not drawn or e.at > drawn[-1].at)

    async def prepare(self) -> None:
        await super().prepare()
        if self.step.generate and not self.events("problem"):
            round_ = len(self.journal.history(self.step.lesson, "restart"))
            seed = f"{self.context.seed}/{self.step.key}/{round_}"
            problem = await self.engine.ask(Generate(self.step.problem, tuple(self.names), seed))
            if not self.events("problem"):
                self.record("problem", problem=problem)
        self.description = await self.engine.ask(Describe(self.problem, tuple(self.names)))

    def scene(self) -> Scene | None:
        scene = None if self.working else super().scene()
        if scene and self.step.generate:
            run = replace(self.problem, steps=scene.problem.steps)
            return replace(scene, problem=run, anchor=None) if self.events("problem") else None
        return scene

    def fill(self, page: Page) -> None:
        if self.description.worksheets and not self.done:
            name = "close the working" if self.working else "working"
            about = "Fill in the working as a table, which stops at the first wrong cell"
            page.commands.append(Command("working", name, self.toggle_working, "o", about, True))
        if self.working:
            return self.working.fill(page)
        if self.step.generate and self.step.view:
            page.panels = len(self.step.view.panels)
        if self.step.given:
            page.blocks += given_blocks(self.description)
        known = self._entered()
        for ask in self.step.asks:
            text, mark = known.get(ask.value, ("", None))
            page.fields.append(
                Field(ask.value, self._heading(ask), "number", text, mark.verdict if mark else None)
            )
        page.actions += ["working"] * bool(self.description.worksheets and not self.done)
        page.feedback = self._feedback(known)
        return None

    def _feedback(self, known: Entered) -> list[Block]:
        marks = [(ask, known[ask.value][1]) for ask in self.step.asks if ask.value in known]
        said: dict[tuple[Verdict, str], list[str]] = {}  # fields with one message share a line
        for ask, mark in marks:
            if message := mark.message:
                if mark.verdict == "wrong" and not mark.explanations:
                    message = f"{message} {self._way_forward(ask)}"
                said.setdefault((mark.verdict, message), []).append(self._heading(ask))
        blocks: list[Block] = [
            Note(message, TONES[verdict], ", ".join(labels))
            for (verdict, message), labels in said.items()
        ]
        if self.done and not self.step.after and not blocks:
            by_core = self.step.code and self.step.given
            blocks.append(
                Note("PyTorch gets the same." if by_core else "That is it.", "good", "Right")
            )
        return blocks

    def _heading(self, ask: Ask) -> str:
        return ask.label or label(ask.value, one_example=self.step.problem.method == "sgd")

    def _way_forward(self, ask: Ask) -> str:
        if ask.value in self.description.worksheets:
            key = "type :working" if self.context.plain else "ctrl+o"
            return f"Open the working ({key}), and we will find the place."
        return "Press ? for a hint."

    async def answer(self, answers: Answers) -> bool:
        if self.done:
            return True
        await self.ready()
        if self.working:
            return await self._answer_cell(self.working, answers)
        known, texts = self._entered(), spread(self.names, answers)
        settled = {n for n, (text, mark) in known.items() if mark.credited and texts.get(n) == text}
        if texts.keys() <= settled:
            return self.say("Type an answer first. The field is a calculator: 2*(3+4) is fine.")
        marks = await self.engine.ask(MarkNumbers(self.problem, self._earlier() | texts))
        fresh = {
            name: replace(marks[name], expected=None)
            for name in texts
            if name not in settled and marks[name].verdict != "unreadable"
        }
        # Pressing Enter on another field is not a second miss of this one.
        fresh = {
            name: mark for name, mark in fresh.items() if known.get(name) != (texts[name], mark)
        }
        final = {name: mark for name, (_, mark) in known.items()} | fresh
        unread = [name for name in texts if marks[name].verdict == "unreadable"]
        done = not unread and all(name in final and final[name].credited for name in self.names)
        if fresh:
            self.record("answer", answers={n: texts[n] for n in fresh}, marks=fresh, done=done)
        return self.say(marks[unread[0]].message) if unread else False

    def _earlier(self) -> dict[str, str]:
        """Answers from earlier steps on the same problem, which this one may be worked from."""
        course, found = self.context.course, dict[str, str]()
        for step in course.lesson(self.step.lesson).steps if self.step.lesson in course.ids else ():
            if step.id == self.step.id or self.step.generate:
                break
            if isinstance(step, Numbers) and step.problem == self.problem and not step.generate:
                known = entered(self.journal.current(step.key, "answer"))
                asked = {ask.value for ask in step.asks} - set(self.names)
                found |= {name: text for name, (text, _) in known.items() if name in asked}
        return found

    def _target(self, field: str) -> str:
        known = self._entered()
        open_ = [name for name in self.names if name not in known or not known[name][1].credited]
        return field if field in (open_ or self.names) else (open_ or self.names)[0]

    def ladder(self, field: str) -> tuple[str, list[str]]:
        if self.working:
            return self.working.cell, self.working.hints()
        ask = self.step.asks[self.names.index(self._target(field))]
        return ask.value, [*self.step.hints, *ask.hints, *self.description.hints[ask.value]]

    async def toggle_working(self, field: str = "") -> None:
        await self.ready()
        self.said, sheets = [], self.description.worksheets
        if self.working or self.done or not sheets:
            self.working = None
            return
        known = self._entered()
        wrong = [name for name in sheets if name in known and known[name][1].verdict == "wrong"]
        target = self._target(field)
        target = target if target in (wrong or sheets) else (wrong or list(sheets))[0]
        cells = await self.engine.ask(Describe(self.problem, tuple(sheets[target].cells)))
        self.record("hint", note="working")
        self.working = WorkingTable(target, sheets[target], self.description.facts, cells.hints)

    async def _answer_cell(self, working: WorkingTable, answers: Answers) -> bool:
        name, text = working.cell, answers.get(working.cell, "")
        marks = await self.engine.ask(MarkNumbers(self.problem, working.filled | {name: text}))
        if marks[name].verdict == "unreadable":
            return self.say(marks[name].message)
        self.record("cell", answers={name: text}, marks={name: replace(marks[name], expected=None)})
        working.take(text, marks[name])
        if working.finished:
            self.said, self.working = [working.conclusion()], None
        return False
