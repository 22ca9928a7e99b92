"""Marks an answer that is written in letters: a formula, a chain, or a whole derivation."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from tutor.app.course.homework_problem import Homework
from tutor.engine.derivations.diagnosis import of_an_example
from tutor.engine.derivations.marking import mark_derivation
from tutor.engine.marking.solution import MOST_FEATURES
from tutor.protocol.answers import Line, Node, Unreadable, names_in, read_lines
from tutor.protocol.answers.formulas import split_lines
from tutor.protocol.answers.numbers import is_arithmetic
from tutor.protocol.answers.tree import SUMS, contains, walk
from tutor.protocol.goals import Goal
from tutor.protocol.problem import Mark, ObjectiveName
from tutor.protocol.requests.derivations import MarkedDerivation
from tutor.tools.check.answers import Entry
from tutor.tools.check.names import EQUATIONS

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
        goal = _goal(name, homework, [link.tree for line in lines for link in line.links])
    except Unreadable as error:
        entry.mark = Mark("unreadable", str(error))
        return 0
    entry.worked = worked_lines(goal, homework)
    numbers: list[str] = []
    if homework.data and not solves and name not in EQUATIONS:
        texts, numbers = _split_off_arithmetic(lines)
    trees = [link.tree for line in lines for link in line.links]
    count, entry.number = len(trees) - len(numbers), " = ".join(numbers)
    if numbers and trees[:count] in ([], [Node("name", text=goal.parameter)]):
        return count  # numbers on lines of their own, or after a plain "w ="
    goal, marked = _as_meant(goal, texts)
    if (
        marked.link
        and not marked.overall.explanations
        and _has_numbers(goal, trees[marked.link - 1])
    ):
        message = "This mixes letters with the problem's numbers. Put in a number for every letter."
        marked = MarkedDerivation(Mark("unreadable", message))
    message = marked.overall.message
    if marked.link:
        message += _other_problem(goal, texts)
    elif marked.overall.credited and goal.one_example and homework.procedure != "sgd":
        message = "It has no sum, so it is read as being for one example."
    elif marked.overall.credited and goal.name == "solve-w" and name == "best_w":
        message = "That is the best w when b is held still."
    entry.mark = replace(marked.overall, message=homework.notation.translate(message))
    if entry.mark.verdict == "unreadable":
        entry.number = ""
    if marked.link and len(trees) > 1:
        entry.link = max(marked.link - 1, 1) if solves else marked.link
    return count


def derivation_of(name: str, homework: Homework) -> list[str]:
    return worked_lines(_goal(name, homework, []), homework)


def worked_lines(goal: Goal, homework: Homework) -> list[str]:
    return [homework.notation.translate(step.line) for step in goal.worked()]


def _goal(name: str, homework: Homework, trees: list[Node]) -> Goal:
    letters = set().union(*map(names_in, trees))
    if homework.data:
        features, one_example = homework.features, False
    else:  # the formula itself says how many features and examples it is about
        indices = re.findall(r"(?<=[wx])\d+", " ".join([name, *letters]))
        features = max([1, *map(int, indices)])
        has_sum = any(contains(tree, *SUMS) for tree in trees)
        one_example = not homework.method and not has_sum and any(map(of_an_example, letters))
    if "η" in letters:  # a bare w with no --rate, but its formula is that of an update
        name = name.replace("best_", "new_")
    if name == "example_loss" or (homework.procedure == "sgd" and name.startswith(("d", "new_"))):
        one_example = True
    if features > MOST_FEATURES:
        raise Unreadable(f"A formula has at most {MOST_FEATURES} features.")
    has_bias, rate = not homework.no_bias, homework.rate or 0.0
    name = _goal_name(name, homework)
    goal = Goal(name, False, homework.objective, has_bias, features, homework.rows, rate)
    if not goal.exists:
        raise Unreadable("This one is checked as a number. Type one, or arithmetic on numbers.")
    of_loss = goal.name == "loss" or goal.is_derivative or goal.is_update
    return replace(goal, one_example=one_example and of_loss)


def _goal_name(name: str, homework: Homework) -> str:
    if name in ("new_w", "new_b") and homework.procedure == "coordinate":
        return name.replace("new_", "solve-")
    if name == "best_w" and homework.no_bias:
        return "origin-slope"
    if name in ("best_w", "best_b", *EQUATIONS):
        return name.replace("_", "-")
    if re.fullmatch(r"(new|best)_(w\d*|b)", name):
        return name
    return re.sub("^(new_|best_)?(example_)?", "", name)  # one formula serves for every line


def _split_off_arithmetic(lines: list[Line]) -> tuple[list[str], list[str]]:
    """The lines up to where the numbers are put in, and the expressions from there on."""
    texts, numbers = [line.text for line in lines], list[str]()
    for line in reversed(lines):
        for link in reversed(line.links):
            if not is_arithmetic(link.text):
                return texts, numbers
            numbers.insert(0, link.text)
            texts[-1] = line.text[: link.place]
        texts.pop()
    return texts, numbers


def _as_meant(goal: Goal, texts: list[str]) -> tuple[Goal, MarkedDerivation]:
    """Solving ∂L/∂w = 0 for w is finished with b still in it, unless it goes on to remove b."""
    marked = mark_derivation(goal, texts)
    if goal.name == "best-w" and marked.next_task == "tidy" and not marked.link:
        goal = replace(goal, name="solve-w")
        marked = mark_derivation(goal, texts)
    return goal, marked


def _has_numbers(goal: Goal, tree: Node) -> bool:
    """Whether the wrong expression has numbers of the data in it, as in w − 0.1·(−8)."""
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
    if goal.bias and goal.parameter != "b":
        name = "origin-slope" if goal.name == "best-w" else goal.name
        yield replace(goal, name=name, has_bias=False), "a line through the origin: --no-bias"
    for objective in _OBJECTIVES:
        if objective != goal.objective:
            yield replace(goal, objective=objective), f"--objective {objective}"
    if not goal.one_example and (goal.is_derivative or goal.is_update):
        yield replace(goal, one_example=True), "one example: --method sgd"
