"""Answers each request that is addressed to this package."""

from tutor.engine.derivations.marking import mark_derivation
from tutor.protocol.requests.derivations import DerivationRequest, MarkedDerivation


def reply(request: DerivationRequest) -> MarkedDerivation:
    return mark_derivation(request.goal, request.lines, request.complete)
