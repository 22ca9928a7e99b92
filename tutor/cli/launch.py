"""Sets up a front end. PyTorch's process starts after the first page, which it would slow down."""

from __future__ import annotations

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tutor.cli.front import Front


def _import_asyncio_without_tls() -> None:
    """It works without `ssl`, which is slow to load and of no use to a program with no network."""
    if "ssl" not in sys.modules:
        sys.modules["ssl"] = None  # type: ignore[assignment]
        import_module("asyncio")
        del sys.modules["ssl"]


@contextmanager
def launching() -> Iterator[Front]:
    gc.disable()  # start-up makes many objects and no garbage
    _import_asyncio_without_tls()
    from tutor.app.engine_client import ChildEngine
    from tutor.cli.front import Front

    engine = ChildEngine()
    try:
        yield Front(engine)
    finally:
        engine.close()
