"""Runs a learner's file in their own Python, and has the run diagnosed."""

import os
import re
import shutil
import sys
import tempfile
import warnings
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from tutor.engine.scripts.runner import Died, Runner
from tutor.engine.scripts.watcher.execution import watch
from tutor.engine.scripts.watcher.trace import Crash, Job, Trace
from tutor.protocol.errors import UserError
from tutor.tools.debug.sources import ScriptFile

if TYPE_CHECKING:
    from tutor.engine.scripts.debugging.diagnosis import ScriptDiagnosis

_LOOP_SECONDS = 2.0
_LONGEST_WAIT = 120  # for a script that waits on something, and so uses no processor time


def learners_python(given: str | None) -> str:
    """The one that was named, or else the active environment's, or else the tutor's own."""
    active = os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX")
    for name in filter(None, (given, active)):
        folder = Path(name).expanduser()
        inside = (folder / each for each in ("bin/python", "Scripts/python.exe", "python.exe"))
        if found := next(filter(None, map(shutil.which, (folder, *inside))), None):
            return str(Path(found).absolute())  # not resolved: a link is what makes it a venv
        if name == given:
            raise UserError(f"There is no Python at {given}.")
    return sys.executable


def _working_folder(source: ScriptFile) -> Path:
    """The script's own, unless it names a file that is found only from the current one."""
    beside = source.path.resolve().parent
    for name in re.findall(r"""["']([^"'\n]{1,200}\.\w+)["']""", source.text):
        if os.path.isfile(name) and not os.path.isfile(beside / name):  # noqa: PTH113 (never raises)
            return Path.cwd()
    return beside


def debug(source: ScriptFile, python: str) -> "ScriptDiagnosis":
    folder = tempfile.TemporaryDirectory(prefix="tutor-", ignore_cleanup_errors=True)
    with folder as scratch, closing(Runner(python)) as runner:
        return debug_with(runner, source, Path(scratch))


def debug_with(runner: Runner, source: ScriptFile, scratch: Path) -> "ScriptDiagnosis":
    try:
        runner.call(_LONGEST_WAIT, int)
    except Died:
        raise UserError(f"{runner.python} did not start as Python 3.9 or later.") from None
    job = Job(source.text, str(source.path.resolve()), str(_working_folder(source)), _LOOP_SECONDS)
    reply = runner.send(watch, job)
    # PyTorch loads here while the script runs there.
    from tutor.engine.scripts.debugging.diagnosis import diagnose
    from tutor.engine.scripts.debugging.runs import ScriptRun
    from tutor.engine.scripts.debugging.trials import Trials

    try:
        trace = runner.receive(reply, _LONGEST_WAIT)
    except Died:
        trace = Trace(crash=Crash("Died", "", []))
    # Runs that blow up, and edits that make no sense, are expected here.
    with warnings.catch_warnings(action="ignore"):
        try:
            return diagnose(
                ScriptRun(source.text, trace), Trials(runner, job, trace.files_read, scratch)
            )
        except SyntaxError as error:
            raise UserError(
                f"Line {error.lineno} runs in your Python, but is too new for the tutor's own."
                " Write it in an older way, or install the tutor on a newer Python."
            ) from None
