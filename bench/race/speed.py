"""The race: each side's times, and the fastest peer's over ours."""

from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from race import peers
from race.ours import Learnable
from race.timing import Timing, best_of_three
from race.workloads import Workload


def race(workload: Workload, learnable: Learnable, folder: Path) -> dict[str, object]:
    print(f"\n{workload.name:<18}{'fit (s)':>10}{'predict (s)':>13}{'error (%)':>11}")
    with TemporaryDirectory() as scratch:
        files = workload.load(folder).write_dense(Path(scratch))
        ours = best_of_three(lambda: learnable.time(workload.model, workload.settings, files))
    _show("learnable", ours)
    others = {}
    for peer in peers.installed(workload.model):
        others[peer] = peers.time_peer(peer, workload, folder)
        _show(peer, others[peer])

    ratios = {
        stage: min(peer.seconds(stage) for peer in others.values()) / ours.seconds(stage)
        for stage in workload.must
    }
    behind = ours.error - min(peer.error for peer in others.values())
    met = behind <= workload.allowance and all(ratios[s] >= workload.must[s] for s in ratios)
    verdicts = [f"{s} ratio {ratios[s]:.1f} (at least {workload.must[s]})" for s in ratios]
    verdicts.append(f"error {behind:+.2f} (at most {workload.allowance:+})")
    print(f"  {'met' if met else 'NOT MET'}: {', '.join(verdicts)}")
    return {
        "workload": workload.name,
        "timings": {name: asdict(each) for name, each in {"learnable": ours, **others}.items()},
        "ratios": ratios,
        "met": met,
    }


def _show(name: str, timing: Timing) -> None:
    seconds = f"{timing.fit_seconds:>10.3f}{timing.predict_seconds:>13.3f}"
    print(f"  {name:<16}{seconds}{timing.error:>11.2f}", flush=True)
