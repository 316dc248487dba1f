"""CMA-ES against pycma: evaluations to reach 1e-8, and seconds for each evaluation."""

import json
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import cma
import numpy as np
from threadpoolctl import threadpool_limits

from race.datasets import Array
from race.ours import Learnable
from race.timing import THREADS

EXAMPLE = "cma_evaluations"
TARGET = 1e-8
SEEDS = range(1, 6)
MOST_EVALUATIONS_RATIO = 1.15
LEAST_SPEED_RATIO = 10

# Each function with its start in every coordinate, as in the Rust example. The step is 0.5.
FUNCTIONS: dict[str, tuple[Callable[[Array], float], float]] = {
    "sphere": (lambda x: float(x @ x), 1),
    "ellipsoid": (lambda x: float(1e6 ** (np.arange(len(x)) / (len(x) - 1)) @ x**2), 1),
    "rosenbrock": (
        lambda x: float(np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2)),
        0,
    ),
}


@dataclass(frozen=True)
class Search:
    evaluations: int
    value: float
    seconds: float


def race(learnable: Learnable, _: Path) -> dict[str, object]:
    build = ["cargo", "build", "--release", "-p", "learnable-evolutionary", "--example", EXAMPLE]
    subprocess.run(build, check=True)
    program = learnable.program.parent / "examples" / EXAMPLE

    print(f"\n{'cma-es':<18}{'evaluations':>12}{'pycma':>9}{'ratio':>7}")
    ratios = {}
    for name, dimension in [(name, dimension) for name in FUNCTIONS for dimension in (10, 40)]:
        ours = [_ours(program, name, dimension, seed) for seed in SEEDS]
        theirs = [_pycma(name, dimension, seed) for seed in SEEDS]
        own, peer, case = _evaluations(ours), _evaluations(theirs), f"{name} {dimension}"
        ratios[case] = own / peer
        print(f"  {case:<16}{own:>12.0f}{peer:>9.0f}{ratios[case]:>7.2f}", flush=True)

    # The last case, Rosenbrock in 40 dimensions, is the one that is timed.
    own, peer = (min(run.seconds / run.evaluations for run in runs) for runs in (ours, theirs))
    met = max(ratios.values()) <= MOST_EVALUATIONS_RATIO and peer / own >= LEAST_SPEED_RATIO
    print(
        f"  {'met' if met else 'NOT MET'}: {1e6 * own:.1f} µs an evaluation against "
        f"{1e6 * peer:.1f}, ratio {peer / own:.1f} (at least {LEAST_SPEED_RATIO})"
    )
    return {"workload": "cma-es", "evaluations": ratios, "ratios": {"fit": peer / own}, "met": met}


def _evaluations(runs: list[Search]) -> float:
    """The median, in which a run that ends in a local minimum counts as endless."""
    return median(run.evaluations if run.value <= TARGET else np.inf for run in runs)


def _ours(program: Path, name: str, dimension: int, seed: int) -> Search:
    return Search(**json.loads(subprocess.check_output([program, name, str(dimension), str(seed)])))


def _pycma(name: str, dimension: int, seed: int) -> Search:
    function, start = FUNCTIONS[name]
    options = {"seed": seed, "ftarget": TARGET, "verbose": -9}
    with threadpool_limits(THREADS):
        began = time.perf_counter()
        result = (
            cma.CMAEvolutionStrategy([start] * dimension, 0.5, options).optimize(function).result
        )
        return Search(result.evaluations, result.fbest, time.perf_counter() - began)
