"""The child process. It ends when its parent closes the pipe, however the parent ended."""

import gc
import os


def main() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a stray print must not land among the replies
    gc.disable()  # PyTorch's import makes many objects and no garbage
    from tutor.engine.server import Server

    gc.freeze()
    gc.enable()
    Server(replies).serve(requests)


if __name__ == "__main__":
    try:
        main()
    finally:
        os._exit(0)  # nothing is left to save, and PyTorch is slow to tear down
