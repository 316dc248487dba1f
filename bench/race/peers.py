"""The other side. Each peer runs in a process of its own, so that no thread pool lingers."""

import importlib
import importlib.util
import multiprocessing
import os
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

import numpy as np
from threadpoolctl import threadpool_limits

from race.datasets import Array
from race.timing import THREADS, Timing, best_of_three
from race.workloads import Settings, Workload


@dataclass(frozen=True)
class Peer:
    module: str
    name: str
    # The settings that it names otherwise. It is not given those that map to None.
    renamed: dict[str, str | None] = field(default_factory=dict)
    # What it needs besides, to do the same work in silence.
    extra: Settings = field(default_factory=dict)


def both(module: str, name: str, renamed: dict[str, str | None]) -> dict[str, Peer]:
    packages = {"scikit-learn": "sklearn", "oneDAL": "sklearnex"}
    return {peer: Peer(f"{package}.{module}", name, renamed) for peer, package in packages.items()}


# The peers of each of our models.
PEERS = {
    "svm": both("svm", "SVC", {"c": "C", "cache_mb": "cache_size"}),
    "forest": both("ensemble", "RandomForestClassifier", {}),
    "adaboost": {"scikit-learn": Peer("sklearn.ensemble", "AdaBoostClassifier")},
    "gradient-boosting": {
        "scikit-learn": Peer(
            "sklearn.ensemble", "HistGradientBoostingClassifier", {"n_estimators": "max_iter"}
        ),
        "LightGBM": Peer(
            "lightgbm",
            "LGBMClassifier",
            {
                "max_leaf_nodes": "num_leaves",
                "min_samples_leaf": "min_child_samples",
                "l2_regularization": "reg_lambda",
                "early_stopping": None,
            },
            {"verbose": -1},
        ),
    },
    "knn": both("neighbors", "KNeighborsClassifier", {}),
    "logistic": {
        "scikit-learn": Peer(
            "sklearn.linear_model", "LogisticRegression", {"c": "C"}, {"max_iter": 1000}
        )
    },
}


class Estimator(Protocol):
    def fit(self, rows: Array, labels: Array, /) -> object: ...

    def predict(self, rows: Array, /) -> Array: ...


def installed(model: str) -> list[str]:
    packages = {name: peer.module.partition(".")[0] for name, peer in PEERS[model].items()}
    return [name for name, package in packages.items() if importlib.util.find_spec(package)]


def estimator(peer: str, model: str, settings: Settings) -> Estimator:
    it = PEERS[model][peer]
    make = getattr(importlib.import_module(it.module), it.name)
    arguments = {
        name: value for key, value in settings.items() if (name := it.renamed.get(key, key))
    }
    # Logistic regression has deprecated the setting, and takes its threads from BLAS.
    if "n_jobs" in make().get_params() and model != "logistic":
        arguments["n_jobs"] = THREADS
    made: Estimator = make(**arguments, **it.extra)
    return made


def time_peer(peer: str, workload: Workload, folder: Path) -> Timing:
    # Where these are set, they slow a current NumPy and would flatter us.
    for name in ["OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"]:
        os.environ.pop(name, None)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_time_here, peer, workload, folder).result()


def _time_here(peer: str, workload: Workload, folder: Path) -> Timing:
    data = workload.load(folder)

    def run() -> Timing:
        model = estimator(peer, workload.model, workload.settings)
        with threadpool_limits(THREADS):
            start = time.perf_counter()
            model.fit(data.train, data.train_labels)
            fitted = time.perf_counter()
            predicted = model.predict(data.test)
            end = time.perf_counter()
        error = 100 * float(np.mean(predicted != data.test_labels))
        return Timing(fitted - start, end - fitted, error)

    return best_of_three(run)
