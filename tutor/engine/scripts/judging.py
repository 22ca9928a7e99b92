"""Judges one function: its verdict, the cause, and the smallest input that shows it."""

import inspect
from collections.abc import Callable, Iterable
from typing import Any

from torch import Tensor

from tutor.engine.marking import wording
from tutor.engine.scripts.comparing import contrasted, is_right, shapes_match, wanted
from tutor.engine.scripts.confinement import limited
from tutor.engine.scripts.diagnosis import Explanations, explanations
from tutor.engine.scripts.probes import DESCENTS, REFERENCE, Arguments, call, parts, probes
from tutor.engine.scripts.watching import Watch, leaks, result_of, watched
from tutor.engine.scripts.workfile import Workfile
from tutor.protocol.requests.scripts import Finding

Function = Callable[..., Any]
Results = list[tuple[Arguments, list[Tensor]]]
_LOST_GRADIENT = ("does not require grad", "NoneType")
_ADVICE = {
    "descend_minibatch": "Does each update use just its own batch's rows, and average over those?",
    "standardize": "Is each column scaled on its own (dim=0): less its mean, over its spread?",
}


def judge(work: Workfile, name: str, replaced: Iterable[str] = ()) -> Finding:
    """With right versions of the `replaced` functions, so that each fault is told only once."""
    if not callable(work.names.get(name)):
        return Finding("todo", message=f"There is no function called {name} in the file.")
    if name in work.untouched:
        return Finding("todo", message="Still to do: it is as it was in the starter.")
    own, used = dict(work.names), set[str]()

    def stand_in(helper: str) -> Function:
        def right_version(*args: Any, **kwargs: Any) -> Any:
            used.add(helper)
            bound = inspect.signature(own[helper]).bind(*args, **kwargs)  # by the learner's names
            return REFERENCE[helper](*bound.args[: len(probes(helper)[0])])

        return right_version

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
                found, count = parts(result), len(wanted(name, arguments, []))
                if found is None or len(found) != count:
                    return _wrong_kind(result, count)
                results.append((arguments, found))
    except BaseException as error:
        # PyTorch raises this too, for an operation that a type of tensor lacks.
        if isinstance(error, NotImplementedError) and "not implemented for" not in str(error):
            return Finding("todo", message=work.told(error))
        crash = arguments, error
    failed = [
        (arguments, found) for arguments, found in results if not is_right(name, arguments, found)
    ]
    if not failed and not crash:
        return Finding("right")
    if crash and not isinstance(crash[1], Exception):  # over a limit: do not run it again
        return Finding("error", message=work.told(crash[1]))
    watch = watched(function, probes(name)[2])
    causes = _causes(name, function, watch, results if failed else [])
    if crash and not (failed and causes):
        lost = watch.rebinds and any(sign in str(crash[1]) for sign in _LOST_GRADIENT)
        return _crashed(work, *crash, causes or ((("rebound",),) if lost else ()))
    reason = wording.explain("this", causes) if causes else _unexplained(name, function, *failed[0])
    if ("no-step",) in causes and name != "descend" and not watch.backwards:
        reason = "Nothing here calls backward(), so there is no gradient to step with."
    return Finding("wrong", causes, f"{contrasted(name, *failed[0])} {reason}")


def _wrong_kind(result: Any, count: int) -> Finding:
    kind = "a pair of tensors" if count == 2 else "one tensor"
    what = "nothing. Is a `return` missing?" if result is None else "something else."
    return Finding("wrong", message=f"It should return {kind}, and returns {what}")


def _crashed(
    work: Workfile, arguments: Arguments, error: BaseException, causes: Explanations
) -> Finding:
    if causes:
        return Finding("wrong", causes, f"{work.told(error)} {wording.explain('this', causes)}")
    tensors = {name: value for name, value in arguments.items() if isinstance(value, Tensor)}
    shapes = ", ".join(f"{name} {tuple(value.shape)}" for name, value in tensors.items())
    about_shapes = any(word in str(error) for word in ("shape", "size", "dimension", "index"))
    return Finding("error", message=work.told(error) + f" (called with {shapes})" * about_shapes)


def _causes(name: str, function: Function, watch: Watch, results: Results) -> Explanations:
    if name == "standardize":
        return (("leak",),) if leaks(function, probes(name)[2]) else ()
    if watch.widened:
        return (("broadcast",),)
    # With one feature a mistake gives plain numbers; with more it may change shapes as well.
    one_feature, several = results[:3], results[3:5]
    simple = not all(is_right(name, *result) for result in one_feature)
    found = explanations(name, one_feature if simple else several)
    # Other faults, such as a `return` inside the loop, give the same numbers as a rebound.
    return tuple(ids for ids in found if watch.rebinds or "rebound" not in ids)


def _unexplained(name: str, function: Function, arguments: Arguments, found: list[Tensor]) -> str:
    if not shapes_match(found, wanted(name, arguments, found)):
        return "The shapes must match. reshape(-1, 1) makes a column, and .T turns a row into one."
    if name in DESCENTS:
        if arguments["steps"] > 1 and is_right(name, arguments | {"steps": 1}, found):
            return "That is where the first step ends. Is `return` inside the loop?"
        if any(each.any() for each in result_of(function, arguments | {"steps": 0})):
            return "With 0 steps it does not return zeros. Where does it start, and stop?"
    return _ADVICE.get(name, "Work this input by hand, and print your values along the way.")
