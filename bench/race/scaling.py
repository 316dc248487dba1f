"""How our own time changes with the threads, and our time and memory with the rows."""

import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from race.datasets import Data
from race.job import Result, Seconds
from race.report import Outcome, Setup, duration, figure, marked, megabytes
from race.workloads import ORDERS, Heat, Workload

PARALLEL_MODELS = ["svm", "forest", "gradient-boosting", "knn", "kmeans"]
LEAST_SPEEDUP = 1.6
# Two threads need both cores undisturbed, which three tries do not always find on a shared machine.
TURNS = 7
# Long runs outlast the machine's slow spells, so no turn starts after this time.
TURNS_SECONDS = 30
# Ten times the rows may fall out of a cache, which no order of growth counts.
GROWTH_ALLOWANCE = 1.5


def threads(heat: Heat, setup: Setup) -> Outcome:
    workload, data = heat.workload, heat.load(setup.data_folder)
    with TemporaryDirectory() as scratch:
        job = workload.job(data, Path(scratch))
        # Taking turns shares the machine's slow spells between the two.
        jobs = [replace(job, threads=n) for n in (1, 2)]
        turns: list[list[Result]] = []
        end = time.perf_counter() + TURNS_SECONDS
        while len(turns) < TURNS and time.perf_counter() < end:
            turns.append([setup.learnable.once(each) for each in jobs])
    one, two = (min(turn[at].total(workload.targets) for turn in turns) for at in (0, 1))
    met = one / two >= LEAST_SPEEDUP
    row = {
        "Workload": f"`{heat.name}`",
        "One thread": duration(Seconds(one)),
        "Two": duration(Seconds(two)),
        f"Speed-up (at least {LEAST_SPEEDUP})": marked(figure(one / two), met),
    }
    return Outcome(met, {"Threads": [row]}, {"seconds": [one, two], "speedup": one / two})


def growth(heat: Heat, setup: Setup) -> Outcome:
    workload, cost, data = heat.workload, heat.workload.cost, heat.load(setup.data_folder)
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

    time_met, slowing = judge(cost.time, *seconds)
    memory_met, memory = judge(cost.memory, *peaks)
    row = {
        "Workload": f"`{heat.name}`",
        "Rows": f"{few:,}, {many:,}",
        "Time": ", ".join(duration(Seconds(it)) for it in seconds) + " a step" * cost.each_step,
        "Its growth (documented)": slowing,
        "Peak MB": ", ".join(map(megabytes, peaks)),
        "Their growth (documented)": memory,
    }
    figures = {"rows": [few, many], "seconds": seconds, "peak_bytes": peaks}
    return Outcome(time_met and memory_met, {"Growth": [row]}, figures)


def _run(workload: Workload, data: Data, setup: Setup) -> Result:
    with TemporaryDirectory() as scratch:
        return setup.learnable.race(workload.job(data, Path(scratch)))
