"""The instructor's side of a room. Anything in the folder may have been put there by anyone."""

import os
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from tutor.app.record.events import FORMAT, Event, Header
from tutor.app.record.home import LONGEST_NAME
from tutor.app.record.reading import JournalFile, in_order, without_paths
from tutor.app.room import shares
from tutor.app.room.folder import EXERCISE_FILE, account_of, open_carefully

MOST_MEGABYTES = 2  # in one file
MOST_MEGABYTES_PER_ACCOUNT = 50


@dataclass(frozen=True)
class Sender:
    """One learner. Only the account is certain: the name is whatever they typed."""

    account: str
    guest: str  # the name, unless the learner owns the account


@dataclass
class Received:
    """One file, as it was last read."""

    stamp: tuple[float, ...]  # when it was changed, its size, and which file has the name
    sender: Sender | None = None
    header: Header = field(default_factory=lambda: Header(FORMAT))
    events: list[Event] = field(default_factory=list)
    trouble: str = ""


@dataclass
class Work:
    """All that one learner has sent."""

    name: str  # with the account, where they differ
    events: list[Event]
    joined: set[str]  # the ids of exercises
    changed_at: float
    collected: set[str]  # as in `Header`


class RoomReader:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._files: dict[str, Received] = {}
        self._bytes_by_uid: Counter[int] = Counter()

    def poll(self) -> set[Sender | None]:
        """Whose work has changed, with None for a skipped file. Raises OSError."""
        before, files = self._files, {}
        self._bytes_by_uid.clear()
        for name in sorted(os.listdir(self.folder)):  # noqa: PTH208 (a Path for each is slow)
            if name != EXERCISE_FILE and not name.endswith((shares.SUFFIX, ".part")):
                files[name] = self._read(name, before.get(name))
        self._files = files
        changed = [file for name, file in files.items() if before.get(name) is not file]
        replaced = [file for name, file in before.items() if files.get(name) is not file]
        return {file.sender for file in changed + replaced}

    @property
    def skipped(self) -> list[str]:
        return [
            f"{self.folder / name}: {file.trouble}."
            for name, file in self._files.items()
            if file.trouble
        ]

    def work(self, senders: set[Sender | None]) -> dict[Sender, Work]:
        files: dict[Sender, list[Received]] = {}
        for file in self._files.values():
            if file.sender and file.sender in senders:
                files.setdefault(file.sender, []).append(file)
        work = {}
        for sender, theirs in files.items():
            names = {file.header.name for file in theirs}
            name = min(names - {sender.account}, default=sender.account)
            if sender.guest and sender.account:
                name = f"{name} (guest of {sender.account})"
            elif sender.account not in ("", name):
                name = f"{sender.account} ({name})"
            events = in_order(event for file in theirs for event in file.events)
            joined = {file.header.room for file in theirs}
            collected = {id for file in theirs for id in file.header.collected}
            changed_at = max(file.stamp[0] for file in theirs)
            work[sender] = Work(name, events, joined, changed_at, collected)
        return work

    def _read(self, name: str, before: Received | None) -> Received:
        path = self.folder / name
        try:
            # Opened each time, since NFS may give a stale size for a file that is only looked at.
            with open_carefully(path, "rb") as opened:
                status = os.fstat(opened.fileno())
                stamp = (status.st_mtime, status.st_size, status.st_ino)
                self._check_size(status)
                if before and before.stamp == stamp:
                    return before
                content = opened.read(status.st_size)
        except OSError as error:
            trouble = "It is a link" if path.is_symlink() else str(error.strerror)
            return before if before and before.trouble == trouble else Received((), trouble=trouble)
        return _decode(path, content, stamp, account_of(status.st_uid))

    def _check_size(self, status: os.stat_result) -> None:
        if status.st_size > MOST_MEGABYTES * 2**20:
            raise OSError(0, f"It is larger than the limit of {MOST_MEGABYTES} MB")
        self._bytes_by_uid[status.st_uid] += status.st_size
        if self._bytes_by_uid[status.st_uid] > MOST_MEGABYTES_PER_ACCOUNT * 2**20:
            raise OSError(0, f"Its account has sent more than {MOST_MEGABYTES_PER_ACCOUNT} MB")


def _decode(path: Path, content: bytes, stamp: tuple[float, ...], account: str) -> Received:
    if not content and path.suffix == ".jsonl":  # it has only just been made
        return Received(stamp)
    whole_lines = content[: content.rfind(b"\n") + 1]  # the last may be on its way
    file = JournalFile(path, whole_lines)
    if file.is_newer:
        return Received(stamp, trouble="It is from a newer tutor. Upgrade to read it")
    if not file.header or not file.header.name:
        return Received(stamp, trouble="It is not a learner's answers")
    name = file.header.name = "".join(filter(str.isprintable, file.header.name[:LONGEST_NAME]))
    is_owner = file.header.owns_account and bool(account)
    sender = Sender(account, "" if is_owner else name.casefold())
    events = without_paths(file.events())
    trouble = "Some of its lines are damaged, and were left out" if file.damaged else ""
    return Received(stamp, sender, file.header, events, trouble)
