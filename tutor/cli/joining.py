from pathlib import Path

from tutor.app.course.sessions.base import Session
from tutor.app.room import joining
from tutor.cli.front import Front


def join(front: Front, folder: Path, target: str, code: str = "") -> Session | None:
    """Sends this run's answers to the room. Gives its exercise, if that is what to open."""
    front.context, exercise = joining.join(front.context, folder, target, code)
    return exercise
