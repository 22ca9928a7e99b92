"""A learner's script or notebook as one Python text, and the way back from an edited text."""

import difflib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tutor.engine.scripts.python_text import decoded, within_limit
from tutor.protocol.errors import UserError
from tutor.protocol.files import read_bytes

_MOST_MEGABYTES = 100  # a notebook keeps its pictures
_CELLS_OF_PYTHON = ("%%time", "%%capture", "%%prun")


@dataclass(frozen=True)
class ScriptFile:
    path: Path
    text: str
    newline: str = "\n"

    def places(self, lines: Sequence[int]) -> str:
        return f"line{'s' if len(lines) > 1 else ''} {', '.join(map(str, lines))}"

    def saved_as(self, edited: str) -> str:
        """What the file would hold, with the edited text in place of its own."""
        return edited.replace("\n", self.newline)


@dataclass(frozen=True, kw_only=True)
class Notebook(ScriptFile):
    """Its text is the code cells in order, with each line of IPython's own made harmless."""

    content: dict[str, Any]
    origins: list[tuple[int, int, str]]  # for each line: its cell, its line there, and its text

    def places(self, lines: Sequence[int]) -> str:
        code_cells = sorted({cell for cell, _, _ in self.origins})
        by_cell: dict[int, list[int]] = {}
        for line in lines:
            cell, number, _ = self.origins[min(line, len(self.origins)) - 1]
            by_cell.setdefault(code_cells.index(cell) + 1, []).append(number)
        return "; ".join(
            f"code cell {cell}, {ScriptFile.places(self, numbers)}"
            for cell, numbers in by_cell.items()
        )

    def saved_as(self, edited: str) -> str:
        before, after = self.text.split("\n")[:-1], edited.split("\n")[:-1]
        lines: dict[int, list[str]] = {cell: [] for cell, _, _ in self.origins}
        for kind, start, end, low, high in difflib.SequenceMatcher(
            None, before, after, False
        ).get_opcodes():
            if kind == "equal":
                for cell, _, text in self.origins[start:end]:
                    lines[cell].append(text)
            else:
                cell = self.origins[max(0, start - 1) if kind == "insert" else start][0]
                lines[cell] += after[low:high]
        cells = [
            cell | {"source": "\n".join(lines[index]).splitlines(keepends=True)}
            if index in lines
            else cell
            for index, cell in enumerate(self.content["cells"])
        ]
        return json.dumps(self.content | {"cells": cells}, indent=1, ensure_ascii=False) + "\n"


def read_source(file: Path) -> ScriptFile:
    content = read_bytes(file, _MOST_MEGABYTES)
    if file.suffix.lower() == ".ipynb":
        return _notebook(file, content)
    return ScriptFile(file, decoded(file, content), "\r\n" if b"\r\n" in content else "\n")


def _notebook(file: Path, content: bytes) -> Notebook:
    origins, lines = [], []
    try:
        notebook = json.loads(content)
        for index, cell in enumerate(notebook["cells"]):
            own = "".join(cell["source"]).splitlines() if cell["cell_type"] == "code" else []
            origins += [(index, number, text) for number, text in enumerate(own, 1)]
            lines += _as_python(own)
    except (ValueError, KeyError, TypeError, RecursionError):
        raise UserError(f"{file}: this is not a Jupyter notebook, or it is damaged.") from None
    text = within_limit(file, "".join(f"{line}\n" for line in lines))
    return Notebook(file, text, content=notebook, origins=origins)


def _as_python(cell: list[str]) -> list[str]:
    if cell and cell[0].startswith("%%") and not cell[0].startswith(_CELLS_OF_PYTHON):
        return [f"# {line}" for line in cell]
    untimed = (re.sub(r"^(\s*)%time +", r"\1", line) for line in cell)
    # A line that goes on from the last may begin with the operator % or !=.
    return [
        re.sub(r"^(\s*)((%%?[a-z]|![^=]|[\w.]+\?$).*)", r"\1pass  # \2", line) for line in untimed
    ]
