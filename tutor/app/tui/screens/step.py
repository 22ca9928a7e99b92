"""The main screen. It shows the navigator's page, and turns keys into its commands."""

from collections.abc import Callable
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.reactive import var
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import OptionList

from tutor.app.course.commands import Command, Shown
from tutor.app.course.navigator import Navigator
from tutor.app.course.page import Drag, Page
from tutor.app.tui import keys
from tutor.app.tui.base import QUIT_KEYS, BaseApp
from tutor.app.tui.page_updater import PageUpdater
from tutor.app.tui.widgets.footer import KeyBar
from tutor.app.tui.widgets.page_view import PageView
from tutor.app.tui.widgets.plot import PlotView
from tutor.app.tui.widgets.quick import Borderless

_NEVER_WAIT = ("escape", "ctrl+p", "ctrl+z", *QUIT_KEYS)


class StepScreen(Screen[None], Borderless):
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "enter", priority=True),
        Binding("escape", "escape", priority=True),
        Binding("tab", "move(1)"),
        Binding("shift+tab", "move(-1)"),
    ]
    app: BaseApp
    # Textual would repaint the whole screen whenever the focus moves.
    focused: var[Widget | None] = var(None, init=False)

    def __init__(
        self,
        app: BaseApp,
        navigator: Navigator,
        app_commands: list[Command],
        open_over: Callable[[Shown], None],
    ) -> None:
        super().__init__()
        self._open_over = open_over
        self.navigator, self.view = navigator, PageView()
        self._app_commands = {command.name: command for command in app_commands}
        self._footer = KeyBar("footer")
        self.updater = PageUpdater(app, navigator, self.view, self._show_keys)

    def compose(self) -> ComposeResult:
        self.view.fit_the_window(self.app.size)  # now, or all its parts would be styled twice
        yield self.view
        yield self._footer

    @property
    def page(self) -> Page:
        return self.view.page

    async def on_mount(self) -> None:
        await self.updater.show()

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        event.refresh_styles = False  # they are kept current under other screens too
        self.updater.show_soon()

    async def on_resize(self) -> None:
        await self.view.show(self.page, self.app.appearance)
        self._show_keys()

    async def wait_for_turn(self, event: events.Event) -> None:
        """A key waits for the action before it, which decides what the key will mean."""
        key = event.key if isinstance(event, events.Key) else ""
        if isinstance(event, events.MouseEvent) or key in _NEVER_WAIT:
            await self.updater.wait_for_quick_action()
            self.view.keep_the_scroll()
            return
        await self.updater.wait_for_actions()
        if self.is_active and keys.needs_fetch(key, self._command_for(key), self.page):
            await self.updater.wait_for_fetch()

    def run_command(self, command: Command) -> None:
        field = self.view.form.field

        async def run() -> None:
            self._open_over(await self.navigator.run(command, field.name if field else ""))

        if command in self._app_commands.values():
            command.run("")
        else:
            self.updater.perform(run)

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
            self._scroll(rows)
        elif event.key in ("up", "down") and form.focused_name:
            way = 1 if event.key == "down" else -1
            can_scroll = body.scroll_y < body.max_scroll_y if way > 0 else body.scroll_y > 0
            if can_scroll and form.is_at_end(way):
                self._scroll(2 * way)
            else:
                self.action_move(way)
        elif event.key in keys.STARTS_A_NUMBER and self.page.live and self.page.fields:
            form.move_focus(1)
            form.type(keys.STARTS_A_NUMBER[event.key])
        else:
            return
        event.stop()

    def _scroll(self, rows: int) -> None:
        self.view.keep_the_scroll()
        self.view.body.scroll_relative(y=rows, animate=False, immediate=True)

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
        if self.page.drag and not self.updater.action:
            self.page.drag(Drag(self.view.plots.index(event.view), event.x, event.y, event.phase))
            self.updater.show_soon()

    def _enlarge(self, field: str = "") -> None:
        self.view.enlarged = 0 if self.view.enlarged is None else self.view.enlarged + 1

    def _shrink(self) -> None:
        self.view.enlarged = None
        self.updater.show_soon()

    def on_text_area_changed(self) -> None:
        self.on_input_changed()

    def on_input_changed(self) -> None:
        self._show_keys()
        if self.view.enlarged is not None and not self.page.live and self.view.form.typing:
            self._shrink()

    def action_move(self, way: int) -> None:
        self.view.keep_the_scroll()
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
        if page.live or checked_one_by_one or form.questions() or not form.focus_next_empty():
            answers = form.answers()
            self.updater.perform(lambda: self._submit(answers))

    async def _submit(self, answers: dict[str, str]) -> None:
        before, form = self.page, self.view.form
        shown = await self.navigator.enter(answers)
        page = self.navigator.page()
        if page.id != before.id:
            form.forget(before.id)
        elif shown and (asked := form.questions()):  # they are answered, and need not stay
            form.fill({field.name: field.value for field in asked})
            form.focus_on(asked[0].name)
        else:
            await self.view.show(page, self.app.appearance)
            if page.blocks != before.blocks and not page.live:
                self.view.show_the_end()  # a worked example has grown by a line
            # A setting that was refused stays in its field, to be corrected.
            if not (page.live and page.fields == before.fields and form.field and page.feedback):
                form.focus_what_is_open()
        self._open_over(shown)
