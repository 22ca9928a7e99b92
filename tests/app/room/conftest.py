from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.classes import printed, write_course
from tutor.app.course.activities.base import Context
from tutor.app.course.course_events import open_journal
from tutor.app.course.loader import Course
from tutor.app.course.navigator import Navigator
from tutor.app.course.sessions.route import CourseSession
from tutor.app.record.background import finish_writes
from tutor.app.room.joining import join
from tutor.engine.server import LocalEngine


@dataclass
class Classroom:
    folder: Path
    course: Path

    def set(self, *arguments):
        return printed("room", self.folder, *arguments, "--course", self.course)

    def seen(self, *options):
        finish_writes()
        return printed("room", self.folder, *options)

    def learner(self, name, target=""):
        """As `tutor learn TARGET --room FOLDER --as NAME` would start."""
        course = Course(self.course)
        context = Context(course, open_journal(course, name), LocalEngine(), name)
        context, exercise = join(context, self.folder, target)
        return Navigator(exercise or CourseSession(context, target))


@pytest.fixture
def room(tmp_path):
    return Classroom(tmp_path / "room", write_course(tmp_path / "course"))
