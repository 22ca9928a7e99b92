"""How messages cross a pipe: a kind, the request's number, a length, then that many bytes."""

import struct
from typing import IO, NamedTuple

_HEADER = struct.Struct(">cQI")
DATA, REFUSAL, FAULT, CANCEL = b"d", b"r", b"f", b"c"


class Packet(NamedTuple):
    kind: bytes
    payload: bytes
    number: int  # a reply carries its request's, since replies may come in any order


def send(pipe: IO[bytes], payload: bytes, kind: bytes = DATA, number: int = 0) -> None:
    pipe.write(_HEADER.pack(kind, number, len(payload)) + payload)
    pipe.flush()


def receive(pipe: IO[bytes]) -> Packet:
    """Raises `EOFError` once the other side has gone."""
    header = pipe.read(_HEADER.size)
    if len(header) < _HEADER.size:
        raise EOFError
    kind, number, length = _HEADER.unpack(header)
    payload = pipe.read(length)
    if len(payload) < length:
        raise EOFError
    return Packet(kind, payload, number)
