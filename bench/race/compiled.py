"""Our prediction beside that of compiled trees, whose compiling and loading are on no clock."""

import hashlib
import json
import sys
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx

from race import process
from race.compiled_peers import COMPILERS, FITTED_ANSWER, FITTED_BY
from race.datasets import Data
from race.job import Array, Job, Seconds
from race.ours import Learnable
from race.process import Failure
from race.report import Outcome, Row, Setup, duration, figure, marked
from race.speed import Lead
from race.workloads import WORKLOADS, Heat, Target, Workload

RACED = [it for it in WORKLOADS if it.model in FITTED_BY]
TARGET = Target(1, 2)
# Rounding to `f32`, and tied votes, may change this share of a compiled model's classes.
MOST_CHANGED = 0.005


@dataclass(frozen=True)
class Preparation:
    seconds: float
    # None if it was stopped.
    nodes: int | None


@dataclass(frozen=True)
class Contestant:
    nodes: int
    seconds: float
    error: float
    prepare_seconds: float | None = None
    load_seconds: float | None = None


def race(heat: Heat, setup: Setup) -> Outcome:
    workload, data = heat.workload, heat.load(setup.data_folder)
    with TemporaryDirectory() as scratch:
        job = workload.job(data, Path(scratch))
        store = _store(workload, data, setup)
        if not (store / FITTED_ANSWER).exists():
            process.run(_step("fit", "", job, store), job.threads)
        names = [
            name for name, it in COMPILERS.items() if it.takes_forests or job.model != "forest"
        ]
        prepared = {name: _prepare(name, job, store, setup.prepare_seconds) for name in names}
        # All are timed after the compiling, so that they meet the same machine.
        ours = _ours(setup.learnable, job)
        peers = {name: _peer(name, it, job, store, data) for name, it in prepared.items()}
    fitted_error = _error(np.load(store / FITTED_ANSWER), data)
    return _outcome(heat, ours, peers, fitted_error)


def _store(workload: Workload, data: Data, setup: Setup) -> Path:
    """The folder for the peers' models of these rows and settings, on this machine."""
    digest = hashlib.sha256(repr((workload.settings, setup.machine.processor)).encode())
    digest.update(repr(setup.machine.peers).encode())
    for array in (data.train, data.train_labels, data.test):
        digest.update(np.ascontiguousarray(array).data)
    store = setup.out / "compiled-peers" / f"{workload.name}-{digest.hexdigest()[:12]}"
    store.mkdir(parents=True, exist_ok=True)
    return store


def _step(step: str, peer: str, job: Job, store: Path) -> list[object]:
    fields = asdict(job) | {"step": step, "peer": peer, "store": store}
    return [sys.executable, "-m", "race.compiled_peers", json.dumps(fields, default=str)]


def _prepare(peer: str, job: Job, store: Path, limit: float) -> Preparation:
    """One that was stopped is only tried again with a longer `limit`."""
    record = store / f"{peer}.json"
    if record.exists():
        earlier = Preparation(**json.loads(record.read_text()))
        if earlier.nodes is not None or earlier.seconds >= limit:
            return earlier
    print(f"Preparing {peer}, for at most {limit:g} s", file=sys.stderr)
    start = time.perf_counter()
    output = process.run_within(_step("prepare", peer, job, store), job.threads, limit)
    if output is None:
        done = Preparation(limit, None)
    else:
        done = Preparation(time.perf_counter() - start, int(output.split()[-1]))
    record.write_text(json.dumps(asdict(done)))
    return done


def _ours(learnable: Learnable, job: Job) -> Contestant:
    model, exported = job.folder / "ours.model", job.folder / "ours.onnx"
    tests = [learnable.fit(job, *saving)[0]["test"] for saving in (["--out", model], [], [])]
    # The exported graph lists every node.
    process.run([learnable.program, "export", model, "--out", exported], job.threads)
    seconds = min(test["predict_seconds"] for test in tests)
    return Contestant(_count_nodes(onnx.load(exported).graph), seconds, 100 * tests[0]["error"])


def _count_nodes(graph: onnx.GraphProto) -> int:
    attributes = [it for node in graph.node for it in node.attribute]
    own = sum(len(it.ints) for it in attributes if it.name == "nodes_nodeids")
    return own + sum(_count_nodes(it.g) for it in attributes if it.HasField("g"))


def _peer(name: str, prepared: Preparation, job: Job, store: Path, data: Data) -> Contestant | str:
    """Its result, or why it has none."""
    fits_its_own = COMPILERS[name].fits_its_own
    if prepared.nodes is None:
        return f"not {'fitted' if fits_its_own else 'compiled'} in {prepared.seconds:g} s"
    output = process.run(_step("predict", name, job, store), job.threads).output
    seconds, answer = json.loads(output.splitlines()[-1]), np.load(job.folder / "answer.npy")
    changed = float(np.mean(answer != np.load(store / FITTED_ANSWER)))
    if changed > MOST_CHANGED and not fits_its_own:
        return f"changed {figure(100 * changed)}% of its model's classes"
    error = _error(answer, data)
    return Contestant(prepared.nodes, seconds["predict"], error, prepared.seconds, seconds["load"])


def _error(answer: Array, data: Data) -> float:
    return 100 * float(np.mean(answer != data.test_labels))


def _outcome(
    heat: Heat, ours: Contestant, peers: dict[str, Contestant | str], fitted_error: float
) -> Outcome:
    finished = {name: it for name, it in peers.items() if isinstance(it, Contestant)}
    if not finished:
        raise Failure(f"no peer of {heat.name} has a result: {peers}")
    fastest = min(finished, key=lambda name: finished[name].seconds)
    peer = finished[fastest]
    lead = Lead(
        "predict", fastest, peer.seconds / ours.seconds, False, peer.seconds < ours.seconds, *TARGET
    )
    good_enough = ours.error - fitted_error <= heat.workload.slack
    errors = f"{figure(ours.error, 4)}, {figure(fitted_error, 4)}"
    times = {
        "Workload": f"`{heat.name}`",
        "Ours": duration(Seconds(ours.seconds)),
        "Fastest peer": f"{fastest} {duration(Seconds(peer.seconds))}",
        "Ratio": marked(figure(lead.ratio), lead.met),
        "Must, Goal": f"{TARGET.must}, {TARGET.goal}",
        "Nodes, ours and its": f"{ours.nodes:,}; {peer.nodes:,}",
        "Error %, ours and the compiled model's": marked(errors, good_enough),
    }
    contestants: dict[str, Contestant | str] = {"learnable": ours} | peers
    tables = {
        "Times": [times],
        "Every predictor": [_row(heat, name, it) for name, it in contestants.items()],
    }
    figures = {
        "leads": [asdict(lead)],
        "quality": {"behind": ours.error - fitted_error, "slack": heat.workload.slack},
        "contestants": {
            name: it if isinstance(it, str) else asdict(it) for name, it in contestants.items()
        },
    }
    return Outcome(good_enough and lead.met, tables, figures)


def _row(heat: Heat, name: str, result: Contestant | str) -> Row:
    if isinstance(result, str):
        cells = [result, "", "", "", ""]
    else:
        spent = result.seconds, result.prepare_seconds, result.load_seconds
        cells = ["" if it is None else duration(Seconds(it)) for it in spent]
        cells += [f"{result.nodes:,}", figure(result.error, 4)]
    headings = ["Workload", "Predictor", "Predicting", "Preparing", "Loading", "Nodes", "Error %"]
    return dict(zip(headings, [f"`{heat.name}`", name, *cells], strict=True))
