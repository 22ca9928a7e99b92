"""Judges a whole script: the verdict, the cause, the lines, and a proved repair."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from tutor.engine.scripts import crashes
from tutor.engine.scripts.catalogue import Explanations
from tutor.engine.scripts.debugging import side_faults
from tutor.engine.scripts.debugging.repairing import repair_of
from tutor.engine.scripts.debugging.runs import ScriptRun
from tutor.engine.scripts.debugging.trials import Trials
from tutor.engine.scripts.debugging.tuning import RUN_CAUSES, Rate, Tuner, has_reached_fit, valley
from tutor.engine.scripts.reading.descent import moving_values, same_reading
from tutor.engine.scripts.reading.outcome import DescentOutcome
from tutor.engine.scripts.search import Mend, Repair

ScriptVerdict = Literal["right", "wrong", "unrecognised", "error"]
_NO_BIAS = "the model has no bias, so its line must pass through the origin, and this data does not"


@dataclass(frozen=True)
class ScriptDiagnosis:
    verdict: ScriptVerdict
    run: ScriptRun
    faults: list[Mend] = field(default_factory=list)
    repaired: ScriptRun | None = None  # only if it was seen to descend rightly to the fit
    # The run that has right updates and still fails, if there is one, and its rate.
    failing: ScriptRun | None = None
    rate: Rate | None = None

    @cached_property
    def outcome(self) -> DescentOutcome | None:
        """What the learner's own run did, if it is known which of its numbers are the fit."""
        own = self.run.outcome if self.run.trace.loops else None
        if own and (own.descent.rule or own.reached_fit) and not own.could_use_bias:
            return own
        known = self.repaired or self.failing
        same = (
            same_reading(known.outcome.descent, self.run.trace) if known and known.outcome else None
        )
        if same:
            return DescentOutcome(same, self.run.trace)
        return own if own and (own.descent.rule or own.descent.is_surely_linear) else None

    @property
    def lines(self) -> list[int]:
        return sorted({line for fault in self.faults for line in fault.lines})

    @property
    def explanations(self) -> Explanations:
        """The likeliest name of each fault, and then the others for a fault that is alone."""
        named = [fault.ids for fault in self.faults if fault.ids]
        if len(named) == 1:
            return tuple((id,) for id in named[0])
        return (tuple(dict.fromkeys(ids[0] for ids in named)),) if named else ()


def diagnose(run: ScriptRun, trials: Trials) -> ScriptDiagnosis:
    if run.crash and not crashes.may_be_mended(run.crash) and not run.trace.loops:
        return _crashed(run)
    if run.crash and not run.crashed_after_training:
        found = _repaired(run, trials) if crashes.may_be_mended(run.crash) else None
        return found or _crashed(run)
    training = ScriptRun(run.text, replace(run.trace, crash=None)) if run.crash else run
    if shuffled := side_faults.shuffled_apart(training, trials):
        return ScriptDiagnosis("wrong", run, list(shuffled.mends), shuffled.result)
    diagnosis = None
    if training.grade != "right" and _may_be_a_faulty_fit(training):
        diagnosis = _repaired(training, trials)
    diagnosis = diagnosis or _as_it_stands(training, trials)
    if run.crash and diagnosis.verdict != "wrong":
        return _crashed(run)
    return replace(diagnosis, run=run) if run.crash else diagnosis


def _crashed(run: ScriptRun) -> ScriptDiagnosis:
    assert run.trace.crash is not None
    known = crashes.in_the_method(run.trace.crash)
    fault = Mend(known.ids if known else (), tuple(run.trace.crash.lines[-1:]))
    return ScriptDiagnosis("wrong" if known else "error", run, [fault])


def _may_be_a_faulty_fit(run: ScriptRun) -> bool:
    has_data = any(value.shape for value in run.training_code(run.main_loop).values.values())
    return has_data and (run.rule is not None or run.is_surely_linear or not run.is_solved)


def _repaired(run: ScriptRun, trials: Trials) -> ScriptDiagnosis | None:
    repair = repair_of(run, trials)
    if repair is None:
        return None
    if (
        repair.result.rule
        and repair.result.rule.varies_by == "update"
        and not repair.result.is_working
    ):
        return None  # a rate that varies explains too much to be taken on trust
    if run.crash and repair.mends[0].ids in ((), ("broadcast",)):
        first = replace(
            repair.mends[0], lines=tuple(sorted({*repair.mends[0].lines, *run.crash.lines[-1:]}))
        )
        repair = replace(repair, mends=(first, *repair.mends[1:]))
    diagnosis = _completed(run, repair, trials)
    # Short of a whole proof, it takes one edit that leaves no doubt.
    is_plain = len(repair.mends) == 1 and (run.is_surely_linear or repair.result.grade == "right")
    return diagnosis if diagnosis.repaired or is_plain else None


