"""The lab's steps: saves, repairs, the record, and the final table."""

from pathlib import Path

import pytest

from tests.learner import shown, words
from tutor.app.course import progress
from tutor.app.course.sessions.route import CourseSession

SOLUTIONS = Path(__file__).parents[3] / "engine" / "scripts" / "solutions"
RIGHT = (SOLUTIONS / "matrix.py").read_text()


async def saved(session, text):
    session.context.lab_file.write_text(text)
    assert any(session.tick() for _ in range(1000))
    return await shown(session)


async def test_an_idle_step_looks_at_its_file_twice_a_second(context):
    session = CourseSession(context, "lab/predict")
    await shown(session)
    assert (session.seconds_to_tick(), session.tick(), session.activity.stale) == (
        0.5,
        False,
        False,
    )


async def test_a_repair_is_shown_on_request_and_counts_as_help(context):
    session = CourseSession(context, "lab/predict")
    await shown(session)
    page = await saved(session, RIGHT.replace("X @ w + b", "X @ w - b"))
    assert "Line 7" in words(page.feedback)
    assert "X @ w + b" not in words(page.feedback)
    repair = next(command for command in page.commands if command.name == "repair")
    assert "+ return X @ w + b" in words(repair.run("").blocks)
    await saved(session, RIGHT + "\n")
    step = session.main.step
    assert progress.is_done(context.journal, step)
    assert not progress.is_unaided(context.journal, step)
    assert context.journal.current(step.key, "answer")[-1].code == RIGHT + "\n"


@pytest.mark.parametrize("solution", ["matrix", "arrays"])
async def test_the_final_table_comes_from_the_learners_own_code(context, solution):
    async def table(text):
        context.lab_file.write_text(text)
        page = await shown(CourseSession(context, "lab/lock"))
        return [float(cell) for row in page.blocks[-1].rows[1:] for cell in row[1:]], page

    by_tutor, page = await table("")
    assert "the tutor's own code" in words(page.feedback)
    own, page = await table((SOLUTIONS / f"{solution}.py").read_text())
    assert not page.feedback
    # One of them divides the spread by n − 1, which changes a short run a little.
    assert own == pytest.approx(by_tutor, rel=0.05)
    assert (own == by_tutor) == (solution == "arrays")
