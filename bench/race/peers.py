"""The other side. Each peer runs in a process of its own, so that no thread pool lingers."""

import importlib
import importlib.util
import multiprocessing
import os
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Protocol

import numpy as np
from threadpoolctl import threadpool_limits

from race.datasets import Array
from race.timing import THREADS, Timing, best_of_three
from race.workloads import Settings, Workload

PACKAGES = {"scikit-learn": "sklearn", "oneDAL": "sklearnex"}

# For each of our models: the peers' module and class, and the settings that they name otherwise.
ESTIMATORS = {"svm": ("svm", "SVC", {"c": "C", "cache_mb": "cache_size"})}


class Estimator(Protocol):
    def fit(self, rows: Array, labels: Array, /) -> object: ...

    def predict(self, rows: Array, /) -> Array: ...


def installed() -> list[str]:
    return [peer for peer, package in PACKAGES.items() if importlib.util.find_spec(package)]


def estimator(peer: str, model: str, settings: Settings) -> Estimator:
    module, name, renamed = ESTIMATORS[model]
    make = getattr(importlib.import_module(f"{PACKAGES[peer]}.{module}"), name)
    arguments = {renamed.get(key, key): value for key, value in settings.items()}
    if "n_jobs" in make().get_params():
        arguments["n_jobs"] = THREADS
    made: Estimator = make(**arguments)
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
