import sys
from pathlib import Path

import click

from tutor.cli.options import chosen, common
from tutor.protocol.errors import UserError


@click.command("report")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write it here. A .json file is the one to hand in.",
)
@common
def command(out: Path | None) -> None:
    """Print your record as Markdown, or write it to a file."""
    from tutor.app.course.belonging import open_journal
    from tutor.app.course.loader import Course
    from tutor.app.course.page import Note
    from tutor.app.record.home import other_learners
    from tutor.app.render.appearance import Appearance
    from tutor.cli.output import complain, settings, show
    from tutor.protocol.files import write_whole
    from tutor.tools.reports import handin, markdown

    course = Course(chosen().course)
    journal = open_journal(course, chosen().name)
    others = [name for name in other_learners() if name != journal.name.casefold()]
    if others and (not journal.every_event or (out and chosen().name is None)):
        which = (
            f"leaves out the work done as {', '.join(others[:8])}"
            if journal.every_event
            else f"is empty. This account also has: {', '.join(others[:8])}"
        )
        complain(f"The record of {journal.name} {which}. Use --as NAME for one of those.")
    if journal.notice:
        complain(journal.notice)
    as_json = out is not None and out.suffix.lower() == ".json"
    if out and as_json:
        content = handin.export(journal)
        if out.is_file() and out.stat().st_size:
            known = {event.id for event in journal.every_event}
            if any(event.id not in known for event in handin.read(out)[0].events):
                raise UserError(
                    f"{out} holds work that is not in this record."
                    " Import it first, or choose another name."
                )
    else:
        appearance = Appearance.of(settings())
        text = markdown.Report(course, journal, appearance).written()
        content = (
            "\n".join(map(appearance.text, text.split("\n"))) if appearance.pen == "ascii" else text
        ).encode()
    if out is None:
        sys.stdout.write(content.decode())
        return
    try:
        if out.is_file() and out.stat().st_size and not as_json:
            with out.open("rb") as old:
                if old.readline(1000) != content.splitlines(keepends=True)[0]:
                    raise UserError(
                        f"{out} is not an earlier report of yours. Choose another name."
                    )
        write_whole(out, content)
    except OSError as error:
        raise UserError(f"{out} cannot be written: {error.strerror}.") from None
    show([Note(f"Wrote the record of {journal.name} to {out}.")])
