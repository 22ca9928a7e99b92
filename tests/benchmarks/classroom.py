"""The commands that print and end."""

import asyncio
import sys

from msgspec.structs import replace

from tests.benchmarks.measuring import IMPORT_TORCH, process, row, side_by_side
from tests.benchmarks.screens import SOLUTIONS
from tests.learner import solve
from tests.terminal import TUTOR
from tutor.app.course.activities.base import Context
from tutor.app.course.loader import Course
from tutor.app.course.session import CourseSession
from tutor.app.record.journal import Journal
from tutor.engine.server import LocalEngine
from tutor.tools.reports import handin


async def take_the_core_route(journal):
    session = CourseSession(Context(Course(), journal, LocalEngine()))
    while session.step.lesson != "lab":
        await session.activity.update()
        if session.step.kind == "numbers":
            await session.enter({field.name: "8" for field in session.page().fields})
            await session.activity.hint()
        await solve(session)
        await session.enter({})


def run(folder):
    journal = Journal.open()
    asyncio.run(take_the_core_route(journal))
    files = [folder / f"{n}.json" for n in range(3000)]
    for n, file in enumerate(files):
        events = [replace(event, id=f"{n}-{event.id}") for event in journal.events]
        file.write_bytes(handin.export(Journal(f"learner {n}", events)))
    for count, target in ((300, "≤ 2 s"), (3000, "")):
        (seconds,) = side_by_side(process([*TUTOR, "class", *files[:count]]), rounds=3)
        row(
            f"`tutor class` on {count:,} records of {len(journal.events)} events",
            seconds,
            target=target,
        )
    python = [sys.executable, "-c", "pass"]
    for name, arguments, floor in (
        ("list", [], python),
        ("import", [files[0], "--as", "other"], python),
        ("report", ["--out", folder / "mine.json"], python),
        ("report", [], IMPORT_TORCH),
        ("check", ["--x", "1,2", "--y", "2,3", "dw=8"], IMPORT_TORCH),
        ("practice", ["--code", "a", "--key"], IMPORT_TORCH),
        ("lab check", [SOLUTIONS / "matrix.py"], IMPORT_TORCH),
        ("lint", [], IMPORT_TORCH),
    ):
        times = side_by_side(process([*TUTOR, *name.split(), *arguments]), process(floor), rounds=3)
        flag = "".join(f" {each}" for each in arguments if each in ("--key", "--out"))
        row(
            f"`tutor {name}{flag}`, beside `{floor[-1] if floor is IMPORT_TORCH else 'python'}`",
            *times,
        )
