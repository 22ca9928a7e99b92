"""The one grammar for numbers and formulas that learners type. Nothing typed is executed."""

from tutor.protocol.answers.fields import preview, spread
from tutor.protocol.answers.formulas import FormulaLine, read_expression, read_formula, read_lines
from tutor.protocol.answers.lists import read_list, split_values
from tutor.protocol.answers.numbers import Typed, read_number
from tutor.protocol.answers.tokens import Unfinished, Unreadable
from tutor.protocol.answers.tree import Node, evaluate, names_in, written

__all__ = [
    "FormulaLine",
    "Node",
    "Typed",
    "Unfinished",
    "Unreadable",
    "evaluate",
    "names_in",
    "preview",
    "read_expression",
    "read_formula",
    "read_lines",
    "read_list",
    "read_number",
    "split_values",
    "spread",
    "written",
]
