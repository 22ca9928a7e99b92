"""Judges one function: its verdict, the cause, and the smallest input that shows it."""

import math
from collections.abc import Callable, Iterable
from typing import Any

from torch import Tensor

from tutor.engine.messages import Finding
from tutor.lab import diagnosis
from tutor.lab.confinement import limited
from tutor.lab.diagnosis import Explanations
from tutor.lab.probes import DESCENTS, REFERENCE, Arguments, agree, call, parts, probes
from tutor.lab.workfile import Workfile
from tutor.marking import wording
from tutor.numerals import show

Results = list[tuple[Arguments, list[Tensor]]]


def judge(work: Workfile, name: str, replaced: Iterable[str] = ()) -> Finding:
    """With right versions of the `replaced` functions, so that each fault is told only once."""
    if not callable(work.names.get(name)):
        return Finding("todo", message=f"There is no function called {name} in the file.")
    if name in work.untouched:
        return Finding("todo", message="Still to do: it is as it was in the starter.")
    used: set[str] = set()

    def stand_in(helper: str) -> Callable[..., Any]:
        def right_version(*args: Any, **kwargs: Any) -> Any:
            used.add(helper)
            return REFERENCE[helper](*args, **kwargs)

        return right_version

    own = dict(work.names)
    work.names.update({helper: stand_in(helper) for helper in replaced if helper in own})
    try:
        finding = _behaviour(work, name)
    finally:
        work.names.update(own)
    if finding.verdict == "right" and used:
        return Finding("right", message=f"It will work once {' and '.join(sorted(used))} does.")
    return finding


def _behaviour(work: Workfile, name: str) -> Finding:
    function, results = work.names[name], Results()
    crash: tuple[Arguments, BaseException] | None = None
    try:
        with limited():
            for arguments in probes(name):
                result = call(function, arguments)
                found, count = parts(result), len(_wanted(name, arguments))
                if found is None or len(found) != count:
                    wanted = "a pair of tensors" if count == 2 else "one tensor"
                    what = (
                        "nothing. Is a `return` missing?" if result is None else "something else."
                    )
                    return Finding(
                        "wrong", message=f"It should return {wanted}, and returns {what}"
                    )
                results.append((arguments, found))
    except NotImplementedError as error:
        return Finding("todo", message=work.told(error))
    except BaseException as error:
        crash = arguments, error
    failed = [(a, found) for a, found in results if not _is_right(name, a, found)]
    if crash and not (
        failed and isinstance(crash[1], Exception) and _causes(name, function, results)
    ):
        return _crashed(work, name, *crash)
    if not failed:
        return Finding("right")
    causes = _causes(name, function, results)
    reason = wording.explain("this", causes) if causes else _unexplained(name, function, *failed[0])
    return Finding("wrong", causes, f"{_shown(name, *failed[0])} {reason}".strip())


def _crashed(work: Workfile, name: str, arguments: Arguments, error: BaseException) -> Finding:
    causes: Explanations = ()
    if isinstance(error, Exception):
        causes = _observed(name, work.names[name])
        if not causes and name.startswith("descend") and diagnosis.lost_gradient(error):
            causes = (("rebound",),)
    if causes:
        return Finding("wrong", causes, f"{work.told(error)} {wording.explain('this', causes)}")
    shapes = ", ".join(
        f"{k} {tuple(v.shape)}" for k, v in arguments.items() if isinstance(v, Tensor)
    )
    called = f" (called with {shapes})" if isinstance(error, RuntimeError | IndexError) else ""
    return Finding("error", message=work.told(error) + called)


def _wanted(name: str, arguments: Arguments) -> list[Tensor]:
    return parts(call(REFERENCE[name], arguments)) or []


def _is_right(name: str, arguments: Arguments, found: list[Tensor]) -> bool:
    wanted = _wanted(name, arguments)
    factors = [1.0]
    if name == "standardize":  # the spread may divide by n − 1
        factors.append(math.sqrt(1 - 1 / len(arguments["train"])))
    return any(
        all(
            _same_shape(a, b) and agree(a, factor * b).all()
            for a, b in zip(found, wanted, strict=True)
        )
        for factor in factors
    )


def _same_shape(found: Tensor, wanted: Tensor) -> bool:
    return found.shape == wanted.shape or (wanted.dim() == 0 and found.numel() == 1)


def _observed(name: str, function: Callable[..., Any]) -> Explanations:
    """The mistakes that show in how the function works, rather than in its numbers."""
    id, shows = (
        ("leak", diagnosis.leaks) if name == "standardize" else ("broadcast", diagnosis.broadcasts)
    )
    try:
        with limited():
            return ((id,),) if shows(function, probes(name)[2]) else ()
    except BaseException:
        return ()


def _causes(name: str, function: Callable[..., Any], results: Results) -> Explanations:
    if (observed := _observed(name, function)) or name == "standardize":
        return observed
    # With one feature a mistake gives plain numbers; with more it may change shapes as well.
    one_feature, several = results[:3], results[3:5]
    simple = not all(_is_right(name, *result) for result in one_feature)
    return diagnosis.explanations(name, one_feature if simple else several)


def _unexplained(
    name: str, function: Callable[..., Any], arguments: Arguments, found: list[Tensor]
) -> str:
    if not all(map(_same_shape, found, _wanted(name, arguments))):
        return "The shapes must match. reshape(-1, 1) makes a column, and .T turns a row into one."
    if name in DESCENTS:
        try:
            with limited():
                start = parts(call(function, arguments | {"steps": 0})) or []
        except BaseException:
            return ""
        if any(each.any() for each in start):
            return "With 0 steps it does not return zeros. Where does it start, and stop?"
    if name == "descend_minibatch":
        return "Does each update use just its own batch's rows, and average over that many?"
    if name == "standardize":
        return (
            "Is each column scaled on its own (dim=0): less its mean, over its standard deviation?"
        )
    return "Work this input by hand, and print your values along the way."


def _listed(value: Any) -> str:
    if isinstance(value, Tensor):
        if value.numel() > 12:
            return f"a tensor of shape {tuple(value.shape)}"
        value = value.tolist()
    return f"[{', '.join(map(_listed, value))}]" if isinstance(value, list) else show(value, 4)


def _shown(name: str, arguments: Arguments, found: list[Tensor]) -> str:
    wanted = _wanted(name, arguments)
    given = ", ".join(f"{key} = {_listed(value)}" for key, value in arguments.items())

    def described(tensors: list[Tensor]) -> str:
        return " and ".join(
            f"{_listed(t)} of shape {tuple(t.shape)}" if shapes else _listed(t) for t in tensors
        )

    shapes = not all(map(_same_shape, found, wanted))
    return f"For {given} it returns {described(found)}, where {described(wanted)} is right."
