"""The right ways to turn gradients into steps, and whether a run's steps follow one of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy

from tutor.engine.scripts.reading.layouts import Array

# How much of its past an optimiser keeps, where a library supplies the number.
_USUAL_MEMORIES = (0.9, 0.99, 0.999)
_WIDEST_SCHEDULE = 200  # how many times over a rate may change in the first few updates


@dataclass(frozen=True, eq=False)
class Steps:
    """The first updates of a run, beside the right gradients. A row to an update."""

    thetas: Array  # before each update
    moves: Array
    gradients: Array  # of the MSE, on the update's own rows
    magnitudes: Array  # of the terms that were added to make each gradient
    batch_sizes: Array
    is_sampled: bool

    @cached_property
    def tolerance(self) -> Array:
        """How far rounding alone could take each move from the right one."""
        ends = self.thetas + self.moves
        is_single = bool(numpy.allclose(ends, ends.astype(numpy.float32), rtol=1e-13, atol=0))
        rate = abs(self.moves[0]).sum() / (abs(self.gradients[0]).sum() + 1e-300)
        stored = (2e-7 if is_single else 1e-15) * numpy.maximum(abs(self.thetas), abs(ends))
        worked = (4e-6 if is_single else 4e-7) * (abs(self.moves) + rate * self.magnitudes)
        tolerance: Array = stored + worked + 1e-300
        return tolerance

    def solve(self, *terms: Array, skip: int = 0, slack: float = 1) -> Array | None:
        """The multiples of the terms that add up to every move, if there are any."""
        tolerance = slack * self.tolerance[skip:]
        basis = numpy.column_stack([(term[skip:] / tolerance).ravel() for term in terms])
        wanted = (self.moves[skip:] / tolerance).ravel()
        if not numpy.isfinite(basis).all() or abs(wanted).max(initial=0) < 10:
            return None
        multiples = numpy.linalg.lstsq(basis, wanted)[0].astype(numpy.float64)
        return multiples if abs(basis @ multiples - wanted).max() <= 1 else None

    def rates(self, direction: Array, axis: int, slack: float = 1) -> Array | None:
        """A positive rate for each parameter (axis 0) or each update (axis 1), if that fits."""
        along, wanted = -direction / self.tolerance, self.moves / self.tolerance
        rates: Array = (along * wanted).sum(axis, keepdims=True) / (along**2).sum(
            axis, keepdims=True
        )
        fits = abs(rates * along - wanted).max() <= slack and abs(wanted).max() > 10 * slack
        # A schedule may warm up from zero.
        positive = (rates.ravel()[axis:] > 0).all() and (rates >= 0).all()
        return rates.ravel() if fits and positive else None


@dataclass(frozen=True)
class Rule:
    name: str  # "plain", "momentum" or "adaptive"
    rate: float  # what the gradient of the MSE is multiplied by, at first
    # A fault can pass for a rate that varies, but not for one that is the same throughout.
    varies_by: Literal["", "parameter", "update"] = ""
    memory: float = 0.0  # the share of the last move that momentum keeps
    penalties: tuple[float, ...] = ()  # λ in λθ², for each parameter


def rule_of(steps: Steps, bias_index: int | None, literals: Sequence[float]) -> Rule | None:
    sizes = steps.batch_sizes[:, None] / steps.batch_sizes[0]
    averaged_or_summed = [steps.gradients]
    if (sizes != 1).any():
        averaged_or_summed.append(steps.gradients * sizes)
    memories = sorted({*_USUAL_MEMORIES, *(each for each in literals if 0.5 <= each < 1)})[-6:]
    count, width = steps.moves.shape
    if count * width < 2 or (count < 3 and steps.is_sampled):
        return None
    for gradients in averaged_or_summed:
        if rule := _steady_rule(steps, gradients, bias_index, memories):
            return rule
    if count < 4 or width < 2:
        return None  # any moves at all would then fit a rate that varies
    if (rates := steps.rates(steps.gradients, axis=0)) is not None:
        return Rule("plain", float(rates.max()), "parameter")
    if (numpy.ptp(abs(steps.moves), axis=1) < steps.tolerance.max(axis=1)).all():
        return None  # one derivative serves for all, which a varying Adam would seem to explain
    for rule, direction, slack in _directions(steps, steps.gradients, memories):
        if (rates := steps.rates(direction, axis=1, slack=slack)) is None:
            continue
        if rates[1:].max() < _WIDEST_SCHEDULE * rates[1:].min():
            return Rule(rule.name, float(rates[0] or rates.max()), "update", rule.memory)
    return None


def _steady_rule(
    steps: Steps, gradients: Array, bias_index: int | None, memories: Sequence[float]
) -> Rule | None:
    for rule, direction, slack in _directions(steps, gradients, memories):
        rate = steps.solve(-direction, slack=slack)
        if rate is not None and rate[0] > 0:
            return Rule(rule.name, float(rate[0]), memory=rule.memory)
    if len(gradients) < 4 or gradients.shape[1] < 2:
        return None  # too few moves to put more than one number to the test
    last_moves = numpy.vstack([0 * steps.moves[:1], steps.moves[:-1]])
    found = steps.solve(-gradients, last_moves)
    if found is not None and found[0] > 0 and 0.01 < found[1] < 0.9995:
        return Rule("momentum", float(found[0]), memory=float(found[1]))
    everything = numpy.ones(gradients.shape[1])
    for penalised in (everything, everything * (numpy.arange(len(everything)) != bias_index)):
        found = steps.solve(-gradients, -2 * steps.thetas * penalised)
        if found is not None and found[0] > 0 and 0 < found[1] < 0.2:
            return Rule("plain", float(found[0]), penalties=tuple(penalised * found[1] / found[0]))
    return None


def _remembered(terms: Array, memory: float) -> Array:
    """Each term, plus the fading sum of those before it."""
    updates = numpy.arange(terms.shape[-2])
    ages = numpy.subtract.outer(updates, updates)
    remembered: Array = numpy.tril(memory ** abs(ages)) @ terms
    return remembered


def _directions(
    steps: Steps, gradients: Array, memories: Sequence[float]
) -> Iterator[tuple[Rule, Array, float]]:
    """Each optimiser's direction, and how much looser than rounding the match may be."""
    yield Rule("plain", 0), gradients, 1
    if _starts_evenly(steps.moves):
        for long in (*memories, 1.0):
            yield Rule("adaptive", 0), _adapted(gradients, 0, long), 30  # RMSprop, and Adagrad
            for short in (each for each in memories if each <= long < 1):
                yield Rule("adaptive", 0), _adapted(gradients, short, long), 30  # Adam
    if _evenness(steps.moves, gradients) < 0.99 and steps.moves[0].any():
        return
    for memory in memories:
        velocity = _remembered(gradients, memory)
        yield Rule("momentum", 0, memory=memory), velocity, 1
        # Nesterov's method, as PyTorch writes it and as the textbooks do.
        yield Rule("momentum", 0, memory=memory), gradients + memory * velocity, 1
        ahead = gradients + memory * numpy.diff(gradients, axis=0, prepend=gradients[:1])
        yield Rule("momentum", 0, memory=memory), _remembered(ahead, memory), 1


