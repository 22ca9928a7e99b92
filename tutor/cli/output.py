"""Printing for commands that have no screen: in colour on a terminal, and plain in a pipe."""

import os
import shutil
import sys
import tempfile
import traceback
from collections.abc import Iterable
from dataclasses import replace

from rich.color import ColorSystem

from tutor.app.course.page import Block, Grid, Note
from tutor.app.record.home import home, learner_folder, learner_name
from tutor.app.record.settings import Settings
from tutor.app.render.appearance import Appearance
from tutor.app.render.lines import Line, text_of
from tutor.app.render.typeset import typeset
from tutor.cli.options import chosen
from tutor.protocol.figure import Figure


def settings() -> Settings:
    """The learner's remembered settings, with this call's options on top."""
    options = chosen()
    remembered = Settings.load(learner_folder(learner_name(options.name)))
    remembered.glyphs = options.glyphs or remembered.glyphs
    remembered.theme = options.theme or remembered.theme
    return remembered


def _styled(line: Line, appearance: Appearance) -> str:
    return "".join(
        appearance.style(role).render(text.replace("\xa0", " "), color_system=ColorSystem.STANDARD)
        for text, role in line
    )


def show(parts: Iterable[Block | Figure], spaced: bool = True) -> None:
    # The terminal's own colours suit its background, which printed lines do not paint over.
    appearance, plain = replace(Appearance.of(settings()), depth=16), chosen().plain
    on_screen = sys.stdout.isatty()
    width = min(shutil.get_terminal_size().columns, 100) - 1
    for index, part in enumerate(parts):
        if isinstance(part, Figure) and not plain:
            from tutor.app.render.plots.pictures import picture

            lines = picture(part, min(width, 78), 16, appearance)
        else:
            block = Note(part.summary, lead="Plot") if isinstance(part, Figure) else part
            # A table's numbers are never cut short, and a pipe gets one line for each thing said.
            whole = (isinstance(block, Grid) and block.header) or (
                not on_screen and isinstance(block, Note)
            )
            lines = typeset([block], 10_000 if whole else max(20, width), appearance)
        coloured = on_screen and not plain and os.environ.get("TERM") != "dumb"
        texts = (
            _styled(line, appearance) if coloured else text_of(line).rstrip() for line in lines
        )
        print("\n" * bool(index and spaced) + "\n".join(texts))


def complain(message: str) -> None:
    appearance = Appearance("ascii") if "--ascii" in sys.argv else Appearance.of(Settings())
    print(f"tutor: {appearance.text(message)}", file=sys.stderr)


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
