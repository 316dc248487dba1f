"""What is raced, and the ratios that count as done."""

from dataclasses import dataclass

from race import datasets
from race.timing import Stage

Settings = dict[str, str | int | float]


@dataclass(frozen=True)
class Workload:
    name: str
    load: datasets.Loader
    # As `learnable fit` names them.
    model: str
    settings: Settings
    # The least ratio of the fastest peer's time to ours, for each stage that is judged.
    must: dict[Stage, float]
    # By how many points our test error may exceed the best peer's.
    allowance: float


WORKLOADS = [
    Workload(
        "svm-images",
        datasets.images,
        "svm",
        {"kernel": "poly", "degree": 4, "gamma": 1 / 64, "coef0": 1, "c": 10, "cache_mb": 2000},
        must={"fit": 5, "predict": 2},
        allowance=0.1,
    ),
    Workload(
        "svm-table",
        datasets.letter,
        "svm",
        {"kernel": "rbf", "gamma": 0.05, "c": 10, "cache_mb": 2000},
        must={"fit": 4, "predict": 4},
        allowance=0.1,
    ),
    Workload(
        "svm-binary",
        datasets.a9a,
        "svm",
        {"kernel": "rbf", "gamma": 0.05, "c": 1, "cache_mb": 2000},
        must={"fit": 2, "predict": 1.1},
        allowance=0.1,
    ),
    Workload("forest-table", datasets.letter, "forest", {}, must={"fit": 1.5}, allowance=0.5),
    Workload("forest-images", datasets.images, "forest", {}, must={"fit": 4}, allowance=0.5),
    Workload(
        "adaboost",
        datasets.threes_and_eights,
        "adaboost",
        {"n_estimators": 200},
        must={"fit": 25},
        allowance=0.5,
    ),
    Workload(
        "gradient-boosting",
        datasets.letter,
        "gradient-boosting",
        {
            "n_estimators": 100,
            "max_leaf_nodes": 31,
            "learning_rate": 0.1,
            "min_samples_leaf": 20,
            "l2_regularization": 1,
            "early_stopping": False,
        },
        must={"fit": 1.2},
        allowance=0.5,
    ),
    Workload("knn", datasets.images, "knn", {"n_neighbors": 3}, must={"both": 1.5}, allowance=0.1),
    Workload("logistic", datasets.images, "logistic", {"c": 0.1}, must={"fit": 2}, allowance=0.2),
]
