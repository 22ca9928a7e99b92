"""The widget that shows the desk's page, and passes it keys, pastes and clicks."""

import asyncio
import sys
from collections.abc import Callable
from importlib import import_module

from rich.segment import Segment
from textual import events
from textual.geometry import Region
from textual.strip import Strip
from textual.timer import Timer
from textual.widget import Widget

from tutor.app.render.appearance import Appearance
from tutor.app.render.layout import Layout, Painter, Screenful
from tutor.app.render.lines import Line
from tutor.app.tui.desk import Desk
from tutor.protocol.figure import Figure

_SCROLLS = {"ctrl+up": -1, "ctrl+down": 1}
_SCROLLS_WHEN_CLOSED = {"up": -1, "down": 1}
_SCROLLS_WHEN_READING = {"pageup": -15, "pagedown": 15, "space": 15, "home": -999, "end": 999}


class Sheet(Widget, can_focus=True):
    ALLOW_SELECT = False

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk = desk
        self.shown = Screenful([])
        self._appearance = desk.appearance
        self._painter: Painter | None = None
        self._pictures: list[tuple[Figure, tuple[int, int, Appearance], list[Line]]] = []
        self._outdated = True
        self._fetching: asyncio.Task[None] | None = None
        self._beat: Timer | None = None
        desk.errands.on_late_finish = self._task_ended

    def on_mount(self) -> None:
        self.call_after_refresh(self.run_worker, self._load_plotting())
        self.changed()

    async def _load_plotting(self) -> None:
        """plotext takes 0.2 s to import, so it loads beside the typing and yields to it often."""
        interval = sys.getswitchinterval()
        sys.setswitchinterval(0.0005)
        self._painter = (
            await asyncio.to_thread(import_module, "tutor.app.render.plots.pictures")
        ).picture
        sys.setswitchinterval(interval)
        self.changed()

    def changed(self) -> None:
        """Paint once the waiting keys are all handled, so a held key never builds a backlog."""
        self._outdated = True
        self.check_idle()

    def on_idle(self) -> None:
        if not self._outdated or not self.size:
            return
        self._outdated = False
        desk = self.desk
        if desk.quitting:
            self.app.call_later(self.app.action_quit)
        if desk.session.activity.stale and not self._fetching:
            self._fetching = asyncio.create_task(desk.catch_up(self._paint))
            self._fetching.add_done_callback(self._fetched)
            if desk.context.engine.ready:  # the numbers are a moment away: paint once, with them
                self.set_timer(0.03, self._paint_if_waiting)
                return
        self._paint()

    def _paint_if_waiting(self) -> None:
        if self._fetching:
            self._paint()

    def _fetched(self, task: asyncio.Task[None]) -> None:
        self._fetching = None
        if not task.cancelled() and (task.exception() or self.desk.session.activity.stale):
            self._task_ended(task)

    def _task_ended(self, task: asyncio.Task[None]) -> None:
        if not task.cancelled():
            self.call_later(task.result)  # so that a fault in it is the app's
            self.changed()

    def _paint(self) -> None:
        desk, (width, height), before = self.desk, self.size, self.shown.lines
        painter = self._picture if self._painter else None
        form = desk.form()
        self.shown = Layout(form, desk.appearance, painter, desk.scroll, desk.enlarged).screen(
            width, height
        )
        restyled, self._appearance = desk.appearance != self._appearance, desk.appearance
        for row in range(height):
            if restyled or before[row : row + 1] != self.shown.lines[row : row + 1]:
                self.refresh(Region(0, row, width, 1))
        self._keep_time()

    def _keep_time(self) -> None:
        if not self._beat and (seconds := self.desk.beat()):
            self._beat = self.set_timer(seconds, self._tick)

    def _tick(self) -> None:
        self._beat = None
        if self.desk.tick():
            self.changed()
        self._keep_time()

    def _picture(
        self, figure: Figure, width: int, height: int, appearance: Appearance
    ) -> list[Line]:
        """Typing beside a plot does not draw it again."""
        assert self._painter
        for drawn, how, lines in self._pictures:
            if drawn is figure and how == (width, height, appearance):
                return lines
        lines = self._painter(figure, width, height, appearance)
        self._pictures = [(figure, (width, height, appearance), lines), *self._pictures[:3]]
        return lines

    def render_lines(self, crop: Region) -> list[Strip]:
        """There is no border or padding to add, so Textual's styling pass is skipped."""
        lines, appearance = self.shown.lines, self._appearance
        return [
            Strip(
                [Segment(text.replace("\xa0", " "), appearance.style(role)) for text, role in line]
            ).crop_extend(crop.x, crop.right, None)
            for line in (lines[y] if y < len(lines) else [] for y in crop.line_range)
        ]

    def on_resize(self) -> None:
        self._paint()
        self.changed()

    def _scroll_by(self, rows: int) -> None:
        at = self.shown.scroll if self.desk.scroll is None else self.desk.scroll
        self.desk.scroll = max(0, min(at + rows, self.shown.hidden + 1))
        self.changed()

    async def on_key(self, event: events.Key) -> None:
        event.stop()
        event.prevent_default()
        if self.app.screen is not self.screen:
            return None  # typed as the editor opened, and not meant as a command here
        page = self.desk.form().page
        scrolls = _SCROLLS | (_SCROLLS_WHEN_CLOSED if page.closed else {})
        scrolls |= _SCROLLS_WHEN_READING if page.id == "reader" else {}
        if event.key in scrolls:
            return self._scroll_by(scrolls[event.key])
        await self.desk.press(event.key, event.character if event.is_printable else None)
        return self.changed()

    def on_paste(self, event: events.Paste) -> None:
        event.stop()
        form = self.desk.form()
        form.insert(event.text.strip())
        form.spread_pair()
        self.changed()

    def on_mouse_scroll_down(self) -> None:
        self._scroll_by(2)

    def on_mouse_scroll_up(self) -> None:
        self._scroll_by(-2)

    def on_click(self, event: events.Click) -> None:
        target, width = self.shown.targets.get(event.y, ("", 0))
        kind, _, index = target.partition(":")
        form = self.desk.form()
        choices: dict[str, tuple[int, Callable[[int], None]]] = {
            "entry": (len(form.page.entries), form.choose),
            "field": (len(form.page.fields), form.move_to),
        }
        if kind in choices and event.x <= width and not form.page.closed:
            count, select = choices[kind]
            if int(index) < count:
                select(int(index))
                self.changed()
