"""Reading 1 GB of numbers as CSV against Polars or as Parquet against pandas, and a tenth of it."""

import io
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from race.datasets import Data
from race.job import Job, Result
from race.process import Failure
from race.report import Outcome, Row, Setup, duration, figure, marked, megabytes
from race.scaling import GROWTH_ALLOWANCE

ROWS, COLUMNS = 2_110_000, 50
FORMS = {"csv": "CSV", "parquet": "Parquet"}
NAMES = [f"x{column}" for column in range(COLUMNS)]
# The CSV file repeats this many rows, because formatting each anew would take minutes.
DISTINCT_ROWS = ROWS // 100


def race(form: str, setup: Setup) -> Outcome:
    [tenth] = _read(form, ROWS // 10, setup.learnable.race)
    [peer] = setup.peers.names(form)
    ours, theirs = _read(form, ROWS, setup.learnable.race, partial(setup.peers.run, peer))
    ratio, growth = (
        a.total(["all"]) / b.total(["all"]) for a, b in [(theirs, ours), (ours, tenth)]
    )
    memory = ours.peak_bytes / (8 * ROWS * COLUMNS)
    checks = [
        (f"The time of {peer} over ours", ratio, "at least 1", ratio >= 1),
        ("Our peak memory over the array's size", memory, "under 2", memory < 2),
        ("Our time over that for a tenth", growth, "about 10", growth <= 10 * GROWTH_ALLOWANCE),
    ]
    runs = {"learnable": ours, peer: theirs, "learnable, a tenth of the rows": tenth}
    tables: dict[str, list[Row]] = {
        f"Reading {ROWS:,} × {COLUMNS} numbers as {FORMS[form]}": [
            {
                "Reader": name,
                "Time": duration(it.seconds["all"]),
                "Peak MB": megabytes(it.peak_bytes),
            }
            for name, it in runs.items()
        ],
        "Its ratios": [
            {"Ratio": name, "Measured": marked(figure(value), met), "Must be": rule}
            for name, value, rule, met in checks
        ],
    }
    figures = {
        name: {"seconds": it.total(["all"]), "peak_bytes": it.peak_bytes}
        for name, it in runs.items()
    }
    return Outcome(all(met for *_, met in checks), tables, figures)


def _write_csv(path: Path, rows: int) -> None:
    block = io.BytesIO()
    np.savetxt(block, np.random.default_rng(0).normal(size=(DISTINCT_ROWS, COLUMNS)), "%.6f", ",")
    with path.open("wb") as file:
        file.write(",".join(NAMES).encode() + b"\n")
        file.writelines([block.getvalue()] * (rows // DISTINCT_ROWS))


def _write_parquet(path: Path, rows: int) -> None:
    import pyarrow.parquet

    random = np.random.default_rng(0)
    table = pyarrow.table({name: random.normal(size=rows) for name in NAMES})
    pyarrow.parquet.write_table(table, path)


def _read(form: str, rows: int, *readers: Callable[[Job], Result]) -> list[Result]:
    with TemporaryDirectory() as scratch:
        path = Path(scratch) / f"numbers.{form}"
        (_write_csv if form == "csv" else _write_parquet)(path, rows)
        job = Data.in_file(path).job(Path(scratch), form, {}, ["all"])
        results = [read(job) for read in readers]
    if any(it.answer is None or it.answer.tolist() != [rows, COLUMNS] for it in results):
        raise Failure(f"{rows} × {COLUMNS} numbers were read as {[it.answer for it in results]}")
    return results
