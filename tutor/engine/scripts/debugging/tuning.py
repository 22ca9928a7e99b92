"""Mends a run whose updates are right, and which still does not reach the fit."""

import ast
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from tutor.engine import advice
from tutor.engine.core import evaluation
from tutor.engine.scripts.debugging.runs import ScriptRun
from tutor.engine.scripts.debugging.trials import Trials
from tutor.engine.scripts.edits import distinct, moves, proposed, scale, statements
from tutor.engine.scripts.edits.standardizing import standardizing
from tutor.engine.scripts.reading.outcome import DescentOutcome
from tutor.engine.scripts.reading.rules import Rule
from tutor.engine.scripts.search import Repair
from tutor.engine.scripts.syntax import Edit, Script
from tutor.protocol.numerals import round_rate

# Multiples of the MSE's gradient that books use: with or without the 2, and with a ½.
_CONVENTIONAL = (1, 0.5, 2, 0.25)
_MOST_CHANGES = 5
RUN_CAUSES = ("rate-too-large", "unscaled", "too-slow")


@dataclass(frozen=True)
class Rate:
    """The number in the script that sets the length of a step."""

    nodes: tuple[ast.Constant, ...]  # it may be written out for each parameter
    value: float
    factor: float  # the script's gradient is this many times that of the MSE

    @property
    def lines(self) -> tuple[int, ...]:
        return tuple(node.lineno for node in self.nodes)

    def changed_to(self, value: float, script: Script, *ids: str) -> Edit:
        changes = tuple(script.replacing(node, f"{value:.4g}") for node in self.nodes)
        return Edit(ids, changes, self.lines)


def _is_multiple(factor: float, unit: float) -> bool:
    return any(math.isclose(factor, unit * each, rel_tol=1e-3) for each in _CONVENTIONAL)


def _reading(run: ScriptRun) -> tuple[DescentOutcome, Rule]:
    assert run.outcome is not None
    assert run.outcome.descent.rule is not None
    return run.outcome, run.outcome.descent.rule


def _descends(run: ScriptRun) -> bool:
    return run.grade in ("right", "fair") and run.outcome is not None


def has_reached_fit(run: ScriptRun) -> bool:
    return _descends(run) and _reading(run)[0].reached_fit


def batch_size(outcome: DescentOutcome) -> int:
    return int(outcome.descent.steps.batch_sizes[0])


def valley(outcome: DescentOutcome) -> list[advice.Advice]:
    layout = outcome.descent.layout
    return advice.narrow_valley(layout.rows, [each.label for each in layout.weight_features])


