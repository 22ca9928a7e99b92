"""All that differs between Linux, macOS and Windows."""

import io
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

WINDOWS = sys.platform == "win32"


def own_process_group() -> dict[str, Any]:
    """Options for `Popen`, so that ctrl+c and ctrl+z in the terminal do not reach the child."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"start_new_session": True}


def ending_signals() -> list[signal.Signals]:
    """How the system tells a program that its terminal has closed, or that it should end."""
    if sys.platform == "win32":
        return [signal.SIGTERM, signal.SIGBREAK]
    return [signal.SIGTERM, signal.SIGHUP]


def can_suspend() -> bool:
    """Only a shell with job control can bring us back. Under `ssh -t host tutor` there is none."""
    if sys.platform == "win32":
        return False
    return os.getpgrp() != os.getsid(0)


def stop_job() -> None:
    """Stop along with any parent such as `uv run`: the shell waits for that one, not for us."""
    if sys.platform != "win32":
        os.killpg(os.getpgrp(), signal.SIGTSTP)


def has_idle_core() -> bool:
    """Only Linux tells how many threads are running now. Elsewhere it is one person's laptop."""
    with suppress(OSError):
        running = Path("/proc/loadavg").read_text("ascii").split()[3].partition("/")[0]
        return int(running) <= (os.cpu_count() or 1)
    return True


def prepare_standard_streams() -> None:
    """No character stops the program, and on Windows a file or a pipe gets UTF-8, as elsewhere."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            redirected = WINDOWS and not stream.isatty()
            stream.reconfigure(encoding="utf-8" if redirected else None, errors="replace")
    _enable_escape_codes()


def _enable_escape_codes() -> None:
    """A Windows console prints colour codes as text until it is asked not to."""
    if sys.platform == "win32":
        import ctypes
        from ctypes import wintypes

        standard_output, virtual_terminal_processing = -11, 4
        kernel, mode = ctypes.WinDLL("kernel32"), wintypes.DWORD()
        kernel.GetStdHandle.restype = wintypes.HANDLE
        console = wintypes.HANDLE(kernel.GetStdHandle(standard_output))
        if kernel.GetConsoleMode(console, ctypes.byref(mode)):
            kernel.SetConsoleMode(console, mode.value | virtual_terminal_processing)


def read_keys_from_terminal() -> None:
    """Once a piped table has been read from standard input, point that at the keyboard again."""
    with suppress(OSError):
        if sys.platform == "win32":
            terminal = "CONIN$"
        else:
            terminal = os.ttyname(sys.stdout.fileno())
        os.dup2(os.open(terminal, os.O_RDWR), 0)
