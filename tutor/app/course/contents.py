"""The table of contents: lessons and steps, with the learner's progress."""

from tutor.app.course import progress
from tutor.app.course.loader import Course
from tutor.app.course.page import Entry, Tone
from tutor.app.course.sessions.route import on_route
from tutor.app.record.journal import Journal


def lesson_entries(course: Course, journal: Journal, short: bool) -> list[Entry]:
    entries = []
    for part in course.parts:
        section = part.title
        for id in part.lessons:
            if steps := on_route(course, id, short):
                done = sum(progress.is_done(journal, step) for step in steps)
                filled = 8 * done // len(steps)
                bar = "●" * filled + "○" * (8 - filled)
                aside = f"{id}  {bar} {done:2}/{len(steps):<2}"
                tone: Tone = "good" if done == len(steps) else "plain"
                entries.append(Entry(course.heading(id), id, tone, aside, section))
                section = ""
    return entries
