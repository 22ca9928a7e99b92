import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from tutor.cli.options import chosen, common
from tutor.cli.values import OBJECTIVE, Number, source, table_options, table_settings
from tutor.protocol.answers import read_list
from tutor.protocol.errors import UserError

if TYPE_CHECKING:
    from tutor.app.course.homework.problem import Homework

# Other books' names for the options.
_SPELLINGS = {
    "w": ("m", "slope", "theta1", "beta1", "w1"),
    "b": ("c", "intercept", "theta0", "beta0", "w0"),
    "rate": ("lr", "alpha", "eta", "learning-rate"),
    "steps": ("iterations",),
}
# Each is collected as a list, so that a second use is refused and not dropped.
_option = partial(click.option, multiple=True)


def _other_spellings(command: Callable[..., int]) -> Callable[..., int]:
    kinds = {"w": None, "b": Number(), "rate": Number(0), "steps": click.IntRange(1)}
    for name, spellings in _SPELLINGS.items():
        for spelling in spellings:
            command = _option(f"--{spelling}", type=kinds[name], hidden=True)(command)
    return command


@click.command("check", context_settings={"ignore_unknown_options": True})
@click.argument("arguments", metavar="[NAME=VALUE]...", nargs=-1)
@_option("--x", help="One feature, such as 1,2,3; or with --data, its column. Repeat it for more.")
@_option("--y", help="The targets; or with --data, their column.")
@_option("--data", metavar="DATA", help="A built-in data set or a file.")
@_option("--w", metavar="NUMBERS", help="The starting weights. Also --m, --theta1.  [default: 0]")
@_option("--b", type=Number(), help="The starting bias. Also --theta0.  [default: 0]")
@_option("--rate", type=Number(0), help="The learning rate. Also --alpha, --lr.")
@_option("--steps", type=click.IntRange(1), metavar="N", help="How many updates.  [default: 1]")
@_option("--epochs", type=click.IntRange(1), metavar="N", help="Or how many passes over the data.")
@_option("--objective", type=OBJECTIVE, help="[default: mse]")
@_option(
    "--method",
    type=click.Choice(("batch", "sgd", "coordinate"), case_sensitive=False),
    help="[default: batch]",
)
@_option("--example", type=click.IntRange(1), metavar="I", help="The first example of SGD, from 1.")
@click.option("--no-bias", is_flag=True, help="The line goes through the origin.")
@click.option("--show", is_flag=True, help="Print the worked solution, of the names given or all.")
@click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON object, keyed by answer name."
)
@click.option(
    "--batch",
    type=click.File("rb"),
    metavar="FILE",
    help="Mark one JSON problem on each line; - is standard input.",
)
@_other_spellings
@table_options
@common
def command(
    arguments: tuple[str, ...], show: bool, as_json: bool, batch: BinaryIO | None, **options: Any
) -> int:
    """Mark work done by hand on any problem, and explain what went wrong.

    Alone, it asks for the problem. With no answers, it asks for those.

    \b
      tutor check --x 1,2 --y 2,3 --rate 0.1 dw=-8 db=-5 new_w=0.8
      tutor check --x 1,2 --y 2,3 --alpha 0.1 --steps 2 theta1@1=0.8 theta1=1.05
      tutor check --x 5,6,8 --y 16,19,23 slope=2.29 intercept=4.86 r=0.994
      tutor check 'dw=d/dw (y-wx-b)^2 = 2r * d/dw r = -2rx'

    The usual names are loss, dw, db, new_w, new_b, new_loss, best_w and best_b.
    """
    options = {name: value for name, value in options.items() if value}
    unknown = [argument for argument in arguments if argument.startswith("--")]
    if unknown and re.match(r"--(w|theta|beta)\d*(=|$)", unknown[0]):
        raise UserError("Give the starting weights together, as in --w 1,2, and the bias as --b.")
    if unknown:
        raise UserError(f"There is no option {unknown[0]}. `tutor check --help` lists them.")
    if (settings := table_settings()) and "data" not in options:
        raise UserError(f"--{next(iter(settings))} says how to read the file of --data.")
    if batch:
        if options or arguments or show:
            raise UserError("With --batch, each line holds its own problem and answers.")
        from tutor.tools.check.batch import mark_lines

        for line in mark_lines(batch):
            print(line, flush=True)
        return 0
    if as_json and not (arguments or show):
        raise UserError("--json needs answers to mark, such as dw=-8.")
    if not (options or arguments or show):
        return _ask_for_everything()
    return _check(options, arguments, show, as_json)


def _ask_for_everything() -> int:
    from tutor.cli.launch import launching

    with launching() as front:
        from tutor.app.course.homework.session import HomeworkSession

        session = HomeworkSession(front.context, has_menu=False)
        front.run(session)
    return 0 if session.all_right else 1


def _check(options: dict[str, Any], arguments: tuple[str, ...], show: bool, as_json: bool) -> int:
    from tutor.app.course.loader import Course
    from tutor.app.render.appearance import Appearance
    from tutor.cli import output
    from tutor.tools.check.answers import joined, named_texts
    from tutor.tools.check.call import Call

    only_names = show and not any("=" in argument for argument in arguments)
    given = [] if only_names else [pair for each in joined(arguments) for pair in named_texts(each)]
    homework = _homework(options, [*arguments] if only_names else [name for name, _ in given])
    appearance = Appearance.of(output.settings())
    print_blocks = partial(output.show, spaced=False)
    call = Call(homework, Course(chosen().course), appearance, print_blocks, as_json)
    if only_names:
        call.solve(arguments)
        return 0
    all_right = call.mark(given, show) if given else call.ask()
    return 0 if all_right else 1


def _homework(options: dict[str, Any], typed_names: list[str]) -> "Homework":
    from tutor.app.course.homework.problem import Homework
    from tutor.engine import preparation
    from tutor.protocol.problem import Problem
    from tutor.tools.check.names import notation_of

    def one(name: str) -> Any:
        spellings = (name, *_SPELLINGS.get(name, ()))
        values = {
            value for spelling in spellings for value in options.get(spelling.replace("-", "_"), ())
        }
        if len(values) > 1:
            raise UserError(f"--{name} is given twice, with different values.")
        return values.pop() if values else None

    data, rows, features = None, 0, 1
    if options.keys() & {"data", "x", "y"}:
        data = source(one("data"), options.get("x", ()), one("y"))
        prepared = preparation.data_for(Problem(data))
        rows, features = prepared.train.count, prepared.width
    steps = one("steps")
    if epochs := one("epochs"):
        if steps:
            raise UserError("Give --steps or --epochs, and not both.")
        one_at_a_time = one("method") == "sgd" or one("example")
        steps = epochs * rows if one_at_a_time else epochs
    return Homework(
        data=data,
        rows=rows,
        features=features,
        w=_weights(one("w"), features),
        b=one("b"),
        rate=one("rate"),
        steps=steps,
        objective=one("objective") or "mse",
        method=one("method"),
        example=one("example"),
        no_bias="no_bias" in options,
        notation=notation_of([*typed_names, *options]),
    )


def _weights(text: str | None, features: int) -> tuple[float, ...]:
    """With one feature there is one weight, so a comma in it is a decimal comma."""
    if text is None:
        return ()
    try:
        return (Number().convert(text, None, None),) if features == 1 else read_list(text)
    except (UserError, click.BadParameter) as error:
        raise UserError(f"Invalid value for '--w': {error}") from None
