"""The page that closes a lesson: its question, and what was found."""

from tutor.app.course import progress
from tutor.app.course.activities.base import Activity, Answers, Context
from tutor.app.course.loader import Course
from tutor.app.course.page import Block, Note, Page, Prose
from tutor.app.course.schema import Lesson, Read

RECAP = "recap"


def findings(lesson: Lesson) -> str:
    """As Markdown."""
    question = f"**{lesson.question}**\n\n" if lesson.question else ""
    return question + "\n".join(f"- {' '.join(point.split())}" for point in lesson.recap)


def course_summary(course: Course) -> list[Block]:
    lessons = [course.lesson(id) for id in course.ids]
    return [
        Prose(f"# {course.heading(lesson.id)}\n\n{findings(lesson)}")
        for lesson in lessons
        if lesson.recap
    ] or [Note("No lesson of this course has a recap.")]


class RecapActivity(Activity[Read]):
    """It is not one of the lesson's steps, and leaves nothing on record."""

    def __init__(self, lesson: Lesson, context: Context, short: bool = False) -> None:
        step = Read(id=RECAP, lesson=lesson.id, phase="fit", text=findings(lesson))
        super().__init__(step, context)
        self._steps = context.course.steps(lesson.id, short) or list(lesson.steps)

    @property
    def done(self) -> bool:
        return True

    def fill(self, page: Page) -> None:
        page.phase, page.enter = "", "next lesson"
        standing = progress.standing(self.journal, self._steps)
        if not standing.asked:
            return
        count = f"{standing.smooth} of its {standing.asked} questions went smoothly and unaided."
        if standing.solid:
            page.feedback = [Note(count, "good", "Solid")]
        else:
            again = "Restart it from the menu when you like, or try `practice`."
            page.feedback = [Prose(f"{count} {again}", "near", "Worth another visit")]

    async def answer(self, answers: Answers) -> bool:
        return True
