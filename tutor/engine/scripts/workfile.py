"""Loads the learner's file, and tells what went wrong in it in terms of their own lines."""

import ast
import sys
import traceback
from bdb import BdbQuit
from pathlib import Path
from types import ModuleType
from typing import Any

from tutor.engine.scripts.confinement import OverLimit, limited
from tutor.protocol.files import STARTER

_ADVICE = {
    "bitwise_xor": "In Python a power is **, not ^.",
    "non-singleton": "* and - work entry by entry; the matrix product is @.",
    "same dtype": "Make every tensor and layer with dtype=X.dtype.",
    "does not require grad": "Is the loss made from tracked parameters by tensor operations alone?",
    "'float' and 'NoneType'": "Has that parameter requires_grad=True, and has backward() run?",
}


def _definitions(tree: ast.Module) -> dict[str, str]:
    """What each function does, whatever its comments and its docstring say."""
    return {
        node.name: "".join(map(ast.dump, node.body[ast.get_docstring(node) is not None :]))
        for node in tree.body
        if isinstance(node, ast.FunctionDef)
    }


class Workfile:
    def __init__(self, path: str, source: bytes) -> None:
        self.path, self._source = path, source
        self.names: dict[str, Any] = {}
        self.untouched: set[str] = set()

    def load(self) -> None:
        tree = ast.parse(self._source, self.path)
        starter = _definitions(ast.parse(STARTER.read_bytes()))
        self.untouched = {
            name for name, body in _definitions(tree).items() if body == starter.get(name)
        }
        module = sys.modules["lab"] = ModuleType("lab")
        module.__file__, self.names = self.path, module.__dict__
        sys.path.insert(0, str(Path(self.path).parent))
        sys.dont_write_bytecode = True
        with limited(5):
            exec(compile(tree, self.path, "exec"), self.names)

    def told(self, error: BaseException) -> str:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == self.path]
        number = (
            error.lineno if isinstance(error, SyntaxError) and not lines else (lines or [0])[-1]
        )
        source = self._source.decode(errors="replace").splitlines()
        if not number or number > len(source):
            return _what(error)
        at_top = [f.lineno for f in frames if f.filename == self.path and f.name == "<module>"]
        caller = f" It was called from line {at_top[0]}." if at_top and len(lines) > 1 else ""
        return f"Line {number}, `{source[number - 1].strip()[:100]}`: {_what(error)}{caller}"


def _what(error: BaseException) -> str:
    if isinstance(error, OverLimit):
        return str(error)
    if isinstance(error, SyntaxError):
        return f"Python cannot read this: {error.msg}."
    if isinstance(error, SystemExit):
        return "This calls exit(). Let the function return its result instead."
    if isinstance(error, EOFError):
        return "This waits for input(), and nobody can type here. Use the function's arguments."
    if isinstance(error, MemoryError) or "allocate" in str(error):
        return "This asks for more than 1 GB of memory. Check the size of the tensor that it makes."
    if isinstance(error, BdbQuit):
        return "A breakpoint() just before this waits for keys. Use print() here instead."
    told = f"{type(error).__name__}: {' '.join(str(error).split())[:240]}".rstrip(".") + "."
    return " ".join([told, *(advice for sign, advice in _ADVICE.items() if sign in told)])
