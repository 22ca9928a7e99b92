"""Notices a mistake that has been made on two different problems."""

from typing import NamedTuple

from tutor.app.record.events import Event
from tutor.app.record.journal import Journal

SHORT_LESSON = "mistake"  # takes the lesson's place in the key of a short lesson
EVENTS_LOOKED_AT = 1500  # more than one pass through the course leaves


class Repeated(NamedTuple):
    id: str
    skill: str  # the practice topic in which it was last made, if there is one


def named_in(event: Event) -> list[str]:
    """The mistakes that the marker is sure of. A guess at a cause is no ground for a lesson."""
    likeliest = (
        mark.explanations[0] for mark in event.misses if mark.explanations and not mark.ask
    )
    return [ids[0] for ids in likeliest if len(ids) == 1]


def times_taught(journal: Journal, id: str) -> int:
    count = 0
    while journal.history(short_lesson_key(id, count), "answer", "skip"):
        count += 1
    return count


def short_lesson_key(id: str, times_before: int) -> str:
    return f"{SHORT_LESSON}/{id}" + (f"+{times_before + 1}" if times_before else "")


def needs_teaching(journal: Journal, id: str) -> bool:
    """Whether it has been made on two problems since it was last taught."""
    problems = set()
    for event in reversed(journal.recent(EVENTS_LOOKED_AT)):
        if event.step.partition("+")[0] == short_lesson_key(id, 0):
            break
        if id in named_in(event):
            problems.add(event.step)
    return len(problems) >= 2


def repeated(journal: Journal) -> list[Repeated]:
    """Each mistake made on two problems or more, the commonest first."""
    problems: dict[str, set[str]] = {}
    skills: dict[str, str] = {}
    for event in journal.recent(EVENTS_LOOKED_AT):
        for id in named_in(event):
            problems.setdefault(id, set()).add(event.step)
            skills[id] = event.skill or skills.get(id, "")
    ids = [id for id in problems if len(problems[id]) >= 2]
    return [Repeated(id, skills[id]) for id in sorted(ids, key=lambda id: -len(problems[id]))]
