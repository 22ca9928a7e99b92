"""The Textual app."""

import asyncio
import signal
import sys
from typing import ClassVar

from rich.console import RenderableType
from textual._compositor import ChopsUpdate, LayoutUpdate
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.driver import Driver
from textual.screen import Screen

from tutor.app.course.activities.code import CodeActivity
from tutor.app.tui.desk import Desk
from tutor.app.tui.sheet import Sheet
from tutor.app.tui.terminal.screen_diff import Shadow


class TutorApp(App[None], inherit_bindings=False):
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+q,ctrl+c", "quit", priority=True),
        Binding("ctrl+d", "leave", priority=True),
        Binding("ctrl+z", "suspend_process", priority=True),
    ]
    CSS = "Screen { overflow: hidden; }"

    def __init__(self, desk: Desk) -> None:
        super().__init__(ansi_color=True)
        self.desk = desk
        self.fault: Exception | None = None
        self._shadow = Shadow()
        self.theme = f"ansi-{desk.appearance.theme}"
        self.animation_level = "none"
        desk.edit = self._edit

    def get_driver_class(self) -> type[Driver]:
        if sys.platform == "win32":
            return super().get_driver_class()
        from tutor.app.tui.terminal.driver import SteadyDriver

        return SteadyDriver

    def compose(self) -> ComposeResult:
        yield Sheet(self.desk)

    def on_mount(self) -> None:
        self.query_one(Sheet).focus()
        self.app_resume_signal.subscribe(self, lambda _: self.screen.refresh())
        if not self.is_headless and sys.platform != "win32":
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self.exit)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """In the editor these keys undo and delete, as they do everywhere."""
        return len(self.screen_stack) == 1 or action not in ("suspend_process", "leave")

    def _edit(self, activity: CodeActivity) -> None:
        from tutor.app.tui.editor import EditorScreen

        sheet = self.query_one(Sheet)
        self.push_screen(EditorScreen(activity, self.desk.appearance), lambda _: sheet.changed())

    async def action_leave(self) -> None:
        await self.action_quit()

    async def action_quit(self) -> None:
        await self.desk.errands.finish(seconds=5)
        self.exit()

    # Textual has no public hook for either of these. Tests on a real terminal hold them.

    def _display(self, screen: Screen[object], renderable: RenderableType | None) -> None:
        update: object = renderable
        if isinstance(update, ChopsUpdate | LayoutUpdate):
            renderable = self._shadow.of(update)  # type: ignore[assignment]
        super()._display(screen, renderable)

    def _handle_exception(self, error: Exception) -> None:
        """Leave the terminal in order; the command line then says where the log is."""
        self.fault = self.fault or getattr(error, "error", error)
        self.exit(return_code=1)
