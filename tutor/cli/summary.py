import click

from tutor.cli.options import chosen, common


@click.command("summary")
@common
def command() -> None:
    """Print each lesson's question and what it found."""
    from tutor.app.course.activities.recap import course_summary
    from tutor.app.course.loader import Course
    from tutor.cli.output import show

    show(course_summary(Course(chosen().course)))
