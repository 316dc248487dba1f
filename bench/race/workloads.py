"""What is raced, and the ratios that count as done."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from math import log, sqrt
from pathlib import Path
from typing import Literal, NamedTuple

from race import datasets, floors, quality
from race.datasets import IMAGES, TABLES, Data, Source
from race.job import Job, Settings, Stage

ORDERS: dict[str, Callable[[int], float]] = {
    "n": lambda n: n,
    "n log n": lambda n: n * log(n),
    "n√n": lambda n: n * sqrt(n),
    "n²": lambda n: n * n,
    "n² log n": lambda n: n * n * log(n),
    "n³": lambda n: n**3,
}
# In a close race, a run this long is still repeated: or only the faster side would get three tries.
CLOSE_RACE_SECONDS = 20


class Target(NamedTuple):
    """What counts as done, and where we are heading."""

    must: float
    goal: float


@dataclass(frozen=True)
class Cost:
    """How the algorithm's documentation says that it grows with the training rows."""

    time: str = "n"
    memory: str = "n"
    # The time is that of one iteration.
    each_step: bool = False


@dataclass(frozen=True)
class Workload:
    name: str
    data: Source
    # As the `learnable` command names them.
    model: str
    settings: Settings
    # The fastest peer's time over ours, for each stage that is judged.
    targets: dict[Stage, Target]
    quality: quality.Quality
    # By how much our quality may trail any peer's.
    slack: float
    floor: floors.Floor
    # None where there are no rows.
    cost: Cost | None
    # If named, only these are raced, and none is stopped: each may be the best at something.
    close_peers: tuple[str, ...] = ()

    def job(self, data: Data, folder: Path) -> Job:
        stages: list[Stage] = ["all"] if "all" in self.targets else ["fit", "predict"]
        job = data.job(folder, self.model, self.settings, stages)
        return replace(job, short_seconds=CLOSE_RACE_SECONDS) if self.close_peers else job


class Heat(NamedTuple):
    """A workload on one of its two sorts of data."""

    workload: Workload
    sort: Literal["usual", "other"]

    @property
    def name(self) -> str:
        return f"{self.workload.name}/{self.sort}"

    def load(self, folder: Path) -> Data:
        source = self.workload.data
        return source.usual(folder) if self.sort == "usual" else source.other(folder)


def heats(workloads: Iterable[Workload]) -> list[Heat]:
    return [heat for it in workloads for heat in (Heat(it, "usual"), Heat(it, "other"))]


# The kernel cache may come to hold the whole matrix.
SVM_COST = Cost("n²", "n²")
THIRTY_STEPS: Settings = {"n_init": 1, "max_iter": 30, "tol": 0}
BOOSTING: Settings = {
    "learning_rate": 0.1,
    "min_samples_leaf": 20,
    "l2_regularization": 1,
    "max_bins": 255,
    "early_stopping": False,
}
BOOSTING_TARGETS: dict[Stage, Target] = {"fit": Target(1.5, 3), "predict": Target(4, 15)}

