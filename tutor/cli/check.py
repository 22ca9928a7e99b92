import sys
from typing import Any, BinaryIO

import click

from tutor.cli.options import chosen, common
from tutor.cli.values import OBJECTIVE, Number, Numbers
from tutor.protocol.errors import UserError


@click.command("check", context_settings={"ignore_unknown_options": True})
@click.argument("answers", metavar="[NAME=VALUE]...", nargs=-1)
@click.option("--x", help="The inputs, such as 1,2,3; or with --data, their column.")
@click.option("--y", help="The targets; or with --data, their column.")
@click.option(
    "--data", metavar="DATA", help="A built-in data set or a file, in place of --x and --y."
)
@click.option("--w", "--m", "w", type=Number(), help="The starting weight.  [default: 0]")
@click.option("--b", type=Number(), help="The starting bias.  [default: 0]")
@click.option("--rate", type=Number(0), help="The learning rate.")
@click.option("--objective", type=OBJECTIVE, help="[default: mse]")
@click.option(
    "--method",
    type=click.Choice(("batch", "sgd", "coordinate"), case_sensitive=False),
    help="[default: batch]",
)
@click.option(
    "--example", type=click.IntRange(1), metavar="I", help="The example of an SGD step, from 1."
)
@click.option("--no-bias", is_flag=True, help="The line goes through the origin.")
@click.option("--show", "solution", is_flag=True, help="Print the worked solution.")
@click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON object, keyed by answer name."
)
@click.option(
    "--batch",
    type=click.File("rb"),
    metavar="FILE",
    help="Mark one JSON problem on each line; - is standard input.",
)
@common
def command(
    answers: tuple[str, ...], solution: bool, as_json: bool, batch: BinaryIO | None, **given: Any
) -> int:
    """Mark work done by hand on any problem, and explain what went wrong.

    The names are loss, rmse, dw, db, new_w, new_b, new_loss, best_w and best_b.
    With no answers, they are asked for one by one.
    """
    given = {
        name: value for name, value in given.items() if value is not None and value is not False
    }
    for option in (answer for answer in answers if answer.startswith("--")):
        raise UserError(f"There is no option {option}. `tutor check --help` lists them.")
    if batch and (given or answers):
        raise UserError("With --batch, each line holds its own problem and answers.")
    if as_json and not (answers or batch or solution):
        raise UserError("--json needs answers to mark, such as dw=-8.")
    if not batch and "data" not in given and not given.keys() >= {"x", "y"}:
        raise UserError("Give the examples, as in --x 1,2 --y 2,3, or with --data.")
    from tutor.app.course.loader import Course
    from tutor.cli.output import show
    from tutor.tools.check import dialogue
    from tutor.tools.check.exercise import Homework, as_json_line, mark_line, named_answers

    if batch:
        for line in filter(bytes.strip, (line for read in batch for line in read.splitlines())):
            print(mark_line(line), flush=True)
        return 0
    x, y, data = given.pop("x", ""), given.pop("y", ""), None
    if "data" in given:
        data = Course(chosen().course).source(given.pop("data"), (x,) * bool(x), y)
    else:
        listed = {param.name: param for param in command.params}
        given |= {name: Numbers()(text, listed[name]) for name, text in (("x", x), ("y", y))}
    homework = Homework(**given)
    problem = homework.problem(data)
    if answers:
        marks = homework.mark(problem, named_answers(answers))
    else:
        marks = {} if solution else dialogue.ask(homework, problem, show)
    if as_json:
        print(as_json_line(marks) if answers else dialogue.solution_json(homework, problem))
    elif answers or solution:
        show(
            dialogue.told(marks)
            + (dialogue.solution(homework, problem, list(marks)) if solution else []),
            spaced=False,
        )
    if not (marks or solution):
        print("No answer was given.", file=sys.stderr)
    return int(not (marks or solution) or any(mark.verdict != "right" for mark in marks.values()))
