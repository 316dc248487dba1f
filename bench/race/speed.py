"""The race: the fastest peer's time over ours, at the same quality."""

from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from race import floors
from race.datasets import Data
from race.job import Result, Seconds, Stage
from race.report import Outcome, Row, Setup, duration, figure, marked, megabytes
from race.workloads import Heat, Workload


@dataclass(frozen=True)
class Lead:
    """Ours against the fastest peer, in one stage."""

    stage: Stage
    peer: str
    ratio: float
    # That peer was stopped, so the true ratio is higher.
    at_least: bool
    # A peer that finished was faster.
    loses: bool
    must: float | None
    goal: float | None

    @property
    def met(self) -> bool:
        return self.must is None or self.ratio >= self.must


@dataclass(frozen=True)
class Race:
    workload: Workload
    data: Data
    ours: Result
    peers: dict[str, Result]

    def lead(self, stage: Stage) -> Lead:
        peer = min(self.peers, key=lambda name: self.peers[name].total([stage]))
        own, seconds = self.ours.total([stage]), self.peers[peer].seconds[stage]
        times = (each.seconds[stage] for each in self.peers.values())
        loses = any(each.value < own and not each.over for each in times)
        must, goal = self.workload.targets.get(stage, (None, None))
        return Lead(stage, peer, seconds.value / own, seconds.over, loses, must, goal)

    def is_lean(self, peer: str) -> bool:
        """Whether we took no more memory than `peer`, as far as that is known."""
        return self.peers[peer].stopped or self.ours.peak_bytes <= self.peers[peer].peak_bytes

    def score(self, result: Result) -> float | None:
        answer = result.answer
        return None if answer is None else self.workload.quality.score(self.data, answer)

    def trailing(self) -> tuple[float, str]:
        """By how much our quality trails that of the best peer, and which that is."""
        assert self.ours.answer is not None
        return max(
            (self.workload.quality.trails(self.data, self.ours.answer, peer.answer), name)
            for name, peer in self.peers.items()
            if peer.answer is not None
        )


def run(heat: Heat, setup: Setup) -> Outcome:
    workload, data = heat.workload, heat.load(setup.data_folder)
    with TemporaryDirectory() as scratch:
        job = workload.job(data, Path(scratch))
        ours = setup.learnable.race(job)
        if workload.close_peers:
            peers = {name: setup.peers.run(name, job) for name in workload.close_peers}
        else:
            peers = dict(setup.peers.race(job, data, "predict" in workload.targets))
    race = Race(workload, data, ours, {name: it for name, it in peers.items() if not it.failed})
    leads = [race.lead(stage) for stage in job.stages]
    behind, best = race.trailing()
    good_enough = behind <= workload.slack
    work = workload.floor(floors.Run(data, workload.settings, ours))
    floor = work.seconds(setup.machine, job.single_precision)
    share = floor / ours.total(workload.targets)

    name = f"`{heat.name}`"
    scores = ", ".join(figure(race.score(each) or 0, digits=5) for each in (ours, peers[best]))
    quality = marked(f"{workload.quality.name} {scores}", good_enough)
    tables = {
        "Times": [_times(name, race, lead, quality) for lead in leads],
        "Every peer": [{"Workload": name, "Times, and peak MB": _field(peers)}],
        "Floors": [
            {
                "Workload": name,
                "Floor": duration(Seconds(floor)),
                "Our share": f"{figure(100 * share)}%",
                "Counted": work.formula,
                "Caveat": work.caveat,
            }
        ],
    }
    figures = {
        "leads": [asdict(lead) for lead in leads],
        "quality": {"name": workload.quality.name, "behind": behind, "slack": workload.slack},
        "floor": {**asdict(work), "seconds": floor, "share": share},
        "contestants": {
            name: {
                "seconds": {stage: asdict(seconds) for stage, seconds in it.seconds.items()},
                "peak_bytes": it.peak_bytes,
                "quality": race.score(it),
                "failed": it.failed,
            }
            for name, it in ({"learnable": ours} | peers).items()
        },
    }
    met = good_enough and race.is_lean(leads[0].peer) and all(lead.met for lead in leads)
    return Outcome(met, tables, figures)


def summarise(raced: dict[str, Outcome]) -> Outcome:
    """A workload's figure is the lower of its ratios. This has the row of each such figure."""
    stages: dict[tuple[str, Stage], list[tuple[float, str, Row]]] = {}
    for name, outcome in raced.items():
        workload, _, sort = name.partition("/")
        leads, rows = outcome.figures.get("leads", []), outcome.tables.get("Times", [])
        for lead, row in zip(leads, rows, strict=True):
            stages.setdefault((workload, lead["stage"]), []).append((lead["ratio"], sort, row))
    lowest = []
    for each in stages.values():
        (*_, worse), *better = sorted(each)
        lowest.append(worse | {"On its better data": "".join(row["Ratio"] for *_, row in better)})
    return Outcome(True, {"Lower ratios": lowest} if lowest else {}, {})


def _times(name: str, race: Race, lead: Lead, quality: str) -> Row:
    peer, first = race.peers[lead.peer], lead.stage != "predict"
    ratio = f"{'over ' * lead.at_least}{figure(lead.ratio)}"
    peaks = marked(f"{_peak(race.ours)}, {_peak(peer)}", race.is_lean(lead.peer))
    return {
        "Workload": name + f" {lead.stage}" * (lead.stage != "all"),
        "Ours": duration(race.ours.seconds[lead.stage]),
        "Fastest peer": f"{lead.peer} {duration(peer.seconds[lead.stage])}",
        "Ratio": marked(ratio, lead.met and not lead.loses),
        "Must, Goal": f"{lead.must}, {lead.goal}" if lead.must else "",
        "Peak MB, ours and its": peaks * first,
        "Quality, ours and the best peer's": quality * first,
    }


def _peak(result: Result) -> str:
    return "over " * result.stopped + megabytes(result.peak_bytes)


def _field(peers: dict[str, Result]) -> str:
    return "; ".join(
        f"{name} {'failed in ' * it.failed}{', '.join(map(duration, it.seconds.values()))}"
        f" ({_peak(it)})"
        for name, it in peers.items()
    )
