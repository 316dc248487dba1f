"""The race on models with hidden variables: k-means, mixtures, networks and HMMs."""

import time
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from sklearn.datasets import make_blobs

from race import datasets
from race.contest import Contest, Result, saved, summarise
from race.datasets import Array
from race.ours import Learnable
from race.timing import THREADS


def _log_inertia(rows: Array, labels: Array) -> float:
    """As a logarithm, so that a difference is a share."""
    clusters = (rows[labels == label].astype(np.float64) for label in np.unique(labels))
    return float(np.log(sum(len(each) * each.var(axis=0).sum() for each in clusters)))


def _our_clusters(learnable: Learnable, method: str, path: Path, count: int) -> Result:
    out = path.with_name("clusters.csv")
    arguments = ["cluster", method, path, "--out", out]
    summary = summarise(learnable, *arguments, n_clusters=count, n_init=1, max_iter=30, tol=0)
    return summary["fit_seconds"], _log_inertia(np.load(path), np.loadtxt(out, skiprows=1))


def _their_clusters(make: Callable[..., Any], path: Path, count: int) -> Result:
    rows, start = np.load(path), time.perf_counter()
    labels = make(count, n_init=1, max_iter=30, tol=0, random_state=0).fit_predict(rows)
    return time.perf_counter() - start, _log_inertia(rows, labels)


def _images(scratch: Path, folder: Path) -> Path:
    return saved(scratch, datasets.images(folder).train)


def _our_kmeans(learnable: Learnable, path: Path) -> Result:
    return _our_clusters(learnable, "kmeans", path, 50)


def _their_kmeans(cluster: ModuleType, path: Path) -> Result:
    return _their_clusters(cluster.KMeans, path, 50)


def _blobs(scratch: Path, _: Path) -> Path:
    return saved(scratch, make_blobs(200_000, 16, centers=10, cluster_std=8, random_state=0)[0])


def _our_gmm(learnable: Learnable, path: Path) -> Result:
    return _our_clusters(learnable, "gmm", path, 10)


def _their_gmm(mixture: ModuleType, path: Path) -> Result:
    return _their_clusters(mixture.GaussianMixture, path, 10)


def _munin(_: Path, folder: Path) -> Path:
    return (folder / "networks/munin1.bif").resolve(strict=True)


def _our_network(learnable: Learnable, path: Path) -> Result:
    summary = summarise(learnable, "infer", path)
    chances = [list(marginal.values()) for marginal in summary["marginals"].values()]
    return summary["seconds"], _mean_gini(chances)


def _their_network(gum: ModuleType, path: Path) -> Result:
    gum.setNumberOfThreads(THREADS)
    network, start = gum.loadBN(str(path)), time.perf_counter()
    inference = gum.LazyPropagation(network)
    inference.makeInference()
    chances = [inference.posterior(node).tolist() for node in network.nodes()]
    return time.perf_counter() - start, _mean_gini(chances)


def _mean_gini(marginals: list[list[float]]) -> float:
    return float(np.mean([1 - np.square(marginal).sum() for marginal in marginals]))


def _symbols(scratch: Path, _: Path) -> Path:
    """From a random HMM of 16 states and 30 symbols."""
    random = np.random.default_rng(0)
    transitions, emissions = (random.dirichlet(np.full(size, 0.3), 16) for size in (16, 30))
    state, symbols = 0, []
    for _time in range(200_000):
        state = random.choice(16, p=transitions[state])
        symbols.append(str(random.choice(30, p=emissions[state])))
    (scratch / "symbols.txt").write_text(" ".join(symbols))
    return scratch / "symbols.txt"


def _our_hmm(learnable: Learnable, path: Path) -> Result:
    summary = summarise(learnable, "sequence", "hmm", path, n_states=16, max_iter=10, tol=0)
    return summary["fit_seconds"], -summary["details"]["log_likelihood"] / summary["rows"]


def _their_hmm(hmm: ModuleType, path: Path) -> Result:
    symbols, start = np.loadtxt(path, int)[:, None], time.perf_counter()
    model = hmm.CategoricalHMM(16, n_iter=10, tol=-np.inf, implementation="scaling", random_state=0)
    model.fit(symbols).decode(symbols)
    return time.perf_counter() - start, -model.score(symbols) / len(symbols)


CONTESTS = [
    Contest(
        "kmeans",
        _images,
        _our_kmeans,
        _their_kmeans,
        {"scikit-learn": "sklearn.cluster", "oneDAL": "sklearnex.cluster"},
        must=1.5,
        loss="ln inertia",
        allowance=float(np.log(1.01)),
    ),
    Contest(
        "gmm",
        _blobs,
        _our_gmm,
        _their_gmm,
        {"scikit-learn": "sklearn.mixture"},
        must=5,
        loss="ln inertia",
        allowance=float(np.log(1.05)),
    ),
    Contest(
        "network",
        _munin,
        _our_network,
        _their_network,
        {"pyAgrum": "pyagrum"},
        must=5,
        loss="mean Gini impurity of the marginals",
        allowance=1e-6,
    ),
    Contest(
        "baum-welch",
        _symbols,
        _our_hmm,
        _their_hmm,
        {"hmmlearn": "hmmlearn.hmm"},
        must=4,
        loss="nats a symbol",
        allowance=0.15,
    ),
]
