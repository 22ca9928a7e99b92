from pathlib import Path

import click

from tutor.cli.options import chosen, common
from tutor.protocol.errors import UserError


@click.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--mine", is_flag=True, help="The record is your own, though it has another name.")
@common
def command(file: Path, mine: bool) -> None:
    """Merge a .json record from another machine into yours here."""
    from tutor.app.course.page import Note
    from tutor.app.record.home import learner_name, owns_account
    from tutor.app.record.store import add_to_record
    from tutor.cli.output import complain, show
    from tutor.protocol.numerals import plural
    from tutor.tools.reports import handin

    (record, damage), name = handin.read(file), learner_name(chosen().name)
    theirs = record.name[:80]
    is_same_person = record.name.casefold() == name.casefold() or (
        owns_account(name) and owns_account(record.name)
    )
    if not (is_same_person or mine):
        raise UserError(
            f"This is the record of {theirs}, and you are {name} here, so nothing was imported."
            f' Add --as "{theirs}" to keep it apart from yours, or --mine if it is your own work.'
        )
    added = add_to_record(name, record.events)
    if damage:
        complain(damage)
    show([Note(f"Added {plural(added, 'new event')} from {file} to the record of {name}.")])
