"""Which key runs which of a page's commands, and which keys the footer shows."""

from collections.abc import Iterable, Sequence

from textual import events

from tutor.app.course.commands import Command
from tutor.app.course.page import Page
from tutor.app.render.appearance import Appearance
from tutor.app.tui.widgets.answers import AnswerForm
from tutor.app.tui.widgets.footer import KeyHint, room_for

# On a live view, these go to its first setting.
STARTS_A_NUMBER = {digit: digit for digit in "0123456789"}
STARTS_A_NUMBER |= {"minus": "-", "full_stop": ".", "left_parenthesis": "("}
# macOS keeps ctrl with an arrow for itself, so there are other ways.
_SCROLLS = {"ctrl+up": -2, "shift+up": -2, "alt+up": -2}
_SCROLLS |= {"ctrl+down": 2, "shift+down": 2, "alt+down": 2}
_SCROLLS_WHEN_CLOSED = {"up": -1, "down": 1, "home": -1000, "end": 1000}
_EDITING_LETTERS = "aekuvwx"  # with ctrl, in a field
_LONGEST_TYPED_AHEAD = 40


def command_for(key: str, commands: Sequence[Command], in_field: bool) -> Command | None:
    """A letter also works with ctrl, which is the way to give it while typing."""
    letter = key.removeprefix("ctrl+") if len(key) == len("ctrl+a") else key
    for command in commands:
        if command.steers:
            if command.key == key and not in_field:
                return command
        elif command.key and command.key in (key, letter):
            return command
    return None


def is_for_the_field(key: str, form: AnswerForm) -> bool:
    """In the middle of some text, these keys do what they do everywhere."""
    if key not in ("w", "ctrl+w", "question_mark") or not form.typing or form.typing_replaces:
        return False
    return key != "question_mark" or form.holds_words


def needs_fetch(key: str, command: Command | None, page: Page) -> bool:
    """Whether the key can only be understood once the engine has described the page."""
    if page.live and not page.figures:
        return command is None or command.steers
    is_for_a_command = len(key) == len("ctrl+a") and key.startswith("ctrl+")
    return command is None and is_for_a_command and key[-1] not in _EDITING_LETTERS


def rows_to_scroll(key: str, page: Page) -> int:
    if page.closed and key in _SCROLLS_WHEN_CLOSED:
        return _SCROLLS_WHEN_CLOSED[key]
    return _SCROLLS.get(key, 0)


def hints(
    page: Page, commands: Sequence[Command], form: AnswerForm, width: int, appearance: Appearance
) -> tuple[list[KeyHint], list[KeyHint]]:
    """The keys for the footer, and the live view's own if they do not all fit there."""

    typing = form.typing

    def hint(command: Command) -> KeyHint:
        needs_ctrl = typing and len(command.key) == 1
        key = f"ctrl+{command.key}" if needs_ctrl else command.key
        return KeyHint(key, command.label, command.key_label)

    setting = page.live and form.field is not None
    first = [KeyHint("enter", "apply" if setting else page.enter)] if page.enter else []
    last = [KeyHint("escape", "cancel" if setting else "menu"), KeyHint("ctrl+p", "more")]
    steering = [KeyHint(c.key, c.label, c.key_label) for c in commands if c.steers and c.footer]
    if page.live and page.fields:
        steering.append(KeyHint("tab", "type"))
    if room_for(first + steering + last, appearance) <= width:
        first += [] if setting else steering
        steering = []
    steering = steering if page.live else []
    others = [c for c in commands if c.key and not c.steers and not is_for_the_field(c.key, form)]
    wanted = [hint(each) for each in others if each.footer] + _form_hints(page, form)
    wanted += [hint(each) for each in others if each.name in ("refresher", "large", "code")]
    wanted += [hint(each) for each in others if each.name == "glossary"]
    room = width - room_for(first + last, appearance)
    for each in dict.fromkeys(wanted):
        if (needed := room_for([each], appearance)) <= room:
            first.append(each)
            room -= needed
    return first + last, steering


def _form_hints(page: Page, form: AnswerForm) -> list[KeyHint]:
    if form.field and form.field.kind == "pick":
        return [KeyHint("right", "choose", "←→")]
    if form.field:
        return [KeyHint("tab", "next field")] if len(page.fields) > 1 else []
    if form.choices.can_focus:
        return [KeyHint("space", "tick") if page.ticks else KeyHint("down", "choose", "↑↓")]
    return []


def spelled_out(waiting: Iterable[events.Event]) -> str:
    """The last of the keys that wait their turn, as they were typed."""
    text = ""
    for event in waiting:
        if isinstance(event, events.Paste):
            text += event.text[-_LONGEST_TYPED_AHEAD:]
        elif isinstance(event, events.Key):
            text += event.character if event.is_printable and event.character else f"‹{event.key}›"
    return text[-_LONGEST_TYPED_AHEAD:]
