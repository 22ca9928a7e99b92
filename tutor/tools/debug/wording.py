"""What `tutor debug` has to say: what the run did, the line to blame, why, and a question."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from tutor.app.course.page import Block, Listing, Note, Tone
from tutor.engine import advice
from tutor.engine.core.objective import Objective
from tutor.engine.scripts import crashes, wording
from tutor.engine.scripts.debugging.diagnosis import ScriptDiagnosis
from tutor.engine.scripts.debugging.tuning import RUN_CAUSES, batch_size, valley
from tutor.engine.scripts.reading.outcome import DescentOutcome
from tutor.engine.scripts.search import Mend
from tutor.engine.scripts.watcher.trace import GONE_OVER
from tutor.protocol.numerals import plural, show
from tutor.tools.debug.sources import ScriptFile

_OPTIMISERS = {"plain": "", "momentum": " with momentum", "adaptive": " with adaptive steps"}
_LISTED_PARAMETERS = 4
_LONGEST_LABEL = 36


@dataclass(frozen=True)
class _Multiple(Objective):
    """A multiple of the MSE, so that rates are told in the script's own terms."""

    times: float = 1.0

    def factor(self, count: int) -> float:
        return self.times / count


def as_data(diagnosis: ScriptDiagnosis, source: ScriptFile) -> dict[str, Any]:
    blocks = [*what_happened(diagnosis, source), *why(diagnosis, source)]
    notes = [block for block in blocks if isinstance(block, Note)]
    said = [f"{note.lead}: {note.text}" if note.lead else note.text for note in notes]
    return {
        "verdict": diagnosis.verdict,
        "explanations": diagnosis.explanations,
        "lines": diagnosis.lines,
        "message": " ".join(said),
        "repaired": source.saved_as(diagnosis.repaired.text) if diagnosis.repaired else None,
    }


def what_happened(diagnosis: ScriptDiagnosis, source: ScriptFile) -> list[Block]:
    blocks: list[Block] = []
    trace = diagnosis.run.trace
    if outcome := diagnosis.outcome:
        blocks.append(Note(f"{_model(outcome)} {_course(outcome)}", lead="The run"))
    elif trace.stopped:
        blocks.append(Note("A loop was still going, so it was stopped.", lead="The run"))
    if trace.crash:
        where = f" at {source.places(trace.crash.lines[-1:])}" if trace.crash.lines else ""
        tone: Tone = "bad" if diagnosis.run.crash else "quiet"
        blocks.append(Note(crashes.explained(trace.crash, source.text), tone, f"It stopped{where}"))
    return blocks


def _model(outcome: DescentOutcome) -> str:
    layout = outcome.descent.layout
    labels = [each.label for each in layout.weight_features]
    features, target = ", ".join(labels), layout.target.label
    if len(features) > _LONGEST_LABEL or GONE_OVER in features:
        features = plural(len(labels), "feature")
    if len(target) > _LONGEST_LABEL or GONE_OVER in target:
        target = "a target"
    origin = "" if layout.bias_index is not None else ", through the origin"
    return f"It fits {target} from {features} on {plural(len(layout.y), 'row')}{origin}."


def _course(outcome: DescentOutcome) -> str:
    start, end = outcome.loss_at(outcome.path[0][1]), outcome.final_loss
    went = f"stayed at {show(start, 4)}"
    if not math.isfinite(end):
        went = f"went from {show(start, 4)} to overflow"
    elif end != start:
        went = f"{'rose' if end > start else 'fell'} from {show(start, 4)} to {show(end, 4)}"
    least = outcome.least_loss if outcome.least_loss > 1e-12 * outcome.baseline else 0
    told = (
        f"In {plural(outcome.updates, 'update')} the MSE {went}; the least possible is"
        f" {show(least, 4)}."
    )
    if outcome.trace.stopped:
        told += " The loop was still going, so it was stopped and judged from these."
    return told


def _parameters(outcome: DescentOutcome) -> str:
    def listed(values: list[float]) -> str:
        return f"({', '.join(show(value, 4) for value in values)})"

    end, best = outcome.path[-1][1].tolist(), outcome.best.tolist()
    if len(end) > _LISTED_PARAMETERS or not outcome.is_near(outcome.final_loss):
        return ""
    names = "weights, then bias" if outcome.descent.layout.bias_index is not None else "weights"
    return f" It ends at {listed(end)} ({names}), and least squares gives {listed(best)}."


def why(diagnosis: ScriptDiagnosis, source: ScriptFile) -> list[Block]:
    outcome = diagnosis.outcome
    if diagnosis.verdict == "right":
        return [
            Note(_approval(diagnosis), "good", "Right"),
            *(_remarks(outcome) if outcome else ()),
        ]
    if not diagnosis.faults:
        lead = "I cannot tell why" if outcome else "No linear fit was found"
        return [Note(_no_cause(diagnosis), "near", lead)]
    blocks: list[Block] = []
    if outcome and outcome.reached_fit and not outcome.needs_bias and not diagnosis.run.crash:
        blocks.append(Note("It ends near the fit this time, but in spite of a fault.", "near"))
    for fault in diagnosis.faults:
        if fault.lines:
            blocks.append(Listing(wording.listing(source.text, fault.lines)))
        if cause := wording.cause(fault):
            lead = source.places(fault.lines).capitalize() if fault.lines else "Why"
            blocks.append(Note(cause + _evidence(diagnosis, fault), "bad", lead))
        if question := wording.question(fault):
            blocks.append(Note(question, "hint", "Ask yourself"))
    return blocks


