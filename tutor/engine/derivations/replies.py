"""Answers each request that is addressed to this package."""

from typing import Any, assert_never

from tutor.engine.derivations.formulas import mark_formula
from tutor.protocol.requests import derivations as requests


def reply(request: requests.DerivationRequest) -> Any:
    match request:
        case requests.MarkFormula(text, name, one_example, objective):
            return mark_formula(text, name, one_example, objective)
        case _:
            assert_never(request)
