"""A learner at the step machine."""

from tutor.app.course.page import Grid, Listing, without_claims


async def shown(session):
    while session.activity.stale:
        await session.activity.update()
    return session.page()


def words(blocks):
    """What the blocks say, on one line and without emphasis."""
    said = []
    for block in blocks:
        if isinstance(block, Grid):
            said += [cell for row in block.rows for cell in row]
        elif isinstance(block, Listing):
            said.append(block.code)
        else:
            said += [f"{block.lead}:"] if block.lead else []
            said.append(without_claims(block.text).replace("**", ""))
    return " ".join(" ".join(said).split())


async def solve(session):
    """Answer what is on screen rightly, and stay on it."""
    activity = session.activity
    for _ in range(40):
        page = await shown(session)
        if activity.done:
            return
        await activity.submit(await activity.right_answers(page))
    raise AssertionError(f"{activity.step.key} was not solved: {words(page.feedback)}")
