"""Embeddings by distances and by neighbour graphs, and spectral clustering."""

import math
from typing import Any

from learnable._estimators.estimator import Estimator
from learnable._estimators.neighbors import ALGORITHMS, EUCLIDEAN
from learnable._estimators.parameters import (
    RANDOM_STATE,
    VERBOSE,
    Parameter,
    hint,
    only,
    own,
    renaming,
)
from learnable._estimators.tasks import Clusterer, NamedOutput, Transformer, like
from learnable._estimators.training import Array, Training


def graph(is_complete: bool, gamma: Any, n_neighbors: Any) -> dict[str, Any]:
    """The settings of scikit-learn's graphs, where a row is one of its own `n_neighbors`."""
    if is_complete:
        return {"radius": math.inf, "gamma": gamma}
    return {"n_neighbors": max(1, n_neighbors - 1) if n_neighbors > 0 else n_neighbors}


class Embedding(Transformer):
    """Places the training rows as it is fitted, and others later."""

    def fit_transform(self, X: Any, y: Any = None, **fit_params: Any) -> Any:
        """Fits, and gives the coordinates of the rows."""
        return like(X, self.fit(X, y, **fit_params).embedding_.copy())

    def _n_outputs(self) -> int:
        return int(self.embedding_.shape[1])


class _OwnEmbedding(Estimator):
    def fit_transform(self, X: Any, y: Any = None) -> Array:
        """Fits, and gives the coordinates of the rows."""
        coordinates: Array = self.fit(X, y).embedding_.copy()
        return coordinates


class Isomap(Embedding):
    _differences = {
        **EUCLIDEAN,
        "n_neighbors": Parameter(annotation="int | None", convert=renaming({None: 1})),
        "eigen_solver": only("auto", "arpack", "dense"),
        "tol": hint(0, "float"),
        "max_iter": hint(None, "int | None"),
        "path_method": only("auto", "FW", "D"),
        "neighbors_algorithm": ALGORITHMS,
    }

    def _settings(self, given: Training) -> dict[str, Any]:
        if (self.n_neighbors is None) == (self.radius is None):
            raise ValueError("one of `n_neighbors` and `radius` must be given, and the other None")
        return super()._settings(given)


class LocallyLinearEmbedding(Embedding):
    _differences = {
        "method": only("standard"),
        "eigen_solver": only("auto", "arpack", "dense"),
        "tol": hint(1e-6, "float"),
        "max_iter": hint(100, "int"),
        "hessian_tol": only(1e-4, matters=lambda it: it.method != "standard"),
        "modified_tol": only(1e-12, matters=lambda it: it.method != "standard"),
        "neighbors_algorithm": ALGORITHMS,
        "random_state": RANDOM_STATE,
    }


class ClassicalMDS(_OwnEmbedding):
    _positional = ("n_components",)
    _differences = {"metric_params": only(None)}


class TSNE(_OwnEmbedding, NamedOutput):
    """It always takes all of its steps."""

    _positional = ("n_components",)
    _differences = {
        "perplexity": Parameter(
            30.0, "float", "The number of neighbours that a row has in effect."
        ),
        "learning_rate": Parameter("auto", "float | str", convert=renaming({"auto": None})),
        "max_iter": Parameter(1000),
        "n_iter_without_progress": hint(300, "int"),
        "min_grad_norm": hint(1e-7, "float"),
        "metric": only("euclidean", "l2"),
        "metric_params": only(None),
        "init": only("pca"),
        "method": only("barnes_hut"),
        "random_state": RANDOM_STATE,
        "verbose": VERBOSE,
    }

    # `set_output` wraps only a method that the class itself has.
    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Fits, and gives the coordinates of the rows."""
        return super().fit_transform(X, y)


_SPECTRUM = {
    "eigen_solver": only(None, "arpack", "lobpcg", "amg"),
    "eigen_tol": hint("auto", "float | str"),
    "random_state": RANDOM_STATE,
}
_AFFINITY = "'rbf' joins all rows, and 'nearest_neighbors' each to its nearest."


class SpectralEmbedding(_OwnEmbedding):
    _positional = ("n_components",)
    _differences = {
        **_SPECTRUM,
        "affinity": own("nearest_neighbors", "str", _AFFINITY),
        "gamma": own(None, "float | None", "The scale of 'rbf'. By default 1 / features."),
        "n_neighbors": own(None, "int | None", "With the row itself. By default a tenth of all."),
    }

    def _settings(self, given: Training) -> dict[str, Any]:
        self._require("affinity", "nearest_neighbors", "rbf")
        n_rows, width = given.shape
        gamma = 1 / width if self.gamma is None else self.gamma
        count = max(n_rows // 10, 1) if self.n_neighbors is None else self.n_neighbors
        return super()._settings(given) | graph(self.affinity == "rbf", gamma, count)


class SpectralClustering(Clusterer):
    """It takes as many eigenvectors as clusters, and so has no `n_components`."""

    _positional = ("n_clusters",)
    _differences = {
        **_SPECTRUM,
        "affinity": own("rbf", "str", _AFFINITY),
        "gamma": own(1.0, "float", "The scale of 'rbf'."),
        "n_neighbors": own(10, "int", "The number of neighbours, with the row itself."),
        "assign_labels": only("kmeans"),
        "degree": only(3),
        "coef0": only(1),
        "kernel_params": only(None),
        "verbose": VERBOSE,
    }

    def _settings(self, given: Training) -> dict[str, Any]:
        self._require("affinity", "rbf", "nearest_neighbors")
        joined = graph(self.affinity == "rbf", self.gamma, self.n_neighbors)
        return super()._settings(given) | joined
