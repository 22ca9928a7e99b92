"""How well each skill is known, and which to practise next."""

from collections.abc import Sequence
from itertools import islice

from msgspec import Struct

from tutor.app.record.events import Event
from tutor.app.record.journal import Journal
from tutor.app.record.reading import in_order

STREAK = 3
DAY = 24 * 3600
RECENT = 7 * DAY
_EVENTS_PER_SKILL = 200  # some dozens of problems


class Skill(Struct):
    id: str
    tried: int = 0
    streak: int = 0  # fresh problems right in a row, unaided
    practised: float = 0  # when, last
    slipped: float = 0  # when a mistake was last made, in practice or in a lesson
    mistakes: list[str] = []

    @property
    def mastered(self) -> bool:
        return self.streak >= STREAK

    def is_due(self, now: float) -> bool:
        """A mastered skill comes back after 2 days, then 4, 8 and so on."""
        gap = DAY * 2 ** min(self.streak - STREAK + 1, 6)
        return self.mastered and now - self.practised >= gap


def outcome(events: list[Event]) -> bool | None:
    """Whether a problem was solved unaided at the first attempt; None while it is still open."""
    for event in events:
        if event.misses or event.kind in ("hint", "skip"):
            return False
        if event.done:
            return True
    return None


def latest_work(journal: Journal, ids: Sequence[str]) -> list[Event]:
    """Enough to choose the next problem by, and quick to find in a record of any length."""
    return in_order(
        event for id in ids for event in islice(journal.newest(skill=id), _EVENTS_PER_SKILL)
    )


def skills(events: list[Event], ids: Sequence[str], now: float) -> dict[str, Skill]:
    found = {id: Skill(id) for id in ids}
    problems: dict[str, list[Event]] = {}
    for event in events:
        # A key with "+" is that of a worked example, and not of a problem.
        if event.step.startswith("practice/") and "+" not in event.step:
            problems.setdefault(event.step, []).append(event)
    for key, attempts in problems.items():
        skill, solved = found.get(key.split("/")[1]), outcome(attempts)
        if skill and solved is not None:
            skill.tried += 1
            skill.streak = skill.streak + 1 if solved else 0
            skill.practised = max(skill.practised, attempts[-1].at)
    for event in reversed(events):
        if event.at < now - RECENT:
            break
        if event.skill in found and event.misses:
            skill = found[event.skill]
            skill.slipped = max(skill.slipped, event.at)
            skill.mistakes += [id for m in event.misses for ids in m.explanations[:1] for id in ids]
    return found


def next_skill(known: Sequence[Skill], now: float) -> Skill:
    """A recent mistake first, then a skill that is due back, then the weakest, in course order."""

    def urgency(skill: Skill) -> tuple[int, float, float]:
        if skill.slipped and (not skill.mastered or skill.slipped > skill.practised):
            return 0, skill.streak, skill.practised
        if skill.is_due(now):
            return 1, 0, skill.practised
        if not skill.mastered:  # finish what has been started before opening something new
            return 2, not skill.tried, skill.streak
        return 3, 0, skill.practised

    return min(known, key=urgency)
