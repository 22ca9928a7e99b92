"""A way through steps: the course in order here, and practice and pairs beside it."""

from typing import Any

from tutor.app.course import reference
from tutor.app.course.activities import activity_for
from tutor.app.course.activities.base import Activity, Answers, Context, SealedActivity
from tutor.app.course.commands import Command, Outcome, Popup
from tutor.app.course.loader import Course
from tutor.app.course.page import Page
from tutor.app.course.schema import Step
from tutor.protocol.errors import UserError


class Session:
    activity: Activity[Any]
    finished = False  # it has gone past its last step
    has_menu = True  # the learner may leave it for any lesson

    def __init__(self, context: Context) -> None:
        self.context = context
        self.home_context = context  # the learner's own, where `context` keeps no record

    def begin(self, activity: Activity[Any]) -> None:
        """Open a step, with whatever teaching it needs."""
        self.activity = activity

    def resume(self) -> None:
        """The learner has come back, after following a link."""

    def beat(self) -> float | None:
        return self.activity.beat()

    def tick(self) -> bool:
        return self.activity.tick() is not False

    def moves(self, back: bool = True) -> list[Command]:
        """Back and skip, for `dress` to offer."""
        label = "next" if self.activity.done else "skip"
        commands = [
            Command("back", "back", lambda _: self.back(), "pageup", "The step before", True),
            Command("skip", label, lambda _: self.skip(), "pagedown", "Go on without this", True),
        ]
        return commands if back else commands[1:]

    async def forward(self) -> None:
        raise NotImplementedError

    async def back(self) -> None:
        """Go to the step before, if there is one."""

    def dress(self, page: Page) -> None:
        """Add the title, the place in the route, and the moves that are open."""

    async def enter(self, answers: Answers) -> Outcome:
        activity = self.activity
        if await activity.submit(answers) and activity is self.activity:
            await self.forward()
        return None

    async def skip(self) -> None:
        if not self.activity.done and not isinstance(self.activity, SealedActivity):
            self.activity.record("skip")
        await self.forward()

    def page(self) -> Page:
        page = self.activity.page()
        page.notice = self.context.journal.notice
        if self.activity.step.kind != "read" and not isinstance(self.activity, SealedActivity):
            page.actions.insert(0, "hint")
        page.actions += ["code"] * bool(self.activity.step.code)
        self.dress(page)
        if names := self.activity.step.code:

            def code(_: str) -> Popup:
                return Popup("In PyTorch", reference.code_view(names))

            about = "The lines of PyTorch that do what this step does"
            page.commands.append(Command("code", "PyTorch code", code, "t", about))
        return page


def find_steps(course: Course, target: str, short: bool) -> tuple[list[Step], Step | None]:
    """The steps of `LESSON[/STEP]`'s lesson on this route, and the one it names, if any."""
    lesson, _, id = target.strip().lower().partition("/")
    if lesson.isdecimal() and lesson not in course.ids and 0 < int(lesson[:9]) <= len(course.ids):
        lesson = course.ids[int(lesson) - 1]
    steps: list[Step] = list(course.steps(lesson))
    named = next((step for step in steps if step.id == id), None)
    if id and not named:
        known = ", ".join(step.id for step in steps)
        raise UserError(f"Lesson {lesson} has no step “{id}”. Its steps are: {known}.")
    return (list(course.steps(lesson, short)) or steps), named


class CourseSession(Session):
    """The course in order, from where the learner left off."""

    def __init__(self, context: Context, target: str = "", short: bool = False) -> None:
        super().__init__(context)
        self.course, self.short = context.course, short
        self._return_to: Step | None = None
        if target:
            self.open(target)
        else:
            self.go(self._left_off())

    def lessons(self) -> list[str]:
        return [id for id in self.course.ids if self.course.steps(id, self.short)]

    def _left_off(self) -> Step:
        for event in reversed(self.context.journal.events):
            step = self.course.step(event.step) if event.kind == "open" else None
            if step and (step.short or not self.short):
                return step
        for id in self.course.ids:
            if steps := self.course.steps(id, self.short):
                return steps[0]
        raise UserError("This course has no short route: no step is marked `short = true`.")

    def open(self, target: str) -> None:
        """A lesson opens at its first step that is not done."""
        steps, named = find_steps(self.course, target, self.short)
        undone = (step for step in steps if not self.context.journal.is_done(step.key))
        self._return_to = None
        self.go(named or next(undone, steps[0]))

    def go(self, step: Step) -> None:
        self.step, self.finished = step, False
        self.activity = activity_for(step, self.context)
        last = next((e for e in reversed(self.context.journal.events) if e.kind == "open"), None)
        if last is None or last.step != step.key:
            self.context.journal.record("open", step.key)

    def _steps(self) -> list[Step]:
        """This lesson's steps on the route, and the open one even if it is off the route."""
        on_route: list[Step] = [
            s
            for s in self.course.steps(self.step.lesson)
            if s.short or not self.short or s is self.step
        ]
        has_route = bool(self.course.steps(self.step.lesson, self.short))
        return on_route if has_route else list(self.course.steps(self.step.lesson))

    def _move(self, way: int) -> bool:
        steps = self._steps()
        index = [step.id for step in steps].index(self.step.id) + way
        if 0 <= index < len(steps):
            self.go(steps[index])
            return True
        if self._return_to:
            step, self._return_to = self._return_to, None
            self.go(step)
            return True
        for id in self.course.ids[self.course.ids.index(self.step.lesson) :: way][1:]:
            if neighbours := self.course.steps(id, self.short):
                self.go(neighbours[0 if way > 0 else -1])
                return True
        return False

    async def forward(self) -> None:
        self.finished = not self._move(1)

    async def back(self) -> None:
        self._move(-1)

    async def enter(self, answers: Answers) -> Outcome:
        if isinstance(self.activity, SealedActivity):
            self.go(self.activity.step)
            return None
        return await super().enter(answers)

    def restart(self) -> None:
        """The lesson starts afresh. Its old events stay in the record."""
        self.context.journal.record("restart", self.step.lesson)
        self.go(self._steps()[0])

    def cross_bridge(self, field: str = "") -> None:
        """Take the refresher that this step leans on, then come back here."""
        if self._return_to:
            step, self._return_to = self._return_to, None
            self.go(step)
        elif self.step.bridge in self.course.ids:
            self._return_to = self.step
            self.go(self.course.steps(self.step.bridge)[0])

    def dress(self, page: Page) -> None:
        steps = [step.id for step in self._steps()]
        page.title = self.course.heading(self.step.lesson)
        page.status = f"step {steps.index(self.step.id) + 1} of {len(steps)}"
        page.progress = (steps.index(self.step.id) + self.activity.done) / len(steps)
        if self.step.minutes and not self.activity.done:
            page.status = f"{self.step.minutes} min · {page.status}"
        page.commands += self.moves()
        if self._return_to:
            page.actions.append("return")
            about = "Go back to the lesson"
            page.commands.append(Command("return", "return", self.cross_bridge, "r", about, True))
        elif self.step.bridge in self.course.ids:
            page.actions.append("bridge")
            about = "A short refresher on what this step leans on"
            page.commands.append(Command("refresher", "refresher", self.cross_bridge, "r", about))
        page.actions += ["back", "skip"]
