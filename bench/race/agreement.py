"""Whether our SVM finds LIBSVM's solution, from dense and from sparse rows."""

from dataclasses import asdict, dataclass
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from race import datasets
from race.datasets import Data
from race.ours import Learnable
from race.workloads import Settings


@dataclass(frozen=True)
class Case:
    """An RBF machine on one data set."""

    name: str
    load: datasets.Loader
    gamma: float
    c: float


CASES = [
    Case("heart_scale", datasets.heart_scale, gamma=1 / 13, c=1),
    Case("wdbc", datasets.wdbc, gamma=1 / 30, c=10),
    Case("letter", datasets.letter, gamma=0.05, c=10),
    Case("a9a", datasets.a9a, gamma=0.05, c=1),
]


@dataclass(frozen=True)
class Solution:
    # Summed over the machines.
    dual_objective: float
    support_vectors: int
    # Test error, in percent.
    error: float

    def agrees_with(self, other: "Solution") -> bool:
        return (
            abs(self.dual_objective / other.dual_objective - 1) <= 1e-4
            and abs(self.support_vectors / other.support_vectors - 1) <= 0.02
            and abs(self.error - other.error) <= 0.1
        )


def compare(case: Case, learnable: Learnable, folder: Path) -> dict[str, object]:
    data = case.load(folder)
    settings: Settings = {"kernel": "rbf", "gamma": case.gamma, "c": case.c}
    solutions = {"LIBSVM": _libsvm(case, data)}
    with TemporaryDirectory() as scratch:
        for form, write in [("dense", data.write_dense), ("sparse", data.write_sparse)]:
            summary = learnable.fit("svm", settings, write(Path(scratch)))
            details, error = summary["details"], 100 * summary["test"]["error"]
            solutions[form] = Solution(details["dual_objective"], details["support_vectors"], error)

    met = all(solution.agrees_with(solutions["LIBSVM"]) for solution in solutions.values())
    print(f"\n{case.name:<16}{'dual objective':>16}{'vectors':>9}{'error (%)':>11}")
    for name, each in solutions.items():
        print(
            f"  {name:<14}{each.dual_objective:>16.5f}{each.support_vectors:>9}{each.error:>11.2f}"
        )
    print("  they agree" if met else "  THEY DIFFER", flush=True)
    return {"case": case.name, **{name: asdict(s) for name, s in solutions.items()}, "met": met}


def _libsvm(case: Case, data: Data) -> Solution:
    model = SVC(gamma=case.gamma, C=case.c, cache_size=2000).fit(data.train, data.train_labels)
    of_class = np.split(np.arange(len(model.support_)), np.cumsum(model.n_support_)[:-1])
    dual = 0.0
    for a, b in combinations(range(len(of_class)), 2):
        # A class's vectors have one row of coefficients for each of the other classes.
        beta = np.append(model.dual_coef_[b - 1, of_class[a]], model.dual_coef_[a, of_class[b]])
        vectors = model.support_vectors_[np.append(of_class[a], of_class[b])]
        dual += np.abs(beta).sum() - beta @ rbf_kernel(vectors, gamma=case.gamma) @ beta / 2
    error = 100 * np.mean(model.predict(data.test) != data.test_labels)
    return Solution(float(dual), len(model.support_), float(error))
