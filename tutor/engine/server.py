"""Answers requests. It keeps nothing but caches, so a new child can take over at any time."""

from typing import Any, TypeVar, cast

from tutor.engine.derivations import replies as derivations
from tutor.engine.figures import replies as figures
from tutor.engine.marking import replies as marking
from tutor.engine.scripts import replies as scripts
from tutor.protocol.requests.base import Request
from tutor.protocol.requests.derivations import DerivationRequest
from tutor.protocol.requests.figures import FigureRequest
from tutor.protocol.requests.marking import MarkingRequest
from tutor.protocol.requests.scripts import ScriptRequest

T = TypeVar("T")
AnyRequest = FigureRequest | MarkingRequest | DerivationRequest | ScriptRequest


def answer(request: AnyRequest) -> Any:
    if isinstance(request, FigureRequest):
        return figures.reply(request)
    if isinstance(request, MarkingRequest):
        return marking.reply(request)
    if isinstance(request, DerivationRequest):
        return derivations.reply(request)
    return scripts.reply(request)


class LocalEngine:
    """The core in this very process, for commands that have no screen to keep alive."""

    ready = True

    async def ask(self, request: Request[T]) -> T:
        return cast(T, answer(cast(AnyRequest, request)))
