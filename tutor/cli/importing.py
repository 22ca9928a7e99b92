from pathlib import Path

import click

from tutor.cli.options import chosen, common


@click.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@common
def command(file: Path) -> None:
    """Merge a .json record from another machine into yours here."""
    from tutor.app.course.page import Note
    from tutor.app.record.journal import Journal
    from tutor.cli.output import show
    from tutor.protocol.numerals import plural
    from tutor.tools.reports import handin

    record, journal = handin.read(file), Journal.open(chosen().name)
    added = handin.merge(record, journal)
    name = record.name[:80]
    said = f"Added {plural(added, 'new event')} from {name}'s file to the record of {journal.name}."
    if added and journal.store and name.casefold() != journal.name.casefold():
        said += f" The names differ: to undo this, delete {journal.store.file}"
    show([Note(said)])
