"""Letters whose meaning depends on the derivation, as after “let u = y − wx − b”."""

from collections.abc import Mapping

from tutor.engine.derivations.points import OF_THE_BEST_LINE, Points
from tutor.protocol.answers import FormulaLine, Node, Unreadable, names_in, read_formula
from tutor.protocol.answers.parser import OWN_LETTERS
from tutor.protocol.answers.tree import SUMS
from tutor.protocol.goals import Goal

SPREADS = {"cov", "var(x)", "var(y)", "sx", "sy"}


def letters_in(lines: list[FormulaLine]) -> set[str]:
    return {name for line in lines for link in line.links for name in names_in(link.tree)}


def in_our_letters(goal: Goal, lines: list[FormulaLine]) -> tuple[list[FormulaLine], set[int]]:
    """The lines with the learner's own letters written out, and which of them define one."""
    meanings: dict[str, Node] = {}
    defining = set()
    for index, line in enumerate(lines):
        if _is_definition(goal, line) and line.links[0].tree.text not in meanings:
            meanings[line.links[0].tree.text] = _written_out(goal, line.links[1].tree, meanings)
            defining.add(index)
    r_is_correlation = goal.name in OF_THE_BEST_LINE or bool(letters_in(lines) & SPREADS)

    def rewritten(tree: Node) -> Node:
        tree = _written_out(goal, tree, meanings)
        return _with_correlation(tree) if r_is_correlation else tree

    return [
        line._replace(links=[link._replace(tree=rewritten(link.tree)) for link in line.links])
        for line in lines
    ], defining


def _is_definition(goal: Goal, line: FormulaLine) -> bool:
    first = line.links[0].tree
    if line.continues or len(line.links) < 2 or first.kind != "name":
        return False
    if first.text != "r":
        return first.text in OWN_LETTERS
    # Many books take the error as ŷ − y.
    meaning = line.links[1].tree
    is_plain = names_in(meaning).isdisjoint({"r", *OWN_LETTERS})
    return is_plain and Points(goal).equal(meaning, read_formula("ŷ − y"))


def _written_out(goal: Goal, tree: Node, meanings: Mapping[str, Node]) -> Node:
    if tree.text in OWN_LETTERS and tree.text not in meanings:
        raise Unreadable(
            f"Say what {tree.text} is on a line of its own, as in {tree.text} = y − ŷ."
        )
    parts = tuple(_written_out(goal, part, meanings) for part in tree.parts)
    if tree.text not in meanings:
        return tree._replace(parts=parts)
    meaning = meanings[tree.text]
    if tree.kind == "name":
        return meaning
    if names_in(meaning) & {"y", "r"}:  # by the chain rule, df/du is df/dy over du/dy
        per_y = Node("derivative", (meaning,), "y")
        return Node("derivative", (Node("/", (parts[0], per_y)),), "y")
    if Points(goal).equal(meaning, read_formula("ŷ")):
        return Node("derivative", parts, "ŷ")
    raise Unreadable(f"A derivative by {tree.text} is read only if it is a residual or ŷ.")


def _with_correlation(tree: Node) -> Node:
    """Inside a sum, r is still a residual."""
    if tree == Node("name", text="r"):
        return Node("name", text="corr")
    if tree.kind in SUMS:
        return tree
    return tree._replace(parts=tuple(map(_with_correlation, tree.parts)))
