"""Simulated learners on the whole course. These are counts, not times."""

import asyncio

from tests.simulated_learners import LIKELIEST, Copier, Guesser, Learner, Misled, lessons_of
from tutor.app.course import progress
from tutor.app.course.loader import Course

GUESSERS = 10


async def _simulate():
    course = Course()
    core, every = lessons_of(course, 0), lessons_of(course)
    for name, lessons in (("core route", core), ("all but the lab", every)):
        print(f"knows it all, {name}: {(await Learner().take(course, lessons)).answers} answers")
    learners = [await Copier().take(course, every)]
    learners += [await Guesser(seed).take(course, every) for seed in range(1, GUESSERS + 1)]
    for learner in learners:
        standings = [progress.standing(learner.journal, course.steps(id)) for id in every]
        print(
            f"{type(learner).__name__} {learner.seed}: solid {learner.solid_lessons()},"
            f" smooth {sum(s.smooth for s in standings)} of {sum(s.asked for s in standings)}"
        )
    for mistake in LIKELIEST:
        learner = await Misled(1, mistake=mistake).take(course, core)
        print(f"{mistake}: taught {learner.taught}, after {learner.problems} problems")


def run(folder):
    asyncio.run(_simulate())
