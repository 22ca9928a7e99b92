"""Runs `tutor …` as the shell would, but in this process, where PyTorch is already loaded."""

from pathlib import Path
from typing import NamedTuple

import click
import pytest
from click.testing import CliRunner

from tutor.cli import run as run_command
from tutor.engine.examples import forget_files

SHARED = Path(__file__).parents[2] / "shared" / "data"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the outside data is not here")


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


def tutor(*arguments, given=""):
    @click.command()
    def wrapper():
        raise SystemExit(run_command([str(argument) for argument in arguments]))

    forget_files()  # a process has only one standard input
    result = CliRunner().invoke(wrapper, input=given, catch_exceptions=False)
    return Outcome(result.exit_code, result.stdout, result.stderr)
