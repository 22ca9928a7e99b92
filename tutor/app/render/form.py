"""What has been typed or chosen on a page so far.

Every key is applied here at once and in order. Separate input widgets pass focus by messages,
and keys that arrive in a burst, as they do over SSH, can then land in the wrong field.
"""

import re

from tutor.app.course.page import CHOICE, Field, Page
from tutor.app.render.appearance import printable
from tutor.protocol.answers import spread

LONGEST = 2000


class Form:
    def __init__(self, page: Page) -> None:
        self.values: dict[str, str] = {}
        self.focus = -1 if page.live else 0  # on a live page, -1 is the plot
        self.caret = 0
        self.replacing = False  # the next character typed replaces the field's text
        self.cursor = page.cursor
        self.ticked: set[str] = set()
        self._offered: dict[str, str] = {}
        self.sync(page)
        self.settle()

    def sync(self, page: Page) -> None:
        """Take over each value that the page itself has changed."""
        self.page = page
        for field in page.fields:
            if self._offered.get(field.name) != field.value:
                self.values[field.name] = self._offered[field.name] = field.value
        self.focus = min(self.focus, max(len(page.fields) - 1, 0))
        self.caret = min(self.caret, len(self.text))

    @property
    def field(self) -> Field | None:
        fields = self.page.fields
        return (
            fields[self.focus] if 0 <= self.focus < len(fields) and not self.page.closed else None
        )

    @property
    def text(self) -> str:
        return self.values[self.field.name] if self.field else ""

    @property
    def typing(self) -> bool:
        """Whether a letter is text now, rather than a command."""
        return self.field is not None and self.field.kind != "pick"

    def answers(self) -> dict[str, str]:
        answers = {field.name: self.values[field.name] for field in self.page.fields}
        entries = self.page.entries
        if self.page.ticks:
            answers[CHOICE] = "\n".join(e.value for e in entries if e.value in self.ticked)
        elif 0 <= self.cursor < len(entries):
            answers[CHOICE] = entries[self.cursor].value
        return answers

    def move_to(self, index: int) -> None:
        self.focus = index
        self.caret = len(self.text)
        self.replacing = self.field is not None and self.field.kind in ("number", "formula", "word")

    def settle(self) -> None:
        """After a submission, go to where the next answer is needed."""
        fields = self.page.fields
        if self.page.live:
            self.values |= {field.name: field.value for field in fields}
            return self.move_to(-1)
        order = [(self.focus + offset) % len(fields) for offset in range(len(fields))]
        open_ = [i for i in order if fields[i].verdict not in ("right", "follows")]
        empty = [i for i in open_ if not self.values[fields[i].name]]
        unmarked = not any(field.verdict for field in fields)
        return self.move_to(next(iter((unmarked and empty) or open_), 0))

    def spread_pair(self) -> None:
        names = [field.name for field in self.page.fields if field.kind == "number"]
        if not self.page.live:
            self.values |= spread(names, self.values)
            self.caret = min(self.caret, len(self.text))

    def advance(self) -> bool:
        """Go on to the next empty field, if this one is filled."""
        fields = self.page.fields
        empty = [i for i, f in enumerate(fields) if i > self.focus and not self.values[f.name]]
        if self.text and empty:
            self.move_to(empty[0])
            return True
        return False

    def press(self, key: str, character: str | None) -> bool:
        """Whether the key was the form's."""
        page = self.page
        if page.closed:
            return False
        if page.fields:
            return self._press_among_fields(key, character)
        if not page.entries:
            return False
        if key in ("down", "tab", "up", "shift+tab"):
            down = key in ("down", "tab")
            self.cursor = (self.cursor + 1 if down else max(self.cursor, 0) - 1) % len(page.entries)
        elif key in ("home", "end"):
            self.cursor = 0 if key == "home" else len(page.entries) - 1
        elif (number := _number(character, len(page.entries))) is not None:
            self.choose(number)
        elif key == "space" and page.ticks:
            self.choose(max(self.cursor, 0))
        else:
            return False
        return True

    def choose(self, index: int) -> None:
        self.cursor = index
        self.ticked ^= {self.page.entries[index].value}

    def _press_among_fields(self, key: str, character: str | None) -> bool:
        field, count, first = self.field, len(self.page.fields), -self.page.live
        if key in ("tab", "shift+tab") or (field and key in ("down", "up")):
            way = 1 if key in ("tab", "down") else -1
            self.move_to((self.focus - first + way) % (count - first) + first)
            return True
        if field is None:
            if not (character and character in "0123456789.-("):
                return False
            self.move_to(0)
        elif field.kind == "pick":
            return self._pick(field, key, character)
        if character:
            self.insert(character)
            return True
        return self._edit(key)

    def _pick(self, field: Field, key: str, character: str | None) -> bool:
        options = field.options
        if (number := _number(character, len(options))) is not None:
            self.values[field.name] = options[number]
            self.move_to(min(self.focus + 1, len(self.page.fields) - 1))
        elif key in ("left", "right", "space"):
            way = -1 if key == "left" else 1
            at = options.index(self.text) if self.text in options else -1 if way > 0 else 0
            self.values[field.name] = options[(at + way) % len(options)]
        else:
            return False
        return True

    def insert(self, text: str) -> None:
        if self.page.live and self.page.fields and self.field is None:
            self.move_to(0)
        if self.field is None or not self.typing:
            return
        before, after = (
            ("", "") if self.replacing else (self.text[: self.caret], self.text[self.caret :])
        )
        added = printable(text[: max(0, LONGEST - len(before + after))])
        self.values[self.field.name] = before + added + after
        self.caret, self.replacing = len(before + added), False

    def _edit(self, key: str) -> bool:
        assert self.field
        before, after = self.text[: self.caret], self.text[self.caret :]
        edits = {
            "left": (before[:-1], before[-1:] + after),
            "right": (before + after[:1], after[1:]),
            "home": ("", before + after),
            "end": (before + after, ""),
            "backspace": (before[:-1], after),
            "delete": (before, after[1:]),
            "ctrl+u": ("", after),
            "ctrl+k": (before, ""),
            "ctrl+w": (re.sub(r"\S*\s*$", "", before, count=1) if key == "ctrl+w" else "", after),
        }
        key = {"ctrl+a": "home", "ctrl+e": "end"}.get(key, key)
        if key not in edits:
            return False
        before, after = edits[key]
        self.values[self.field.name] = before + after
        self.caret, self.replacing = len(before), False
        return True


def _number(character: str | None, count: int) -> int | None:
    """The index that a digit key stands for."""
    return int(character) - 1 if character and character in "123456789"[:count] else None
