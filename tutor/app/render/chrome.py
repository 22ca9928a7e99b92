"""The rows above and below a page: where the learner is, and which keys work now."""

from typing import NamedTuple, get_args

from tutor.app.course.page import Page
from tutor.app.course.schema import Phase
from tutor.app.render.appearance import Appearance
from tutor.app.render.form import Form
from tutor.app.render.lines import Line, apart, flowed, length, wrapped


class Action(NamedTuple):
    key: str  # a letter works alone unless text is being typed, and with ctrl at any time
    name: str
    main: bool = False  # shown on the last row


ACTIONS = {
    "hint": Action("?", "hint", True),
    "working": Action("o", "open the working", True),
    "answers": Action("o", "close the working", True),
    "edit": Action("e", "edit", True),
    "return": Action("r", "return to the lesson"),
    "bridge": Action("r", "refresher"),
    "progress": Action("s", "skills"),
    "large": Action("l", "large plot"),
    "code": Action("t", "PyTorch code"),
    "glossary": Action("g", "glossary"),
    "back": Action("pgup", "back", True),
    "skip": Action("pgdn", "skip", True),
}


def header(page: Page, width: int, appearance: Appearance) -> list[Line]:
    title: Line = [(appearance.text(page.title), "bold")]
    status: Line = [(appearance.text(page.status), "quiet")]
    phases: Line = []
    for phase in get_args(Phase) if page.phase else ():
        phases += [
            (f" {phase.upper()} ", "chosen") if phase == page.phase else (f" {phase} ", "quiet")
        ]
    if length(title + phases + status) + 3 > width:
        phases = [run for run in phases if run[1] == "chosen"]
    top = apart(title, [*phases, ("  ", ""), *status], width)
    if message := page.notice or page.banner:
        return [
            top,
            *wrapped(
                [(appearance.text(message), "bold near" if page.notice else "bold third")], width
            ),
        ]
    done = round(width * page.progress)
    return [
        top,
        [
            (appearance.cells("━" * done), "accent"),
            (appearance.cells("─" * (width - done)), "quiet"),
        ],
    ]


def hint_key_works(form: Form) -> bool:
    """In a sentence, a question mark is just a question mark."""
    return not (form.field and form.field.kind == "text" and form.text)


def _item(key: str, name: str, appearance: Appearance) -> Line:
    return [(appearance.text(key), "key"), (" " + appearance.text(name), "quiet")]


def footer(form: Form, width: int, appearance: Appearance) -> list[Line]:
    page = form.page
    main = [("enter", "apply" if page.live and form.field else page.enter)] if page.enter else []
    other = [] if page.live and form.field else list(page.controls)
    if page.live and page.fields:
        other.append(("tab", "next field" if form.field else "type values"))
    elif form.field and form.field.kind == "pick":
        other.append(("number or ←→", "choose"))
    elif page.entries and not page.closed and not page.fields and not page.controls:
        other += [("number or space", "tick")] if page.ticks else [("number or ↑↓", "choose")]
    elif len(page.fields) > 1 and not page.closed:
        other.append(("tab", "next field"))
    for name in sorted(page.actions, key=list(ACTIONS).index):
        key, label, is_main = ACTIONS[name]
        if (name == "hint" and not hint_key_works(form)) or (
            name == "skip" and page.enter == "next"
        ):
            continue
        key = f"^{key}" if form.typing and key.isalpha() and len(key) == 1 else key
        (main if is_main or (page.live and name == "large") else other).append((key, label))
    main.append(("esc", page.escape))
    rows = flowed([_item(*pair, appearance) for pair in other], width, 2)
    if page.live and len(rows) > 1:  # a row for the plot matters more than the glossary's key
        kept = [pair for pair in other if pair in page.controls or pair[0] == "tab"]
        rows = flowed([_item(*pair, appearance) for pair in kept], width, 2)
    return rows + flowed([_item(*pair, appearance) for pair in main], width, 2)
