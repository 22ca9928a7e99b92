import gc
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tutor.cli.options import chosen, common
from tutor.protocol.errors import UserError

if TYPE_CHECKING:
    from tutor.app.course.loader import Course
    from tutor.app.record.journal import Journal


@click.command("report")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write it here. A .json file is the one to hand in.",
)
@common
def command(out: Path | None) -> None:
    """Print your record as Markdown, or write it to a file."""
    from tutor.app.course.course_events import open_journal
    from tutor.app.course.loader import Course
    from tutor.app.course.page import Note
    from tutor.cli.output import complain, show
    from tutor.protocol.files import write_whole
    from tutor.tools.reports import handin

    gc.disable()  # it ends soon, and makes no cycles
    course = Course(chosen().course)
    journal = open_journal(course, chosen().name)
    as_json = out is not None and out.suffix.lower() == ".json"
    content = handin.export(journal) if as_json else _markdown(course, journal).encode()
    for remark in (_about_other_names(journal, is_written=bool(out)), journal.notice):
        if remark:
            complain(remark)
    if out is None:
        sys.stdout.write(content.decode())
        return
    try:
        if out.is_file() and out.stat().st_size:
            _check_replaceable(out, journal, as_json)
        write_whole(out, content)
    except OSError as error:
        raise UserError(f"{out} cannot be written: {error.strerror}.") from None
    show([Note(f"Wrote the record of {journal.name} to {out}.")])


def _markdown(course: "Course", journal: "Journal") -> str:
    from tutor.app.render.appearance import Appearance
    from tutor.cli.output import settings
    from tutor.tools.reports.markdown import Report

    appearance = Appearance.of(settings())
    text = Report(course, journal, appearance).written()
    return "\n".join(map(appearance.text, text.split("\n"))) if appearance.pen == "ascii" else text


def _about_other_names(journal: "Journal", is_written: bool) -> str:
    from tutor.app.record.home import other_learners

    others = ", ".join([name for name in other_learners() if name != journal.name.casefold()][:8])
    advice = "Use --as NAME for one of those."
    if others and not journal.every_event:
        return f"The record of {journal.name} is empty. This account also has: {others}. {advice}"
    if others and is_written and chosen().name is None:
        return f"The record of {journal.name} leaves out the work done as {others}. {advice}"
    return ""


def _check_replaceable(out: Path, journal: "Journal", as_json: bool) -> None:
    """Nothing is overwritten but an earlier copy of this same record."""
    from tutor.app.record.home import account_name, owns_account
    from tutor.app.render.appearance import spelled
    from tutor.tools.reports import handin

    if as_json:
        known = {event.id for event in journal.every_event}
        if any(event.id not in known for event in handin.read(out)[0].events):
            raise UserError(
                f"{out} holds work that is not in this record."
                " Import it first, or choose another name."
            )
        return
    from tutor.tools.reports.markdown import title

    names = [journal.name, account_name()] if owns_account(journal.name) else [journal.name]
    with out.open(encoding="utf-8", errors="replace") as earlier:
        first_line = earlier.readline(1000).rstrip().casefold()
    if first_line not in [
        form(title(name)).casefold() for name in names for form in (str, spelled)
    ]:
        raise UserError(f"{out} is not an earlier report of yours. Choose another name.")
