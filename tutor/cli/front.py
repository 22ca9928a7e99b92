"""Runs a session in the front end that suits the terminal."""

import asyncio
import gc
import os
import sys
from pathlib import Path

from tutor.app.course.activities.base import Context
from tutor.app.course.loader import Course
from tutor.app.course.session import Session
from tutor.app.engine_client import Engine
from tutor.app.record.home import learner_folder
from tutor.app.record.journal import Journal
from tutor.app.render.appearance import Appearance
from tutor.cli.options import chosen
from tutor.cli.output import settings


def _has_screen() -> bool:
    streams = (sys.stdin, sys.stdout, sys.stderr)
    return (
        all(stream and stream.isatty() for stream in streams) and os.environ.get("TERM") != "dumb"
    )


class Front:
    def __init__(self, engine: Engine) -> None:
        options = chosen()
        journal, self.settings = Journal.open(options.name), settings()
        self.folder = learner_folder(journal.name)
        if options.glyphs or options.theme:
            self.settings.save(self.folder)
        lab_file = Path(self.settings.lab_file or self.folder / "lab.py")
        plain = options.plain or not _has_screen()
        self.context = Context(
            Course(options.course), journal, engine, journal.name.casefold(), lab_file, plain
        )
        # Not asyncio.run, whose handler for ctrl+c cannot interrupt input().
        self.loop = asyncio.new_event_loop()

    def run(self, session: Session) -> None:
        if self.context.plain:
            from tutor.app.plain import Plain

            gc.enable()
            return self.loop.run_until_complete(
                Plain(self.context, session, Appearance.of(self.settings)).run()
            )
        # The screen is painted only when it changes, so a high rate only cuts the wait.
        os.environ.setdefault("TEXTUAL_FPS", "500")
        from tutor.app.tui.app import TutorApp
        from tutor.app.tui.desk import Desk

        app = TutorApp(Desk(self.context, session, self.settings, self.folder))
        gc.freeze()
        gc.enable()
        app.run(loop=self.loop)
        if app.fault:
            raise app.fault
        return None
