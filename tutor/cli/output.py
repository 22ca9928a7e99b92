"""Printing for commands that have no screen: in colour on a terminal, and plain in a pipe."""

import os
import shutil
import sys
import tempfile
import traceback
from collections.abc import Iterable

from rich.color import ColorSystem

from tutor.cli.options import chosen
from tutor.course.page import Block, Grid, Note
from tutor.display.lines import Line, text_of
from tutor.display.look import Look
from tutor.display.typeset import typeset
from tutor.plots.figure import Figure
from tutor.record.home import home, learner_folder, learner_name
from tutor.record.settings import Settings


def settings() -> Settings:
    """The learner's remembered settings, with this call's options on top."""
    options = chosen()
    remembered = Settings.load(learner_folder(learner_name(options.name)))
    remembered.glyphs = options.glyphs or remembered.glyphs
    remembered.theme = options.theme or remembered.theme
    return remembered


def _styled(line: Line, look: Look) -> str:
    return "".join(
        look.style(role).render(text.replace("\xa0", " "), color_system=ColorSystem.STANDARD)
        for text, role in line
    )


def show(parts: Iterable[Block | Figure], spaced: bool = True) -> None:
    look, plain = Look.of(settings()), chosen().plain
    on_screen = sys.stdout.isatty()
    width = min(shutil.get_terminal_size().columns, 100) - 1
    for index, part in enumerate(parts):
        if isinstance(part, Figure) and not plain:
            from tutor.display.pictures import picture

            lines = picture(part, min(width, 78), 16, look)
        else:
            block = Note(part.summary, lead="Plot") if isinstance(part, Figure) else part
            # A table's numbers are never cut short, and a pipe gets one line for each thing said.
            whole = (isinstance(block, Grid) and block.header) or (
                not on_screen and isinstance(block, Note)
            )
            lines = typeset([block], 10_000 if whole else max(20, width), look)
        coloured = on_screen and not plain and os.environ.get("TERM") != "dumb"
        texts = (_styled(line, look) if coloured else text_of(line).rstrip() for line in lines)
        print("\n" * bool(index and spaced) + "\n".join(texts))


def complain(message: str) -> None:
    look = Look("ascii") if "--ascii" in sys.argv else Look.of(Settings())
    print(f"tutor: {look.text(message)}", file=sys.stderr)


def report_fault(error: BaseException) -> None:
    """The log is private to its owner, since a traceback can quote their answers."""
    folder = home() if os.access(home(), os.W_OK) else None
    try:
        with tempfile.NamedTemporaryFile(
            "w", prefix="tutor-fault-", suffix=".log", dir=folder, delete=False, errors="replace"
        ) as log:
            traceback.print_exception(error, file=log)
        where = f"The details are in {log.name}"
    except OSError:
        where = f"No log could be written. The fault was {error!r}"
    complain(f"Sorry, the tutor has hit a fault of its own. Your answers so far are saved. {where}")
