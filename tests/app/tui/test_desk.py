"""The screen and its keys, without a terminal."""

import pytest

from tests import monkey
from tutor.app.course.explore import ExploreSession
from tutor.app.course.pair import PairSession, pair_journal
from tutor.app.course.practice import PracticeSession
from tutor.app.course.session import CourseSession
from tutor.app.record.settings import Settings
from tutor.app.render.layout import Layout
from tutor.app.render.lines import length, text_of
from tutor.app.render.plots.pictures import picture
from tutor.app.tui.desk import Desk


class Seat:
    def __init__(self, context, session, folder, glyphs="braille"):
        self.desk, self.size = Desk(context, session, Settings(glyphs), folder), (80, 24)

    async def lines(self):
        desk = self.desk
        await desk.catch_up(lambda: None)
        return (
            Layout(desk.form(), desk.appearance, picture, desk.scroll, desk.enlarged)
            .screen(*self.size)
            .lines
        )

    async def press(self, keys):
        """Words in angle brackets are named keys."""
        for word in keys.split():
            named = word.startswith("<")
            for key in [word[1:-1]] if named else word:
                await self.lines()
                await self.desk.press(key, " " if key == "space" else None if named else key)
        return "\n".join(map(text_of, await self.lines()))


@pytest.fixture
def seat(context, home):
    return lambda target, **appearance: Seat(
        context, CourseSession(context, target), home, **appearance
    )


async def test_a_short_formula_is_never_split_over_two_lines(seat):
    at = seat("derivatives/by-hand")
    await at.press("8 <enter>")
    for width in range(60, 121):
        at.size = (width, 24)
        assert "r = y − ŷ" in await at.press("")


async def test_a_number_is_read_aloud_as_it_is_typed(seat):
    at = seat("derivatives/by-hand")
    assert "= −8" in await at.press("-2*(2+6)/2")
    assert "1234 or 1.234" in await at.press("<ctrl+u> 1,234")


async def test_typing_replaces_a_miss_and_a_right_answer_moves_on(seat):
    at = seat("derivatives/by-hand")
    assert "minus sign" in await at.press("8 <enter>")
    assert "Right" in await at.press("-8 <enter> -5 <enter>")
    assert "step 9 of" in await at.press("<enter>")


@pytest.mark.parametrize("first", ["", "<tab>"])
async def test_a_pair_fills_two_fields(seat, first):
    at = seat("derivatives/by-hand")
    await at.press(f"{first} (-8,-5) <enter>")
    assert at.desk.session.activity.done


async def test_a_second_enter_commits_to_no_prediction(seat):
    at = seat("weight/raise")
    assert "Choose one" in await at.press("<enter>")
    assert not at.desk.session.activity.done


async def test_a_draft_outlives_the_menu_the_glossary_and_a_step_back(seat):
    at = seat("weight/how")
    assert "Formulas" in await at.press("why?[/b] <escape> <escape> <ctrl+g>")
    assert "why?[/b]" in await at.press("<escape> <pageup> <pagedown>")


async def test_the_menu_jumps_and_restarts_only_when_confirmed(seat):
    at = seat("loss/mse")
    await at.press("6.5 <enter> <escape> x <enter>")
    assert at.desk.context.journal.is_done("loss/mse")
    assert "step 1 of" in await at.press("<escape> x <down> <enter>")
    assert not at.desk.context.journal.is_done("loss/mse")
    assert "Partial derivatives" in await at.press("<escape> <down> <right> <down> <enter>")
    assert at.desk.session.step.id == "tangent"


async def test_the_code_view_is_the_real_core(seat):
    assert "return -2 * factor * (r @ rows.design)" in await seat("batch/two-points").press(
        "<ctrl+t>"
    )


async def test_the_live_view_steps_rewinds_and_shows_its_arithmetic(seat):
    at = seat("batch/play")
    assert "w ← 0 − 0.1·(−4.24) = 0.424" in await at.press("n n p")
    assert "update 0 of 80" in await at.press("z")


async def test_a_diverging_run_is_labelled(seat):
    screen = await seat("learning-rate/hunt").press("0.9 <enter>")
    assert "η=0.9, unstable" in screen
    assert "This is not a fit" in screen


async def test_every_step_is_seven_bit_in_ascii_with_nothing_lost(seat, course):
    for step in (step for id in course.ids for step in course.steps(id)):
        at = seat(step.key, glyphs="ascii")
        assert (await at.press("?")).isascii(), step.key
        assert at.desk.appearance.text(step.text).count("?") == step.text.count("?"), step.key


@pytest.mark.parametrize("start", ["weight", "sgd", "learning-rate", "explore", "practice", "pair"])
async def test_random_keys_never_crash_or_overflow(context, home, start):
    sessions = {
        "explore": lambda: ExploreSession(context),
        "practice": lambda: PracticeSession(context),
        "pair": lambda: PairSession(context, pair_journal(["a", "b"]), "bias", "", 1, False),
    }
    at = Seat(context, sessions.get(start, lambda: CourseSession(context, start))(), home)
    for kind, *details in monkey.actions(start, 600):
        if kind == "key":
            await at.desk.press(*details)
        elif kind == "paste":
            at.desk.form().insert(*details)
        else:
            at.size = details
        lines = await at.lines()
        assert len(lines) <= at.size[1]
        assert max(map(length, lines)) <= at.size[0]
