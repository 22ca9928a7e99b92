"""Where a learner's things are kept."""

import getpass
import os
import unicodedata
from pathlib import Path
from urllib.parse import quote, unquote

from platformdirs import user_data_path

from tutor.protocol.errors import UserError

LONGEST_NAME = 40


def home() -> Path:
    return Path(os.environ.get("TUTOR_HOME") or user_data_path("regression-tutor")).expanduser()


def account_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "learner"


def learner_name(name: str | None) -> str:
    if name is None:
        return account_name()
    name = unicodedata.normalize("NFC", " ".join(name.split()))
    if not name or not name.isprintable() or len(name) > LONGEST_NAME:
        raise UserError(f"A learner's name needs 1 to {LONGEST_NAME} printable characters.")
    return name


def learner_folder(name: str) -> Path:
    """Any name gives one safe folder, whatever its letter case."""
    key = name.casefold()
    if key == account_name().casefold():
        return home() / "own"
    safe = "".join(c if c.isalnum() else quote(c, safe="").replace(".", "%2E") for c in key)
    return home() / f"as-{safe}"


def other_learners() -> list[str]:
    """The names that have been used with --as, or in a pair."""
    return sorted(unquote(folder.name.removeprefix("as-")) for folder in home().glob("as-*"))


def make_private(folder: Path) -> None:
    for level in (folder.parent, folder):
        level.mkdir(mode=0o700, parents=True, exist_ok=True)


def open_private(path: str | Path, flags: int) -> int:
    """An opener for `open` that creates files which only their owner can read."""
    return os.open(path, flags, 0o600)
