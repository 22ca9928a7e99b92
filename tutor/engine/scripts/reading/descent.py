"""Finds the loop and the layout under which a run looks most like right descent."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy

from tutor.engine.scripts.reading.batches import row_counts
from tutor.engine.scripts.reading.layouts import (
    Array,
    ScriptLayout,
    data_in,
    layouts,
    numbers,
    variable_of,
)
from tutor.engine.scripts.reading.rules import Rule, Steps, distances, rule_of, sines
from tutor.engine.scripts.syntax import Script
from tutor.engine.scripts.watcher.trace import GONE_OVER, OPERAND, Loop, Snapshot, Trace

_MOST_NUMBERS = 3_000_000  # layouts times rows
_SHORTLIST = 4


@dataclass(frozen=True, eq=False)
class Descent:
    loop: Loop
    layout: ScriptLayout
    steps: Steps
    row_counts: Array  # how often each update used each row
    distance: float  # from right descent
    rule: Rule | None = None

    @property
    def is_sampled(self) -> bool:
        return self.steps.is_sampled

    @property
    def is_steady(self) -> bool:
        return self.rule is not None and not self.rule.varies_by

    @property
    def is_surely_linear(self) -> bool:
        """The script works out this layout's residuals or loss, or one of its derivatives."""
        steps, count = self.steps, len(self.layout.y)
        if len(steps.moves) > 2 and (sines(steps.moves, steps.gradients) < 1e-5).any():
            return True
        last = len(steps.moves) - 1
        held = [abs(numbers(value)) for value in self.loop.steps[last][1].values()]
        for theta in (steps.thetas[last], steps.thetas[last] + steps.moves[last]):
            r = abs(self.layout.y - self.layout.design @ theta)
            losses = (r**2).mean() * numpy.array([1, 0.5, count, count / 2])
            for values in held:
                is_residual = len(values) == count and numpy.allclose(values, r, rtol=1e-3)
                is_loss = len(values) == 1 and numpy.isclose(values, losses, rtol=1e-5).any()
                if is_residual or is_loss:
                    return True
        return False

    @property
    def rank(self) -> tuple[bool, bool, int, float]:
        """The least is the best. With centred x, w alone descends rightly whatever b does."""
        width = len(self.layout.features) if self.rule else 0
        return self.rule is None, not self.is_steady and width < 2, -width, self.distance


def moving_values(loop: Loop) -> dict[str, int]:
    """The size of each value that a pass changes and hands on to the next, as parameters are."""
    found: dict[str, int] = {}
    first, _ = loop.steps[0] if loop.steps else ({}, {})
    histories = {}
    for path, value in first.items():
        states = [snapshot.get(path) for step in loop.steps for snapshot in step]
        contents = tuple(state.doubles for state in states if state is not None)
        if len(contents) < len(states) or set(map(len, contents)) != {len(value.doubles)}:
            continue
        is_counter = not value.shape and all(state and state.whole for state in states)
        if contents[::2] != contents[1::2] and not is_counter:
            histories[path] = contents
    # Values with one history are one thing under two names, unless a fault has made them equal.
    for path, contents in histories.items():
        if len(histories) <= 3 or contents not in (histories[other] for other in found):
            found[path] = len(contents[0]) // 8
    return found


def _less_their_means(used: Snapshot) -> Snapshot:
    """With centred features the best bias is the target's mean, so a script may fix it there."""
    fixed = {path: numbers(each)[0] for path, each in used.items() if len(numbers(each)) == 1}
    found = {}
    for path, value in used.items():
        column = numbers(value)
        if len(column) < 3 or len(column) != max(value.shape):
            continue
        mean = column.mean()
        for name, number in fixed.items():
            if abs(mean) > 1e-3 * column.std() and math.isclose(number, mean, rel_tol=1e-6):
                centred = value._replace(doubles=(column - number).tobytes(), whole=False)
                found[f"{path} - {name.lstrip('^')}"] = centred
    return found


