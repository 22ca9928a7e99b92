"""The pages that open over a step: the menu, a lesson's steps, a confirmation, things to read."""

from tutor.app.course.contents import lesson_entries
from tutor.app.course.loader import Course
from tutor.app.course.page import Block, Entry, Page, Prose, without_claims
from tutor.app.record.journal import Journal

HELP = """
# Answering

- **Enter** checks your answer, or goes on. **Tab** moves between fields.
- A field is a calculator: `-2*(2*1+3*2)/2`, `13/20`, `3^2` and `sqrt(0.65)` all work.
- Give three or four digits. A pair such as `(0.8, 0.5)` fills two fields.
- **?** gives a hint. Press it again for a stronger one; the last is the solution.
- **o** opens the working as a table, to find where a number went wrong.
- Predictions are never marked. Nothing that you do here can lose work.

# Getting around

- **PgUp** goes back a step and **PgDn** skips one. **Esc** opens the menu.
- **g** glossary and formulas, **t** the PyTorch code, **l** a large plot, **r** a refresher.
- While you are typing, hold **ctrl** with these letters. They also work from the menu, where
  **b** is back and **n** is skip.
- To quit, press **ctrl+c** or **ctrl+q**, or **Esc** and then **q**. **ctrl+z** suspends.

# If it looks wrong

In the menu, **d** changes how plots are drawn (braille, blocks or plain ASCII) and **c** changes
between colours for a dark and a light background. For a screen reader, run `tutor --plain`.
"""
MENU_KEYS = [
    ("→", "steps"),
    ("p", "practice"),
    ("s", "skills"),
    ("e", "explore"),
    ("x", "restart lesson"),
    ("d", "drawing"),
    ("c", "colours"),
    ("g", "glossary"),
    ("?", "help"),
    ("q", "quit"),
]


def reader(title: str, blocks: list[Block]) -> Page:
    return Page("reader", blocks, closed=True, enter="", title=title, escape="close")


def menu(course: Course, journal: Journal, short: bool, lesson: str) -> Page:
    entries = lesson_entries(course, journal, short)
    values = [entry.value for entry in entries]
    page = Page("menu", entries=entries, cursor=values.index(lesson) if lesson in values else 0)
    page.title, page.status, page.progress = course.title, journal.name, 0
    page.controls, page.enter, page.escape = MENU_KEYS, "open", "close"
    return page


def pause_menu() -> Page:
    """A pair has no one record to show progress from."""
    entries = [Entry("Carry on", ""), Entry("Quit (your work is saved)", "quit")]
    keys = [pair for pair in MENU_KEYS if pair[0] in "dcg?q"]
    return Page(
        "pause",
        entries=entries,
        cursor=0,
        controls=keys,
        title="Paused",
        enter="choose",
        escape="close",
    )


def step_list(course: Course, journal: Journal, short: bool, lesson: str) -> Page:
    entries = [
        Entry(
            " ".join(without_claims(step.text).replace("**", "").split())[:120],
            step.key,
            "good" if journal.is_done(step.key) else "plain",
            f"… {step.phase:7}",
        )
        for step in course.steps(lesson, short)
    ]
    title = course.heading(lesson)
    return Page(
        "steps",
        entries=entries,
        cursor=0,
        title=title,
        enter="open",
        escape="close",
        controls=[("←", "lessons")],
    )


def confirm_restart(course: Course, lesson: str) -> Page:
    text = (
        f"Start **{course.lesson(lesson).title}** again?\n\nEvery step opens afresh. Your earlier"
        " answers, guesses and trials stay in your record."
    )
    entries = [Entry("No, leave it as it is", ""), Entry("Yes, start it again", lesson)]
    return Page(
        "restart",
        [Prose(text)],
        entries=entries,
        cursor=0,
        title="Restart",
        enter="choose",
        escape="close",
    )
