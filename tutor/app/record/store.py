"""Journal files. Each run of the program writes its own, so no file ever has two writers."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec import DecodeError, json

from tutor.app.record.background import RECORD_WRITER
from tutor.app.record.events import FORMAT, Event, Header
from tutor.app.record.home import make_private, open_private

_EVENT = json.Decoder(Event)
_ENCODER = json.Encoder()


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.trouble = ""  # why work is not being saved, in words for the learner
        self.unread = ""  # why some saved work is not being shown
        self.file = folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(4).hex()}.jsonl"
        self._unsaved: list[Event] = []

    def read(self) -> list[Event]:
        """Every event once, oldest first, even if a file has been copied in twice."""
        RECORD_WRITER.finish()
        events: dict[str, Event] = {}
        try:
            files = [file for file in self.folder.iterdir() if file.suffix == ".jsonl"]
        except (FileNotFoundError, NotADirectoryError):
            files = []
        except OSError as error:
            files, self.unread = [], f"Saved work could not be read: {error.strerror}."
        for file in sorted(files):
            try:
                events.update({event.id: event for event in self._decode(file.read_bytes())})
            except OSError as error:
                self.unread = f"Some saved work could not be read: {error.strerror}."
        return sorted(events.values(), key=lambda event: event.at)

    def _decode(self, content: bytes) -> list[Event]:
        first, _, rest = content.partition(b"\n")
        with suppress(DecodeError, UnicodeDecodeError):
            if json.decode(first, type=Header).format > FORMAT:
                self.unread = "Some work was saved by a newer tutor. Upgrade to see it."
                return []
        with suppress(DecodeError, UnicodeDecodeError):
            return _EVENT.decode_lines(rest)
        events = []
        for line in rest.splitlines():
            with suppress(DecodeError, UnicodeDecodeError):  # a torn line
                events.append(_EVENT.decode(line))
        return events

    def append(self, events: Iterable[Event], sync: bool = True) -> None:
        """Returns at once: the writing is done on another thread."""
        RECORD_WRITER.submit(partial(self._write, list(events), sync))

    def _write(self, events: list[Event], sync: bool) -> None:
        """What cannot be saved now is kept, and tried again with the next event."""
        self._unsaved += events
        try:
            make_private(self.folder)
            with open(self.file, "ab", opener=open_private) as file:
                if not file.tell():
                    file.write(_ENCODER.encode(Header(FORMAT)) + b"\n")
                elif self.trouble:
                    file.write(b"\n")  # the failed write may have left half a line
                file.write(_ENCODER.encode_lines(self._unsaved))
                file.flush()
                if sync:
                    os.fsync(file.fileno())
        except OSError as error:
            self.trouble = f"Your work is not being saved: {error.strerror}."
        else:
            self._unsaved, self.trouble = [], ""
