"""Requests about typed formulas."""

from tutor.protocol.problem import Mark, ObjectiveName
from tutor.protocol.requests.base import Request


class MarkFormula(Request[Mark]):
    text: str
    name: str
    one_example: bool
    objective: ObjectiveName


DerivationRequest = MarkFormula
