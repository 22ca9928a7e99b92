"""The plain front end: lines of question and answer, for screen readers and pipes."""

import getpass
import re
import shutil
import sys
from collections.abc import Sequence

from tutor.app.course import reference
from tutor.app.course.activities.base import Context
from tutor.app.course.activities.code import CodeActivity
from tutor.app.course.activities.experiment import ExperimentActivity
from tutor.app.course.activities.numbers import NumbersActivity
from tutor.app.course.contents import lesson_entries
from tutor.app.course.page import CHOICE, Block, Note, Page, Prose
from tutor.app.course.practice import progress
from tutor.app.course.session import CourseSession, Session
from tutor.app.render.appearance import Appearance
from tutor.app.render.lines import text_of
from tutor.app.render.typeset import typeset
from tutor.protocol.errors import UserError

HELP = """
Type an answer and press Enter. At any prompt you can also type:

- `?` for a hint, and `:working` to fill in the working as a table
- `:skip`, `:back`, `:again` (repeat this step), `:menu`, `:go LESSON`, `:restart`
- `:glossary`, `:code`, `:refresher`, `:skills`, `:help`, `:quit`
"""
_SPOKEN = {"right": "right", "follows": "credited", "close": "close", "wrong": "not yet"}
_ARROWS = {"←↑↓→": "left right up down", "←→": "left right", "space": "play"}


class _Command(Exception):
    """Something other than an answer was typed."""


