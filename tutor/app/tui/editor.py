"""The built-in editor for the lab's file."""

import re
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.timer import Timer
from textual.widgets import Static, TextArea
from textual.widgets.text_area import Selection

from tutor.app.course.activities.code import CodeActivity, told
from tutor.app.course.page import Block, Note
from tutor.app.render.appearance import Appearance
from tutor.app.render.typeset import typeset
from tutor.protocol.errors import UserError
from tutor.protocol.files import read_text

AUTOSAVE_SECONDS = 0.5


class PythonArea(TextArea):
    async def on_key(self, event: events.Key) -> None:
        # Left to Textual, a bound key such as Backspace acts after letters that were typed later.
        if bound := self.screen.active_bindings.get(event.key) if event.key != "tab" else None:
            event.stop()
            event.prevent_default()
            await self.app.run_action(bound.binding.action, bound.node)
        elif event.key == "enter":  # keep the line's indentation, and deepen it after a colon
            event.stop()
            event.prevent_default()
            row, column = self.selection.start
            before = self.document[row][:column]
            indent = len(before) - len(before.lstrip(" ")) + 4 * before.rstrip().endswith(":")
            self.replace("\n" + " " * indent, *self.selection, maintain_selection_offset=False)


class EditorScreen(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "check"),
        Binding("escape", "close"),
    ]
    DEFAULT_CSS = """
    EditorScreen PythonArea { height: 1fr; border: none; scrollbar-size: 0 0; }
    EditorScreen PythonArea:focus { border: none; }
    EditorScreen PythonArea > .text-area--gutter { color: ansi_default; text-style: dim; }
    EditorScreen PythonArea > .text-area--cursor {
        text-style: reverse; color: ansi_default; background: ansi_default;
    }
    EditorScreen PythonArea > .text-area--selection {
        text-style: reverse; color: ansi_default; background: ansi_default;
    }
    EditorScreen Static { height: auto; max-height: 8; padding: 0 1; }
    """

    def __init__(self, activity: CodeActivity, appearance: Appearance) -> None:
        super().__init__()
        self.activity, self.appearance = activity, appearance
        self._saved, self._stamp = read_text(activity.file), activity.stamp()
        self._autosave: Timer | None = None
        self.area = PythonArea(
            self._saved, soft_wrap=True, tab_behavior="indent", show_line_numbers=True
        )
        self.area.cursor_blink = self.area.highlight_cursor_line = False
        self.verdict = Static()

    def compose(self) -> ComposeResult:
        keys = Text.assemble(
            *(
                run
                for key, name in (
                    ("^s", "save and check"),
                    ("^z", "undo"),
                    ("esc", "save and close"),
                )
                for run in (
                    (key, self.appearance.style("key")),
                    (f" {name}  ", self.appearance.style("quiet")),
                )
            )
        )
        yield from (self.area, self.verdict, Static(keys))

    def on_mount(self) -> None:
        self.activity.watching = False
        findings = self.activity.report.findings
        open_ = [
            n
            for n in self.activity.step.functions
            if n not in findings or findings[n].verdict != "right"
        ]
        name = (open_ or self.activity.step.functions)[0]
        pattern = rf"^def {re.escape(name)}\((?:(?:(?!^def ).)*?^ +(raise NotImplementedError))?"
        if found := re.search(pattern, self._saved, re.MULTILINE | re.DOTALL):
            row = self._saved.count("\n", 0, found.start())
            self.area.move_cursor((row, len(self.area.document[row])))
            if found[1]:  # so that typing replaces it
                line = self._saved.count("\n", 0, found.start(1))
                column = self.area.document[line].index(found[1])
                self.area.selection = Selection((line, column), (line, column + len(found[1])))
            self.call_after_refresh(
                self.area.scroll_to,
                y=self.area.wrapped_document.location_to_offset((row, 0)).y,
                animate=False,
            )
        self._tell(told(findings))

    def _tell(self, blocks: list[Block]) -> None:
        lines = typeset(blocks, self.app.size.width - 2, self.appearance, feedback=True)
        styled = (
            Text.assemble(*((t, self.appearance.style(role)) for t, role in line)) for line in lines
        )
        self.verdict.update(Text("\n").join(styled))

    def on_text_area_changed(self) -> None:
        """A dropped connection must not lose code."""
        if self._autosave:
            self._autosave.stop()
        self._autosave = self.set_timer(AUTOSAVE_SECONDS, self.save)

    def save(self) -> bool:
        file, text = self.activity.file, self.area.text
        if text == self._saved:
            return True
        try:
            if self.activity.stamp() not in (None, self._stamp):
                kept = file.rename(file.with_name(f"{file.stem}-{file.stat().st_mtime_ns}.py"))
                self._tell(
                    [
                        Note(
                            f"It was also changed elsewhere. That version is now {kept.name}.",
                            "near",
                        )
                    ]
                )
            fresh = file.with_name(f".{file.name}.new")  # a full disk must not leave half a file
            fresh.write_text(text, encoding="utf-8", errors="replace")
            fresh.chmod(file.stat().st_mode if file.exists() else 0o600)
            fresh.replace(file.resolve())
        except OSError as error:
            self._tell([Note(f"{error.strerror}. Your code is still here.", "bad", "Not saved")])
            return False
        self._saved, self._stamp = text, self.activity.stamp()
        return True

    def action_check(self) -> None:
        if self.save():
            self.run_worker(self._check(), exclusive=True)

    async def _check(self) -> None:
        self._tell([Note("Checking…", "quiet")])
        try:
            await self.activity.check()
            self._tell(told(self.activity.report.findings))
        except UserError as error:
            self._tell([Note(str(error), "near")])

    def action_close(self) -> None:
        if self.save():
            self.activity.watching = True
            self.dismiss()

    def on_unmount(self) -> None:
        self.save()
