"""What is raced, and the ratios that count as done."""

from dataclasses import dataclass

from race import datasets

Settings = dict[str, str | int | float]


@dataclass(frozen=True)
class Workload:
    name: str
    load: datasets.Loader
    # As `learnable fit` names them.
    model: str
    settings: Settings
    # The least ratio of the fastest peer's time to ours: to fit, and to predict.
    must: tuple[float, float]
    # By how many points our test error may exceed the best peer's.
    allowance: float


WORKLOADS = [
    Workload(
        "svm-images",
        datasets.images,
        "svm",
        {"kernel": "poly", "degree": 4, "gamma": 1 / 64, "coef0": 1, "c": 10, "cache_mb": 2000},
        must=(5, 2),
        allowance=0.1,
    ),
    Workload(
        "svm-table",
        datasets.letter,
        "svm",
        {"kernel": "rbf", "gamma": 0.05, "c": 10, "cache_mb": 2000},
        must=(4, 4),
        allowance=0.1,
    ),
    Workload(
        "svm-binary",
        datasets.a9a,
        "svm",
        {"kernel": "rbf", "gamma": 0.05, "c": 1, "cache_mb": 2000},
        must=(2, 1.1),
        allowance=0.1,
    ),
]
