"""A field for a few sentences, which grows as they wrap."""

from textual import events
from textual.widgets import TextArea

from tutor.app.tui.widgets.fields import fitting


class SentenceBox(TextArea):
    def __init__(self) -> None:
        super().__init__(highlight_cursor_line=False)
        self.cursor_blink = False

    @property
    def value(self) -> str:
        return self.text

    @value.setter
    def value(self, text: str) -> None:
        self.load_text(text)
        self.move_cursor(self.document.end)

    def on_key(self, event: events.Key) -> None:
        event.prevent_default()
        asks_for_hint = event.key == "question_mark" and not self.text
        if event.is_printable and event.character and not asks_for_hint:
            event.stop()
            self._type(event.character)

    def on_paste(self, event: events.Paste) -> None:
        event.prevent_default()
        event.stop()
        self._type(event.text.strip())

    def _type(self, text: str) -> None:
        text = fitting(text, len(self.text) - len(self.selected_text), self)
        self.replace(text, *self.selection, maintain_selection_offset=False)
