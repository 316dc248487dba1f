"""What a mode found, as Markdown and JSON."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from race.job import Seconds
from race.machine import Machine
from race.ours import Learnable
from race.peers import Peers

# Each column's heading and cell.
Row = dict[str, str]


@dataclass(frozen=True)
class Setup:
    learnable: Learnable
    peers: Peers
    data_folder: Path
    machine: Machine
    out: Path
    # On real tables: those of ours to run, and whether the peers' earlier results will do.
    learners: list[str]
    reuses_peers: bool
    # The most that a compiled predictor may take to get ready.
    prepare_seconds: float


@dataclass(frozen=True)
class Outcome:
    met: bool
    # The rows that it adds to the table of each title.
    tables: dict[str, list[Row]]
    figures: dict[str, Any]


def figure(number: float, digits: int = 3) -> str:
    """So many significant digits, or all of a whole part."""
    is_long = abs(round(number, 1)) >= 10 ** (digits - 1)
    return f"{number:,.0f}" if is_long else f"{number:#.{digits}g}"


def duration(seconds: Seconds) -> str:
    value = seconds.value
    text = f"{figure(value * 1e6)} µs" if value < 1e-3 else f"{figure(value)} s"
    return f"over {text}" if seconds.over else text


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.0f}"


def marked(text: str, met: bool) -> str:
    return text if met else f"**{text}**"


def markdown(outcomes: list[Outcome]) -> str:
    tables: dict[str, list[Row]] = {}
    for outcome in outcomes:
        for title, rows in outcome.tables.items():
            tables.setdefault(title, []).extend(rows)
    return "\n".join(f"### {title}\n\n{_table(rows)}" for title, rows in tables.items())


def _table(rows: list[Row]) -> str:
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(list(row.values()) for row in rows)]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def write(stem: Path, machine: Machine, outcomes: dict[str, Outcome]) -> None:
    stem.parent.mkdir(parents=True, exist_ok=True)
    text = f"{machine}\n\n{markdown(list(outcomes.values()))}"
    stem.with_suffix(".md").write_text(text, encoding="utf-8")
    results = [{"name": name, "met": it.met, **it.figures} for name, it in outcomes.items()]
    whole = {"machine": asdict(machine), "results": results}
    stem.with_suffix(".json").write_text(json.dumps(whole, indent=2) + "\n")
