"""The one grammar for numbers and formulas that learners type. Nothing typed is executed."""

from tutor.protocol.answers.reading import (
    Typed,
    preview,
    read_expression,
    read_formula,
    read_number,
    split_values,
    spread,
)
from tutor.protocol.answers.tokens import Unreadable
from tutor.protocol.answers.tree import Node, evaluate, names_in

__all__ = [
    "Node",
    "Typed",
    "Unreadable",
    "evaluate",
    "names_in",
    "preview",
    "read_expression",
    "read_formula",
    "read_number",
    "split_values",
    "spread",
]
