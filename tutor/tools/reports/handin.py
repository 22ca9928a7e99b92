"""The record as one JSON file: to hand in, or to carry to another machine."""

from pathlib import Path

from msgspec import DecodeError, Raw, Struct, json

from tutor.app.record.background import RECORD_WRITER
from tutor.app.record.events import FORMAT, Event
from tutor.app.record.journal import Journal
from tutor.protocol.errors import UserError
from tutor.protocol.files import read_bytes

KIND = "regression-tutor record"
MOST_MEGABYTES = 100


class Record(Struct):
    kind: str
    format: int
    name: str
    events: list[Event]


class _Envelope(Struct):
    kind: Raw = Raw()
    format: Raw = Raw()


def export(journal: Journal) -> bytes:
    return json.encode(Record(KIND, FORMAT, journal.name, journal.events)) + b"\n"


def read(file: Path) -> Record:
    content = read_bytes(file, MOST_MEGABYTES).removeprefix(b"\xef\xbb\xbf")
    if KIND.encode() not in content:
        raise UserError(f"{file}: this is not a record from `tutor report --out NAME.json`.")
    try:
        if float(bytes(json.decode(content, type=_Envelope).format)) > FORMAT:
            raise UserError(f"{file}: this record is from a newer tutor. Upgrade to read it.")
        record = json.decode(content, type=Record)
    except (DecodeError, ValueError, RecursionError) as error:
        raise UserError(f"{file}: this record is damaged ({error}).") from None
    # The tutor never stores a path, so a record that names one would have it open that file.
    if any(e.problem and (e.problem.data.file or e.problem.data.order) for e in record.events):
        raise UserError(f"{file}: this record is damaged (a problem in it names a file).")
    record.events = sorted({e.id: e for e in record.events}.values(), key=lambda event: event.at)
    return record


def merge(record: Record, journal: Journal) -> int:
    """How many events were new. Each has an id, so a second merge adds nothing."""
    assert journal.store
    known = {event.id for event in journal.events}
    if new := [event for event in record.events if event.id not in known]:
        journal.store.append(new)
        RECORD_WRITER.finish()
    if journal.store.trouble:
        raise UserError(f"Nothing was imported. {journal.store.trouble}")
    return len(new)
