"""What the machine is, and how fast it multiplies matrices and reads memory."""

import json
import os
import platform
import re
import sys
import timeit
import tomllib
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import numpy as np

from race import process
from race.job import THREADS, Array

PYTHON_PEERS = {
    "scikit-learn": "scikit-learn",
    "scikit-learn-intelex": "oneDAL",
    "lightgbm": "LightGBM",
    "xgboost": "XGBoost",
    "xgboost-cpu": "XGBoost",
    "catboost": "CatBoost",
    "onnxruntime": "ONNX Runtime",
    "tl2cgen": "tl2cgen",
    "lleaves": "lleaves",
    "ydf": "YDF",
    "skglm": "skglm",
    "celer": "celer",
    "glum": "glum",
    "isotree": "isotree",
    "fast-hdbscan": "fast_hdbscan",
    "fastcluster": "fastcluster",
    "opentsne": "openTSNE",
    "umap-learn": "umap-learn",
    "pyagrum": "pyAgrum",
    "hmmlearn": "hmmlearn",
    "cma": "pycma",
    "pandas": "pandas",
    "polars": "Polars",
}


@dataclass(frozen=True)
class Machine:
    processor: str
    cores: int | None
    memory_bytes: int
    peers: list[str]
    # Each for a second, on the race's threads.
    f32_flops: float
    f64_flops: float
    bytes_read: float

    @staticmethod
    def measure() -> "Machine":
        rates = process.run([sys.executable, "-m", "race.machine"], THREADS).output
        memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
        return Machine(_processor(), os.cpu_count(), memory, _peers(), *json.loads(rates))

    def __str__(self) -> str:
        return (
            f"{self.processor}, {self.cores} cores, {self.memory_bytes / 1e9:.0f} GB. "
            f"{THREADS} threads multiply matrices at {self.f32_flops / 1e9:.0f} GFLOP/s in `f32` "
            f"and {self.f64_flops / 1e9:.0f} in `f64`, and read memory at "
            f"{self.bytes_read / 1e9:.0f} GB/s. Peers: {', '.join(self.peers)}."
        )


def _processor() -> str:
    path = Path("/proc/cpuinfo")
    text = path.read_text() if path.exists() else ""
    name = re.search(r"model name\s*: (.*)", text)
    vectors = "AVX-512" if "avx512f" in text else "AVX2" if "avx2" in text else platform.machine()
    return f"{name[1] if name else platform.processor()} ({vectors})"


def _peers() -> list[str]:
    installed = {
        each.name.lower().replace("_", "-"): each.version for each in metadata.distributions()
    }
    python = [f"{name} {installed[it]}" for it, name in PYTHON_PEERS.items() if it in installed]
    locked = tomllib.loads((Path(__file__).parents[1] / "peers/Cargo.lock").read_text())["package"]
    rust = [
        f"{name} {' and '.join(it['version'] for it in locked if it['name'] == name)}"
        for name in ["linfa", "smartcore"]
    ]
    return python + rust


def _product_seconds(left: Array, right: Array) -> float:
    return min(timeit.repeat(lambda: left @ right, number=1, repeat=7))


def _rates() -> list[float]:
    side = 2304
    squares = (np.ones((side, side), kind) for kind in (np.float32, np.float64))
    flops = [2 * side**3 / _product_seconds(each, each.copy()) for each in squares]
    # A gibibyte is far more than any cache holds.
    large = np.ones((1 << 15, 1 << 12))
    return [*flops, large.nbytes / _product_seconds(large, large[0])]


if __name__ == "__main__":
    print(json.dumps(_rates()))
