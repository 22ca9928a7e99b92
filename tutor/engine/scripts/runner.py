"""Checks a learner's file and runs its experiments, surviving whatever the file does."""

import sys
from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path

import torch
from msgspec import msgpack

from tutor.engine import preparation
from tutor.engine.marking.hypotheses import suspects
from tutor.engine.scripts.confinement import Printed, in_throwaway, limited
from tutor.engine.scripts.experiments import EXPERIMENTS, Lab
from tutor.engine.scripts.judging import judge
from tutor.engine.scripts.probes import REFERENCE, probes
from tutor.engine.scripts.workfile import Workfile
from tutor.protocol.errors import UserError
from tutor.protocol.files import read_bytes
from tutor.protocol.problem import Problem
from tutor.protocol.requests.scripts import Evidence, Finding, LabReport

FUNCTIONS = tuple(REFERENCE)
_DIED = "This ran without end, or brought its process down. Look for a loop that cannot stop."


@cache
def warm() -> None:
    """The first optimizer costs seconds of imports. Pay once, before any fork."""
    layer = torch.nn.Linear(1, 1)
    optimizer = torch.optim.SGD(layer.parameters(), lr=0.1)
    torch.autograd.backward(layer(torch.ones(1)).sum())
    optimizer.step()
    optimizer.zero_grad()
    for name in FUNCTIONS:
        probes(name)
    for rows in (0, 2, 3, 5):
        suspects(rows, False, in_code=True)


def _open(file: str) -> Workfile:
    path = Path(file).resolve()
    warm()
    return Workfile(str(path), read_bytes(Path(file), 1))


def check(file: str, functions: Sequence[str] = FUNCTIONS) -> LabReport:
    if unknown := set(functions) - set(FUNCTIONS):
        raise UserError(f"The lab has no function {unknown.pop()}. It has: {', '.join(FUNCTIONS)}.")
    work, report = _open(file), LabReport()
    # Any earlier function may be a helper of the ones that are asked about.
    names = FUNCTIONS[: max(map(FUNCTIONS.index, functions), default=0) + 1]
    while waiting := [name for name in names if name not in report.findings]:
        sent = in_throwaway(partial(_judge_all, work, names, report.findings))
        if not sent:
            report.findings |= dict.fromkeys(waiting, Finding("error", message=_DIED))
            break
        report = msgpack.decode(sent[-1], type=LabReport)
        if dying := next((name for name in names if name not in report.findings), None):
            report.findings[dying] = Finding("error", message=_DIED)
    return LabReport({name: report.findings[name] for name in functions}, report.printed)


def _judge_all(
    work: Workfile, names: Sequence[str], findings: dict[str, Finding]
) -> Iterator[bytes]:
    output = sys.stdout

    def so_far() -> bytes:
        printed = output.getvalue() if isinstance(output, Printed) and not output.closed else ""
        return msgpack.encode(LabReport(findings, printed.encode(errors="replace").decode()))

    def failing(*verdicts: str) -> list[str]:
        return [name for name, finding in findings.items() if finding.verdict in verdicts]

    try:
        work.load()
    except BaseException as error:
        findings |= dict.fromkeys(names, Finding("error", message=work.told(error)))
    yield so_far()
    for name in (name for name in names if name not in findings):
        finding = judge(work, name, failing("wrong", "error", "todo"))
        if finding.verdict == "wrong" and failing("wrong"):  # it may make up for a helper's fault
            alone = judge(work, name, failing("error", "todo"))
            finding = alone if alone.verdict == "right" else finding
        findings[name] = finding
        yield so_far()
    for name in failing("wrong", "error"):  # its helper may come later in the order
        later = set(failing("wrong", "error")) & set(names[names.index(name) + 1 :])
        if later & set(getattr(getattr(work.names.get(name), "__code__", None), "co_names", ())):
            findings[name] = judge(work, name, set(failing("wrong", "error", "todo")) - {name})
            yield so_far()


def run(file: str, experiment: str, problem: Problem) -> Evidence:
    if experiment not in EXPERIMENTS:
        raise UserError(f"There is no evidence “{experiment}”. There is: {', '.join(EXPERIMENTS)}.")
    work = _open(file)
    preparation.data_for(problem)  # read once here, not in every fork

    def carry_out() -> Iterator[bytes]:
        try:
            work.load()
            with limited(7):
                evidence = EXPERIMENTS[experiment](Lab(work.names, problem))
        except BaseException as error:
            evidence = Evidence(trouble=work.told(error))
        yield msgpack.encode(evidence)

    sent = in_throwaway(carry_out)
    return msgpack.decode(sent[0], type=Evidence) if sent else Evidence(trouble=_DIED)
