"""Verifies a course. Each fault names its file and its step."""

from collections.abc import AsyncIterator, Sequence

from tutor.app.course import follow_ups
from tutor.app.course.loader import Course
from tutor.app.course.page import Page
from tutor.app.course.schema import Lesson, Step
from tutor.protocol.errors import UserError
from tutor.tools.lint import structure
from tutor.tools.lint.figures import figure_faults, prose_faults
from tutor.tools.lint.playing import HiddenRows, Player

SHORT_LESSONS = "mistakes"  # the name of their file


async def faults(course: Course, only: Sequence[str] = ()) -> AsyncIterator[str]:
    """Of the lessons named, or else of everything."""
    from tutor.app.render.appearance import Appearance
    from tutor.app.render.form import Form
    from tutor.app.render.layout import Layout

    async def hidden_rows(page: Page) -> int:
        page.actions += ["large"] * bool(page.panels) + ["glossary"]
        return Layout(Form(page), Appearance()).screen(80, 24).hidden

    for fault in () if only else structure.course_faults(course):
        yield fault
    for id in only or dict.fromkeys([*course.ids, SHORT_LESSONS]):
        try:
            if id != SHORT_LESSONS:
                found = await _lesson_faults(course, course.lesson(id), hidden_rows)
            elif course.file(id).exists():
                found = await _short_lesson_faults(course, hidden_rows)
            else:
                found = []
        except UserError as error:
            yield str(error)
            continue
        for fault in dict.fromkeys(found):
            yield f"{course.file(id)}{fault}"


async def _lesson_faults(course: Course, lesson: Lesson, hidden_rows: HiddenRows) -> list[str]:
    whole = [*structure.lesson_faults(lesson)]
    whole += prose_faults(course, [lesson.question, *lesson.recap], lesson.problem)
    if lesson.recap:
        whole += await Player(course, lesson.id, hidden_rows).recap_faults(lesson)
    found = [f": {fault}" for fault in whole]
    for step in lesson.steps:
        known = list(structure.step_faults(course, lesson, step))
        found += await _step_faults(step, known, Player(course, step.key, hidden_rows))
    return found


async def _short_lesson_faults(course: Course, hidden_rows: HiddenRows) -> list[str]:
    found = []
    for id, step in course.short_lessons.items():
        player = Player(course, "", hidden_rows)
        known = list(structure.short_lesson_faults(course, step))
        found += await _step_faults(follow_ups.short_lesson(id, player.context), known, player)
    return found


async def _step_faults(step: Step, found: list[str], player: Player) -> list[str]:
    try:
        for each in (step, *step.twins):
            found += figure_faults(player.course, each)
        if not found:
            found += await player.step_faults(step)
    except UserError as error:
        found.append(str(error))
    return [f", step {step.id}: {fault}" for fault in found]
