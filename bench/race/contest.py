"""A race without test rows: one time for each side, and one loss."""

import importlib
import importlib.util
import json
import multiprocessing
import os
import subprocess
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from race.datasets import Array
from race.ours import Learnable
from race.timing import SHORT_SECONDS, THREADS

# Seconds, and a loss of which less is better.
Result = tuple[float, float]


@dataclass(frozen=True)
class Contest:
    name: str
    # Writes the input to a scratch folder, given the data folder, and returns its path.
    write: Callable[[Path, Path], Path]
    ours: Callable[[Learnable, Path], Result]
    # Gets a peer's package, and the input.
    theirs: Callable[[ModuleType, Path], Result]
    # Each peer's package.
    peers: dict[str, str]
    # The least ratio of the fastest peer's time to ours.
    must: float
    loss: str
    # By how much our loss may exceed the best peer's.
    allowance: float


def race(contest: Contest, learnable: Learnable, folder: Path) -> dict[str, object]:
    print(f"\n{contest.name:<18}{'seconds':>10}  {contest.loss}")
    # Where these are set, they slow a current NumPy and would flatter us.
    for name in ["OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"]:
        os.environ.pop(name, None)
    with TemporaryDirectory() as scratch:
        path = contest.write(Path(scratch), folder)
        results = {"learnable": _best(lambda: contest.ours(learnable, path))}
        for peer, package in contest.peers.items():
            if importlib.util.find_spec(package.partition(".")[0]):
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                    results[peer] = process.submit(_peer, contest, package, path).result()
    for name, (seconds, loss) in results.items():
        print(f"  {name:<16}{seconds:>10.3f}  {loss:.7f}")

    (seconds, loss), *others = results.values()
    ratio = min(other[0] for other in others) / seconds
    behind = loss - min(other[1] for other in others)
    met = ratio >= contest.must and behind <= contest.allowance
    print(
        f"  {'met' if met else 'NOT MET'}: ratio {ratio:.1f} (at least {contest.must}), "
        f"loss {behind:+.2g} (at most {contest.allowance:+.2g})",
        flush=True,
    )
    timings = {name: {"seconds": each[0], "loss": each[1]} for name, each in results.items()}
    return {"workload": contest.name, "timings": timings, "ratios": {"both": ratio}, "met": met}


def _best(run: Callable[[], Result]) -> Result:
    first = run()
    return first if first[0] > SHORT_SECONDS else min(first, run(), run())


def _peer(contest: Contest, package: str, path: Path) -> Result:
    module = importlib.import_module(package)
    with threadpool_limits(THREADS):
        return _best(lambda: contest.theirs(module, path))


def summarise(learnable: Learnable, *arguments: object, **settings: float | str) -> dict[str, Any]:
    command = [str(learnable.program), *map(str, arguments), "--json", f"--threads={THREADS}"]
    command += [f"--set={name}={value}" for name, value in settings.items()]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(done.stderr)
    summary: dict[str, Any] = json.loads(done.stdout)
    return summary


def saved(scratch: Path, rows: Array) -> Path:
    np.save(scratch / "rows.npy", rows)
    return scratch / "rows.npy"
