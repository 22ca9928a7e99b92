"""The menu, the palette, the mouse, and what the app does with any keys at all."""

import io
import os
import threading
import traceback

import pytest
from textual import events
from textual.geometry import Size

from tests import monkey
from tests.seat import at_step, on_sample_course, seated
from tutor.app.course.page import Note, Page
from tutor.app.course.sessions.explore import ExploreSession
from tutor.app.course.sessions.practice import PracticeSession
from tutor.app.course.sessions.route import CourseSession
from tutor.app.tui.measuring import measuring
from tutor.app.tui.terminal.parser import KeyParser


async def test_the_menu_jumps_and_restarts_only_when_confirmed(context):
    async with at_step(context, "tour/sum") as seat:
        assert "✓ right" in await seat.press("100 <enter> <escape> x <enter>")
        assert "step 1 of" in await seat.press("<escape> x <down> <enter>")
        text = await seat.press("<escape> <right> 6 <enter>")
        assert "step 6 of" in text
        assert "100" not in text
        assert "Too long" in await seat.press("<escape> <down> <enter>")


async def test_the_menus_letters_work_while_typing(context):
    async with at_step(context, "tour/sum") as seat:
        assert "Multiply." in await seat.press("<escape> h")
        assert "def loss" in await seat.press("<escape> b <escape> t")
        assert "step 6 of" in await seat.press("q <escape> n")
        assert "On this page" in await seat.press("<escape> ?")
        await seat.press("<enter> <escape> c <escape> d")
        assert (seat.app.appearance.theme, seat.app.appearance.pen) == ("light", "blocks")


async def test_the_palette_runs_commands_and_opens_lessons_even_in_a_burst(context):
    async with at_step(context, "tour/sum") as seat:
        assert "Multiply." in await seat.press("<ctrl+p> hint <enter>")
        assert "▌12" in await seat.press("<ctrl+p> [/ <escape> 12")
        assert "Too long" in await seat.press("<escape> / too <space> long <enter>")


async def test_the_mouse_chooses_sorts_and_presses_the_footers_keys(context):
    async with at_step(context, "tour/choice") as seat:
        await seat.click("To the right")
        assert "That is uphill" in await seat.click("To the right")
        assert "Which is which" in await seat.click("pgdn")
        await seat.click("2 parameter")
        assert list(seat.app.step.view.form.answers().values()) == ["parameter", "", ""]
        await seat.click("pgdn")
        await seat.click("∂L/∂b", right=9)
        assert "✓ right" in await seat.press("-5 <enter>")


async def test_ctrl_c_copies_a_selection_and_otherwise_quits(context):
    async with at_step(context, "tour/sum") as seat:
        await seat.select("many fits")
        await seat.press("<ctrl+c>")
        assert seat.app.clipboard == "many fits"
        seat.send("20 <enter> <ctrl+c>")  # a miss is selected too, but not by the learner
        await seat.until(lambda: seat.app.return_code == 0)


async def test_everything_is_seven_bit_in_ascii(context):
    async with at_step(context, "tour/numbers", (120, 40), glyphs="ascii") as seat:
        for keys in ("é数", "<ctrl+g>", "<escape> <escape>", "/", "<escape> <escape> e"):
            assert (await seat.press(keys)).isascii()


async def test_lint_measures_what_the_screen_hides(context):
    async with at_step(context, "very-long/long") as seat:
        page, hidden = seat.page, seat.app.step.view.body.max_scroll_y
    async with measuring() as rows_hidden:
        assert await rows_hidden(page) == hidden > 0
        assert await rows_hidden(Page("short", [Note("a")] * 11)) == 0
        assert await rows_hidden(Page("short", [Note("a")] * 12)) == 2


@pytest.mark.parametrize("start", ["tour/numbers", "tour/words", "explore", "practice"])
async def test_random_keys_never_crash(context, start):
    context = on_sample_course(context)
    sessions = {"explore": ExploreSession, "practice": PracticeSession}
    session = sessions[start](context) if start in sessions else CourseSession(context, start)
    async with seated(session) as seat:
        seat.app.end = lambda: None  # a key that quits is passed over
        for kind, *details in monkey.actions(start, 150):
            if kind == "key":
                seat.app.post_message(events.Key(*details))
            elif kind == "paste":
                seat.app.post_message(events.Paste(*details))
            elif kind == "resize":
                seat.app.post_message(events.Resize(Size(*details), Size(*details)))
            else:
                for event in KeyParser().feed(monkey.mouse_sequence(*details).encode()):
                    seat.app.post_message(event)
        await seat.until(lambda: not seat.app.message_queue_size)
        await seat.until(seat.app.key_queue.empty.is_set)


async def test_the_chosen_option_shows_without_colour(context, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with at_step(context, "tour/predict") as seat:
        await seat.press("<down>")
        marked = [seat.app.screen.get_style_at(*seat.find(f" {n}  ")).reverse for n in (1, 2)]
        assert marked[0] and not marked[1]


async def test_once_it_has_started_no_key_waits_for_the_disk(context, monkeypatch):
    waits = []

    def watched(function):
        def watching(*arguments, **options):
            callers = [frame.f_code.co_filename for frame, _ in traceback.walk_stack(None)]
            # In these tests the engine runs in this process, and so do its own imports.
            is_the_apps = not any(f"{os.sep}engine{os.sep}" in name for name in callers)
            is_the_apps &= not any("importlib" in name for name in callers)
            if is_the_apps and threading.current_thread() is threading.main_thread():
                waits.append(arguments[0])
            return function(*arguments, **options)

        return watching

    async with seated(CourseSession(context, "derivatives/by-hand")) as seat:
        await seat.until(lambda: seat.app.step.view.form.choices.is_mounted)  # it comes last
        with monkeypatch.context() as patch:
            patch.setattr(io, "open", watched(io.open))
            patch.setattr(os, "stat", watched(os.stat))
            await seat.press("8 <enter> <ctrl+g> <escape> <ctrl+t> <escape> <ctrl+w> <escape>")
            await seat.press("<ctrl+p> loss <escape> " + "<pagedown> " * 8)
            assert "Practice" in await seat.press("<escape> p")
    assert not waits


async def test_the_command_key_copies_too(context):
    async with at_step(context, "tour/sum") as seat:
        await seat.select("many fits")
        await seat.press("<super+c>")
        assert seat.app.clipboard == "many fits"


@pytest.mark.parametrize("change", ["the text", "the window"])
async def test_a_selection_in_rows_that_have_gone_is_no_selection(context, change):
    async with at_step(context, "tour/sum", (60, 24)) as seat:
        seat.app.navigator.session.activity.said = [Note("word " * 20 + "last one")]
        await seat.app.step.updater.show()
        await seat.settled()
        await seat.select("last")
        if change == "the text":
            await seat.press("?")
        else:
            seat.app.step.view.query_one("#feedback").styles.max_width = 200
            await seat.resize(200, 24)
        assert not seat.app.selected_text()


async def test_the_palette_does_not_make_a_capital_of_the_learning_rate(context):
    async with seated(CourseSession(context, "learning-rate/hunt")) as seat:
        text = await seat.press("<ctrl+p>")
        assert "η  ←→" in text and "Hint" in text
