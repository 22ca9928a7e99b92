"""Starts PyTorch's process before anything else is imported, so that the two load side by side."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from tutor.app.engine_process import spawn

if TYPE_CHECKING:
    from tutor.cli.front import Front


@contextmanager
def launching() -> Iterator[Front]:
    child = spawn()
    gc.disable()  # start-up makes many objects and no garbage
    from tutor.app.engine_client import ChildEngine
    from tutor.cli.front import Front

    engine = ChildEngine(child)
    try:
        yield Front(engine)
    finally:
        engine.close()
