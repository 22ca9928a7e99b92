import pytest
from textual.app import App

from tutor.app.render.appearance import Appearance
from tutor.app.render.plots import strokes
from tutor.app.tui.widgets.plot import PlotView
from tutor.protocol.figure import Axis, Figure, Series


def with_dot(x, y):
    return Figure(Axis("x", 0, 10), Axis("y", 0, 10), [Series("points", [x], [y], "main", "◆")], "")


class OnePlot(App):
    CSS = "PlotView { border: round white; padding: 0 2; margin: 1 3; }"

    def __init__(self):
        super().__init__()
        strokes.load()
        self.view, self.drags = PlotView(), []

    def compose(self):
        yield self.view

    def on_plot_view_dragged(self, event):
        self.drags.append((event.phase, event.x, event.y))

    def places(self, text):
        rows = [strip.text for strip in self.screen._compositor.render_strips()]
        return [(row.index(text), y) for y, row in enumerate(rows) if text in row]


async def test_a_drag_is_reported_in_the_figures_units():
    app = OnePlot()
    async with app.run_test(size=(70, 30)) as pilot:
        assert app.places("drawing...")
        ends = []
        for place in ((2, 4), (8, 6)):
            app.view.show(with_dot(*place), Appearance())
            await pilot.pause()
            (cell,) = app.places("◆")  # the old one has been painted over
            ends.append(cell)
        await pilot.hover(offset=ends[1])
        await pilot.mouse_down(offset=ends[0])
        await pilot.hover(offset=ends[1])
        await pilot.mouse_up(offset=ends[1])
    assert list(dict.fromkeys(phase for phase, _, _ in app.drags)) == ["press", "move", "release"]
    assert app.drags[0][1:] == pytest.approx((2, 4), abs=0.3)
    assert app.drags[1][1:] == pytest.approx((8, 6), abs=0.3)
