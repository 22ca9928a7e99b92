"""Lets long work in the engine stop once nobody is waiting for its result."""

from contextvars import ContextVar
from threading import Event

# Set by the server for the request that this thread is working on.
cancellation: ContextVar[Event | None] = ContextVar("cancellation", default=None)


class Cancelled(BaseException):
    """Not an `Exception`, so that no handler on the way takes it for a fault."""


def stop_if_cancelled() -> None:
    """Call this now and then in any loop that may run for more than a moment."""
    event = cancellation.get()
    if event and event.is_set():
        raise Cancelled
