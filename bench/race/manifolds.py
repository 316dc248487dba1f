"""The race on embeddings and spectral clustering."""

import time
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType

import numpy as np
from sklearn.datasets import make_moons, make_swiss_roll
from sklearn.metrics import adjusted_rand_score

from race import datasets
from race.contest import Contest, Result, saved, summarise
from race.datasets import Array
from race.ours import Learnable
from race.timing import THREADS


def _ours(
    learnable: Learnable, command: str, method: str, path: Path, **settings: float | str
) -> tuple[float, Array]:
    out = path.with_name("found.csv")
    summary = summarise(learnable, command, method, path, "--out", out, **settings)
    return summary["fit_seconds"], np.loadtxt(out, delimiter=",", skiprows=1)


def _theirs(fit: Callable[[Array], Array], path: Path) -> tuple[float, Array]:
    rows, start = np.load(path), time.perf_counter()
    with warnings.catch_warnings():
        # Two moons may well be two components.
        warnings.filterwarnings("ignore", "Graph is not fully connected")
        found = fit(rows)
    return time.perf_counter() - start, found


def _images(scratch: Path, folder: Path) -> Path:
    return saved(scratch, datasets.images(folder).train[:8000])


def _variance_lost(seconds: float, scores: Array) -> Result:
    """As a logarithm, so that a difference is a share."""
    return seconds, -float(np.log(scores.astype(np.float64).var(axis=0).sum()))


def _our_kernel_pca(learnable: Learnable, path: Path) -> Result:
    found = _ours(learnable, "embed", "kernel-pca", path, kernel="rbf", gamma=0.02, n_components=10)
    return _variance_lost(*found)


def _their_kernel_pca(decomposition: ModuleType, path: Path) -> Result:
    model = decomposition.KernelPCA(10, kernel="rbf", gamma=0.02, eigen_solver="arpack")
    return _variance_lost(*_theirs(model.fit_transform, path))


@cache
def _roll(rows: int) -> tuple[Array, Array]:
    points, angles = make_swiss_roll(rows, noise=0.05, random_state=0)
    return points, angles


def _small_roll(scratch: Path, _: Path) -> Path:
    return saved(scratch, _roll(8000)[0])


def _large_roll(scratch: Path, _: Path) -> Path:
    return saved(scratch, _roll(50_000)[0])


def _angle_missed(seconds: float, points: Array) -> Result:
    angles = _roll(len(points))[1]
    return seconds, 1 - max(abs(float(np.corrcoef(axis, angles)[0, 1])) for axis in points.T)


def _our_isomap(learnable: Learnable, path: Path) -> Result:
    return _angle_missed(*_ours(learnable, "embed", "isomap", path, n_neighbors=12))


def _their_isomap(manifold: ModuleType, path: Path) -> Result:
    model = manifold.Isomap(n_neighbors=12, n_jobs=THREADS)
    return _angle_missed(*_theirs(model.fit_transform, path))


def _our_lle(learnable: Learnable, path: Path) -> Result:
    return _angle_missed(*_ours(learnable, "embed", "lle", path, n_neighbors=12))


def _their_lle(manifold: ModuleType, path: Path) -> Result:
    model = manifold.LocallyLinearEmbedding(n_neighbors=12, n_jobs=THREADS, random_state=0)
    return _angle_missed(*_theirs(model.fit_transform, path))


@cache
def _moons() -> tuple[Array, Array]:
    points, sides = make_moons(50_000, noise=0.06, random_state=0)
    return points, sides


def _write_moons(scratch: Path, _: Path) -> Path:
    return saved(scratch, _moons()[0])


def _sides_missed(seconds: float, clusters: Array) -> Result:
    return seconds, 1 - float(adjusted_rand_score(_moons()[1], clusters.astype(int)))


def _our_spectral(learnable: Learnable, path: Path) -> Result:
    found = _ours(learnable, "cluster", "spectral", path, n_clusters=2, n_neighbors=10)
    return _sides_missed(*found)


def _their_spectral(cluster: ModuleType, path: Path) -> Result:
    model = cluster.SpectralClustering(
        2, affinity="nearest_neighbors", n_neighbors=10, n_jobs=THREADS, random_state=0
    )
    return _sides_missed(*_theirs(model.fit_predict, path))


CONTESTS = [
    Contest(
        "kernel-pca",
        _images,
        _our_kernel_pca,
        _their_kernel_pca,
        {"scikit-learn": "sklearn.decomposition"},
        must=1.5,
        loss="-ln variance",
        allowance=0.001,
    ),
    Contest(
        "isomap",
        _small_roll,
        _our_isomap,
        _their_isomap,
        {"scikit-learn": "sklearn.manifold"},
        must=3,
        loss="1 - correlation with the angle",
        allowance=0.005,
    ),
    Contest(
        "lle",
        _large_roll,
        _our_lle,
        _their_lle,
        {"scikit-learn": "sklearn.manifold"},
        must=3,
        loss="1 - correlation with the angle",
        allowance=0.005,
    ),
    Contest(
        "spectral",
        _write_moons,
        _our_spectral,
        _their_spectral,
        {"scikit-learn": "sklearn.cluster"},
        must=2,
        loss="1 - adjusted Rand index",
        allowance=0.01,
    ),
]
