import click

from tutor.cli.launch import launching
from tutor.cli.options import chosen, common


@click.command("learn")
@click.argument("target", metavar="[LESSON[/STEP]]", default="")
@common
def command(target: str) -> None:
    """Open a lesson, or one of its steps."""
    with launching() as launch:
        from tutor.app.course.route import CourseSession

        launch.run(CourseSession(launch.context, target, chosen().short))
