"""The files that ship with the tutor, and reading text with a message in place of a traceback."""

from pathlib import Path

from tutor.protocol.errors import UserError

_PACKAGE = Path(__file__).parents[1]
# The wheel carries the lessons inside the package; a checkout has them beside it.
BUILT_IN = _PACKAGE / "lessons" if (_PACKAGE / "lessons").is_dir() else _PACKAGE.parent / "lessons"
STARTER = BUILT_IN / "lab" / "starter.py"


def read_bytes(file: Path, most_megabytes: int) -> bytes:
    try:
        with file.open("rb") as opened:
            content = opened.read(most_megabytes * 2**20 + 1)
    except OSError as error:
        raise UserError(f"{file}: {error.strerror}.") from None
    if len(content) > most_megabytes * 2**20:
        raise UserError(f"{file}: this is larger than the limit of {most_megabytes} MB.")
    return content


def read_text(file: Path) -> str:
    try:
        return read_bytes(file, 2).decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise UserError(f"{file}: this is not UTF-8. Save it again as UTF-8.") from None


def write_starter(file: Path, begun: Path | None = None) -> bool:
    """False if the file is there already: a learner's work is never overwritten."""
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        if file.exists():
            return False
        with file.open("xb") as opened:
            opened.write((begun or STARTER).read_bytes())
    except OSError as error:
        raise UserError(f"{file} cannot be written: {error.strerror}.") from None
    return True
