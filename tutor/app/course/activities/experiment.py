"""Trying things in the live view. Every trial goes on record, the failed ones too."""

import operator
import re

from msgspec.structs import replace

from tutor.app.course.activities.base import Activity, Answers, Context, cell, heading, storable
from tutor.app.course.live import Live
from tutor.app.course.page import Grid, Note, Page
from tutor.app.course.schema import Experiment
from tutor.protocol.errors import UserError
from tutor.protocol.names import label
from tutor.protocol.numerals import show
from tutor.protocol.problem import Problem, Source
from tutor.protocol.scene import Scene

TRIALS_SHOWN = 3
_COMPARISON = re.compile(r"([^<>=]+)([<>])([^<>=]+)")


def sides(goal: str) -> tuple[str, str, str]:
    found = _COMPARISON.fullmatch(goal)
    if not found:
        raise UserError(f"The goal “{goal}” needs one < or >, and no =.")
    return found[1].strip(), found[2], found[3].strip()


def on_data(scene: Scene, data: Source) -> Scene:
    """A trial is stored without its data, which is the lesson's and may have moved."""

    def rebound(problem: Problem) -> Problem:
        return replace(problem, data=data)

    anchor = scene.anchor and rebound(scene.anchor)
    others = tuple(map(rebound, scene.others))
    return replace(scene, problem=rebound(scene.problem), others=others, anchor=anchor)


class ExperimentActivity(Activity[Experiment]):
    def __init__(self, step: Experiment, context: Context) -> None:
        super().__init__(step, context)
        scene = step.view or Scene(step.problem, anchor=step.problem)
        for trial in self.events("trial")[-1:]:
            scene = on_data(trial.scene, step.problem.data) if trial.scene else scene
        self.live = Live(scene, step.controls)
        self._last_good = scene

    def scene(self) -> Scene:
        return self.live.scene

    async def update(self) -> None:
        wanted, before = self.live.base, self.frame
        await super().update()
        if self.frame is not before:
            self._last_good = wanted

    def refused(self, error: UserError) -> None:
        super().refused(error)
        if self.stale:
            self.live.base = self._last_good

    def press(self, key: str) -> bool:
        used = self.frame is not None and self.live.press(key, self.frame)
        if used:
            self.said = []
        return used

    def tick(self) -> None:
        if self.frame and not self.stale:
            self.live.tick(self.frame)

    def fill(self, page: Page) -> None:
        page.live, page.closed = True, False
        page.fields, page.controls = self.live.fields(), self.live.keys()
        if (
            frame := self.frame
        ):  # the fields already say where the point is, unless a run has moved it
            typed = "move" in self.step.controls and not frame.updates
            page.readout = [frame.position] * (not typed) + frame.readout
        page.enter = "next" if self.done else "check" if self.step.goal else "done"
        trials = self.journal.history(self.step.key, "trial")
        if self.step.columns and trials:
            rows = [
                [str(number), *(cell((trial.values or {}).get(c.value)) for c in self.step.columns)]
                for number, trial in enumerate(trials, 1)
            ]
            page.feedback.append(
                Grid([["trial", *map(heading, self.step.columns)], *rows[-TRIALS_SHOWN:]])
            )
        if self.events("trial") and not self.done:
            left = self.step.trials - len(self.events("trial"))
            again = (
                f"Try {left} more."
                if left > 0
                else "Not there yet. Change something and try again."
            )
            page.feedback.append(Note(self.events("trial")[-1].note or again, "near", "On record"))
        elif self.done and self.step.goal and not self.step.after:
            page.feedback.append(Note("That meets the goal.", "good", "Right"))

    async def answer(self, answers: Answers) -> bool:
        live, step = self.live, self.step
        typed = live.apply(dict(answers))
        if self.done and not typed:
            return True
        if not live.touched and "play" in step.controls and not step.goal:
            await self.update()
            self.press("space")
            return False
        if not live.touched:
            return self.say("Try it first: use the keys shown, or type a value.")
        scene = live.base
        goals = [sides(goal) for goal in step.goal]
        wanted = [c.value for c in step.columns] + [side for a, _, b in goals for side in (a, b)]
        (found,) = await self.measure([scene.problem], [*wanted, "updates", "final_loss"])
        met = [
            (operator.lt if sign == "<" else operator.gt)(found[a], found[b])
            for a, sign, b in goals
        ]
        done = all(met) and len(self.events("trial")) + 1 >= step.trials
        note = next((said for said, held in zip(step.not_yet, met, strict=False) if not held), "")
        self.record(
            "trial", scene=on_data(scene, Source()), values=storable(found), note=note, done=done
        )
        return done and not (typed or step.after or step.goal)

    def ladder(self, field: str) -> tuple[str, list[str]]:
        settings = ", ".join(
            label(name)
            if value is True
            else f"{label(name)} = {show(value) if isinstance(value, float) else value}"
            for name, value in self.step.solution.items()
        )
        last = f"Try {settings}." if settings else "Try the keys under the plot, then press Enter."
        return "", [*self.step.hints, last]
