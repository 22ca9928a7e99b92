"""The child process. It ends when its parent closes the pipe, however the parent ended."""

import gc
import os
import traceback

from tutor.protocol import wire


def serve() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a stray print must not land among the replies
    gc.disable()  # PyTorch's import makes many objects and no garbage
    from msgspec import msgpack

    from tutor.engine.server import AnyRequest, answer
    from tutor.protocol.errors import UserError

    gc.freeze()
    gc.enable()
    decoder = msgpack.Decoder(AnyRequest)
    while True:
        _, payload = wire.receive(requests)
        try:
            reply, kind = msgpack.encode(answer(decoder.decode(payload))), wire.DATA
        except UserError as error:
            reply, kind = str(error).encode(errors="replace"), wire.REFUSAL
        except Exception:
            reply, kind = traceback.format_exc().encode(errors="replace"), wire.FAULT
        wire.send(replies, reply, kind)


if __name__ == "__main__":
    try:
        serve()
    finally:
        os._exit(0)  # nothing is left to save, and PyTorch is slow to tear down
