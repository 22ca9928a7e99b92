"""Notes which files a run reads, and keeps a trial from changing any of the learner's."""

from __future__ import annotations

import builtins
import io
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

_WRITING = os.O_WRONLY | os.O_RDWR
# Audit events that change files, with how many of their first arguments are paths.
_CHANGES = {
    **dict.fromkeys(("open", "os.remove", "os.rmdir", "os.truncate", "os.chmod"), 1),
    **dict.fromkeys(("shutil.rmtree", "sqlite3.connect"), 1),
    **dict.fromkeys(("os.rename", "os.link"), 2),
}
_LAUNCHES = {
    "os.system",
    "os.exec",
    "os.spawn",
    "os.posix_spawn",
    "os.startfile",
    "subprocess.Popen",
    "webbrowser.open",
}


def mirrored(scratch: Path, path: Path) -> Path:
    """Where the copy of a file is. Folders keep their places, so `../data.csv` still works."""
    return scratch / path.relative_to(path.anchor)


class _Guard:
    def __init__(self) -> None:
        self.scratch: Path | None = None
        self.read: set[str] = set()
        self._open = builtins.open

    def is_protected(self, file: Any) -> bool:
        if self.scratch is None or not isinstance(file, (str, bytes, os.PathLike)):
            return False
        name = os.fsdecode(file)
        if name in (os.devnull, ":memory:"):
            return False
        return not Path(name).resolve().is_relative_to(self.scratch)

    def open(self, file: Any, mode: str = "r", *args: Any, **options: Any) -> Any:
        if set(mode) & set("wax+") and self.is_protected(file):
            file, mode = os.devnull, mode.replace("x", "w")
        return self._open(file, mode, *args, **options)

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not arguments[2] & _WRITING:
            if isinstance(arguments[0], (str, os.PathLike)):
                self.read.add(str(Path(arguments[0]).absolute()))
        elif event == "os.mkdir" and self.is_protected(arguments[0]):
            # `exist_ok=True` lets this error pass if the folder is there.
            raise FileExistsError("A trial run makes no folder outside its own.")
        elif self.scratch is not None:
            paths = arguments[: _CHANGES.get(event, 0)]
            if event in _LAUNCHES or any(map(self.is_protected, paths)):
                raise PermissionError("A trial run changes nothing outside its own folder.")


_GUARD = _Guard()


def install() -> None:
    """Before any library is imported, since some keep their own reference to `open`."""
    vars(builtins)["open"] = vars(io)["open"] = _GUARD.open
    sys.addaudithook(_GUARD.audit)


@contextmanager
def guarded(scratch: str) -> Iterator[set[str]]:
    """Gives the files that are read. With a scratch folder, nothing outside it can be changed."""
    _GUARD.scratch, _GUARD.read = Path(scratch).resolve() if scratch else None, set()
    tempfile.tempdir = scratch or None
    try:
        yield _GUARD.read
    finally:
        _GUARD.scratch = tempfile.tempdir = None


def guard_torch_save() -> None:
    """It writes from C++, where the audit hook sees nothing."""
    if "torch" in sys.modules:
        vars(sys.modules["torch"])["save"] = _guarded_save


def _guarded_save(thing: Any, file: Any, *args: Any, **options: Any) -> None:
    if not _GUARD.is_protected(file):
        sys.modules["torch.serialization"].save(thing, file, *args, **options)