def _as_it_stands(run: ScriptRun, trials: Trials) -> ScriptDiagnosis:
    """No edit to the calculation was needed, or none was found."""
    outcome = run.outcome
    if not run.is_working and (gap := side_faults.missing_value(run)):
        return ScriptDiagnosis("wrong", run, [gap])
    is_other_form = not run.is_working and run.is_solved  # such as w·x − b
    if run.grade != "right" and not is_other_form and (ids := _sure_mistakes(run)):
        return ScriptDiagnosis("wrong", run, [Mend(ids, _update_lines(run))])
    if outcome and run.rule and outcome.needs_bias:
        # If something else moves too, that may be the bias, and wrong in some other way.
        has_none = len(moving_values(outcome.descent.loop)) == len(
            outcome.descent.layout.parameters
        )
        fault = Mend(("no-bias",), _update_lines(run), _NO_BIAS)
        return ScriptDiagnosis("wrong", run, [fault] if has_none else [])
    if run.is_working:
        return _beside_the_descent(run, trials)
    if run.rule and not run.goes_astray:
        return _completed(run, Repair(run.text, run), trials)
    if outcome and run.is_surely_linear and not run.is_solved:
        return ScriptDiagnosis("unrecognised" if run.looks_settled else "wrong", run)
    return ScriptDiagnosis("right" if run.is_solved else "unrecognised", run)


def _beside_the_descent(run: ScriptRun, trials: Trials) -> ScriptDiagnosis:
    if repair := side_faults.wrong_loss(run, trials):
        return ScriptDiagnosis("wrong", run, list(repair.mends), repair.result)
    if leak := side_faults.leak(run):
        return ScriptDiagnosis("wrong", run, [leak])
    # A script may fit twice, by hand and with autograd. A second run may fail on purpose, though.
    trials.passed_over.add(run.main_loop or 0)
    rest = ScriptRun(run.text, run.trace.without(trials.passed_over))
    if rest.is_surely_linear and len(rest.trace.loops) < len(run.trace.loops):
        other = diagnose(rest, trials)
        if other.repaired and not set(other.faults[0].ids) & {*RUN_CAUSES, "no-bias", "sum"}:
            return other
    return ScriptDiagnosis("right", run)


def _sure_mistakes(run: ScriptRun) -> tuple[str, ...]:
    """What the catalogue names, leaving out what could as well be a choice."""
    ids = [each[0] for each in run.explanations]
    if run.looks_settled:
        return tuple(id for id in ids if id in ("no-zero-grad", "sequential", "missed-row"))
    return tuple(id for id in ids if id != "stepped-twice")


def _update_lines(run: ScriptRun) -> tuple[int, ...]:
    return tuple(each.lineno for each in run.training_code(run.main_loop).update_statements)


def _completed(run: ScriptRun, repair: Repair[ScriptRun], trials: Trials) -> ScriptDiagnosis:
    """The updates are right by now. What is left is to make the run reach the fit."""
    whole, tuner = repair.result, Tuner(trials, run.main_loop)
    if has_reached_fit(whole) or (whole.rule is None and whole.is_solved):
        return ScriptDiagnosis("wrong", run, list(repair.mends), whole)
    if whole.outcome is None or whole.grade not in ("right", "fair"):
        return ScriptDiagnosis("wrong", run, list(repair.mends))
    tuned = tuner.tuned(repair)
    in_code = [each for each in tuned.mends if not set(each.ids) & set(RUN_CAUSES)]
    in_run = [each for each in tuned.mends if each not in in_code]
    repaired = tuned.result if has_reached_fit(tuned.result) else None
    if repaired and not in_run:
        return ScriptDiagnosis("wrong", run, in_code, repaired)
    # A new scale needs a new rate, and a new rate more steps, but there is only one cause.
    rate = tuner.rate_in(whole)
    ids = [each.ids[0] for each in in_run[:1]]
    ids.append("rate-too-large" if whole.outcome.blew_up else "too-slow")
    ids += [each.cause for each in valley(whole.outcome) if each.cause == "unscaled"]
    lines = {line for each in in_run for line in each.lines} or (rate.lines if rate else ())
    fault = Mend(tuple(dict.fromkeys(ids)), tuple(sorted(lines)))
    return ScriptDiagnosis("wrong", run, [*in_code, fault], repaired, whole, rate)
