"""Practice and explore."""

from dataclasses import replace

import pytest

from tests.learner import shown, solve, words
from tutor.app.course.explore import ExploreSession
from tutor.app.course.navigator import Navigator
from tutor.app.course.practice import PracticeSession, known_skills
from tutor.app.record.journal import Journal


async def test_three_right_in_a_row_masters_every_topic(context, course):
    session = PracticeSession(context)
    for _ in range(3 * len(course.topics)):
        await solve(session)
        await session.enter({})
    assert all(skill.mastered for skill in known_skills(course, Journal.open("ada")).values())


async def test_a_code_gives_everyone_these_problems(context):
    seen = []
    for name, code in (("ada", "TUE9"), ("sam", "tue-9")):
        session = PracticeSession(replace(context, journal=Journal.open(name), seed=name), "", code)
        pages = []
        for _ in range(11):
            page = await shown(session)
            pages.append(" ".join([*words(page.blocks).split(), *(e.text for e in page.entries)]))
            await session.skip()
        seen.append(pages)
    assert seen[0] == seen[1]
    assert seen[0][5].endswith("x 1 3 4 6 y −5 −7 −9 −11 w = −1 b = −1 η = 0.1")
    assert "288 rows, in batches of 32, for 11 epochs" in seen[0][8]


@pytest.fixture
def table(tmp_path):
    file = tmp_path / "flats.csv"
    file.write_text(
        "area,rooms,rent\n"
        + "".join(f"{30 + 7 * i},{1 + i % 4},{400 + 80 * i + i % 3}\n" for i in range(12))
    )
    return file


async def test_explore_works_every_control_and_changes_nothing(context, table, home):
    content = table.read_bytes()
    session = ExploreSession(context, str(table))
    navigator = Navigator(session)
    await shown(session)
    for typed in ({"degree": "3"}, {"x": "area; 2"}, {"w": "1, 2", "steps": "20"}):
        await session.enter(typed)
        for key in [
            "right",
            "up",
            "left",
            "space",
            *"fnpzd",
            "up",
            *"ji",
            "down",
            *"dmmmmmsvvxkkkkceauy",
        ]:
            for command in (await shown(session)).commands:
                if command.key == key:
                    await navigator.run(command)
                    break
        page = await shown(session)
        assert page.figures
        assert not page.feedback
    assert len(session.activity.frame.parameters) == 3
    assert session.activity.frame.rows == 14
    assert table.read_bytes() == content
    assert not home.exists()


async def test_explore_keeps_its_picture_when_a_column_is_wrong(context, table):
    session = ExploreSession(context, str(table))
    await shown(session)
    await session.enter({"x": "floor"})
    page = await shown(session)
    assert "floor" in words(page.feedback)
    assert page.figures[0].x.label == "area"
