"""Sets a bar chart as lines."""

from rich.cells import cell_len

from tutor.app.course.bars import Bar, Bars
from tutor.app.render.appearance import Appearance
from tutor.app.render.lines import Line, wrapped

_EIGHTHS = " ▏▎▍▌▋▊▉"


def bar_lines(chart: Bars, width: int, appearance: Appearance) -> list[Line]:
    """Labels go beside their bars if that leaves the bars room, and otherwise above them."""
    labels = [appearance.text(bar.label) for bar in chart.bars]
    values = [appearance.text(bar.value) for bar in chart.bars]
    label_width = max(map(cell_len, labels), default=0)
    room = width - max(map(cell_len, values), default=0) - 2
    is_beside = room - label_width - 2 >= max(12, width // 4)
    indent = label_width + 2 if is_beside else 3
    lines: list[Line] = []
    for bar, label, value in zip(chart.bars, labels, values, strict=True):
        role = "bold good" if bar.tone == "good" else ""
        if is_beside:
            start = label + " " * (indent - cell_len(label))
        else:
            lines += wrapped([(label, role)], width, [], [("   ", "")]) if label else []
            start = " " * indent
        drawn = _drawn(bar, max(1, room - indent), appearance)
        lines.append(
            [(start, role), *drawn, (f"  {value}", "quiet" if bar.tone == "quiet" else "bold")]
        )
    return lines


def _drawn(bar: Bar, length: int, appearance: Appearance) -> Line:
    whole, eighths = divmod(round(8 * length * min(1, bar.share)), 8)
    if appearance.pen == "ascii":
        filled, empty = ("-" if bar.tone == "quiet" else "#") * (whole + (eighths > 0)), "."
    elif bar.tone == "quiet":  # it must differ from its neighbour in more than colour
        filled, empty = "▒" * (whole + (eighths > 0)), "·"
    else:
        filled, empty = "█" * whole + _EIGHTHS[eighths].strip(), "·"
    return [(filled, bar.tone), (empty * (length - len(filled)), "rule")]
