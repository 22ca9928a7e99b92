"""Sets a form as lines: its list of entries and its fields, with the live "read as"."""

from dataclasses import dataclass, field

from rich.cells import cell_len, chop_cells

from tutor.app.course.page import TONES, Entry, Field
from tutor.app.render.appearance import Appearance
from tutor.app.render.form import Form
from tutor.app.render.lines import Line, apart, fitted, flowed, length, wrapped
from tutor.app.render.typeset import inline
from tutor.protocol.answers import Unreadable, preview

_SIGNS = {"good": "✓", "near": "≈", "bad": "✗", "hint": "●"}
MOST_TEXT_ROWS = 6


@dataclass
class Controls:
    """`targets` says what a click on each line means; `focus` is the line to keep in view."""

    lines: list[Line] = field(default_factory=list)
    targets: list[str] = field(default_factory=list)
    focus: int = 0

    def add(self, lines: list[Line], target: str = "", focused: bool = False) -> None:
        self.lines += lines
        self.targets += [target] * len(lines)
        self.focus = len(self.lines) - 1 if focused else self.focus


def controls(form: Form, width: int, appearance: Appearance) -> Controls:
    page, made = form.page, Controls()
    if page.live:
        made.add(flowed(_live_items(form, width, appearance), width))
        return made
    for index, entry in enumerate(page.entries):
        if entry.section:
            made.add([[]] * bool(index) + [[(appearance.text(entry.section), "key")]])
        made.add(
            _entry(form, index, entry, width, appearance), f"entry:{index}", index == form.cursor
        )
    made.add([[]] * bool(page.entries and page.fields))
    if picks := [f for f in page.fields if f.kind == "pick" and not page.closed]:
        legend = [
            [(f"{n} ", "key"), (appearance.text(o), "")] for n, o in enumerate(picks[0].options, 1)
        ]
        made.add(flowed(legend, width))
    label_room = max(
        (cell_len(appearance.text(f.label)) for f in page.fields if f.kind != "text"), default=0
    )
    for index, each in enumerate(page.fields):
        setter = {"pick": _pick, "text": _long_text}.get(each.kind, _short_text)
        made.add(
            setter(form, each, label_room, width, appearance), f"field:{index}", each is form.field
        )
    return made


def _entry(form: Form, index: int, entry: Entry, width: int, appearance: Appearance) -> list[Line]:
    page = form.page
    here = index == form.cursor and not page.closed and not page.fields
    sign = _SIGNS.get(entry.tone, "›" if here else " ")
    if page.ticks:
        sign = "✓" if entry.value in form.ticked or entry.tone == "good" else " "
    number = "" if entry.aside else f" {index + 1} "
    box = f"[{appearance.cells(sign)}]" if page.ticks else appearance.cells(sign)
    first: Line = [(box, f"bold {entry.tone}"), (number, "chosen" if here else "key"), (" ", "")]
    role = "bold" if here else "quiet" if page.closed and entry.tone == "plain" else ""
    if entry.aside:
        text = [(appearance.text(f" {entry.text} "), "chosen" if here else "")]
        return [apart(first + text, [(appearance.text(entry.aside), "quiet")], width)]
    return wrapped(inline(entry.text, appearance, role), width, first, [(" " * length(first), "")])


def _verdict(form: Form, field: Field, appearance: Appearance) -> Line:
    if not field.verdict or form.values[field.name] != field.value:
        return [("  ", "")]
    tone = TONES[field.verdict]
    return [(" " + appearance.cells(_SIGNS[tone]), f"bold {tone}")]


def _pick(
    form: Form, field: Field, label_room: int, width: int, appearance: Appearance
) -> list[Line]:
    here = field is form.field
    room = max(cell_len(appearance.text(option)) for option in field.options)
    value = appearance.text(form.values[field.name] or "?").center(room)
    left, right = tuple(appearance.cells("‹›") if here else "  ")
    box: Line = [(left, "key"), (f" {value} ", "chosen" if here else "accent"), (right, "key")]
    box += _verdict(form, field, appearance)
    label_room = min(label_room, width - length(box) - 1)
    label = wrapped(
        inline(field.label, appearance, "bold" if here else ""),
        label_room,
        [],
        [(" ", "")] if label_room < cell_len(field.label) else [],
    )
    return [*label[:-1], [*fitted(label[-1], label_room + 1), *box]]