def _starts_evenly(moves: Array) -> bool:
    """As Adam and its kin do: every parameter moves equally far."""
    return len(moves[0]) > 1 and bool(abs(moves[0]).max() < 1.01 * abs(moves[0]).min())


def _evenness(moves: Array, gradients: Array) -> Array:
    """1 if the first move is a multiple of the whole gradient, as with or without momentum."""
    ratios = abs(moves[0] / (gradients[..., 0, :] + 1e-300))
    evenness: Array = numpy.nan_to_num(ratios.min(axis=-1) / ratios.max(axis=-1))
    return evenness


def _adapted(gradients: Array, short: float, long: float) -> Array:
    """The recent gradient, over its recent size."""
    adapted: Array = _remembered(gradients, short) / numpy.sqrt(_remembered(gradients**2, long))
    if short:  # Adam makes up for having remembered so little at first
        counts = numpy.arange(1, gradients.shape[-2] + 1)[:, None]
        adapted *= numpy.sqrt(1 - long**counts) / (1 - short**counts)
    return adapted


def _cosines(moves: Array, gradients: Array) -> Array:
    """For each parameter, between its moves and its downhill slopes, over all the updates."""
    scale = abs(moves).max(axis=1, keepdims=True) + 1e-300
    along, wanted = -gradients / scale, moves / scale
    with numpy.errstate(all="ignore"):
        lengths = numpy.sqrt((along**2).sum(axis=-2) * (wanted**2).sum(axis=0))
        cosines: Array = numpy.nan_to_num((along * wanted).sum(axis=-2) / lengths)
    return cosines


def sines(moves: Array, gradients: Array) -> Array:
    """0 for a parameter whose moves are some multiple of its derivative."""
    return numpy.sqrt(numpy.maximum(0, 1 - _cosines(moves, gradients) ** 2))


def distances(moves: Array, gradients: Array) -> Array:
    """How unlike right descent the moves are, from 0 to 1, for each set of gradients.

    A parameter that moves rightly counts for most, and then one that moves exactly backwards,
    so that mending one of two faults shows as progress.
    """
    apart, is_backwards = sines(moves, gradients), _cosines(moves, gradients) <= 0
    overall = numpy.where(apart < 1e-4, 0.0, 0.3 + 0.2 * apart) + 0.15 * is_backwards
    evenness, is_uphill = _evenness(moves, gradients), moves[0] * gradients[..., 0, :] >= 0
    first = numpy.where(evenness > 0.9999, 0.0, 0.15 + 0.1 * (1 - evenness))
    if moves.shape[1] == 1:
        # With one parameter, any first move is in proportion to its gradient: no credit for that.
        first = first + 0.15
    total: Array = overall.mean(axis=-1) + first + 0.1 * is_uphill.mean(axis=-1)
    if _starts_evenly(moves):
        for short, long in ((0.9, 0.999), (0, 0.99)):  # Adam and RMSprop, as they usually are
            adapted = _adapted(gradients, short, long)
            apart = 1 - _cosines(moves, adapted).mean(axis=-1)
            total = numpy.minimum(total, 0.05 + 3 * numpy.sqrt(abs(apart)))
    return total
