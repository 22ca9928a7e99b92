import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from tutor.cli.launch import launching
from tutor.cli.options import common
from tutor.cli.values import source, table_options
from tutor.protocol.platform import read_keys_from_terminal


@click.command("explore")
@click.argument("data", default="sensor")
@click.option(
    "--x",
    "inputs",
    multiple=True,
    metavar="COL",
    help="A feature to start with. It can be repeated.",
)
@click.option("--y", "target", default="", metavar="COL", help="The target to start with.")
@table_options
@common
def command(data: str, inputs: tuple[str, ...], target: str) -> None:
    """The live view with every control open, on a built-in data set or a file."""
    with _as_file(data) as name, launching() as front:
        from tutor.app.course.sessions.explore import ExploreSession

        front.run(ExploreSession(front.context, name, source(name, inputs, target)))


@contextmanager
def _as_file(data: str) -> Iterator[str]:
    """A piped table is kept in a private file, and keys then come from the terminal itself."""
    if data != "-":
        yield data
        return
    with tempfile.TemporaryDirectory() as folder:
        with Path(folder, "standard input").open("wb") as file:
            shutil.copyfileobj(sys.stdin.buffer, file)
        read_keys_from_terminal()
        yield file.name
