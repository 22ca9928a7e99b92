import os
from pathlib import Path

import click

from tutor.cli.launch import launching
from tutor.cli.options import chosen, common, room_option


@click.command("learn")
@click.argument("target", metavar="[LESSON[/STEP]]", default="")
@room_option
@common
def command(target: str, room: Path | None = None) -> None:
    """Open a lesson, or one of its steps."""
    if room is None and os.environ.get("TUTOR_ROOM"):  # click does not read it for a bare `tutor`
        room = Path(os.environ["TUTOR_ROOM"])
    with launching() as launch:
        from tutor.app.course.sessions.route import CourseSession

        exercise = None
        if room:
            from tutor.cli.joining import join

            exercise = join(launch, room, target)
        launch.run(exercise or CourseSession(launch.context, target, chosen().short))
