"""Work belongs to a course, and to the question as it was asked."""

import shutil
from pathlib import Path

import pytest

from tests.classes import RIGHT, done_steps, edit, write_course
from tests.commands import tutor
from tests.learner import solve
from tutor.app.course.activities.base import Context
from tutor.app.course.course_events import open_journal
from tutor.app.course.fingerprints import question_of
from tutor.app.course.loader import Course
from tutor.app.course.sessions.route import CourseSession
from tutor.app.record.home import learner_folder, learner_name
from tutor.engine.server import LocalEngine

EVERY = {"vote", "slopes", "way", "line", "why"}
FORMAT_1 = Path(__file__).parents[1] / "record" / "format-1.jsonl"
RIGHT_OPTION = '    { text = "Against the gradient", right = true, reply = "Yes." },\n'
WRONG_OPTION = '    { text = "Along the gradient", reply = "That is up." },\n'


def session(folder, target):
    course = Course(folder)
    return CourseSession(Context(course, open_journal(course), LocalEngine()), target)


@pytest.fixture
async def finished(tmp_path):
    folder = write_course(tmp_path / "course")
    for id in EVERY:
        await solve(session(folder, f"small/{id}"))
    return folder


@pytest.mark.parametrize(
    ("file", "old", "new", "reopened"),
    [
        ("small.toml", "Find both", "Work out the two", ""),
        ("small.toml", "Against the gradient", "Opposite to the gradient", ""),
        ("small.toml", RIGHT_OPTION + WRONG_OPTION, WRONG_OPTION + RIGHT_OPTION, ""),
        ("small.toml", "Sideways", "Anywhere", ""),
        ("small.toml", "The gradient points uphill", "Uphill is along the gradient", ""),
        ("small.toml", '["dw", "db"]', '[{ value = "db", label = "slope" }]', ""),
        ("points.csv", "x,y\n1,2\n2,3\n", "\ufeffsize;price\r\n1.0;2\r\n2.0;3.00\r\n\r\n", ""),
        ("points.csv", "2,3", "2,4", "slopes line"),
        ("small.toml", 'asks = ["dw",', 'problem = { w = 1 }\nasks = ["dw",', "slopes"),
        ("small.toml", '["dw", "db"]', '["dw", "db", "loss"]', "slopes"),
        ("small.toml", 'negative", is = "false"', 'negative", is = "true"', "why"),
        ("small.toml", "Against the gradient", "Back by 2 gradients", "way"),
        (
            "small.toml",
            RIGHT_OPTION + WRONG_OPTION,
            RIGHT_OPTION.replace("Against", "Along") + WRONG_OPTION.replace("Along", "Against"),
            "way",
        ),
    ],
)
async def test_only_a_change_to_the_right_answer_reopens_a_step(finished, file, old, new, reopened):
    edit(finished / file, old, new)
    assert done_steps("--course", finished) == EVERY - set(reopened.split())


async def test_the_old_answer_stays_in_the_report_and_counts_again_if_the_edit_is_undone(finished):
    edit(finished / "points.csv", "2,3", "2,4")
    report = tutor("report", "--course", finished).out
    assert "### slopes: not done" in report
    assert "has changed since this was done:\n\n- Right: ∂L/∂w = " in report
    assert not any(field.value for field in session(finished, "small/slopes").page().fields)
    edit(finished / "points.csv", "2,4", "2,3")
    assert done_steps("--course", finished) == EVERY


async def test_another_course_with_the_same_lesson_shares_nothing(finished, tmp_path):
    other = write_course(tmp_path / "other")
    assert done_steps("--course", other) == set()
    session(other, "small").restart()
    assert done_steps("--course", finished) == EVERY
    assert "From course." in tutor("report").out


async def test_a_course_keeps_its_progress_when_it_is_moved_or_given_a_title(finished, tmp_path):
    moved = finished.rename(tmp_path / "renamed")
    assert done_steps("--course", moved) == EVERY
    (moved / "course.toml").write_text('title = "Week 1"')
    assert done_steps("--course", moved) == EVERY


async def test_two_terminals_that_answer_a_field_each_finish_the_step(tmp_path):
    folder = write_course(tmp_path / "course")
    terminals = [session(folder, "small/slopes") for _ in RIGHT]
    for terminal, name in zip(terminals, RIGHT, strict=True):
        await terminal.enter({name: RIGHT[name]})
    assert done_steps("--course", folder) == {"slopes"}


def test_the_way_that_fingerprints_are_made_does_not_change(tmp_path):
    steps = Course(write_course(tmp_path / "course")).steps("small")
    assert [str(question_of(step)) for step in steps] == [
        "3ce0df46",
        "701c1416..21f53.3b185",
        "502388ca.12100454.6647c",
        "17413f57",
        "93f20292.8d454dec.5a5ca.71abf.a7603.c3073",
    ]


def test_format_1_opens_whole_with_its_progress(course):
    folder = learner_folder(learner_name(None))
    folder.mkdir(parents=True)
    shutil.copy(FORMAT_1, folder)
    journal = open_journal(course)
    assert len(journal.events) == len(FORMAT_1.read_bytes().splitlines()) - 1
    assert not journal.notice
    assert done_steps() >= {"guess", "how", "roles", "hunt", "drag", "lock"}
    report = tutor("report").out
    assert "In their own words: it follows the middle of the points" in report
    assert "Right: ∂L/∂w = -6.5" in report


def test_format_1_work_on_a_course_of_ones_own_stands_until_that_is_edited(tmp_path):
    course, folder = write_course(tmp_path / "course"), learner_folder(learner_name(None))
    folder.mkdir(parents=True)
    (folder / "old.jsonl").write_text(
        '{"format":1}\n{"id":"a","at":1,"kind":"answer","step":"small/slopes","done":true}\n'
    )
    assert done_steps("--course", course) == {"slopes"}
    assert done_steps() == set()
    edit(course / "points.csv", "2,3", "2,4")
    assert done_steps("--course", course) == set()
