"""How messages cross the pipe: a kind, a length, then that many bytes."""

import struct
from typing import IO

_HEADER = struct.Struct(">cI")
DATA, REFUSAL, FAULT = b"d", b"r", b"f"


def send(pipe: IO[bytes], payload: bytes, kind: bytes = DATA) -> None:
    pipe.write(_HEADER.pack(kind, len(payload)) + payload)
    pipe.flush()


def receive(pipe: IO[bytes]) -> tuple[bytes, bytes]:
    """Raises `EOFError` once the other side has gone."""
    header = pipe.read(_HEADER.size)
    if len(header) < _HEADER.size:
        raise EOFError
    kind, length = _HEADER.unpack(header)
    payload = pipe.read(length)
    if len(payload) < length:
        raise EOFError
    return kind, payload
