"""Plays a step as a learner would, to show that it can be solved and always fits the screen."""

from collections.abc import AsyncIterator
from typing import Any

from tutor.app.course import schema
from tutor.app.course.activities.base import Activity, Context
from tutor.app.course.activities.choice import ChoiceActivity
from tutor.app.course.activities.experiment import ExperimentActivity
from tutor.app.course.activities.formula import worked_formula
from tutor.app.course.activities.numbers import NumbersActivity
from tutor.app.course.loader import Course, lock_before
from tutor.app.course.page import CHOICE, Page, without_claims
from tutor.app.course.schema import Step
from tutor.app.course.session import CourseSession
from tutor.app.record.journal import Journal
from tutor.app.render.appearance import Appearance
from tutor.app.render.form import Form
from tutor.app.render.layout import Layout
from tutor.engine.marking import quantities
from tutor.engine.scripts.experiments import EXPERIMENTS
from tutor.engine.scripts.runner import FUNCTIONS
from tutor.engine.server import LocalEngine
from tutor.protocol.errors import UserError
from tutor.protocol.numerals import plural

SCREEN = (80, 24)
MOST_ENTRIES = 12


def right_answers(activity: Activity[Any], page: Page) -> dict[str, str]:
    """What a learner who knows the answer enters on this page."""
    step = activity.step
    if isinstance(activity, NumbersActivity):
        return {f.name: repr(quantities.value(activity.problem, f.name)) for f in page.fields}
    if isinstance(activity, ChoiceActivity):
        return {CHOICE: next(text for text, option in activity.options.items() if option.right)}
    match step:
        case schema.Sort(items=items):
            return {without_claims(item.text): item.bin for item in items}
        case schema.Formula(of=name):
            return {name: worked_formula(step)}
        case schema.Lock(candidates=candidates):
            return {
                CHOICE: min(candidates, key=lambda c: quantities.value(c, "validation_mse")).label
            }
    words = "it follows the middle of the points, and misses about as much above as below"
    return {
        field.name: field.options[0] if field.options else words if field.kind == "text" else "1.25"
        for field in page.fields
        if not page.live
    }


def steer(activity: ExperimentActivity, trial: int) -> dict[str, str]:
    """Set an experiment's solution through its own controls."""
    live, solution = activity.live, activity.step.solution
    typed = {field.name for field in live.fields()}
    for key, name in (("s", "standardize"), ("m", "method")):
        for _ in range(5):
            if name in solution and getattr(live.base.problem, name) != solution[name]:
                activity.press(key)
    if unreachable := solution.keys() - typed - {"standardize", "method"}:
        raise UserError(f"no control can set its solution's {unreachable.pop()}.")
    for keys, _ in live.keys()[:4] if not solution else ():
        activity.press("right" if "←" in keys else keys.split()[0])
    live.playing = False
    settings = {name: f"{value}" + " " * trial for name, value in solution.items() if name in typed}
    return settings or {
        field.name: f"{field.value} " for field in live.fields()[:1] if not live.touched
    }


async def _pages(session: CourseSession) -> AsyncIterator[tuple[str, Page]]:
    """Every state of the step that a learner can meet, each with a name for it."""
    activity, step = session.activity, session.step

    async def page() -> Page:
        said = activity.said
        while activity.stale:
            await activity.update()
        if activity.said is not said:
            raise UserError(getattr(activity.said[0], "text", ""))
        return session.page()

    yield "when it opens", await page()
    for field in [field.name for field in session.page().fields] or [""]:
        ladder = activity.ladder(field)[1]
        if isinstance(activity, NumbersActivity) and len(ladder) < 2:
            raise UserError(f"{field} has no built-in hints. Give it `hints` of its own.")
        for _ in ladder:
            await activity.hint(field)
            yield "with a hint", await page()
    if isinstance(activity, ChoiceActivity) and not activity.step.is_prediction:
        for text in (text for text, option in activity.options.items() if not option.right):
            await activity.submit({CHOICE: text})
            yield "with the reply to a wrong option", await page()
    for entry in range(MOST_ENTRIES):
        if activity.done:
            return
        before = await page()
        if isinstance(activity, ExperimentActivity):
            await activity.submit(steer(activity, entry))
        else:
            await activity.submit(right_answers(activity, before))
        yield "once it is answered", await page()
    raise UserError(
        f"it cannot be solved{': its solution misses the goal' * (step.kind == 'experiment')}."
    )


def overflow(page: Page) -> int:
    page.actions += ["large"] * bool(page.panels) + ["glossary"]
    return Layout(Form(page), Appearance()).screen(*SCREEN).hidden


async def playing_faults(course: Course, step: Step) -> list[str]:
    journal, found = Journal(), {}
    if lock := lock_before(course, step):
        journal.record("lock", lock.key, done=True)
    session = CourseSession(Context(course, journal, LocalEngine()), step.key)
    if isinstance(step, schema.Code):  # solving it takes a learner's file
        if unknown := {*step.functions} - {*FUNCTIONS} | {step.evidence} - {"", *EXPERIMENTS}:
            return [f"the lab has nothing called {unknown.pop()}."]
        found["when it opens"] = overflow(session.page())
    else:
        if isinstance(earlier := course.step(f"{step.lesson}/{step.recall}"), schema.Choice):
            longest = max(
                earlier.options,
                key=lambda option: (not option.right, len(option.text + option.reply)),
            )
            journal.record("answer", earlier.key, answers={CHOICE: without_claims(longest.text)})
        async for state, page in _pages(session):
            found[state] = max(found.get(state, 0), overflow(page))
    return [
        f"{state}, it is {rows} too long for 80×24."
        for state, count in found.items()
        if count and (rows := plural(count, "row"))
    ]