class Plain:
    def __init__(self, context: Context, session: Session, appearance: Appearance) -> None:
        self.context, self.session, self.appearance = context, session, appearance
        self._page_id = self._field = ""
        self._told: list[Block] = []

    async def run(self) -> None:
        while not self.session.finished:
            while self.session.activity.stale:
                await self.session.activity.update()
            page = self.session.page()
            self._tell(page)
            try:
                if (answers := self._ask(page)) is not None:
                    await self._enter(page, answers)
            except EOFError:
                return print()
            except _Command as typed:
                if str(typed) in ("quit", "q", "exit"):
                    return None
                await self._obey(*str(typed).partition(" ")[::2])
        return None

    async def _enter(self, page: Page, answers: dict[str, str]) -> None:
        activity = self.session.activity
        await self.session.enter(answers)
        if activity is self.session.activity:
            now = self.session.page()
            self._told = [block for block in self._told if block not in now.feedback]
            asked = {
                field.name for field in page.fields if field.verdict not in ("right", "follows")
            }
            marked = [f for f in now.fields if f.verdict and f.name in asked and f.value]
            self._say([Note(f"{f.label}: {_SPOKEN[f.verdict or '']}") for f in marked])

    def _say(self, blocks: Sequence[Block]) -> None:
        width = min(shutil.get_terminal_size().columns, 100) - 1
        for block in blocks:
            for line in typeset([block], width, self.appearance):
                print(text_of(line).rstrip())

    def _tell(self, page: Page) -> None:
        """A page is told once, and after that only what changes on it."""
        if page.id != self._page_id:
            print()
            self._page_id, self._told = page.id, []
        title = ", ".join(
            filter(None, (page.title, page.status.replace("●", "+").replace("○", "-"), page.phase))
        )
        blocks: list[Block] = [
            Note(f"== {title}"),
            *(Note(t) for t in (page.notice, page.banner) if t),
        ]
        blocks += page.blocks
        if isinstance(self.session.activity, CodeActivity):
            blocks.append(
                Note("Plain mode has no editor: save the file in yours, then press Enter.")
            )
        blocks += [Note(figure.summary, lead="Plot") for figure in page.figures]
        blocks += [Note(line) for line in page.readout]
        if not page.closed or not self._told:
            blocks += [Prose(f"{n}. {entry.text}") for n, entry in enumerate(page.entries, 1)]
        picks = next((field.options for field in page.fields if field.kind == "pick"), ())
        blocks += [Note("  ".join(f"{n}. {o}" for n, o in enumerate(picks, 1)))] * bool(picks)
        if page.live:
            keys = "; ".join(f"{_ARROWS.get(key, key)}: {name}" for key, name in page.controls)
            values = ", ".join(f"{field.name}={field.value}" for field in page.fields)
            blocks += [Note(t, lead=lead) for lead, t in (("Type", keys), ("Or set", values)) if t]
        blocks += page.feedback
        self._say([block for block in blocks if block not in self._told])
        self._told = blocks

    def _read(self, prompt: str, secret: bool = False) -> str:
        prompt = self.appearance.text(f"{prompt}> ")
        text = (getpass.getpass(prompt) if secret and sys.stdin.isatty() else input(prompt)).strip()
        if not sys.stdin.isatty():
            print("" if secret else self.appearance.text(text[:200]))
        if text == "?" or text.startswith(":"):
            raise _Command(text.removeprefix(":").strip())
        return text.encode(errors="replace").decode()[:2000]

    def _ask(self, page: Page) -> dict[str, str] | None:
        if page.live:
            return self._steer(page)
        if page.closed or not (page.fields or page.entries):
            self._read(f"Enter: {page.enter}")
            return {}
        if not page.fields:
            typed = self._read("Numbers of your points" if page.ticks else "Number")
            values = [entry.value for entry in page.entries]
            chosen = [_numbered(values, word) for word in typed.replace(",", " ").split()]
            return {CHOICE: "\n".join(filter(None, chosen))}
        answers = {field.name: field.value for field in page.fields}
        for field in (field for field in page.fields if field.verdict not in ("right", "follows")):
            self._field = field.name
            text = self._read(field.label, field.kind == "secret")
            if not text and field.value and field.kind == "number":
                continue  # leave a missed answer for now, and work on from it
            answers[field.name] = _numbered(field.options, text) if field.options else text
            if field.kind == "number" and (page.enter == "check" or not text):
                break
        return answers

    def _steer(self, page: Page) -> dict[str, str] | None:
        activity, typed = (
            self.session.activity,
            self._read(f"Keys, name=value, or Enter: {page.enter}"),
        )
        if not typed or "=" in typed:
            settings = re.findall(r"(\w+)\s*=\s*(.*?)[\s,]*(?=\w+\s*=|$)", typed)
            if unknown := {name for name, _ in settings} - {field.name for field in page.fields}:
                self._say([Note(f"There is no setting called {unknown.pop()}.")])
                return None
            answers = dict(settings)
            if (
                typed
                or not isinstance(activity, ExperimentActivity)
                or activity.live.touched
                or activity.done
            ):
                return answers
            typed = "play" if "play" in activity.step.controls else ""
        assert isinstance(activity, ExperimentActivity)
        for key in typed.split():
            if not activity.press("space" if key == "play" else key):
                self._say([Note(f"“{key}” does nothing here.")])
            while activity.live.playing and activity.frame:
                activity.live.tick(activity.frame)
        return None if typed else {}

    async def _obey(self, word: str, rest: str) -> None:
        session, activity, course = self.session, self.session.activity, self.context.course
        try:
            if word in ("?", "hint"):
                await activity.hint(self._field)
                self._told = [block for block in self._told if block not in activity.said]
            elif word == "working" and isinstance(activity, NumbersActivity):
                await activity.toggle_working(self._field)
            elif word in ("skip", "back"):
                await (session.skip() if word == "skip" else session.back())
            elif word == "again":
                self._page_id = ""
            elif word == "glossary":
                self._say(reference.glossary(course))
            elif word == "code" and activity.step.code:
                self._say(reference.code_view(activity.step.code))
            elif word == "skills":
                self._say(progress(course, self.context.journal))
            elif isinstance(session, CourseSession) and word in (
                "menu",
                "go",
                "restart",
                "refresher",
            ):
                self._navigate(session, word, rest)
            else:
                self._say([Prose(HELP)])
        except UserError as error:
            self._say([Note(str(error))])

    def _navigate(self, session: CourseSession, word: str, rest: str) -> None:
        if word == "go" and rest:
            session.open(rest)
        elif word == "refresher":
            session.cross_bridge()
        elif word == "restart" and rest == "yes":
            session.restart()
            self._page_id = ""
        elif word == "restart":
            self._say(
                [Note("Old answers stay on record. To start this lesson again, type :restart yes")]
            )
        else:
            entries = lesson_entries(session.course, self.context.journal, session.short)
            self._say(
                [Note(f"{e.text}: {e.aside.split()[-1]} done. :go {e.value}") for e in entries]
            )


def _numbered(options: Sequence[str], text: str) -> str:
    """An option, by its number or its words."""
    named = {str(n): option for n, option in enumerate(options, 1)} | {
        o.lower(): o for o in options
    }
    return named.get(text.lower(), "")
