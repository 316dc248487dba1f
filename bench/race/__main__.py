"""The arguments of `cargo xtask bench`."""

import argparse
import os
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from race import (
    agreement,
    chart,
    compiled,
    reading,
    records,
    report,
    scaling,
    speed,
    standings,
    tables,
    through_python,
    tree_errors,
)
from race.machine import Machine
from race.ours import Learnable
from race.peers import Peers
from race.process import Failure
from race.real_tables import TABLES, TEXT
from race.report import Outcome, Setup
from race.workloads import WORKLOADS, heats

Task = Callable[[Setup], Outcome]

MODES: dict[str, dict[str, Task]] = {
    "speed": {it.name: partial(speed.run, it) for it in heats(WORKLOADS)},
    "compiled": {it.name: partial(compiled.race, it) for it in heats(compiled.RACED)},
    "records": {name: partial(records.measure, name) for name in records.CASES},
    "python": {
        **{it.name: partial(through_python.kept, it) for it in through_python.RACED},
        **{
            f"one-row-{it.name}": partial(through_python.one_row, it)
            for it in through_python.RACED
            if it.name in ("gradient-boosting", "boosting-tall")
        },
    },
    "threads": {
        it.name: partial(scaling.threads, it)
        for it in heats(WORKLOADS)
        if it.workload.model in scaling.PARALLEL_MODELS
    },
    "growth": {it.name: partial(scaling.growth, it) for it in heats(WORKLOADS) if it.workload.cost},
    "tables": {it.name: partial(tables.compare, it) for it in [*TABLES, TEXT]},
    "reading": {it: partial(reading.race, it) for it in ("csv", "parquet")},
    "agreement": {
        **{f"svm-{it.name}": partial(agreement.svm, it) for it in agreement.CASES},
        **{f"trees-{it}": partial(tree_errors.compare, it) for it in tree_errors.SETS},
        **{
            f"cma-es-{function}-{dimension}": partial(agreement.search, function, dimension)
            for function in agreement.STARTS
            for dimension in (10, 40)
        },
    },
}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "cargo xtask bench",
        description="Races learnable against its peers. Exits with 1 if a target is not met.",
    )
    add = parser.add_argument
    add(
        "filters",
        nargs="*",
        metavar="FILTER",
        help="part of a name, such as svm or other (default: all)",
    )
    add("--mode", choices=MODES, default="speed", help="what to measure (default: speed)")
    add("--data-dir", type=Path, default=os.environ.get("LEARNABLE_DATA", "data"))
    add("--out", type=Path, required=True, help="the folder for the tables, JSON and chart")
    add("--learnable", type=Path, required=True, help="the program to race")
    add("--rust-peers", type=Path, required=True, help="the program of linfa and smartcore")
    add = parser.add_argument_group("with --mode tables").add_argument
    add("--learner", choices=tables.LEARNERS, help="runs only this one of ours (default: both)")
    add("--reuse-peers", action="store_true", help="takes the peers' results from earlier runs")
    add = parser.add_argument_group("with --mode compiled").add_argument
    limit = "the most that a peer may take to compile, or YDF to fit (default: 300)"
    add("--prepare-seconds", type=float, default=300, metavar="SECONDS", help=limit)
    return parser


def _attempt(name: str, task: Task, setup: Setup) -> Outcome:
    start = time.perf_counter()
    try:
        outcome = task(setup)
    except Failure as failure:
        print(failure, file=sys.stderr)
        outcome = Outcome(False, {"Failed": [{"Name": f"**{name}**"}]}, {"failure": str(failure)})
    verdict = "met" if outcome.met else "NOT MET"
    print(f"{name}: {verdict}, after {time.perf_counter() - start:.0f} s", file=sys.stderr)
    return outcome


def main() -> int:
    parser = _parser()
    given = parser.parse_args()
    tasks = MODES[given.mode]
    if unknown := [part for part in given.filters if not any(part in name for name in tasks)]:
        parser.error(f"no name has `{unknown[0]}` in it; the names are {', '.join(tasks)}")
    names = [name for name in tasks if any(part in name for part in given.filters or [""])]

    machine, stem = Machine.measure(), given.out / given.mode
    setup = Setup(
        Learnable(given.learnable),
        Peers(given.rust_peers),
        given.data_dir,
        machine,
        given.out,
        [given.learner] if given.learner else tables.LEARNERS,
        given.reuse_peers,
        given.prepare_seconds,
    )
    raced: dict[str, Outcome] = {}
    for name in names:
        try:
            raced[name] = _attempt(name, tasks[name], setup)
        except FileNotFoundError as error:
            fetch = f"cargo xtask reruns --download --data-dir {given.data_dir}"
            parser.error(f"{error}\nFetch the data: {fetch}")
        outcomes = raced
        if given.mode == "tables":
            outcomes = {"summary": standings.summarise(raced, setup.learners)} | raced
        elif given.mode == "speed":
            outcomes = {"summary": speed.summarise(raced)} | raced
        # A race that is cut short keeps what it has measured.
        report.write(stem, machine, outcomes)
    if any("leads" in outcome.figures for outcome in outcomes.values()):
        chart.draw(stem.with_suffix(".svg"), machine, outcomes)
    print(f"\n{machine}\n\n{report.markdown(list(outcomes.values()))}\nWrote {stem}.*")
    return 0 if all(outcome.met for outcome in outcomes.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