WORKLOADS = [
    Workload(
        "svm-images",
        IMAGES,
        "svm",
        {"kernel": "poly", "degree": 4, "gamma": 1 / 64, "coef0": 1, "c": 10, "cache_mb": 2000},
        {"fit": Target(3, 10), "predict": Target(1.2, 3)},
        quality.ERROR,
        slack=0.1,
        floor=floors.svm,
        cost=SVM_COST,
    ),
    Workload(
        "svm-table",
        TABLES,
        "svm",
        {"kernel": "rbf", "gamma": 0.05, "c": 10, "cache_mb": 2000},
        {"fit": Target(5, 15), "predict": Target(5, 15)},
        quality.ERROR,
        slack=0.1,
        floor=floors.svm,
        cost=SVM_COST,
    ),
    Workload(
        "svm-binary",
        Source(datasets.a9a, datasets.halves_of_fashion),
        "svm",
        {"kernel": "rbf", "gamma": 0.05, "c": 1, "cache_mb": 2000},
        {"fit": Target(5, 15), "predict": Target(5, 15)},
        quality.ERROR,
        slack=0.1,
        floor=floors.svm,
        cost=SVM_COST,
    ),
    Workload(
        "forest-table",
        TABLES,
        "forest",
        {"n_estimators": 100},
        {"fit": Target(1.5, 3), "predict": Target(3, 10)},
        quality.ERROR,
        slack=0.5,
        floor=floors.forest,
        cost=Cost("n log n"),
    ),
    Workload(
        "forest-images",
        IMAGES,
        "forest",
        {"n_estimators": 100},
        {"fit": Target(3, 10), "predict": Target(3, 10)},
        quality.ERROR,
        slack=0.5,
        floor=floors.forest,
        cost=Cost("n log n"),
    ),
    Workload(
        "adaboost",
        IMAGES.then(datasets.threes_and_eights),
        "adaboost",
        {"n_estimators": 200},
        {"fit": Target(25, 100), "predict": Target(2, 10)},
        quality.ERROR,
        slack=0.5,
        floor=floors.stumps,
        cost=Cost("n log n"),
    ),
    Workload(
        "gradient-boosting",
        TABLES,
        "gradient-boosting",
        {"n_estimators": 100, "max_leaf_nodes": 31, **BOOSTING},
        BOOSTING_TARGETS,
        quality.ERROR,
        slack=0.5,
        floor=floors.boosting,
        cost=Cost(),
        close_peers=("LightGBM", "XGBoost", "scikit-learn"),
    ),
    Workload(
        "boosting-mixed",
        Source(
            datasets.flights(260_000, 0), datasets.flights(150_000, 1, "sched_arr_time", "flight")
        ),
        "gradient-boosting",
        {"n_estimators": 300, "max_leaf_nodes": 63, **BOOSTING},
        BOOSTING_TARGETS,
        quality.ERROR,
        slack=0.2,
        floor=floors.boosting,
        cost=Cost(),
        close_peers=("LightGBM", "XGBoost"),
    ),
    Workload(
        "boosting-tall",
        Source(
            datasets.clustered_classes(1_000_000, 28, seed=0),
            datasets.clustered_classes(500_000, 40, seed=1),
        ),
        "gradient-boosting",
        {"n_estimators": 100, "max_leaf_nodes": 63, **BOOSTING},
        BOOSTING_TARGETS,
        quality.ERROR,
        slack=0.2,
        floor=floors.boosting,
        cost=Cost(),
        close_peers=("LightGBM", "XGBoost"),
    ),
    Workload(
        "knn",
        IMAGES,
        "knn",
        {"n_neighbors": 3},
        {"all": Target(2, 6)},
        quality.ERROR,
        slack=0.1,
        floor=floors.knn,
        cost=Cost(),
    ),
    Workload(
        "logistic",
        IMAGES,
        "logistic",
        {"c": 0.1},
        {"fit": Target(3, 20), "predict": Target(1, 2)},
        quality.ERROR,
        slack=0.2,
        floor=floors.logistic,
        cost=Cost(each_step=True),
    ),
    Workload(
        "kmeans",
        IMAGES.then(lambda images: Data.untested(images.train)),
        "kmeans",
        {"n_clusters": 50, **THIRTY_STEPS},
        {"all": Target(2, 6)},
        quality.INERTIA,
        slack=0.01,
        floor=floors.kmeans,
        cost=Cost(each_step=True),
    ),
    Workload(
        "gmm",
        Source(datasets.blobs(200_000, 16, seed=0), datasets.blobs(60_000, 24, seed=1)),
        "gmm",
        {"n_clusters": 10, **THIRTY_STEPS},
        {"all": Target(10, 30)},
        quality.INERTIA,
        slack=0.05,
        floor=floors.gmm,
        cost=Cost(each_step=True),
    ),
    Workload(
        "kernel-pca",
        IMAGES.then(lambda images: Data.untested(images.train[:8000])),
        "kernel-pca",
        {"kernel": "rbf", "gamma": 0.02, "n_components": 10},
        {"all": Target(2.5, 8)},
        quality.VARIANCE,
        slack=0.001,
        floor=floors.kernel_pca,
        cost=Cost("n²", "n²"),
    ),
    Workload(
        "isomap",
        Source(datasets.roll(8000, seed=0), datasets.roll(5000, seed=1)),
        "isomap",
        {"n_neighbors": 12},
        {"all": Target(10, 30)},
        quality.CORRELATION,
        slack=0.005,
        floor=floors.isomap,
        cost=Cost("n² log n", "n²"),
    ),
    Workload(
        "lle",
        Source(datasets.roll(50_000, seed=0), datasets.roll(30_000, seed=1)),
        "lle",
        {"n_neighbors": 12},
        {"all": Target(8, 20)},
        quality.CORRELATION,
        slack=0.005,
        floor=floors.lle,
        cost=Cost("n√n", "n log n"),
    ),
    Workload(
        "spectral",
        Source(datasets.moons(50_000, seed=0), datasets.moons(80_000, seed=1)),
        "spectral",
        {"n_clusters": 2, "n_neighbors": 10},
        {"all": Target(2, 6)},
        quality.RAND_INDEX,
        slack=0.01,
        floor=floors.spectral,
        cost=Cost("n√n", "n log n"),
    ),
    Workload(
        "extra-trees",
        Source(
            datasets.clustered_classes(100_000, 28, seed=0),
            datasets.clustered_classes(150_000, 40, seed=1),
        ),
        "extra-trees",
        {"n_estimators": 100},
        {"fit": Target(1.5, 4)},
        quality.ERROR,
        slack=0.5,
        floor=floors.forest,
        cost=Cost("n log n"),
    ),
    Workload(
        "isolation-forest",
        Source(
            datasets.blobs_and_strays(500_000, 10, seed=0),
            datasets.blobs_and_strays(100_000, 40, seed=1),
        ),
        "isolation-forest",
        {"n_estimators": 100, "max_samples": 256},
        {"all": Target(1.5, 4)},
        quality.AUC,
        slack=0.02,
        floor=floors.isolation,
        cost=Cost(),
    ),
    Workload(
        "lasso",
        Source(datasets.few_causes(100_000, 500, seed=0), datasets.few_causes(400_000, 60, seed=1)),
        "lasso",
        {"alpha": 0.005, "tol": 1e-8},
        {"all": Target(1, 2)},
        quality.COEFFICIENTS,
        slack=0.0001,
        floor=floors.few_passes,
        cost=Cost(),
    ),
    Workload(
        "glm",
        Source(
            datasets.few_causes(100_000, 200, seed=0, counts=True),
            datasets.few_causes(1_000_000, 20, seed=1, counts=True),
        ),
        "glm",
        {"family": "poisson", "alpha": 1e-4},
        {"all": Target(1.5, 3)},
        quality.COEFFICIENTS,
        slack=0.0001,
        floor=floors.few_passes,
        cost=Cost(),
    ),
    Workload(
        "gaussian-process",
        Source(datasets.some_houses(5000, seed=0), datasets.some_houses(3000, seed=1)),
        "gp",
        {"isotropic": True, "n_components": 5000},
        {"fit": Target(3, 10)},
        quality.RMSE,
        slack=0.002,
        floor=floors.gaussian_process,
        cost=Cost("n³", "n²"),
    ),
    Workload(
        "hdbscan",
        Source(datasets.tight_blobs(100_000, 5, seed=0), datasets.tight_blobs(200_000, 2, seed=1)),
        "hdbscan",
        {"min_cluster_size": 100},
        {"all": Target(1.2, 3)},
        quality.SAME_CLUSTERS,
        slack=0.01,
        floor=floors.density,
        cost=Cost("n√n"),
    ),
    Workload(
        "dbscan",
        Source(datasets.tight_blobs(100_000, 5, seed=0), datasets.tight_blobs(100_000, 3, seed=1)),
        "dbscan",
        {"eps": 0.5, "min_samples": 5},
        {"all": Target(1.2, 3)},
        quality.SAME_CLUSTERS,
        slack=0.01,
        floor=floors.density,
        cost=Cost("n√n"),
    ),
    Workload(
        "agglomerative",
        Source(datasets.blobs(30_000, 10, seed=0), datasets.blobs(15_000, 50, seed=1)),
        "agglomerative",
        {"n_clusters": 10, "linkage": "ward"},
        {"all": Target(1.2, 3)},
        quality.SAME_CLUSTERS,
        slack=0.01,
        floor=floors.merges,
        cost=Cost("n²"),
    ),
    Workload(
        "tsne",
        IMAGES.then(lambda images: Data.untested(images.train)),
        "tsne",
        {"perplexity": 30, "max_iter": 750},
        {"all": Target(2, 5)},
        quality.TRUSTWORTHINESS,
        slack=0.005,
        floor=floors.tsne,
        cost=Cost("n√n"),
    ),
    Workload(
        "umap",
        IMAGES.then(lambda images: Data.untested(images.train)),
        "umap",
        {"n_neighbors": 15},
        {"all": Target(2, 5)},
        quality.TRUSTWORTHINESS,
        slack=0.005,
        floor=floors.umap,
        cost=Cost("n√n"),
    ),
    Workload(
        "structure",
        Source(
            datasets.drawn_from("alarm.bif", 100_000), datasets.drawn_from("insurance.bif", 100_000)
        ),
        "structure",
        {},
        {"all": Target(2, 10)},
        quality.SKELETON,
        slack=0,
        floor=floors.structure,
        cost=Cost(),
        close_peers=("pyAgrum's MIIC", "pyAgrum's tabu"),
    ),
    Workload(
        "network",
        Source(datasets.network("munin1.bif"), datasets.network("mildew.bif.gz")),
        "network",
        {},
        {"all": Target(5, 20)},
        quality.MARGINALS,
        slack=1e-6,
        floor=floors.network,
        cost=None,
    ),
    Workload(
        "baum-welch",
        Source(datasets.symbols(200_000, 30, seed=0), datasets.symbols(120_000, 50, seed=1)),
        "hmm",
        {"n_states": 16, "max_iter": 10, "tol": 0},
        {"all": Target(6, 20)},
        quality.NATS,
        slack=0.15,
        floor=floors.baum_welch,
        cost=Cost(each_step=True),
    ),
    Workload(
        "mlp",
        IMAGES,
        "mlp",
        {
            "hidden": [100],
            "epochs": 10,
            "batch_size": 200,
            "learning_rate": 0.001,
            "early_stopping": False,
        },
        {"fit": Target(2, 6)},
        quality.ERROR,
        slack=0.8,
        floor=floors.mlp,
        cost=Cost(),
    ),
    Workload(
        "cma-es",
        Source(datasets.origin(40), datasets.origin(25)),
        "cma-es",
        {"function": "rosenbrock"},
        {"all": Target(10, 30)},
        quality.EVALUATIONS,
        slack=0.15,
        floor=floors.cma_es,
        cost=None,
    ),
]
