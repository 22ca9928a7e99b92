"""Starts the PyTorch process."""

import os
import subprocess
import sys

from tutor.protocol.platform import own_process_group

# Lab machines are shared, and the problems are tiny.
ONE_THREAD = {
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "CUDA_VISIBLE_DEVICES": "",
}


def spawn() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        # -P keeps the current folder off the path: a learner's own torch.py must not be loaded.
        [sys.executable, "-P", "-m", "tutor.engine"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | ONE_THREAD,
        **own_process_group(),
    )