@dataclass
class Tuner:
    trials: Trials
    loop: int | None
    _rates: dict[str, Rate | None] = field(default_factory=dict)

    def rate_in(self, run: ScriptRun) -> Rate | None:
        """Found by halving each likely number in turn, and seeing whether the steps halve."""
        if run.text not in self._rates:
            self._rates[run.text] = next(self._rate_numbers(run), None)
        return self._rates[run.text]

    def _rate_numbers(self, run: ScriptRun) -> Iterator[Rate]:
        script, (outcome, rule) = run.script, _reading(run)
        count = batch_size(outcome)
        rates = [
            Rate((node,), value, rule.rate / value)
            for node, value in script.number_nodes
            # In a formula, these belong to the gradient.
            if 0 < value <= 100
            and not (
                value in (0.5, 1, 2) and isinstance(script.parents[node], ast.BinOp | ast.UnaryOp)
            )
        ]
        in_loop = set(run.training_code(self.loop).all(ast.Constant))
        for value in dict.fromkeys(each.value for each in rates):
            nodes = tuple(
                node for node, same in script.number_nodes if same == value and node in in_loop
            )
            if len(nodes) > 1:
                rates.insert(0, Rate(nodes, value, rule.rate / value))
        rates.sort(
            key=lambda each: (
                not _is_multiple(each.factor, 1),
                not _is_multiple(each.factor, count),
                each.value,
            )
        )
        for rate in rates[:10]:
            halved = rate.changed_to(rate.value / 2, script)
            trial = self.trials.brief(halved.applied(run.text), self.loop)
            if _descends(trial) and math.isclose(
                _reading(trial)[1].rate, rule.rate / 2, rel_tol=0.01
            ):
                yield rate

    def tuned(self, repair: Repair[ScriptRun]) -> Repair[ScriptRun]:
        """Goes on until the fit is reached, or nothing more helps."""
        for _ in range(_MOST_CHANGES):
            run = repair.result
            if has_reached_fit(run):
                break
            ways = (
                self._lost_factor,
                self._early_exit,
                self._scaling,
                self._new_rate,
                self._more_updates,
            )
            found = next((pair for way in ways for pair in way(run)), None)
            if found is None:
                break
            repair = repair.then(*found)
        return repair

    def _tried(
        self, run: ScriptRun, edits: Iterable[Edit], whole: bool
    ) -> Iterator[tuple[Edit, ScriptRun]]:
        for edit, text in distinct(run.text, edits, {run.text}):
            trial = self.trials.whole(text) if whole else self.trials.brief(text, self.loop)
            if _descends(trial):
                yield edit, trial

    def _lost_factor(self, run: ScriptRun) -> Iterator[tuple[Edit, ScriptRun]]:
        """The steps are not the size that the script's own rate says."""
        (outcome, rule), rate = _reading(run), self.rate_in(run)
        count, training = batch_size(outcome), run.training_code(self.loop)
        if rule.name == "adaptive" or (
            rate and _is_multiple(rate.factor, 1) and rule.varies_by != "parameter"
        ):
            return
        if rate is None:
            if not _is_multiple(rule.rate, 1) and not _is_multiple(rule.rate, count):
                return
            edits = proposed(training, [scale.unused_rates])
        else:
            units = {"sum": count, "times-n": count**2, "divided-twice": 1 / count}
            id = next(
                (id for id, unit in units.items() if _is_multiple(rate.factor, unit)), "wrong-count"
            )
            if _is_multiple(rate.factor, 1):  # just one parameter's steps are too short
                id = "divided-twice"
            if id == "sum" and not outcome.blew_up:
                return
            # Dividing by 2 for the two parameters gives the same steps as a sum with a ½.
            ids = ("wrong-count", id) if id == "sum" else (id,)
            factors = [partial(scale.FACTORS[each], count=count) for each in ids]
            edits = proposed(training, [*factors, moves.out_of_loops])
        for edit, trial in self._tried(run, edits, whole=False):
            new = _reading(trial)[1]
            written = [rate.value] if rate else run.script.literals
            is_meant = any(each > 0 and _is_multiple(new.rate, each) for each in written)
            if (
                is_meant
                and new.varies_by != "parameter"
                and (new.rate, new.varies_by) != (rule.rate, rule.varies_by)
            ):
                whole = self.trials.whole(trial.text)
                # A sum is a convention, and is named only if it is why the run fails.
                if _descends(whole) and (edit.ids != ("sum",) or not _reading(whole)[0].blew_up):
                    yield edit, whole
                return

    def _early_exit(self, run: ScriptRun) -> Iterator[tuple[Edit, ScriptRun]]:
        outcome, _ = _reading(run)
        is_while = self.loop is not None and isinstance(run.script.loops[self.loop], ast.While)
        outermost = next(
            each for each in run.trace.loops if each.number == outcome.descent.loop.outermost
        )
        left_early = (
            outcome.updates < outermost.passes
            or outcome.updates < outcome.planned_updates
            or is_while
            or outcome.updates == 1
        )
        if outcome.blew_up or run.trace.stopped or not left_early:
            return
        proposers = [
            moves.out_of_loops,
            statements.stopping_tests,
            statements.spent_iterators,
            statements.removals,
            moves.simultaneous_updates,
        ]
        edits = [
            each
            for each in proposed(run.training_code(self.loop), proposers)
            if "early-exit" in each.ids
        ]
        for edit, trial in self._tried(run, edits, whole=True):
            went_on = _reading(trial)[0].updates > outcome.updates
            if has_reached_fit(trial) or (went_on and outcome.updates <= 2):
                yield replace(edit, ids=("early-exit",)), trial

    def _scaling(self, run: ScriptRun) -> Iterator[tuple[Edit, ScriptRun]]:
        outcome, rule = _reading(run)
        if [each.cause for each in valley(outcome)] != ["unscaled"]:
            return
        condition = evaluation.condition_number(outcome.rows)
        can_reach = outcome.would_reach_fit(outcome.stable_rate / 2, outcome.planned_updates)
        is_rate_tiny = rule.rate < outcome.stable_rate / 30
        if not outcome.is_very_narrow or (can_reach and is_rate_tiny):
            return
        layout = outcome.descent.layout
        edits = proposed(run.training_code(self.loop), [partial(standardizing, layout=layout)])
        for edit, trial in self._tried(run, edits, whole=False):
            scaled = _reading(trial)[0]
            # A target that is made from the features must not be scaled along with them.
            has_same_target = math.isclose(scaled.baseline, outcome.baseline, rel_tol=1e-4)
            if has_same_target and evaluation.condition_number(scaled.rows) < condition / 10:
                whole, rate = self.trials.whole(trial.text), self.rate_in(run)
                lines = (*edit.lines, *rate.lines) if rate else edit.lines
                if _descends(whole):
                    yield replace(edit, lines=lines), whole

    def _new_rate(self, run: ScriptRun) -> Iterator[tuple[Edit, ScriptRun]]:
        (outcome, rule), rate = _reading(run), self.rate_in(run)
        if rate is None:
            return
        limit = advice.safe_rate(outcome.descent.layout.rows, batch_size=batch_size(outcome))
        suited = round_rate(limit / rate.factor)
        # It had time enough, so what keeps it from the fit is the size of its steps.
        jitters = outcome.descent.is_sampled and outcome.would_reach_fit(
            min(rule.rate, limit), outcome.planned_updates
        )
        if rule.name == "adaptive":  # its rate is the length of each step, whatever the gradient
            id, value = "too-slow", rate.value * 10
            if outcome.blew_up or rule.rate > float(outcome.best.abs().max()):
                id, value = "rate-too-large", rate.value / 10
        elif outcome.blew_up or jitters or rule.rate > 0.9 * outcome.stable_rate:
            id, value = "rate-too-large", min(suited, round_rate(rate.value))
        elif suited >= 5 * rate.value and not self._few_more_would_do(outcome, rule):
            id, value = "too-slow", suited
        else:
            return
        yield from self._tried(run, [rate.changed_to(value, run.script, id)], whole=True)

    def _few_more_would_do(self, outcome: DescentOutcome, rule: Rule) -> bool:
        return outcome.planned_updates <= 30 and outcome.would_reach_fit(rule.rate, 2000)

    def _more_updates(self, run: ScriptRun) -> Iterator[tuple[Edit, ScriptRun]]:
        outcome, rule = _reading(run)
        if outcome.blew_up:
            return
        rate, planned = min(rule.rate, outcome.stable_rate / 2), outcome.planned_updates
        enough = (
            each
            for each in (10, 100, 1000, 10000)
            if outcome.would_reach_fit(rate, each * planned // 2)
        )
        times = next(enough, 100)
        counts = [
            loop.planned or loop.passes
            for loop in run.trace.loops
            if loop.number in (self.loop, outcome.descent.loop.number)
        ]
        edits = [
            Edit(("too-slow",), (run.script.replacing(node, str(value * times)),), (node.lineno,))
            for node, value in reversed(run.script.number_nodes)
            if isinstance(value, int) and value and any(abs(value - count) <= 1 for count in counts)
        ]
        for edit, trial in self._tried(run, edits[:4], whole=True):
            longer = _reading(trial)[0]
            has_same_rows = len(longer.descent.layout.y) == len(outcome.descent.layout.y)
            if has_same_rows and longer.planned_updates > planned:
                yield edit, trial
