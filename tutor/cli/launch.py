"""Starts PyTorch's process before anything else is imported, if a core is free to load it.

On a busy machine, as when a class launches together, it starts when it is first needed.
"""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from tutor.app.engine_process import spawn
from tutor.protocol.platform import has_idle_core

if TYPE_CHECKING:
    from tutor.cli.front import Front


@contextmanager
def launching() -> Iterator[Front]:
    child = spawn() if has_idle_core() else None
    gc.disable()  # start-up makes many objects and no garbage
    from tutor.app.engine_client import ChildEngine
    from tutor.cli.front import Front

    engine = ChildEngine(child)
    try:
        yield Front(engine)
    finally:
        engine.close()
