"""Recognises a script that ends up holding the least-squares fit, with no updates to be seen."""

import ast
from itertools import islice

import numpy

from tutor.engine.core.optimizers import least_squares
from tutor.engine.scripts.reading.layouts import (
    Array,
    ScriptLayout,
    data_in,
    layouts,
    numbers,
    variable_of,
)
from tutor.engine.scripts.syntax import Script, names_in, target_of
from tutor.engine.scripts.watcher.trace import Loop, Trace

_MOST_LAYOUTS = 40
_MOST_WEIGHTS = 12


def is_solved(script: Script, trace: Trace) -> bool:
    if any(_ends_with_best_residuals(loop, trace) for loop in trace.loops if len(loop.steps) > 1):
        return True
    typed_in = _typed_in(script)
    for snapshot in reversed(trace.finals):
        small = {
            path: numbers(value)
            for path, value in snapshot.items()
            if path not in typed_in and not value.whole and len(numbers(value)) <= _MOST_WEIGHTS + 1
        }
        data = data_in(snapshot)
        widths = {len(table) - less for group in data for table in group.tables for less in (0, 1)}
        for width in sorted(each for each in widths | {1} if small and 0 < each <= _MOST_WEIGHTS):
            candidates = layouts({"w": width, "b": 1}, data)
            with_bias = (each for each in candidates if len(each.features) == width + 1)
            if any(_holds_fit(script, each, small) for each in islice(with_bias, _MOST_LAYOUTS)):
                return True
    return False


def _ends_with_best_residuals(loop: Loop, trace: Trace) -> bool:
    """However its model is written, something that the loop changes ends as those of the fit."""
    (before, first), last = loop.steps[0], loop.steps[-1][1]
    changing = [path for path in first if path in last and first[path] != last[path]]
    ends = [*trace.finals, *(snapshot for _, snapshot in loop.ends[-1:])]
    held = [abs(numbers(end[path])) for end in ends for path in changing if path in end]
    for group in data_in({path: each for path, each in before.items() if path not in changing}):
        for width in {1, *map(len, group.tables)}:
            for features, target in islice(group.examples(width, False), _MOST_LAYOUTS):
                layout = ScriptLayout((*features, group.ones), target, ())
                if len(layout.y) <= width + 2:
                    continue
                fitted = layout.design[:, layout.order] @ least_squares(layout.rows).numpy()
                misses = abs(layout.y - fitted)
                for values in (each for each in held if len(each) == len(misses)):
                    nearest = min(((values - right) ** 2).sum() for right in (misses, abs(fitted)))
                    if nearest < 0.02 * (misses**2).sum() < 0.01 * layout.y.var() * len(misses):
                        return True
    return False


def _typed_in(script: Script) -> set[str]:
    """A script that makes its data from true values holds those, and has not found them."""
    constant, worked_out = set[str](), set[str]()
    for statement in script.nodes:
        if isinstance(statement, ast.Assign | ast.AugAssign) and (target := target_of(statement)):
            is_constant = not names_in(statement.value) - {"np", "numpy", "torch"}
            (constant if is_constant else worked_out).update(names_in(target))
    return constant - worked_out


def _holds_data(layout: ScriptLayout, held: Array) -> bool:
    """A short table of round numbers often has the slope and the bias among them by chance."""
    columns = (layout.target, *layout.weight_features)
    return len(held) >= len(layout.y) and any(
        numpy.isin(each.values, held).all() for each in columns
    )


def _holds_fit(script: Script, layout: ScriptLayout, small: dict[str, Array]) -> bool:
    if len(layout.y) <= len(layout.features):
        return False
    best = least_squares(layout.rows).numpy()
    close = {
        path: numpy.isclose(best[:, None], held, rtol=3e-3, atol=1e-6 * abs(best).max()).any(axis=1)
        for path, held in small.items()
        if not _holds_data(layout, held)
    }
    if not close or not numpy.any(list(close.values()), axis=0).all():
        return False
    # Predictions lie on the line that made them, whichever line that is.
    holders = {variable_of(path) for path, found in close.items() if found.any()}
    columns = {variable_of(each.label) for each in (layout.target, *layout.features)}
    made = [each for each in script.nodes if names_in(target_of(each) or ast.Pass()) & columns]
    sources = [piece for each in made for piece in script.reached_from(each)]
    return not names_in(*sources) & (holders - columns)
