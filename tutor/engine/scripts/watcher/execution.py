"""Runs a learner's source as a module, and leaves the process fit to run the next."""

from __future__ import annotations

import ast
import io
import os
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType

from tutor.engine.scripts.watcher import files
from tutor.engine.scripts.watcher.instrument import RECORDER, instrumented, loops_of
from tutor.engine.scripts.watcher.limits import Output, OverLimit, limited
from tutor.engine.scripts.watcher.recorder import Recorder
from tutor.engine.scripts.watcher.trace import Crash, Job, Trace
from tutor.engine.scripts.watcher.values import BATCH_SIZED, snapshot

# For all that is not a loop of the script's: imports, reading files and drawing.
_FIRST_RUN_SECONDS = 60
_TRIAL_SECONDS = 8


@contextmanager
def surroundings(name: str, path: str, folder: str) -> Iterator[tuple[ModuleType, Output]]:
    """An empty module, set up as `python FILE` would, with no keyboard and no waiting."""
    module, output = ModuleType(name), Output()
    module.__file__, beside = path, str(Path(path).parent)
    modules_before, path_before, sleep = set(sys.modules), list(sys.path), time.sleep
    sys.modules[name] = module
    sys.path.insert(0, beside)
    sys.argv, sys.dont_write_bytecode = [path], True
    sys.stdin, sys.stdout, sys.stderr = io.StringIO(), output, Output()
    vars(time)["sleep"] = lambda seconds: None
    os.chdir(folder)
    try:
        yield module, output
    finally:
        vars(module).clear()  # which closes the files that it left open, as ending would
        vars(time)["sleep"] = sleep
        sys.path[:] = path_before
        os.chdir(Path(folder).anchor)  # Windows cannot remove a folder that is in use
        for added in set(sys.modules) - modules_before:
            top = Path(beside, added.split(".")[0])
            if top.with_suffix(".py").is_file() or (top / "__init__.py").is_file():
                del sys.modules[added]  # the learner's own, which they may edit
        _reset_libraries()


def _reset_libraries() -> None:
    torch, pyplot = sys.modules.get("torch"), sys.modules.get("matplotlib.pyplot")
    if hasattr(torch, "set_default_dtype") and torch is not None:
        torch.set_default_dtype(torch.float32)
        torch.set_grad_enabled(True)
    if pyplot is not None:
        pyplot.close("all")
    logging = sys.modules.get("logging")
    if logging is not None:  # or the next run would write to this one's log file
        for logger in (logging.root, *logging.root.manager.loggerDict.values()):
            for handler in list(getattr(logger, "handlers", ())):
                if isinstance(handler, logging.FileHandler):
                    logger.removeHandler(handler)
                    handler.close()


def crash_of(error: BaseException, path: str) -> Crash:
    stack = [
        (frame, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename == path
    ]
    crash = Crash(type(error).__name__, str(error)[:600], [line for _, line in stack])
    if isinstance(error, SyntaxError) and not stack:
        crash.message, crash.lines = error.msg, [error.lineno or 1]
    elif stack:
        crash.values = snapshot(stack[-1][0], 100 * BATCH_SIZED)
    return crash


def watch(job: Job) -> Trace:
    try:
        tree = ast.parse(job.source, job.path)
        code = compile(job.source, job.path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return Trace(crash=crash_of(error, job.path))
    recorder = Recorder(job, len(loops_of(tree)))
    tree.body += ast.parse(f"{RECORDER}.first_return(0)").body
    # Python limits how deeply blocks nest, and watching adds some. Such a script runs unwatched.
    with suppress(SyntaxError, RecursionError):
        code = compile(instrumented(tree, job), job.path, "exec", dont_inherit=True)
    trace = recorder.trace
    with surroundings("__main__", job.path, job.folder) as (module, _):
        # `display` is what a notebook provides.
        vars(module).update({RECORDER: recorder, "display": print})
        with files.guarded(job.scratch) as read:
            try:
                with limited(_TRIAL_SECONDS if job.scratch else _FIRST_RUN_SECONDS):
                    exec(code, vars(module))
            except BaseException as error:
                is_exit = isinstance(error, SystemExit) and error.code in (None, 0)
                if not is_exit and not (trace.stopped and isinstance(error, OverLimit)):
                    trace.crash = crash_of(error, job.path)
        trace.files_read = sorted(read)
    return recorder.finished()
