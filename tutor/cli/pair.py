import click

from tutor.cli.launch import launching
from tutor.cli.options import chosen, common
from tutor.cli.values import Number
from tutor.protocol.errors import UserError


@click.command("pair")
@click.argument("target", metavar="[LESSON or TOPIC]", default="")
@click.option("--names", metavar="A,B", help="The two learners. Asked for if left out.")
@click.option(
    "--code", default="", metavar="CODE", help="Every pair with this code gets the same problems."
)
@click.option(
    "--minutes", type=Number(0, 10_000), help="Show a countdown. It never takes work away."
)
@common
def command(target: str, names: str | None, code: str, minutes: float | None) -> None:
    """Two learners at one keyboard."""
    with launching() as front:
        from tutor.app.course.pair import PairSession, pair_journal

        try:
            both = (
                names.split(",")
                if names is not None
                else [input(f"{n} name: ") for n in ("First", "Second")]
            )
        except EOFError:
            raise UserError("A pair needs two names, as in --names Ada,Sam.") from None
        front.run(
            PairSession(
                front.context, pair_journal(both), target, code, minutes or 0, chosen().short
            )
        )
