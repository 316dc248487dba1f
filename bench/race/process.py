"""Each contestant runs in a process of its own, so that its memory and threads are its own."""

import os
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

# The status of a peer that has run into its limit.
STOPPED = 128 + signal.SIGALRM
THREAD_COUNTS = [
    f"{name}_NUM_THREADS" for name in ["OMP", "OPENBLAS", "MKL", "MATMUL", "RAYON", "NUMBA"]
]
# Where these are set, they slow a current NumPy and would flatter us.
HARMFUL = ["OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"]


class Failure(Exception):
    """A contestant gave no result."""


@dataclass(frozen=True)
class Ending:
    output: str
    peak_bytes: int


def _environment(threads: int) -> dict[str, str]:
    environment = {name: value for name, value in os.environ.items() if name not in HARMFUL}
    return environment | dict.fromkeys([*THREAD_COUNTS, "POLARS_MAX_THREADS"], str(threads))


def run(command: list[object], threads: int) -> Ending:
    words = [str(word) for word in command]
    done = subprocess.run(
        [sys.executable, "-IS", Path(__file__).with_name("peak.py"), *words],
        env=_environment(threads),
        capture_output=True,
        text=True,
    )
    if done.returncode not in (0, STOPPED):
        raise Failure(f"`{' '.join(words)}` ended with {done.returncode}:\n{done.stderr}")
    output, _, peak = done.stdout.rstrip().rpartition("\n")
    return Ending(output.strip(), int(peak))


def run_within(command: list[object], threads: int, seconds: float) -> str | None:
    """Its output, or None if it takes longer. Then the compilers that it has started end too."""
    words, pipe = [str(word) for word in command], subprocess.PIPE
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        environment = _environment(threads) | {"TMPDIR": scratch}
        with subprocess.Popen(
            words, env=environment, stdout=pipe, stderr=pipe, text=True, process_group=0
        ) as child:
            try:
                output, errors = child.communicate(timeout=seconds)
            except subprocess.TimeoutExpired:
                return None
            finally:
                if child.returncode is None:
                    os.killpg(child.pid, signal.SIGKILL)
    if child.returncode != 0:
        raise Failure(f"`{' '.join(words)}` ended with {child.returncode}:\n{errors}")
    return output
