"""One run of a script, read by its behaviour."""

import ast
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy

from tutor.engine.scripts import catalogue
from tutor.engine.scripts.edits.training_code import TrainingCode
from tutor.engine.scripts.reading.descent import Descent, descents
from tutor.engine.scripts.reading.outcome import DescentOutcome
from tutor.engine.scripts.reading.rules import Rule
from tutor.engine.scripts.reading.solved import is_solved
from tutor.engine.scripts.search import Grade
from tutor.engine.scripts.syntax import Script, called_name
from tutor.engine.scripts.watcher.trace import OPERAND, Crash, Snapshot, Trace


@dataclass(frozen=True, eq=False)
class ScriptRun:
    text: str
    trace: Trace
    is_brief: bool = False

    @cached_property
    def script(self) -> Script:
        return Script(self.text)

    @cached_property
    def readings(self) -> list[Descent]:
        if not self.trace.loops:
            return []
        return descents(self.script, self.trace, 60 if self.is_brief else 400)

    @cached_property
    def outcome(self) -> DescentOutcome | None:
        """For the likeliest reading. Where none follows a known rule, the result decides."""
        if self._outcomes and not self.is_brief and self.readings[0].rule is None:
            for each in self._outcomes:
                if each.reached_fit and not each.needs_bias and each.looks_settled:
                    return each
        return self._outcomes[0] if self._outcomes else None

    @cached_property
    def _outcomes(self) -> list[DescentOutcome]:
        return [DescentOutcome(each, self.trace) for each in self.readings]

    @property
    def is_working(self) -> bool:
        """It reaches the fit, by whatever means."""
        outcome = self.outcome
        if outcome is None or self.is_brief or self.crash or outcome.needs_bias:
            return False
        return outcome.reached_fit and (self.rule is not None or outcome.looks_settled)

    @property
    def looks_settled(self) -> bool:
        with_bias = (each for each in self._outcomes if not each.needs_bias)
        return not self.is_brief and any(each.looks_settled for each in with_bias)

    @property
    def goes_astray(self) -> bool:
        return self.outcome is not None and not self.is_brief and self.outcome.goes_astray

    @property
    def repeats_its_step(self) -> bool:
        """The parameters move, and yet every update is the same as the first."""
        if self.outcome is None:
            return False
        moves = self.outcome.descent.steps.moves
        return len(moves) > 3 and numpy.allclose(moves, moves[0], rtol=1e-5, atol=0)

    @property
    def rule(self) -> Rule | None:
        return self.outcome.descent.rule if self.outcome else None

    @cached_property
    def is_surely_linear(self) -> bool:
        return any(reading.is_surely_linear for reading in self.readings[:4])

    @property
    def crash(self) -> Crash | None:
        """None if it only came of numbers that had blown up, or of asking for input afterwards."""
        crash = self.trace.crash
        if crash and self.outcome:
            has_blown_up = crash.kind == "OverflowError" or self.outcome.final_loss > 1e30
            if (has_blown_up and (self.rule or self.is_surely_linear)) or crash.kind == "EOFError":
                return None
        return crash

    @property
    def crashed_after_training(self) -> bool:
        if self.crash is None or self.main_loop not in [each.number for each in self.trace.loops]:
            return False
        loop = self.script.loops[self.main_loop or 0]
        return not any(loop.lineno <= line <= (loop.end_lineno or 0) for line in self.crash.lines)

    @cached_property
    def explanations(self) -> catalogue.Explanations:
        widest = max((len(each.layout.features) for each in self.readings[:4]), default=0)
        # The moves of one parameter alone fit some mistake too easily.
        readings = [
            each for each in self.readings[:4] if len(each.layout.features) >= min(2, widest)
        ]
        for reading in readings[:2]:
            if found := catalogue.explanations_of(reading, self.script.literals):
                return found
        return ()

    @property
    def grade(self) -> Grade:
        """How right its updates are, wherever they lead."""
        if self.crash and self.crash.kind != "OverflowError":
            return "crash"
        if self.outcome is None or self.rule is None or self.outcome.needs_bias or self.goes_astray:
            return "wrong"
        return "fair" if self.rule.varies_by or self.outcome.could_use_bias else "right"

    @cached_property
    def is_solved(self) -> bool:
        return self.crash is None and is_solved(self.script, self.trace)

    @property
    def distance(self) -> float:
        closest = min((each.distance for each in self.readings), default=1.2)
        if self.readings and not self.is_surely_linear:
            closest = 1.1  # any nearness is chance
        if self.trace.crash is None or self.trace.crash.kind == "OverflowError":
            return closest
        return closest + 0.5 - min(self.trace.crash.lines[:1] or [0]) / 1000

    @property
    def behaviour(self) -> Hashable:
        moves = self.readings[0].steps.moves[:3].tobytes() if self.readings else b""
        return moves, self.trace.crash and self.trace.crash.message

    @cached_property
    def main_loop(self) -> int | None:
        """The number of the outermost loop that does the training, or was meant to."""
        if self.outcome and (self.rule or self.outcome.descent.is_surely_linear):
            return self.outcome.descent.loop.outermost
        script = self.script
        inner = {loop.number for loop in self.trace.loops if loop.outermost != loop.number}
        ran = {loop.number for loop in self.trace.loops}

        def arithmetic(number: int) -> int:
            nodes = [
                each
                for piece in script.reached_from(script.loops[number])
                for each in ast.walk(piece)
            ]
            steps = sum(isinstance(each, ast.Sub | ast.AugAssign) for each in nodes)
            return steps + 3 * sum(called_name(each) in ("backward", "step") for each in nodes)

        numbers = range(len(script.loops)) if self.trace.crash else sorted(ran)
        return max((each for each in numbers if each not in inner), key=arithmetic, default=None)

    def training_code(self, main_loop: int | None) -> TrainingCode:
        script = self.script
        values: Snapshot = {}
        for snapshot in self.trace.finals:
            values |= snapshot
        for loop in self.trace.loops:
            if loop.outermost == main_loop and loop.steps:
                values |= loop.steps[0][1] | loop.steps[0][0]
        values = {path: each for path, each in values.items() if not path.startswith(OPERAND)}
        if self.trace.crash:
            values = self.trace.crash.values | values
        if main_loop is None or main_loop >= len(script.loops):
            return TrainingCode(script, [script.tree], values)
        return TrainingCode(script, script.reached_from(script.loops[main_loop]), values)
