import math
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.color import Color

from tutor.app.render.appearance import Appearance
from tutor.app.render.plots.axes import Window, ruled
from tutor.app.render.plots.clipping import clip_line
from tutor.app.render.plots.palette import BANDS, Palette
from tutor.app.render.plots.plot import plot
from tutor.protocol.figure import Axis, Figure, Kind, Level, Series

COLOUR = Appearance(depth=256)
anything = st.floats() | st.floats(-5, 5)
pairs = st.sampled_from([2, 6]).flatmap(
    lambda n: st.tuples(*[st.lists(anything, min_size=n, max_size=n)] * 2)
)
axes = st.builds(Axis, st.text(max_size=60), anything, anything, st.booleans(), st.booleans())
series = st.builds(
    lambda kind, points, label: Series(kind, *points, "main", "◆", label),
    st.sampled_from(Kind.__args__),
    pairs,
    st.text(max_size=9),
)
levels = st.builds(lambda points: Level("0.5", *points), pairs)
figures = st.builds(
    Figure,
    axes,
    axes,
    st.lists(series, max_size=3),
    st.just(""),
    st.booleans(),
    st.lists(levels, max_size=8),
    st.booleans(),
)
appearances = st.builds(
    Appearance,
    st.sampled_from(["braille", "blocks", "ascii"]),
    st.sampled_from(["dark", "light"]),
    st.booleans(),
    st.sampled_from([16, 256]),
)


def unit_figure(*series, **more):
    return Figure(Axis("x", 0, 1), Axis("y", 0, 1), list(series), "", **more)


@settings(max_examples=150)
@given(figures, st.integers(0, 90), st.integers(0, 30), appearances)
def test_no_value_can_crash_or_overflow_a_plot(figure, width, height, appearance):
    drawn = plot(figure, width, height, appearance)
    assert len(drawn.rows) == height
    for line in drawn.text():
        assert cell_len(line) <= width
        assert line.isascii() or appearance.pen != "ascii"


def test_wide_characters_in_labels_stay_inside():
    name = "気温の平均値" * 5
    line = Series("line", [0, 1], [0, 1], "main", "◆", name)
    figure = Figure(Axis(name, 0, 1), Axis(name, 0, 1), [line], "")
    lines = plot(figure, 38, 15, COLOUR).text()
    assert max(map(cell_len, lines)) <= 38
    assert "気温" in lines[0] and "気温" in lines[-2]


def test_a_line_out_of_view_is_shown_at_the_edge():
    figure = unit_figure(Series("line", [0, 1], [1e6, 1e6], "main", "◆"))
    assert "▲" in plot(figure, 40, 12, COLOUR).text()[1]


def test_a_steep_line_is_cut_where_it_crosses():
    middle = pytest.approx(0.5)
    assert clip_line([(0, -1e12), (1, 1e12)]) == [[(middle, 0), (middle, 1)]]


@given(st.floats(-1e4, 1e4), st.floats(1e-3, 1e4), st.integers(7, 120))
def test_ticks_are_evenly_spaced_and_say_the_value_of_their_cell(low, span, cells):
    window, ticks = ruled(Window(low, low + span), cells, gap=2)
    slack = 1e-6 * span
    assert window.low <= low + slack and low + span - slack <= window.high
    assert len(ticks) >= 2
    assert len({after - before for (before, _), (after, _) in pairwise(ticks)}) == 1
    for cell, text in ticks:
        value = float(text.replace("−", "-"))
        assert window.value((cell + 0.5) / cells) == pytest.approx(value, abs=slack)


def test_a_mark_is_drawn_where_the_mouse_finds_it():
    drawn = plot(unit_figure(Series("points", [0.4], [0.8], "main", "◆")), 50, 20, COLOUR)
    row, line = next((i, line) for i, line in enumerate(drawn.text()) if "◆" in line)
    assert drawn.at(line.index("◆"), row) == pytest.approx((0.4, 0.8), abs=0.035)


def test_a_crowd_of_dots_on_a_line_leaves_most_of_it_in_sight():
    along = [i / 200 for i in range(201)]
    line, dots = Series("line", [0, 1], [0, 1], "main"), Series("crowd", along, along, "data", "•")
    text = "".join(plot(unit_figure(line, dots), 40, 12, Appearance("ascii")).text())
    assert text.count("*") >= 20 and text.count("o") >= 5


def test_squares_are_filled_and_square():
    drawn = plot(unit_figure(Series("squares", [0.1, 0.1], [0.2, 0.8], "miss")), 60, 23, COLOUR)
    widths = [sum(len(s.text) for s in row if s.style.bgcolor) for row in drawn.rows]
    filled = [width for width in widths if width]
    assert len(filled) > 8 and max(filled) == pytest.approx(2 * len(filled), abs=3)


@pytest.mark.parametrize("size", [(38, 11), (58, 24)])
def test_one_scale_makes_a_cell_twice_as_tall_as_wide(size):
    drawn = plot(Figure(Axis("w", -1, 3), Axis("b", 0, 2.5), [], "", equal=True), *size, COLOUR)
    _, _, columns, rows = drawn.box
    assert drawn.y.span / rows == pytest.approx(2 * drawn.x.span / columns)


def test_an_arrow_follows_the_axes_where_their_scales_differ():
    arrow = Series("arrow", [50, 100], [0.5, 1], "main")
    drawn = plot(Figure(Axis("w", 0, 100), Axis("b", 0, 1), [arrow], ""), 70, 35, COLOUR)
    row, line = next((i, line) for i, line in enumerate(drawn.text()) if "◥" in line)
    x, y = drawn.at(line.index("◥"), row)
    assert (x - 50) / (y - 0.5) == pytest.approx(100, rel=0.15)


@pytest.mark.parametrize("theme", ["dark", "light"])
def test_the_shades_keep_their_order_in_greyscale(theme):
    def luminance(shade):
        rgb = Color.from_ansi(Palette(theme, 256, False).colour(shade)).get_truecolor().normalized
        return sum(w * c**2.2 for w, c in zip((0.2126, 0.7152, 0.0722), rgb, strict=True))

    greys = [luminance(shade) for shade in range(1, BANDS + 1)]
    assert greys == sorted(greys, reverse=theme == "light")


@pytest.mark.parametrize("appearance", [Appearance(colour=False), Appearance("ascii")])
def test_levels_can_be_told_apart_without_colour(appearance):
    turns = [k * math.pi / 16 for k in range(32)]

    def ring(label, r):
        return Level(label, *([0.5 + r * f(t) for t in turns] for f in (math.cos, math.sin)))

    rings = [ring(f"{k}.5", k / 14) for k in range(7, 0, -1)]
    drawn = plot(unit_figure(levels=rings), 60, 24, appearance)
    left, top, columns, rows = drawn.box
    middle = drawn.text()[top + rows // 2][left : left + columns]
    assert len(set(middle)) >= 4
    assert "2.5" in "".join(drawn.text())
