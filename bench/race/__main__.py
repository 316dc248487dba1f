"""The arguments of `cargo xtask bench`."""

import argparse
import json
import os
import sys
from functools import partial
from pathlib import Path

from race import agreement, contest, evolution, latent, manifolds, speed, tree_errors
from race.ours import Learnable
from race.workloads import WORKLOADS


def main() -> int:
    parser = argparse.ArgumentParser(
        "cargo xtask bench",
        description="Races learnable against its peers. Exits with 1 if a target is not met.",
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="what to run (default: all)")
    parser.add_argument(
        "--agreement", action="store_true", help="compare results with scikit-learn's, not times"
    )
    parser.add_argument("--data-dir", type=Path, default=os.environ.get("LEARNABLE_DATA", "data"))
    parser.add_argument("--out", type=Path, required=True, help="the folder for the JSON results")
    parser.add_argument("--learnable", type=Path, required=True, help="the program to race")
    arguments = parser.parse_args()

    if arguments.agreement:
        tasks = {case.name: partial(agreement.compare, case) for case in agreement.CASES}
        tasks |= {f"trees-{name}": partial(tree_errors.compare, name) for name in tree_errors.SETS}
    else:
        tasks = {workload.name: partial(speed.race, workload) for workload in WORKLOADS}
        contests = latent.CONTESTS + manifolds.CONTESTS
        tasks |= {each.name: partial(contest.race, each) for each in contests}
        tasks["cma-es"] = partial(evolution.race)
    if unknown := [name for name in arguments.names if name not in tasks]:
        parser.error(f"there is no `{unknown[0]}`; choose from {', '.join(tasks)}")

    learnable, folder = Learnable(arguments.learnable), arguments.data_dir
    try:
        results = [tasks[name](learnable, folder) for name in arguments.names or tasks]
    except FileNotFoundError as error:
        parser.error(f"{error}\nFetch the data: cargo xtask reruns --download --data-dir {folder}")

    path = arguments.out / ("agreement.json" if arguments.agreement else "speed.json")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(results, indent=2) + "\n")
    print(f"\nWrote {path}")
    return 0 if all(result["met"] for result in results) else 1


if __name__ == "__main__":
    sys.exit(main())
