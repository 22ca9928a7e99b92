"""Marks an answer that is written in letters: a formula, a chain, or a whole derivation."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from tutor.app.course.homework_problem import Homework
from tutor.engine.derivations.diagnosis import of_an_example
from tutor.engine.derivations.marking import mark_derivation
from tutor.protocol.answers import Line, Unreadable, names_in, read_lines
from tutor.protocol.answers.formulas import split_lines
from tutor.protocol.answers.numbers import is_arithmetic
from tutor.protocol.answers.tree import SUMS, contains, walk
from tutor.protocol.goals import Goal
from tutor.protocol.problem import Mark, ObjectiveName
from tutor.protocol.requests.derivations import MarkedDerivation
from tutor.tools.check.answers import Entry

_OBJECTIVES: tuple[ObjectiveName, ...] = ("mse", "half-mse", "sse", "half-sse")
_SET_TO_ZERO = re.compile(r"(?:^|=)\s*0\s*$")


def mark_working(homework: Homework, entry: Entry) -> int:
    """Sets the entry's mark, and any arithmetic that it ends on. Counts the expressions before."""
    texts = split_lines(entry.text) or [""]
    name = entry.name.partition("@")[0]
    # dL/dw=0; … goes on to solve for w, and its name is the left side of the first equation.
    solves = name in ("dw", "db") and len(texts) > 1 and bool(_SET_TO_ZERO.search(texts[0]))
    if solves:
        name, texts[0] = f"best_{name[1]}", f"{name} = {texts[0]}"
    try:
        lines = read_lines(texts)
        goal = _goal(name, homework, lines)
    except Unreadable as error:
        entry.mark = Mark("unreadable", str(error))
        return 0
    if homework.data and not solves and not name.startswith(("normal", "solve")):
        texts[-1], entry.number = _split_off_arithmetic(lines[-1])
    goal, marked = _as_meant(goal, [text for text in texts if text])
    mark, links = marked.overall, [link for line in lines for link in line.links]
    if mark.verdict == "wrong" and not mark.explanations and _has_numbers(goal, lines, marked):
        message = "This mixes letters with the problem's numbers. Put in a number for every letter."
        mark, marked = Mark("unreadable", message), replace(marked, link=0)
    elif mark.verdict == "wrong":
        mark = replace(mark, message=mark.message + _other_problem(goal, texts))
    elif mark.verdict == "right" and goal.one_example and homework.procedure != "sgd":
        mark = replace(mark, message="It has no sum, so it is read as being for one example.")
    elif mark.verdict == "right" and goal.name == "solve-w" and name == "best_w":
        mark = replace(mark, message="That is the best w when b is held still.")
    entry.mark = replace(mark, message=homework.notation.translate(mark.message))
    entry.worked = [homework.notation.translate(step.line) for step in goal.worked()]
    if mark.verdict == "unreadable":
        entry.number = ""
    if marked.link and len(links) > 1:
        entry.link = max(marked.link - 1, 1) if solves else marked.link
    return len(links) - (entry.number.count("=") + 1 if entry.number else 0)


def _goal(name: str, homework: Homework, lines: list[Line]) -> Goal:
    trees = [link.tree for line in lines for link in line.links]
    numbered = [name, *(letters for tree in trees for letters in names_in(tree))]
    indices = [int(found[0]) for each in numbered if (found := re.search(r"(?<=w)\d+", each))]
    one_example = homework.procedure == "sgd" and name.startswith(("d", "new_"))
    if not homework.data and not homework.method and not homework.example:
        has_example = any(of_an_example(letters) for letters in numbered[1:])
        one_example = has_example and not any(contains(tree, *SUMS) for tree in trees)
    if name == "example_loss":
        name, one_example = "loss", True
    if name.startswith("new_") and homework.procedure == "coordinate":
        name = name.replace("new_", "solve-")
    elif name == "best_w" and homework.no_bias:
        name = "origin-slope"
    elif name.startswith(("best_", "solve_", "normal_")):
        name = name.replace("_", "-")
    features = homework.features if homework.data else max([1, *indices])
    has_bias, rate = not homework.no_bias, homework.rate or 0.0
    goal = Goal(name, False, homework.objective, has_bias, features, homework.rows, rate)
    if not goal.exists:
        raise Unreadable("This one is checked as a number. Type one, or arithmetic on numbers.")
    of_loss = goal.name == "loss" or goal.is_derivative or goal.is_update
    return replace(goal, one_example=one_example and of_loss)


def _split_off_arithmetic(line: Line) -> tuple[str, str]:
    """The line up to where its numbers are put in, and from there on."""
    count = len(line.links)
    while count and is_arithmetic(line.links[count - 1].text):
        count -= 1
    if count == len(line.links):
        return line.text, ""
    letters = line.text[: line.links[count].place] if count else ""
    return letters, " = ".join(link.text for link in line.links[count:])


def _as_meant(goal: Goal, texts: list[str]) -> tuple[Goal, MarkedDerivation]:
    """Solving ∂L/∂w = 0 for w is finished with b still in it, unless it goes on to remove b."""
    marked = mark_derivation(goal, texts)
    if goal.name == "best-w" and marked.next_task == "tidy" and not marked.link:
        goal = replace(goal, name="solve-w")
        marked = mark_derivation(goal, texts)
    return goal, marked


def _has_numbers(goal: Goal, lines: list[Line], marked: MarkedDerivation) -> bool:
    """Whether the wrong expression has numbers of the data in it, as in w − 0.1·(−8)."""
    tree = [link.tree for line in lines for link in line.links][marked.link - 1]
    numbers = {float(node.text) for node in walk(tree) if node.kind == "number"}
    of_data = any(of_an_example(name) for name in names_in(tree))
    return bool(goal.count and names_in(tree) and not of_data and numbers - {0, 1, 2})


def _other_problem(goal: Goal, texts: list[str]) -> str:
    """A book's own formula is marked wrong if the options do not say what its loss is."""
    for other, option in _neighbours(goal):
        if mark_derivation(other, texts).overall.verdict == "right":
            return f" (It is right for {option}.)"
    return ""


def _neighbours(goal: Goal) -> Iterator[tuple[Goal, str]]:
    if goal.is_equation:
        if goal.name == "best-w":
            yield replace(goal, name="origin-slope"), "a line through the origin: --no-bias"
        return
    for objective in _OBJECTIVES:
        if objective != goal.objective:
            yield replace(goal, objective=objective), f"--objective {objective}"
    if not goal.one_example and goal.parameter:
        yield replace(goal, one_example=True), "one example: --method sgd"
