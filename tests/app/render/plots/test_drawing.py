import pytest
from hypothesis import given
from hypothesis import strategies as st

from tutor.app.render.appearance import Appearance
from tutor.app.render.lines import length, text_of
from tutor.app.render.plots.axes import Window
from tutor.app.render.plots.clipping import clip_line
from tutor.app.render.plots.drawing import _windows
from tutor.app.render.plots.pictures import picture
from tutor.app.render.plots.shapes import shapes
from tutor.engine.figures.frames import PANELS, frame
from tutor.protocol.figure import Axis, Figure, Series
from tutor.protocol.problem import Problem, Source
from tutor.protocol.scene import Scene

anything = st.floats() | st.floats(-5, 5)
axes = st.builds(Axis, st.text(max_size=60), anything, anything, st.booleans(), st.booleans())
series = st.builds(
    lambda kind, points, label: Series(
        kind, [x for x, _ in points], [y for _, y in points], "main", "◆", label
    ),
    st.sampled_from(["points", "line", "squares", "arrow"]),
    st.lists(st.tuples(anything, anything), min_size=2, max_size=2)
    | st.lists(st.tuples(anything, anything), min_size=6, max_size=6),
    st.text(max_size=9),
)


def drawn(figure, width=50, height=14, pen="braille"):
    return [text_of(line) for line in picture(figure, width, height, Appearance(pen))]


@given(
    axes,
    axes,
    st.lists(series, max_size=3),
    st.booleans(),
    st.integers(0, 90),
    st.integers(0, 30),
    st.sampled_from(["braille", "blocks", "ascii"]),
)
def test_no_value_can_crash_a_plot(x, y, series, equal, width, height, pen):
    lines = picture(Figure(x, y, series, "", equal), width, height, Appearance(pen))
    assert len(lines) == height
    assert pen != "ascii" or all(
        text_of(line).isascii() and length(line) <= width for line in lines
    )


@pytest.mark.parametrize(
    "settings",
    [
        {"w": 1e6},
        {"w": -1e100, "b": 1e100, "steps": 9},
        {"rate": 1e100, "steps": 9},
        {"method": "exact"},
        {"method": "coordinate", "steps": 3, "bias": False},
        {"method": "sgd", "rate": 5.0, "steps": 400, "degree": 3},
    ],
)
@pytest.mark.parametrize(
    "data",
    [
        ((1, 2), (2, 3)),
        ((0, 0), (0, 0)),
        ((3,), (1,)),
        ((1e-90, 1e30), (1e90, -1)),
        (((1, 2), (2, 4), (3, 6)), (1, 2, 2)),
    ],
)
def test_every_panel_of_an_awkward_scene_is_drawn(settings, data):
    problem = Problem(Source(x=data[0], y=data[1]), **settings)
    show = ("line", "squares", "gradient", "exact", "log", "tangent", "chord", "loss", "baseline")
    for figure in frame(Scene(problem, panels=tuple(PANELS), show=show)).figures:
        assert any("└" in line for line in drawn(figure))


def test_a_line_out_of_view_is_shown_at_the_edge():
    figure = frame(Scene(Problem(Source(x=(1, 2), y=(2, 3)), b=1e6), show=("line",))).figures[0]
    assert "▲" in drawn(figure)[1]


def test_a_steep_line_is_cut_where_it_crosses():
    assert clip_line([(0, -1e12), (1, 1e12)]) == [
        [(pytest.approx(0.5), 0), (pytest.approx(0.5), 1)]
    ]


def test_ticks_are_round():
    assert [text for _, text in Window(-0.37, 1.13, False, False).ticks(4)] == ["0", "0.5", "1"]


def test_the_axes_hold_still_while_the_line_moves(course):
    start = Problem(course.data["sensor"])
    frames = [
        frame(Scene(Problem(start.data, w=w), panels=("data", "map", "slice-w"), anchor=start))
        for w in (0.0, 9.0)
    ]
    assert [(f.x, f.y) for f in frames[0].figures] == [(f.x, f.y) for f in frames[1].figures]


@pytest.mark.parametrize("size", [(38, 11), (58, 24)])
def test_the_gradient_is_drawn_at_right_angles_to_its_contour(course, size):
    problem = Problem(course.data["five-points"], b=3.0)
    figure = frame(Scene(problem, panels=("map",), show=("gradient",))).figures[0]
    x, y, _, margin = _windows(figure, *size)
    aspect = 2 * size[1] / (size[0] - margin)
    arrow = next(s for s in figure.series if s.kind == "arrow")
    ((start, tip),) = shapes(arrow, x, y, aspect).strokes
    along_contour = -arrow.y[1] / (x.high - x.low), arrow.x[1] / (y.high - y.low) * aspect
    seen = tip[0] - start[0], (tip[1] - start[1]) * aspect
    assert seen[0] * along_contour[0] + seen[1] * along_contour[1] == pytest.approx(0, abs=1e-9)
