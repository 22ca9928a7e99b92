"""Reads a class's hand-ins and rooms, so that each learner counts once with all of their work."""

import glob
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tutor.app.course.belonging import CourseQuestions
from tutor.app.record.events import Event
from tutor.app.record.reading import in_order
from tutor.app.render.appearance import printable
from tutor.app.room.folder import is_room
from tutor.app.room.learners import Learner
from tutor.app.room.receiving import RoomReader
from tutor.protocol.errors import UserError
from tutor.tools.reports import handin

# More separate records than this under one name come from an account that a class shares.
_MOST_PER_LEARNER = 4


@dataclass(eq=False)
class _Record:
    """One file's work. Its events are not kept, since a large class's would fill memory."""

    path: Path
    learner: Learner
    names: set[str]  # all that its learner goes by; none, if it is from a room
    ids: set[str]
    events: Callable[[], list[Event]]

    def is_same_learner(self, other: "_Record") -> bool:
        """Asked only of two records that have events in common."""
        if not self.names and not other.names:  # a room knows its accounts for certain
            return False
        if not self.names or not other.names:
            return True
        return self.ids == other.ids or not self.names.isdisjoint(other.names)


def gather(paths: Iterable[Path], questions: CourseQuestions) -> tuple[list[Learner], list[str]]:
    """The learners, and a remark on each file that was skipped, damaged or merged."""
    records: list[_Record] = []
    remarks: list[str] = []
    for path in _expanded(paths):
        try:
            records += (_read_room if path.is_dir() else _read_file)(path, questions, remarks)
        except UserError as error:
            remarks.append(f"skipped {error}")
    learners = []
    for group in _join_by_name(_join_by_events(records)):
        first = max(group, key=lambda record: len(record.ids))
        learner = first.learner
        if len(group) > 1:
            events = in_order(event for record in group for event in record.events())
            learner = Learner(learner.name, events, questions)
            files = " and ".join(str(record.path) for record in group)
            remarks.append(f"{files} are the work of one learner, {learner.name}, who counts once.")
        learner.source = ", ".join(record.path.name for record in group)
        learners.append(learner)
    return sorted(learners, key=lambda learner: learner.name.casefold()), remarks


def _expanded(paths: Iterable[Path]) -> Iterator[Path]:
    """Files and rooms. Windows' shells leave patterns such as *.json for the program to match."""
    for given in paths:
        matches = [] if given.exists() else sorted(map(Path, glob.glob(str(given))))  # noqa: PTH207
        for path in matches or [given]:
            if path.is_dir() and not is_room(path):
                yield from sorted(f for f in path.glob("*.[jJ][sS][oO][nN]") if not f.is_dir())
            else:
                yield path


def _read_file(file: Path, questions: CourseQuestions, remarks: list[str]) -> list[_Record]:
    if file.exists() and not file.is_file():  # reading a pipe could wait for ever
        raise UserError(f"{file}: this is not an ordinary file.")
    record, damage = handin.read(file)
    if damage:
        remarks.append(damage)
    learner = Learner(printable(record.name)[:80], record.events, questions)
    names = {record.name.casefold(), (record.account or record.name).casefold()}
    ids = {event.id for event in record.events}
    return [_Record(file, learner, names, ids, lambda: handin.read(file)[0].events)]


def _read_room(folder: Path, questions: CourseQuestions, remarks: list[str]) -> list[_Record]:
    reader = RoomReader(folder)
    try:
        everyone = reader.work(reader.poll()).values()
    except OSError as error:
        raise UserError(f"{folder}: {error.strerror}. Only its owner can read a room.") from None
    remarks += [f"skipped {reason}" for reason in reader.skipped]
    records = []
    for work in everyone:
        learner = Learner(work.name, work.events, questions)
        ids = {event.id for event in work.events}
        records.append(_Record(folder, learner, set(), ids, partial(list, work.events)))
    return records


def _join_by_events(records: list[_Record]) -> list[list[_Record]]:
    """Each event has a random id, so records that share one began as the same record."""
    group_of: dict[_Record, list[_Record]] = {}
    first_with: dict[str, _Record] = {}
    for record in records:
        group = group_of[record] = [record]
        for other in {first_with.setdefault(id, record) for id in record.ids}:
            if group_of[other] is not group and record.is_same_learner(other):
                joined = group_of[other]
                group[:0] = joined
                group_of |= dict.fromkeys(joined, group)
    return list({id(group): group for group in group_of.values()}.values())


def _join_by_name(groups: list[list[_Record]]) -> list[list[_Record]]:
    """Joins a laptop's record to a lab machine's. Two namesakes would have done the same steps."""
    by_name: dict[str, list[list[_Record]]] = {}
    for group in groups:
        by_name.setdefault(group[0].learner.name.casefold(), []).append(group)
    joined: list[list[_Record]] = []
    for namesakes in by_name.values():
        steps = [{key for r in group for key in r.learner.attempts} for group in namesakes]
        repeated = sum(map(len, steps)) - len(set().union(*steps))
        is_one_learner = 2 * repeated < min(map(len, steps)) or not repeated
        if is_one_learner and len(namesakes) <= _MOST_PER_LEARNER:
            joined.append([record for group in namesakes for record in group])
        else:
            joined += namesakes
    return joined
