"""The interface's handle on the child. Asking never blocks the event loop."""

import asyncio
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Protocol, TypeVar, cast

from msgspec import msgpack

from tutor.app.engine_process import spawn
from tutor.protocol import wire
from tutor.protocol.errors import UserError
from tutor.protocol.requests.base import Request

T = TypeVar("T")


class Engine(Protocol):
    ready: bool  # PyTorch has loaded, so a reply will be quick

    async def ask(self, request: Request[T]) -> T: ...


class ChildEngine:
    def __init__(self, child: "subprocess.Popen[bytes] | None" = None) -> None:
        self._child = child or spawn()
        self.ready = self._closed = False
        # One thread, so requests keep their order, and one sent early waits for PyTorch.
        self._courier = ThreadPoolExecutor(1)

    async def ask(self, request: Request[T]) -> T:
        loop = asyncio.get_running_loop()
        kind, reply = await loop.run_in_executor(self._courier, self._call, msgpack.encode(request))
        self.ready = True
        if kind == wire.REFUSAL:
            raise UserError(reply.decode())
        if kind == wire.FAULT:
            raise RuntimeError(f"The core failed:\n{reply.decode()}")
        return cast(T, msgpack.decode(reply, type=request.reply_type()))

    def _call(self, payload: bytes) -> tuple[bytes, bytes]:
        for _ in range(2):
            assert self._child.stdin and self._child.stdout
            with suppress(EOFError, OSError, ValueError):
                wire.send(self._child.stdin, payload)
                return wire.receive(self._child.stdout)
            if self._closed:
                break
            self._end_child()
            self._child = spawn()
        return wire.REFUSAL, b"PyTorch stopped twice. Is memory short, or does `import torch` fail?"

    def _end_child(self) -> None:
        self._child.kill()
        with suppress(OSError), self._child:  # closes the pipes and waits
            pass

    def close(self) -> None:
        self._closed = True
        self._child.kill()
        self._courier.shutdown(cancel_futures=True)
        self._end_child()
