"""The Textual app, under its test pilot."""

import pytest

from tutor.app.course.session import CourseSession
from tutor.app.record.settings import Settings
from tutor.app.tui.app import TutorApp
from tutor.app.tui.desk import Desk


@pytest.fixture
def app(context, home):
    return lambda target: TutorApp(Desk(context, CourseSession(context, target), Settings(), home))


async def until(pilot, condition):
    for _ in range(600):
        if condition():
            return
        await pilot.pause(0.05)
    raise AssertionError(pilot.app.fault)


async def test_a_click_chooses_an_option(app):
    tutor = app("batch/together")
    async with tutor.run_test(size=(80, 24)) as pilot:
        sheet = tutor.query_one("Sheet")
        await until(pilot, lambda: sheet.shown.targets)
        row = next(row for row, (target, _) in sheet.shown.targets.items() if target == "entry:2")
        await pilot.click(offset=(8, row))
        assert tutor.desk.form().cursor == 2


async def test_the_editor_indents_saves_and_keeps_a_change_made_elsewhere(app, context):
    tutor, file = app("lab/predict"), context.lab_file
    async with tutor.run_test(size=(80, 24)) as pilot:
        activity = tutor.desk.session.activity
        await until(pilot, lambda: activity.report.findings)
        await pilot.press("e")
        await until(pilot, lambda: not activity.watching)
        file.write_text("# from another editor\n")
        await pilot.press(*"if True:", "enter", *"return X@w+b", "escape")
        await until(pilot, lambda: activity.report.findings["predict"].verdict == "right")
    assert "    if True:\n        return X@w+b\n" in file.read_text()
    assert [kept.read_text() for kept in file.parent.glob("lab-*.py")] == [
        "# from another editor\n"
    ]