def _remarks(outcome: DescentOutcome) -> Iterator[Note]:
    """What a learner whose code is right may still be wondering about."""
    least, baseline = outcome.least_loss, outcome.baseline
    is_short = outcome.final_loss > 1.05 * least + 1e-4 * baseline and not outcome.trace.stopped
    if outcome.descent.rule and least > 0.9 * baseline:
        doubt = "Were the features and the targets shuffled apart, or is there no linear trend?"
        yield Note(f"Even the best line does little better than the mean. {doubt}", "near")
    elif outcome.could_use_bias:
        yield Note(
            f"With a bias, the least MSE would be {show(outcome.loss_with_bias, 4)}.", "quiet"
        )
    elif is_short and outcome.descent.rule and not outcome.descent.is_sampled:
        yield Note("It has not quite settled: more updates would take it closer.", "quiet")


def _approval(diagnosis: ScriptDiagnosis) -> str:
    outcome = diagnosis.outcome
    if outcome is None:
        return "It ends up with the least-squares fit of its data."
    descent, rule = outcome.descent, outcome.descent.rule
    if rule is None:
        return (
            f"Its updates follow no rule that I know, and they reach the fit.{_parameters(outcome)}"
        )
    kind = "batch descent"
    if descent.is_sampled:
        kind = "SGD" if batch_size(outcome) == 1 else f"descent on batches of {batch_size(outcome)}"
    extras = _OPTIMISERS[rule.name]
    if rule.penalties:
        extras += " with a penalty on the weights"
    if rule.varies_by:
        extras += f", at a rate that differs by {rule.varies_by}"
    ending = "it reaches the fit" if outcome.is_near(outcome.final_loss) else "it can reach the fit"
    return f"Its first updates are those of {kind}{extras}, and {ending}.{_parameters(outcome)}"


def _no_cause(diagnosis: ScriptDiagnosis) -> str:
    if diagnosis.outcome is None:
        return (
            "I looked for features, a target, and parameters that a loop moves towards their"
            " least-squares fit. Other models are beyond me, and this says nothing against it."
        )
    if diagnosis.verdict == "unrecognised":
        return (
            "The loss falls, but these are not the updates of descent on the squared error."
            " If you meant another loss, the script may well be right."
        )
    return (
        "These are not the updates of descent on the squared error, and I found no small edit"
        " that makes them so. Work the first update by hand on two rows, and compare it with"
        " what the script prints."
    )


def _evidence(diagnosis: ScriptDiagnosis, fault: Mend) -> str:
    """For right updates in a failing run: the figures that `tutor fit` would give."""
    run, rate = diagnosis.failing, diagnosis.rate
    if not set(fault.ids) & set(RUN_CAUSES) or run is None or run.outcome is None:
        return ""
    outcome, rule = run.outcome, run.outcome.descent.rule
    findings = valley(outcome)
    if rate and rule and rule.name == "plain":
        layout = outcome.descent.layout
        descent = advice.EndedDescent(
            layout.rows,
            [each.label for each in layout.weight_features],
            rate.value,
            outcome.updates,
            rate.factor * outcome.final_loss,
            "unstable" if outcome.blew_up else "finished",
            _Multiple(averaged=True, halved=False, times=rate.factor),
            batch_size(outcome),
        )
        findings = advice.explain(descent)
    # The gap to the least loss has been told already, as an MSE. And a script, unlike `fit`,
    # runs on once it has blown up, so its count of updates does not say when that was.
    left_out = r"^Least squares reaches .*? lower\. ?|(?<=blew up) after \S+ updates?"
    texts = [re.sub(left_out, "", each.text) for each in findings if each.cause != "converged"]
    cures = [each.cure for each in findings if each.cause == fault.ids[0]]
    return " ".join(["", "The updates themselves are right.", *filter(None, texts), *cures])


def repair(diagnosis: ScriptDiagnosis, source: ScriptFile, is_wanted: bool) -> list[Block]:
    repaired = diagnosis.repaired
    if repaired is None:
        if is_wanted and diagnosis.verdict == "wrong":
            return [Note("I found no repair that I could prove by running it.", "quiet")]
        return []
    if not is_wanted:
        return [Note("Once you have tried, --fix shows a repair that was seen to work.", "quiet")]
    proof = "I ran a copy with this change. It ends up with the least-squares fit."
    if repaired.outcome:
        proof = f"I ran a copy with this change. {_course(repaired.outcome)}"
    if any(fault.ids[:1] == ("unscaled",) for fault in diagnosis.faults):
        proof += " Scale any other inputs by the same mean and spread before you predict from them."
    return [
        Note(proof, "good", "A repair"),
        Listing(wording.diff(source.text, repaired.text, source.path.name)),
    ]
