"""The time of one record, beside a row's share of a batch on one thread."""

from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from race.job import Settings
from race.report import Outcome, Setup, figure, marked
from race.workloads import WORKLOADS


@dataclass(frozen=True)
class Case:
    # The workload whose rows are used, and whose model unless one is named.
    rows: str
    # The most that a record may take, in shares of a batch.
    limit: float
    model: str | None = None


CASES = {
    "gradient-boosting": Case("gradient-boosting", 4),
    "boosting-mixed": Case("boosting-mixed", 4),
    "forest-table": Case("forest-table", 4),
    "logistic-table": Case("forest-table", 4, "logistic"),
    "logistic-mixed": Case("boosting-mixed", 4, "logistic"),
    "svm-table": Case("svm-table", 10),
}


def measure(name: str, setup: Setup) -> Outcome:
    case = CASES[name]
    workload = next(it for it in WORKLOADS if it.name == case.rows)
    if case.model:
        defaults: Settings = {}
        workload = replace(workload, model=case.model, settings=defaults)
    with TemporaryDirectory() as scratch:
        job = workload.job(workload.data.usual(setup.data_folder), Path(scratch))
        model = job.folder / "ours.model"
        setup.learnable.fit(job, "--out", model)
        rows = job.folder / ("test.csv" if job.categorical else "test.npy")
        seconds, _ = setup.learnable.example(job, "time_records", model, rows)
    ratio = seconds["record_seconds"] / seconds["batch_seconds"]
    row = {
        "Model": f"`{name}`",
        "One record, µs": figure(1e6 * seconds["record_seconds"]),
        "A row of a batch, µs": figure(1e6 * seconds["batch_seconds"]),
        "Ratio": marked(figure(ratio), ratio <= case.limit),
        "At most": str(case.limit),
    }
    return Outcome(ratio <= case.limit, {"Records": [row]}, seconds)