def _box(
    form: Form, field: Field, room: int, appearance: Appearance, error_at: int | None = None
) -> Line:
    """The text in a box of one row, scrolled to keep the caret in view."""
    text = form.values[field.name]
    text = appearance.cells("•" * len(text) if field.kind == "secret" else text)
    if field is not form.field:
        return _padded([(text, "" if form.page.closed else "input")], room, not form.page.closed)
    start = max(0, form.caret - room + 1)
    while cell_len(text[start : form.caret]) >= room:
        start += 1
    roles = ["chosen" if form.replacing else "bold input"] * len(text) + ["input"]
    if error_at is not None and error_at < len(text) and not form.replacing:
        roles[error_at] = "bold input bad"
    roles[form.caret] = "cursor"
    return _padded(list(zip(text + " ", roles, strict=True))[start : start + room], room, True)


def _padded(line: Line, room: int, ruled: bool) -> Line:
    return fitted([*line, (" " * room, "input quiet" if ruled else "")], room)


def _reading(form: Form, field: Field) -> tuple[str, int | None]:
    """What the text is read as, or what stops it being read, and where."""
    text = form.values[field.name]
    if field.kind not in ("number", "formula") or not text.strip():
        return "", None
    try:
        read = preview(text, formula=field.kind == "formula")
    except Unreadable as error:
        return str(error), len(text) if error.place is None else error.place
    return f"read as {read}", None


def _short_text(
    form: Form, field: Field, label_room: int, width: int, appearance: Appearance
) -> list[Line]:
    here = field is form.field
    said, error_at = _reading(form, field)
    label = fitted(
        [(appearance.text(field.label), "key" if here else "")], min(label_room, width // 2) + 1
    )
    short = (
        appearance.text(said.replace("read as", "="))
        if error_at is None and field.kind == "number"
        else ""
    )
    aside = 13 if field.kind == "number" else 0
    room = min(width - length(label) - 3 - aside, 30 if aside else 46)
    line = [
        *label,
        (" ", ""),
        *_box(form, field, room, appearance, error_at),
        *_verdict(form, field, appearance),
    ]
    lines = [[*line, (f" {short}" if len(short) < aside else "", "quiet")]]
    # A line of its own, for what does not fit beside the field.
    unfinished = error_at is not None and said.startswith(
        ("Something is missing", "This bracket is never")
    )
    if here and said and not unfinished and not 0 < len(short) < aside:
        lines += wrapped(
            [(appearance.text(said), "quiet" if error_at is None else "near")], width, [("  ", "")]
        )
    return lines


def _long_text(
    form: Form, field: Field, label_room: int, width: int, appearance: Appearance
) -> list[Line]:
    here = field is form.field
    label = (appearance.text(field.label) + " ", "key" if here else "")
    text = appearance.cells(form.values[field.name])
    runs = [(text, "input")]
    if here:
        under = text[form.caret : form.caret + 1].replace(" ", "\xa0") or "\xa0"
        runs = [(text[: form.caret], "input"), (under, "cursor"), (text[form.caret + 1 :], "input")]
    if " " not in text and cell_len(text) >= width // 2:  # the caret must survive the break
        runs = [(piece + " ", role) for run, role in runs for piece in chop_cells(run, width // 2)]
    beside = cell_len(label[0]) < 10
    lines = wrapped(
        runs, width, [label] if beside else [], [(" " * cell_len(label[0]) * beside, "")]
    )
    caret = next(
        (i for i, line in enumerate(lines) if any(role == "cursor" for _, role in line)), 0
    )
    first = max(0, caret - MOST_TEXT_ROWS + 1)
    shown = [_padded(line, width, True) for line in lines[first : first + MOST_TEXT_ROWS]]
    return shown if beside else [[label], *shown]


def _live_items(form: Form, width: int, appearance: Appearance) -> list[Line]:
    items: list[Line] = []
    for each in form.page.fields:
        here, text = each is form.field, form.values[each.name]
        room = min(28, max(5, cell_len(text) + 1))
        items.append(
            [
                (appearance.text(each.label) + " ", "key" if here else "accent"),
                *_box(form, each, room, appearance),
            ]
        )
        said, error_at = _reading(form, each) if here and not form.replacing else ("", None)
        if said and error_at is None:
            items[-1].append((appearance.text(said.replace("read as", " =")), "quiet"))
    for line in map(
        appearance.text, form.page.readout
    ):  # what belongs together parts only if it must
        items += [
            [(part, "")] for part in (line.split("   ") if cell_len(line) > width else [line])
        ]
    return items
