"""What the real tables show together, and the figures that count as done."""

from dataclasses import asdict, dataclass
from statistics import fmean, geometric_mean

from race.real_tables import TABLES
from race.report import Outcome, Row, figure, marked
from race.table_peers import BOOSTERS
from race.tables import Score, label
from race.workloads import Target

REFERENCE = "CatBoost"
HEADINGS = {
    "loss": f"Loss over {REFERENCE}'s",
    "time": f"Summed time over {REFERENCE}'s",
    "typical_time": "The same as a geometric mean",
    "wins": "Share of tables where it beats every peer",
}
# Loss and time may be this high at most, and wins must be this high at least.
TARGETS = {
    "gradient-boosting": {"loss": Target(1.02, 0.98), "time": Target(0.2, 0.05)},
    "auto": {"loss": Target(0.98, 0.95), "time": Target(1, 0.5), "wins": Target(0.7, 0.9)},
}


@dataclass(frozen=True)
class Standing:
    tables: int
    # The geometric mean of the tables' ratios.
    loss: float
    time: float
    # One slow table can make most of a sum.
    typical_time: float
    wins: float

    @staticmethod
    def of(name: str, tables: list[dict[str, Score]]) -> "Standing":
        rivals = [peer for peer in BOOSTERS if peer != name]
        own, reference = (sum(it[each].seconds for it in tables) for each in (name, REFERENCE))
        return Standing(
            len(tables),
            geometric_mean(it[name].loss / it[REFERENCE].loss for it in tables),
            own / reference,
            geometric_mean(it[name].seconds / it[REFERENCE].seconds for it in tables),
            fmean(all(it[name].loss < it[peer].loss for peer in rivals) for it in tables),
        )


def summarise(outcomes: dict[str, Outcome], learners: list[str]) -> Outcome:
    """Each contestant is judged on the tables that it and all peers have finished."""
    raced = [outcomes[it.name].figures["scores"] for it in TABLES if it.name in outcomes]
    tables = [{name: Score(**it) for name, it in scores.items() if it} for scores in raced]
    rows, standings, met = [], {}, True
    for name in [*learners, *BOOSTERS]:
        finished = [it for it in tables if it.keys() >= {name, *BOOSTERS}]
        met &= len(finished) == len(tables)
        if finished:
            standing = Standing.of(name, finished)
            row, reached = _row(name, standing)
            rows.append(row)
            standings[name], met = asdict(standing), met and reached
    titled = {"With default settings": rows, "Peers that were not run again": _reused(outcomes)}
    return Outcome(met, {title: it for title, it in titled.items() if it}, standings)


def _row(name: str, standing: Standing) -> tuple[Row, bool]:
    row, met = {"Model": label(name), "Tables": f"{standing.tables} of {len(TABLES)}"}, True
    for measure, heading in HEADINGS.items():
        value, is_share = getattr(standing, measure), measure == "wins"
        cell = f"{value:.0%}" if is_share else figure(value, digits=4 if value >= 1 else 3)
        if target := TARGETS.get(name, {}).get(measure):
            reached = value >= target.must if is_share else value <= target.must
            must, goal = (f"{it:.0%}" if is_share else it for it in target)
            cell, met = f"{marked(cell, reached)} (Must {must}, Goal {goal})", met and reached
        row[heading] = cell
    return row, met


def _reused(outcomes: dict[str, Outcome]) -> list[Row]:
    runs: dict[str, list[str]] = {}
    for name, outcome in outcomes.items():
        if run := outcome.figures["peers_from"]:
            runs.setdefault(run, []).append(f"`{name}`")
    return [{"Tables": ", ".join(names), "Kept from": run} for run, names in runs.items()]
