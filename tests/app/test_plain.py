"""The course as lines of question and answer, as a pipe or a screen reader has it."""

import re

from tests.commands import tutor
from tutor.app.course.loader import lock_before


def said(*arguments, typed):
    status, out, _ = tutor(*arguments, given="\n".join(typed) + "\n")
    assert status == 0
    return " ".join(out.split())


def test_every_step_is_told_in_ascii_with_its_plots_in_words(course):
    lessons = list(map(course.lesson, course.ids))
    typed = [
        line for lesson in lessons for step in lesson.steps for line in (f":go {step.key}", "?")
    ]
    out = said("--ascii", typed=typed)
    assert out.isascii()
    assert "ctrl+" not in out
    pages = out.split("== ")
    for lesson in lessons:
        for number, step in enumerate(lesson.steps, 1):
            heading = rf"(\d+ )?{re.escape(lesson.title)}, (\d+ min \| )?step {number} of"
            told = next(page for page in pages if re.match(heading, page))
            if step.view and not lock_before(course, step):
                assert "Plot: " in told, step.key


def test_an_unexplained_number_leads_to_the_working_by_a_command():
    out = said("learn", "derivatives/by-hand", typed=["1", ":working", "7"])
    assert "Open the working (type :working)" in out
    assert out.count("not yet") == 2


def test_the_live_view_is_steered_by_words_and_settings():
    out = said("learn", "gradient/walk", typed=["right right up", "w=1.65 b=0.46", ""])
    assert "loss = 3.866" in out
    assert "step 4 of 8" in out


def test_a_coding_step_says_to_use_ones_own_editor():
    assert "save the file in yours, then press Enter" in said("learn", "lab/predict", typed=[])


def test_practice_marks_and_hints():
    out = said("practice", "loss", "--code", "TUE9", typed=["987654", "?"])
    assert "Open the working (type :working)" in out
    assert "Hint" in out
