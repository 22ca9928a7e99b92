"""Turns a series into strokes and marks inside the unit square."""

import math
from typing import NamedTuple

from tutor.app.render.plots.axes import Window
from tutor.app.render.plots.clipping import Point, clip_line, edge_mark, is_drawable, is_inside
from tutor.protocol.figure import Series

_HEADS = "→↗↑↖←↙↓↘"


class Shapes(NamedTuple):
    strokes: list[list[Point]]
    marks: list[tuple[Point, str]]


def shapes(series: Series, x: Window, y: Window, aspect: float) -> Shapes:
    """`aspect` is the canvas's height over its width, as the eye sees them."""
    points = [(x.share(a), y.share(b)) for a, b in zip(series.x, series.y, strict=True)]
    if series.kind == "points":
        shown = filter(is_drawable, points)
        return Shapes([], [(p, series.glyph) if is_inside(p) else edge_mark(p) for p in shown])
    if series.kind == "squares":
        return Shapes(clip_line(_squares(points, aspect)), [])
    if series.kind == "arrow":
        across, up = series.x[1] / (x.high - x.low), series.y[1] / (y.high - y.low)
        return _arrow(points[0], math.atan2(up * aspect, across), aspect)
    strokes = clip_line(points)
    known = [point for point in points if is_drawable(point)]
    if known and series.glyph and not strokes and not is_inside(known[-1]):
        (_, level), head = edge_mark(known[-1])  # the whole line is out of view: say which way
        return Shapes([], [((across, level), head) for across in (0.25, 0.5, 0.75)])
    return Shapes(strokes, [(strokes[-1][-1], series.glyph)] if strokes and series.glyph else [])


def _squares(ends: list[Point], aspect: float) -> list[Point]:
    outline: list[Point] = []
    for (x, top), (_, bottom) in zip(ends[::2], ends[1::2], strict=True):
        far = x + math.copysign((top - bottom) * aspect, 0.5 - x)  # towards the middle
        outline += [(x, top), (x, bottom), (far, bottom), (far, top), (x, top), (math.nan, 0)]
    return outline


def _arrow(start: Point, angle: float, aspect: float) -> Shapes:
    if math.isnan(angle) or not is_inside(start):
        return Shapes([], [])
    length = 0.36 * min(1, aspect)
    tip = start[0] + length * math.cos(angle), start[1] + length * math.sin(angle) / aspect
    strokes = clip_line([start, tip])
    head = _HEADS[round(angle / (math.pi / 4)) % 8]
    return Shapes(strokes, [(stroke[-1], head) for stroke in strokes])
