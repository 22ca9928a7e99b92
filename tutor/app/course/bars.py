"""A bar chart, for a page. Where it is not drawn, it is a table of its labels and values."""

from collections.abc import Sequence

from msgspec import Struct

from tutor.app.course.page import Grid, Tone


class Bar(Struct, frozen=True):
    label: str  # none, for a second bar that belongs with the one above
    share: float  # from 0 to 1
    value: str
    tone: Tone = "hint"


class Bars(Grid, frozen=True):
    bars: tuple[Bar, ...] = ()
    spaced: bool = True  # with a blank line between bars, if the chart is short

    @classmethod
    def of(cls, bars: Sequence[Bar], spaced: bool = True) -> "Bars":
        rows = [[bar.label, bar.value] for bar in bars]
        return cls(rows, header=False, bars=tuple(bars), spaced=spaced)
