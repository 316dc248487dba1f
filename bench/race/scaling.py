"""How our own time changes with the threads, and our time and memory with the rows."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from race.datasets import Data
from race.job import Result, Seconds
from race.report import Outcome, Setup, duration, figure, marked, megabytes
from race.workloads import ORDERS, Workload

PARALLEL_MODELS = ["svm", "forest", "gradient-boosting", "knn", "kmeans"]
LEAST_SPEEDUP = 1.6
# Two threads need both cores undisturbed, which three tries do not always find on a shared machine.
TURNS = 7
# Ten times the rows may fall out of a cache, which no order of growth counts.
GROWTH_ALLOWANCE = 1.5


def threads(workload: Workload, setup: Setup) -> Outcome:
    data = workload.data.usual(setup.data_folder)
    with TemporaryDirectory() as scratch:
        job = workload.job(data, Path(scratch))
        # Taking turns shares the machine's slow spells between the two.
        jobs = [replace(job, threads=n) for n in (1, 2)]
        turns = [[setup.learnable.once(each) for each in jobs] for _ in range(TURNS)]
    one, two = (min(turn[at].total(workload.targets) for turn in turns) for at in (0, 1))
    met = one / two >= LEAST_SPEEDUP
    row = {
        "Workload": f"`{workload.name}`",
        "One thread": duration(Seconds(one)),
        "Two": duration(Seconds(two)),
        f"Speed-up (at least {LEAST_SPEEDUP})": marked(figure(one / two), met),
    }
    return Outcome(met, {"Threads": [row]}, {"seconds": [one, two], "speedup": one / two})


def growth(workload: Workload, setup: Setup) -> Outcome:
    cost, data = workload.cost, workload.data.usual(setup.data_folder)
    assert cost is not None
    many = len(data.train)
    few = many // 10
    runs = [_run(workload, each, setup) for each in (data.first(few), data)]
    steps = [run.details["iterations"] if cost.each_step else 1 for run in runs]
    seconds = [run.total(workload.targets) / n for run, n in zip(runs, steps, strict=True)]
    peaks = [run.peak_bytes for run in runs]

    def judge(order: str, small: float, large: float) -> tuple[bool, str]:
        documented = ORDERS[order](many) / ORDERS[order](few)
        met = large / small <= GROWTH_ALLOWANCE * documented
        return met, f"{marked(figure(large / small), met)} ({order}: {documented:.0f})"

    time_met, time = judge(cost.time, *seconds)
    memory_met, memory = judge(cost.memory, *peaks)
    row = {
        "Workload": f"`{workload.name}`",
        "Rows": f"{few:,}, {many:,}",
        "Time": ", ".join(duration(Seconds(it)) for it in seconds) + " a step" * cost.each_step,
        "Its growth (documented)": time,
        "Peak MB": ", ".join(map(megabytes, peaks)),
        "Their growth (documented)": memory,
    }
    figures = {"rows": [few, many], "seconds": seconds, "peak_bytes": peaks}
    return Outcome(time_met and memory_met, {"Growth": [row]}, figures)


def _run(workload: Workload, data: Data, setup: Setup) -> Result:
    with TemporaryDirectory() as scratch:
        return setup.learnable.race(workload.job(data, Path(scratch)))
