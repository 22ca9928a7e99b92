"""Turns keys into moves of the step machine. It holds what is open, and draws nothing."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from tutor.app.course import reference
from tutor.app.course.activities.base import Context
from tutor.app.course.activities.code import CodeActivity
from tutor.app.course.activities.experiment import ExperimentActivity
from tutor.app.course.activities.numbers import NumbersActivity
from tutor.app.course.explore import ExploreSession
from tutor.app.course.page import CHOICE, Note, Page, Prose
from tutor.app.course.pair import PairSession
from tutor.app.course.practice import PracticeSession, progress
from tutor.app.course.session import CourseSession, Session
from tutor.app.record.settings import Glyphs, Settings
from tutor.app.render.appearance import Appearance
from tutor.app.render.chrome import ACTIONS, hint_key_works
from tutor.app.render.form import Form
from tutor.app.tui import overlays
from tutor.app.tui.errands import Errands
from tutor.protocol.errors import UserError

_PAGE_KEYS = {"pageup": "pgup", "pagedown": "pgdn"}
_NEXT_PEN: dict[str, Glyphs] = {"braille": "blocks", "blocks": "ascii", "ascii": "braille"}
MOST_DRAFTS = 100


class Desk:
    def __init__(
        self, context: Context, session: Session, settings: Settings, folder: Path
    ) -> None:
        self.context, self.session, self.settings, self._folder = context, session, settings, folder
        self.appearance = Appearance.of(settings)
        self.errands = Errands(context.engine)
        self.overlay: Page | None = None
        self.scroll: int | None = None
        self.enlarged: int | None = None
        self.quitting = False
        self.edit: Callable[[CodeActivity], None] = lambda activity: None
        self._short = isinstance(session, CourseSession) and session.short
        self._forms: dict[str, Form] = {}
        self._form: Form | None = None
        self._keys_pressed = 0

    def form(self) -> Form:
        """The page that is showing, with what has been typed on it."""
        page = self.overlay or self._step_page()
        form = self._forms.pop(page.id, None) or Form(page)
        form.sync(page)
        self._forms[page.id] = form  # last, so that the oldest draft is the first to go
        if len(self._forms) > MOST_DRAFTS:
            del self._forms[next(iter(self._forms))]
        if form is not self._form:
            self._form, self.scroll, self.enlarged = form, None, None
        return form

    def _step_page(self) -> Page:
        page = self.session.page()
        page.actions += ["large"] * bool(page.panels) + ["glossary"]
        if self.errands.slow:
            page.feedback = [Note("One moment: PyTorch is working. You can keep typing.", "quiet")]
        return page

    def _open(self, page: Page | None) -> None:
        self._forms.pop(page.id if page else "", None)
        self.overlay = page

    async def press(self, key: str, character: str | None) -> None:
        self._keys_pressed += 1
        try:
            form = self.form()
            if self.overlay:
                await self._press_on_overlay(form, key, character)
            else:
                await self._press_on_step(form, key, character)
        except UserError as error:  # such as a lesson file that cannot be read
            self._open(overlays.reader("Something is wrong", [Note(str(error), "near")]))

    async def _press_on_step(self, form: Form, key: str, character: str | None) -> None:
        activity, page = self.session.activity, form.page
        if (
            key in ("escape", "enter")
            and self.enlarged is not None
            and not (page.live and form.field)
        ):
            self.enlarged = None
        elif key == "escape" and page.live and form.field:
            form.settle()
        elif key == "escape":
            self.show_menu()
        elif key == "enter":
            await self._enter(form)
        elif action := self._action(form, key, character):
            await self._act(action, form)
        elif form.press(key, character):
            self.enlarged = self.enlarged if page.live else None
        elif isinstance(activity, ExperimentActivity) and activity.press(key):
            pass
        elif character == "q":
            self.quitting = True

    def _action(self, form: Form, key: str, character: str | None) -> str | None:
        if character == "?":
            wanted = "?" if hint_key_works(form) else ""
        elif key.startswith("ctrl+") or not (form.typing and character):
            wanted = _PAGE_KEYS.get(key) or key.removeprefix("ctrl+")
        else:
            return None
        found = next((name for name in form.page.actions if ACTIONS[name].key == wanted), None)
        return found or ("help" if wanted in ("?", "f1") else None)

    async def _enter(self, form: Form) -> None:
        page, session = form.page, self.session
        form.spread_pair()
        one_by_one = page.enter == "check" and form.typing
        if not page.live and not one_by_one and form.advance():
            return
        answers, pressed = form.answers(), self._keys_pressed

        async def submit() -> None:
            if session.page().id != page.id:
                return  # an earlier Enter, still waiting for the core, has moved things on
            await session.enter(answers)
            await self._moved()
            now = session.page()
            if now.id == page.id:
                form.sync(now)
                if pressed == self._keys_pressed and not (page.live and session.activity.said):
                    form.settle()
            elif page.fields:
                self._forms.pop(page.id, None)

        if not await self.errands.run(submit) and one_by_one:
            form.advance()

    async def _moved(self) -> None:
        self.scroll = None
        if self.session.finished:
            self.session.finished = False
            if isinstance(self.session, PairSession):
                self.quitting = True
            else:
                self.show_menu()
                if self.overlay:
                    self.overlay.banner = (
                        "That was the last step. Open any lesson, or p to practise."
                    )

    async def _act(self, action: str, form: Form) -> None:
        session, activity, course = self.session, self.session.activity, self.context.course
        field = form.field.name if form.field else ""
        if action == "hint":
            await self.errands.run(lambda: activity.hint(field))
        elif action in ("working", "answers") and isinstance(activity, NumbersActivity):
            await self.errands.run(lambda: activity.toggle_working(field))
        elif action in ("back", "skip"):
            await (session.back() if action == "back" else session.skip())
            await self._moved()
        elif action in ("bridge", "return") and isinstance(session, CourseSession):
            session.cross_bridge()
        elif action == "edit" and isinstance(activity, CodeActivity):
            self.edit(activity)
        elif action == "large":
            following = 0 if self.enlarged is None else self.enlarged + 1
            self.enlarged = following if following < form.page.panels else None
        elif action == "glossary":
            self._open(overlays.reader("Glossary and formulas", reference.glossary(course)))
        elif action == "code":
            self._open(overlays.reader("In PyTorch", reference.code_view(activity.step.code)))
        elif action == "progress":
            self._open(overlays.reader("Your skills", progress(course, self.context.journal)))
        elif action == "help":
            self._open(overlays.reader("Help", [Prose(overlays.HELP)]))

    def show_menu(self, lesson: str = "") -> None:
        if isinstance(self.session, PairSession):
            return self._open(overlays.pause_menu())
        lesson = lesson or self.session.activity.step.lesson
        return self._open(
            overlays.menu(self.context.course, self.context.journal, self._short, lesson)
        )

    async def _press_on_overlay(self, form: Form, key: str, character: str | None) -> None:
        page, chosen = form.page, form.answers().get(CHOICE, "")
        course, journal = self.context.course, self.context.journal
        if key == "escape" or (page.id == "reader" and key in ("enter", "q")):
            self._open(None)
        elif key == "enter":
            self._choose(page.id, chosen)
        elif key in ("pageup", "pagedown") and page.entries:
            moved = form.cursor + (10 if key == "pagedown" else -10)
            form.cursor = max(0, min(moved, len(page.entries) - 1))
        elif form.press(key, character):
            pass
        elif key == "left" and page.id == "steps":
            self.show_menu(chosen.partition("/")[0])
        elif key == "right" and page.id == "menu":
            self._open(overlays.step_list(course, journal, self._short, chosen))
        elif key == "x" and page.id == "menu":
            self._open(overlays.confirm_restart(course, chosen))
        elif character and page.id in ("menu", "pause"):
            await self._menu_letter(character, page.id == "menu")

    def _choose(self, overlay: str, chosen: str) -> None:
        self._open(None)
        self.quitting = overlay == "pause" and chosen == "quit"
        if chosen and overlay != "pause":
            self.session = CourseSession(self.context, chosen, self._short)
            if overlay == "restart":
                self.session.restart()
                self._forms.clear()

    async def _menu_letter(self, letter: str, alone: bool) -> None:
        if letter == "q":
            self.quitting = True
        elif letter in "dc":
            if letter == "d":
                self.settings.glyphs = _NEXT_PEN[self.appearance.pen]
            else:
                self.settings.theme = "light" if self.appearance.theme == "dark" else "dark"
            self.settings.save(self._folder)
            self.appearance = Appearance.of(self.settings)
            self._open(None)
        elif letter in "pe" and alone:
            self.session = (PracticeSession if letter == "p" else ExploreSession)(self.context)
            self._open(None)
        else:
            keys = {ACTIONS[name].key: name for name in self._step_page().actions}
            keys |= {"b": "back", "n": "skip", "?": "help", "h": "hint"} | (
                {"s": "progress"} if alone else {}
            )
            if letter in keys:
                self._open(None)
                await self._act(keys[letter], self.form())

    def beat(self) -> float | None:
        """How soon the page changes by itself. None while nothing is going on, to stay idle."""
        activity = self.session.activity
        if isinstance(activity, ExperimentActivity) and activity.live.playing and not self.overlay:
            return 0.1
        if isinstance(activity, CodeActivity):
            return 0.05
        timed = isinstance(self.session, PairSession) and self.session.countdown().endswith("left")
        return 0.5 if timed else None

    def tick(self) -> bool:
        """Whether anything may look different now."""
        activity = self.session.activity
        if isinstance(activity, ExperimentActivity) and activity.live.playing:
            activity.tick()
        return activity.stale or not isinstance(activity, CodeActivity)

    async def catch_up(self, repaint: Callable[[], None]) -> None:
        """Fetch until the page is current. Only the newest scene is ever asked for."""
        while self.session.activity.stale:
            await self.session.activity.update()
            repaint()
            await asyncio.sleep(0)
