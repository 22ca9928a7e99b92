"""A class code's problems on paper, and their answer key."""

from tutor.app.course.activities.base import Context
from tutor.app.course.page import Block, Note, Prose
from tutor.app.course.sessions.practice import (
    coded_problem,
    find_topic,
    practice_activity,
    tidy_code,
)
from tutor.app.record.journal import Journal
from tutor.protocol.figure import Figure


async def printed(
    context: Context, topic: str, code: str, count: int, key: bool
) -> list[Block | Figure]:
    """Each problem is the very page that the app shows, so the two cannot differ."""
    topic, code = topic and find_topic(context.course, topic), tidy_code(code)
    context = Context(context.course, Journal(), context.engine)  # printing is not practising
    parts: list[Block | Figure] = [
        Note(f"{'Answer key' if key else 'Worksheet'} for code {code.upper()}", "hint")
    ]
    for index in range(count):
        step = coded_problem(context.course, topic, code, index)
        activity = practice_activity(step, context)
        await activity.update()
        page = activity.page()
        parts += [Note(step.skill, "hint", f"Problem {index + 1}"), *page.blocks]
        if not page.fields:  # a calculation needs no picture on paper
            parts += page.figures
        if page.entries:
            parts.append(
                Prose("\n".join(f"{n}. {entry.text}" for n, entry in enumerate(page.entries, 1)))
            )
        if key:
            fields = [(field.name, field.label) for field in page.fields] or [("", "Answer")]
            parts += [Prose(activity.ladder(name)[1][-1], "good", label) for name, label in fields]
        else:
            parts += [Note(f"{field.label} = {'_' * 16}") for field in page.fields]
    return parts
