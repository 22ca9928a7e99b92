"""The real program, on a pseudo-terminal."""

import shutil
from dataclasses import replace
from pathlib import Path

from tests.learner import shown
from tests.terminal import ENTER, QUIT, RIGHT, TAB, Terminal, all_ended
from tutor.app.course.page import CHOICE
from tutor.app.course.session import CourseSession
from tutor.app.record.journal import Journal
from tutor.tools.lint.playing import right_answers


def keys_for(activity, page):
    if page.live:
        typed = [
            str(activity.step.solution[f.name])
            for f in page.fields
            if f.name in activity.step.solution
        ]
        tried = len(activity.events("trial"))
        return (
            TAB.join(typed) + "0" * tried or ("n" if "play" in activity.step.controls else RIGHT)
        ) + ENTER
    answers = right_answers(activity, page)
    if page.entries:
        return (
            "1" if page.ticks else str([e.value for e in page.entries].index(answers[CHOICE]) + 1)
        ) + ENTER
    if page.fields[0].options:
        return "".join(str(f.options.index(answers[f.name]) + 1) for f in page.fields) + ENTER
    return TAB.join(answers[field.name] for field in page.fields) + ENTER


async def play(terminal, context, step):
    """The keys come from a second copy of the step, rebuilt each time from what is on disk."""

    def saved():
        return Journal.open("ada").history(step.key)

    index = [each.id for each in context.course.steps(step.lesson)].index(step.id)
    terminal.expect(f"step {index + 1} of")
    terminal.until(lambda: "drawing..." not in terminal.text)
    if getattr(step, "generate", False):
        terminal.until(lambda: any(event.kind == "problem" for event in saved()))
    while not any(event.done for event in saved()):
        before = saved()
        copy = CourseSession(replace(context, journal=Journal("ada", before)), step.key)
        terminal.send(keys_for(copy.activity, await shown(copy)))
        terminal.until(lambda before=before: len(saved()) > len(before))
    terminal.settle(0.1)
    if Journal.open("ada").events[-1].step == step.key:
        terminal.send(ENTER)


async def test_five_lessons_with_a_restart_in_the_middle(context, course):
    first = [step for id in ("weight", "bias", "loss") for step in course.steps(id)]
    with Terminal("learn", "weight", "--as", "ada") as terminal:
        for step in first[:-3]:
            await play(terminal, context, step)
        terminal.expect("step 6 of 8")
        family = terminal.family()
        terminal.send(QUIT)
        assert terminal.exit_status() == 0
        assert all_ended(family)
    with Terminal("--as", "ada", size=(120, 40)) as terminal:
        for step in [*first[-3:], *course.steps("derivatives")]:
            await play(terminal, context, step)
        terminal.expect("One parameter at a time")
        terminal.send("\x1b")
        terminal.expect("The core route")
        terminal.send("\x1b[B" * 3 + ENTER)
        for step in course.steps("batch"):
            await play(terminal, context, step)
    journal = Journal.open("ada")
    assert all(
        journal.is_done(s.key)
        for s in [*first, *course.steps("derivatives"), *course.steps("batch")]
    )
    assert not any(event.misses for event in journal.events)


def test_an_answer_given_before_pytorch_loads_is_marked_and_survives_a_kill():
    with Terminal("learn", "derivatives/by-hand") as terminal:
        terminal.expect("∂L/∂b")
        terminal.send(f"8{ENTER}")
        terminal.expect("minus sign")
        family = terminal.family()
        terminal.process.kill()
        assert all_ended(family)
    with Terminal() as terminal:
        terminal.expect("minus sign")


def test_keys_that_reach_the_editor_in_a_burst_keep_their_order(home):
    with Terminal("learn", "lab/predict") as terminal:
        terminal.expect("Still to do")
        terminal.send("e")
        terminal.expect("save and check")
        terminal.settle()
        terminal.send("return X @ w - c\x7f\x7f\x7f+ b\x13")
        terminal.expect("predict: Right")
        terminal.send("  # mine")
        terminal.expect("# mine")
        terminal.send(QUIT)
        assert terminal.exit_status() == 0
    assert "    return X @ w + b  # mine\n" in (home / "own" / "lab.py").read_text()


def test_saving_in_another_editor_checks_again_and_an_endless_loop_is_survived(home):
    file = home / "own" / "lab.py"
    with Terminal("learn", "lab/descend") as terminal:
        terminal.expect("Still to do")
        file.write_text("def descend(X, y, rate, steps):\n    while True: pass\n")
        terminal.expect("still running")
        shutil.copy(
            Path(__file__).parents[1] / "engine" / "scripts" / "solutions" / "loops.py", file
        )
        terminal.expect("least squares")
        assert "descend: Right" in terminal.text