def loop_layouts(script: Script, loop: Loop, most: int) -> Iterator[ScriptLayout]:
    """First those made of what the loop's own code refers to, and then the rest."""
    moving = moving_values(loop)
    if not moving:
        return
    (before, first_after), last_after = loop.steps[0], loop.steps[-1][1]
    unchanged = {path: each for path, each in first_after.items() if last_after.get(path) == each}
    values = {path: each for path, each in (before | unchanged).items() if path not in moving}
    names = script.names_used_by(loop.outermost) | {GONE_OVER}
    used = {path: value for path, value in values.items() if variable_of(path) in names}
    used = _less_their_means(used) | used
    # All the rows but one are no choice of data, but a slip.
    nearly_all = {value.shape[0] - 1 for value in used.values() if value.shape}
    operands = {path: each for path, each in values.items() if path.startswith(OPERAND)}
    in_place = {
        path: each
        for path, each in operands.items()
        if each.shape and each.shape[0] not in nearly_all
    }
    others = {path: each for path, each in values.items() if path not in operands}
    seen = set()
    for more in [{}, *filter(None, (in_place, others if len(others) > len(used) else {}))]:
        snapshot = used | more
        if data := data_in(snapshot):
            limit = min(most, max(20, _MOST_NUMBERS // len(data[0].columns[0].values)))
            for layout in islice(layouts(moving, data), limit):
                key = layout.parameters, *(each.label for each in (*layout.features, layout.target))
                if key not in seen:
                    seen.add(key)
                    yield layout


def _path(layout: ScriptLayout, loop: Loop) -> tuple[Array, Array]:
    """The parameters before and after each update, for as long as they are one finite run."""
    befores, afters = (
        numpy.array([layout.theta(step[side]) for step in loop.steps]) for side in (0, 1)
    )
    count = 0
    while count < len(afters) and (abs(afters[count]) < 1e100).all():
        if count and (befores[count] != afters[count - 1]).any():
            # The update did not start where the last one ended. Later on, that is a second run.
            # This early, it shows that these numbers are not the parameters at all.
            if count < 3:
                count = 0
            break
        count += 1
    return befores[:count], afters[:count]


def _descents(script: Script, loop: Loop, most: int) -> Iterator[Descent]:
    paths: dict[tuple[str, ...], tuple[Array, Array]] = {}
    counts: dict[bytes, Array] = {}
    afters: list[Snapshot] = [after for _, after in loop.steps]
    for layout in loop_layouts(script, loop, most):
        if layout.parameters not in paths:
            paths[layout.parameters] = _path(layout, loop)
        thetas, ends = paths[layout.parameters]
        if not len(thetas) or len(layout.y) < 2:
            continue
        key = layout.y.tobytes()
        if key not in counts:
            counts[key] = row_counts(layout, afters, script.literals)
        used = counts[key][:, : len(thetas)]
        sizes = used.sum(axis=2, keepdims=True)
        predictions = thetas @ layout.design.T
        gradients = -2 / sizes * ((used * (layout.y - predictions)) @ layout.design)
        scores = distances(ends - thetas, gradients)
        for way in {0, int(scores.argmin())}:
            terms = used[way] * (abs(layout.y) + abs(thetas) @ abs(layout.design.T))
            magnitudes = 2 / sizes[way] * (terms @ abs(layout.design))
            steps = Steps(
                thetas, ends - thetas, gradients[way], magnitudes, sizes[way, :, 0], way > 0
            )
            yield Descent(loop, layout, steps, used[way], float(scores[way]))


def descents(script: Script, trace: Trace, most_layouts: int) -> list[Descent]:
    """The likeliest few readings of the run, the best first."""
    with numpy.errstate(all="ignore"):
        found = [each for loop in trace.loops for each in _likeliest(script, loop, most_layouts)]
    return sorted(found, key=lambda each: each.rank)


def _likeliest(script: Script, loop: Loop, most_layouts: int) -> Iterator[Descent]:
    candidates = []
    for each in _descents(script, loop, most_layouts):
        candidates.append(each)
        if each.distance == 0 and each.layout.bias_index is not None:
            break
    shortlist = sorted(candidates, key=lambda each: each.distance)[:_SHORTLIST]
    for each in shortlist:
        ruled = replace(each, rule=rule_of(each.steps, each.layout.bias_index, script.literals))
        yield ruled
        if ruled.is_steady and ruled.layout.bias_index is not None:
            return
    if loop.ends:  # an optimiser that is not known here shows itself by where it ends
        yield from (
            each for each in sorted(candidates, key=_left_unexplained)[:3] if each not in shortlist
        )


def _left_unexplained(descent: Descent) -> float:
    layout = descent.layout
    theta = layout.theta(descent.loop.ends[-1][1])
    if theta is None:
        return math.inf
    share = ((layout.y - layout.design @ theta) ** 2).mean() / layout.y.var()
    return float(numpy.nan_to_num(share, nan=math.inf))


def same_reading(repaired: Descent, trace: Trace) -> Descent | None:
    """A run that was past reading by itself, read as its repaired copy was."""
    loop = next((each for each in trace.loops if each.number == repaired.loop.number), None)
    snapshots = [snapshot for step in loop.steps for snapshot in step] if loop else []
    if (
        loop is None
        or not snapshots
        or any(repaired.layout.theta(each) is None for each in snapshots)
    ):
        return None
    return replace(repaired, loop=loop, rule=None)
