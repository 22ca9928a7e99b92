"""Verifies a course. Each fault names its file and its step."""

from collections.abc import AsyncIterator

from tutor.app.course.loader import Course
from tutor.protocol.errors import UserError
from tutor.tools.lint.figures import figure_faults
from tutor.tools.lint.playing import playing_faults
from tutor.tools.lint.structure import course_faults, lesson_faults, step_faults


async def faults(course: Course) -> AsyncIterator[str]:
    for fault in course_faults(course):
        yield fault
    for id in dict.fromkeys(course.ids):
        try:
            lesson = course.lesson(id)
        except UserError as error:
            yield str(error)
            continue
        for fault in lesson_faults(lesson):
            yield f"{course.file(id)}: {fault}"
        for step in lesson.steps:
            found = list(step_faults(course, lesson, step))
            try:
                found += figure_faults(course, step)
                found += [] if found else await playing_faults(course, step)
            except UserError as error:
                found.append(str(error))
            for fault in dict.fromkeys(found):
                yield f"{course.file(id)}, step {step.id}: {fault}"
