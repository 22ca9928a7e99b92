import gc
from pathlib import Path

import click

from tutor.cli.options import chosen, common
from tutor.protocol.errors import UserError


@click.command("class")
@click.argument(
    "files",
    metavar="FILE...",
    nargs=-1,
    required=True,
    type=click.Path(path_type=Path, readable=False),
)
@click.option("--csv", "as_csv", is_flag=True, help="Print a row for each learner.")
@common
def command(files: tuple[Path, ...], as_csv: bool) -> None:
    """Sum up the .json records that a class handed in. A folder stands for those in it."""
    from tutor.app.course.loader import Course
    from tutor.cli.output import complain, show
    from tutor.tools.reports import classroom

    gc.disable()  # decoding makes many objects and no cycles
    course = Course(chosen().course)
    listed = [
        file
        for path in files
        for file in (sorted(path.glob("*.[jJ][sS][oO][nN]")) if path.is_dir() else [path])
    ]
    learners, skipped = classroom.gather(listed)
    for reason in skipped:
        complain(f"skipped {reason}")
    if not learners:
        raise UserError("There is no record to sum up.")
    if as_csv:
        print(classroom.as_csv(course, learners, chosen().short), end="")
    else:
        show(classroom.summary(course, learners, chosen().short))
