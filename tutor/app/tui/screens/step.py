"""The main screen. It shows the navigator's page, and turns keys into its commands."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.timer import Timer
from textual.widgets import OptionList

from tutor.app.course.commands import Command, Shown
from tutor.app.course.navigator import Navigator
from tutor.app.course.page import Drag, Note, Page
from tutor.app.tui import keys
from tutor.app.tui.base import QUIT_KEYS, BaseApp
from tutor.app.tui.widgets.footer import KeyBar
from tutor.app.tui.widgets.page_view import PageView
from tutor.app.tui.widgets.plot import PlotView

# How long a page waits for its picture, so that the two are painted together.
PICTURE_SECONDS = 0.04
# Work that takes longer than this is slow: the learner is told, and an outdated fetch is dropped.
SLOW_SECONDS = 0.25
_NEVER_WAIT = ("escape", "ctrl+p", "ctrl+z", *QUIT_KEYS)


class StepScreen(Screen[None]):
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "enter", priority=True),
        Binding("escape", "escape", priority=True),
        Binding("tab", "move(1)"),
        Binding("shift+tab", "move(-1)"),
    ]
    app: BaseApp

    def __init__(
        self, navigator: Navigator, app_commands: list[Command], open_over: Callable[[Shown], None]
    ) -> None:
        super().__init__()
        self._open_over = open_over
        self.navigator, self.view = navigator, PageView()
        self._app_commands = {command.name: command for command in app_commands}
        self._footer = KeyBar("footer")
        self._work: asyncio.Task[None] | None = None  # an answer or a command, being carried out
        self.is_slow = self._has_begun = False
        self._fetch: asyncio.Task[None] | None = None
        self._fetch_began = 0.0
        self._beat: Timer | None = None

    def compose(self) -> ComposeResult:
        yield self.view
        yield self._footer

    @property
    def page(self) -> Page:
        return self.view.page

    # Keeping the page current

    async def show(self) -> None:
        if self._work and self._work is not asyncio.current_task():
            return  # a verdict must not show before its answer is on disk
        await self.view.show(self.navigator.page(), self.app.appearance)
        self._show_keys()
        if not self._beat and (seconds := self.navigator.beat()):
            self._beat = self.set_timer(seconds, self._tick)

    async def catch_up(self) -> None:
        """Show the page, and fetch whatever it lacks. Only the newest scene is ever asked for."""
        if self._has_begun and self.navigator.stale and not self._fetch:
            self._fetch = self.app.start(self._fetch_until_current())
            if self.navigator.context.engine.ready and len(self.app.key_queue.waiting) <= 1:
                await asyncio.wait([self._fetch], timeout=PICTURE_SECONDS)
        await self.show()

    async def _fetch_until_current(self) -> None:
        while self.navigator.stale:
            self._fetch_began = asyncio.get_running_loop().time()
            await self.navigator.update()
            await asyncio.shield(self.show())
        self._fetch = None

    def _drop_outdated_fetch(self) -> None:
        """The last page's requests, or a long run for settings that have since been changed."""
        if not self._fetch:
            return
        page = self.navigator.page()
        slow = asyncio.get_running_loop().time() - self._fetch_began > SLOW_SECONDS
        changed = page.live and slow and self.navigator.context.engine.ready
        if changed or page.id != self.page.id:
            self._fetch.cancel()
            self._fetch = None

    def _tick(self) -> None:
        self._beat = None
        if not self.is_active:
            return  # time stands still under a menu, until `on_screen_resume`
        if seconds := self.navigator.beat():
            self._beat = self.set_timer(seconds, self._tick)
        if not self._work and self.navigator.tick():
            self.app.start(self.catch_up())

    async def on_mount(self) -> None:
        await self.show()

    async def begin(self) -> None:
        """Fetching begins only once the first page's text is on the screen."""
        self._has_begun = True
        await self.catch_up()
        await asyncio.sleep(0)  # a picture that was kept comes at once

    def on_screen_resume(self) -> None:
        self.app.start(self.catch_up())

    async def on_resize(self) -> None:
        await self.view.show(self.page, self.app.appearance)
        self._show_keys()

    # Carrying things out

    def perform(self, action: Callable[[], Awaitable[Shown]]) -> None:
        """After any earlier action. Keys wait meanwhile, since it decides what they will mean."""
        earlier = self._work

        async def in_turn() -> None:
            if earlier:
                await earlier
            timer = self.set_timer(SLOW_SECONDS, self._become_slow)
            shown = await action()
            timer.stop()
            self.is_slow = False
            if shown:
                self._open_over(shown)
            if self._work is asyncio.current_task():
                self._drop_outdated_fetch()
                await self.catch_up()
            if self._work is asyncio.current_task():
                self._work = None

        self._work = self.app.start(in_turn())

    async def finish_work(self) -> None:
        while self._work:
            await asyncio.wait([self._work])

    async def wait_for_turn(self, event: events.Event) -> None:
        key = event.key if isinstance(event, events.Key) else ""
        if isinstance(event, events.MouseEvent) or key in _NEVER_WAIT:
            if self._work and not self.is_slow:  # quick work comes first, as it was asked for first
                await asyncio.wait([self._work], timeout=SLOW_SECONDS)
            return
        await self.finish_work()
        if (
            self._fetch
            and self.is_active
            and keys.needs_fetch(key, self._command_for(key), self.page)
        ):
            timer = self.set_timer(SLOW_SECONDS, self._become_slow)
            await asyncio.wait([self._fetch])
            timer.stop()
            self.is_slow = False
            await self.show()

    def _become_slow(self) -> None:
        self.is_slow = True
        self.show_typed_ahead()

    def show_typed_ahead(self) -> None:
        if not self.is_slow:
            return
        loaded = self.navigator.context.engine.ready
        text = "One moment." if loaded else "One moment: PyTorch is loading."
        typed = keys.spelled_out(self.app.key_queue.waiting)
        self.view.say(Note(f"{text} Next: {typed}" if typed else f"{text} Keep typing.", "quiet"))

    def run_command(self, command: Command) -> None:
        if command in self._app_commands.values():
            command.run("")
            return
        field = self.view.form.field
        self.perform(lambda: self.navigator.run(command, field.name if field else ""))

    # Keys and the mouse

    def commands(self) -> list[Command]:
        commands = list(self.page.commands)
        if self.page.panels:
            about = "Each plot in turn, as large as the window"
            commands.append(Command("large", "large plot", self._enlarge, "l", about))
        return [*commands, *self._app_commands.values()]

    def _command_for(self, key: str) -> Command | None:
        form = self.view.form
        if keys.is_for_the_field(key, form):
            return None
        return keys.command_for(key, self.commands(), in_field=form.field is not None)

    def _show_keys(self) -> None:
        view, appearance = self.view, self.app.appearance
        footer, controls = keys.hints(
            self.page, self.commands(), view.form, self.app.size.width, appearance
        )
        self._footer.show_keys(footer, appearance)
        view.controls.show_keys(controls, appearance)

    def on_descendant_focus(self) -> None:
        self._show_keys()

    def on_key(self, event: events.Key) -> None:
        """Keys come here when no field has taken them as text."""
        form, body = self.view.form, self.view.body
        if command := self._command_for(event.key):
            self.run_command(command)
        elif event.key == "question_mark":  # there is no hint here
            self.run_command(self._app_commands["help"])
        elif rows := keys.rows_to_scroll(event.key, self.page):
            body.scroll_relative(y=rows, animate=False)
        elif event.key in ("up", "down") and form.focused_name:
            way = 1 if event.key == "down" else -1
            can_scroll = body.scroll_y < body.max_scroll_y if way > 0 else body.scroll_y > 0
            if can_scroll and form.is_at_end(way):
                body.scroll_relative(y=2 * way, animate=False)
            else:
                self.action_move(way)
        elif event.key in keys.STARTS_A_NUMBER and self.page.live and self.page.fields:
            form.move_focus(1)
            form.type(keys.STARTS_A_NUMBER[event.key])
        else:
            return
        event.stop()

    def on_paste(self, event: events.Paste) -> None:
        event.stop()
        if self.page.live and self.page.fields:
            self.view.form.move_focus(1)
            self.view.form.type(event.text.strip())

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.app.simulate_key("enter")

    def on_plot_view_dragged(self, event: PlotView.Dragged) -> None:
        if self.page.live and self.view.form.field:
            self.view.form.focus_what_is_open()
        if self.page.drag and not self._work:
            self.page.drag(Drag(self.view.plots.index(event.view), event.x, event.y, event.phase))
            self.app.start(self.catch_up())

    def _enlarge(self, field: str = "") -> None:
        self.view.enlarged = 0 if self.view.enlarged is None else self.view.enlarged + 1

    def _shrink(self) -> None:
        self.view.enlarged = None
        self.app.start(self.show())

    def on_text_area_changed(self) -> None:
        self.on_input_changed()

    def on_input_changed(self) -> None:
        self._show_keys()
        if self.view.enlarged is not None and not self.page.live and self.view.form.typing:
            self._shrink()

    def action_move(self, way: int) -> None:
        self.view.form.move_focus(way)
        self._show_keys()

    def action_escape(self) -> None:
        if self.page.live and self.view.form.field:
            self.view.form.focus_what_is_open()
            self._show_keys()
        elif self.view.enlarged is not None:
            self._shrink()
        else:
            self.run_command(self._app_commands["menu"])

    def action_enter(self) -> None:
        page, form = self.page, self.view.form
        if self.view.enlarged is not None and not (page.live and form.field):
            self._shrink()
            return
        form.spread_pair()
        checked_one_by_one = page.enter == "check" and form.typing
        if page.live or checked_one_by_one or not form.focus_next_empty():
            answers = form.answers()
            self.perform(lambda: self._submit(answers))

    async def _submit(self, answers: dict[str, str]) -> Shown:
        before, form = self.page, self.view.form
        shown = await self.navigator.enter(answers)
        page = self.navigator.page()
        if page.id != before.id:
            form.forget(before.id)
        else:
            await self.view.show(page, self.app.appearance)
            if page.blocks != before.blocks and not page.live:
                self.view.body.scroll_end(animate=False)  # a worked example has grown by a line
            # A setting that was refused stays in its field, to be corrected.
            if not (page.live and page.fields == before.fields and form.field and page.feedback):
                form.focus_what_is_open()
        return shown
