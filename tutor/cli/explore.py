import click

from tutor.cli.launch import launching
from tutor.cli.options import common
from tutor.errors import UserError


@click.command("explore")
@click.argument("data", default="sensor")
@click.option(
    "--x",
    "inputs",
    multiple=True,
    metavar="COL",
    help="A feature to start with. It can be repeated.",
)
@click.option("--y", "target", default="", metavar="COL", help="The target to start with.")
@common
def command(data: str, inputs: tuple[str, ...], target: str) -> None:
    """The live view with every control open, on a built-in data set or a file."""
    if data == "-":
        raise UserError(
            "explore needs standard input for its keys. Save the table to a file first."
        )
    with launching() as front:
        from tutor.course.explore import ExploreSession

        source = front.context.course.source(data, inputs, target)
        front.run(ExploreSession(front.context, data, source))
