"""Runs edited copies of a script, where they can change none of the learner's files."""

import ast
import shutil
import sys
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path

from tutor.engine.scripts.debugging.runs import ScriptRun
from tutor.engine.scripts.runner import Died, Runner
from tutor.engine.scripts.watcher.execution import watch
from tutor.engine.scripts.watcher.files import mirrored
from tutor.engine.scripts.watcher.trace import Crash, Job, Trace

_TRIAL_WAIT = 60  # seconds; the watcher's own limits come long before this
_MOST_COPIED_BYTES = 200 * 2**20


class Trials:
    def __init__(self, runner: Runner, first: Job, files_read: list[str], scratch: Path) -> None:
        self._runner, self._first = runner, first
        self._files_read, self._scratch = files_read, scratch.resolve()
        self.passed_over: set[int] = set()  # outermost loops that have been found right already

    @cached_property
    def _job(self) -> Job:
        path, folder = Path(self._first.path), Path(self._first.folder)
        for file in self._needed_files(path.parent, folder):
            copy = mirrored(self._scratch, file)
            with suppress(OSError):
                (copy if file.is_dir() else copy.parent).mkdir(parents=True, exist_ok=True)
                if file.is_file():
                    shutil.copyfile(file, copy)
        path, folder = mirrored(self._scratch, path), mirrored(self._scratch, folder)
        written = (
            each for each in ast.walk(ast.parse(self._first.source)) if isinstance(each, ast.expr)
        )
        return replace(
            self._first,
            path=str(path),
            folder=str(folder),
            scratch=str(self._scratch),
            plots=False,
            operands=frozenset(map(ast.unparse, written)),
        )

    def _needed_files(self, *folders: Path) -> list[Path]:
        """What the first run read, and then whatever is small and lies beside the script."""
        read = [Path(name).resolve() for name in self._files_read]
        read = [each for each in read if each.suffix != ".pyc" and not _is_installed(each)]
        found, room = list(folders), _MOST_COPIED_BYTES
        beside = [each for folder in folders for each in islice(folder.glob("[!.]*"), 200)]
        packages = [each.parent for each in beside for each in each.glob("__init__.py")]
        beside += [each for package in packages for each in package.glob("*.py")]
        for file in dict.fromkeys([*read, *beside]):
            with suppress(OSError):
                size = file.stat().st_size
                if size <= (room if file in read else 2**20):
                    found.append(file)
                    room -= size
        return found

    def brief(self, text: str, loop: int | None) -> ScriptRun:
        """Just far enough to see the loop's first updates."""
        job = replace(self._job, source=text, brief_loop=loop, loop_seconds=0.3)
        return ScriptRun(text, self._watch(job), is_brief=True)

    def whole(self, text: str) -> ScriptRun:
        return ScriptRun(text, self._watch(replace(self._job, source=text)))

    def _watch(self, job: Job) -> Trace:
        try:
            return self._runner.call(_TRIAL_WAIT, watch, job).without(self.passed_over)
        except Died:
            return Trace(crash=Crash("Died", "", []))


def _is_installed(file: Path) -> bool:
    return (
        "site-packages" in file.parts
        or file.is_relative_to(sys.base_prefix)
        or file.parts[1:2] in (("proc",), ("sys",), ("dev",))
    )
