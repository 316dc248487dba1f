"""The race: each side's times, and the fastest peer's over ours."""

from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from race import peers
from race.ours import Learnable
from race.timing import Timing, best_of_three
from race.workloads import Workload


def race(workload: Workload, learnable: Learnable, folder: Path) -> dict[str, object]:
    print(f"\n{workload.name:<16}{'fit (s)':>10}{'predict (s)':>13}{'error (%)':>11}")
    with TemporaryDirectory() as scratch:
        files = workload.load(folder).write_dense(Path(scratch))
        ours = best_of_three(lambda: learnable.time(workload.model, workload.settings, files))
    _show("learnable", ours)
    others = {}
    for peer in peers.installed():
        others[peer] = peers.time_peer(peer, workload, folder)
        _show(peer, others[peer])

    fit = min(peer.fit_seconds for peer in others.values()) / ours.fit_seconds
    predict = min(peer.predict_seconds for peer in others.values()) / ours.predict_seconds
    behind = ours.error - min(peer.error for peer in others.values())
    met = fit >= workload.must[0] and predict >= workload.must[1] and behind <= workload.allowance
    print(f"  {'ratio':<14}{fit:>10.1f}{predict:>13.1f}{behind:>+11.2f}")
    print(
        f"  {'target':<14}{workload.must[0]:>10.1f}{workload.must[1]:>13.1f}"
        f"{workload.allowance:>+11.2f}  {'met' if met else 'NOT MET'}"
    )
    return {
        "workload": workload.name,
        "timings": {name: asdict(each) for name, each in {"learnable": ours, **others}.items()},
        "fit_ratio": fit,
        "predict_ratio": predict,
        "met": met,
    }


def _show(name: str, timing: Timing) -> None:
    seconds = f"{timing.fit_seconds:>10.3f}{timing.predict_seconds:>13.3f}"
    print(f"  {name:<14}{seconds}{timing.error:>11.2f}", flush=True)
