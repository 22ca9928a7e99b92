"""A learner at the step machine."""

from tutor.app.course.activities.experiment import ExperimentActivity
from tutor.app.render.appearance import Appearance
from tutor.app.render.lines import text_of
from tutor.app.render.typeset import typeset
from tutor.tools.lint.playing import right_answers, steer


async def shown(session):
    while session.activity.stale:
        await session.activity.update()
    return session.page()


def words(blocks):
    return " ".join(text_of(line) for line in typeset(blocks, 10_000, Appearance()) if line)


async def solve(session):
    """Answer the open step rightly, and stay on it."""
    activity = session.activity
    for trial in range(12):
        page = await shown(session)
        if activity.done:
            return
        live = isinstance(activity, ExperimentActivity)
        await activity.submit(steer(activity, trial) if live else right_answers(activity, page))
    raise AssertionError(f"{activity.step.key} was not solved: {words(page.feedback)}")
