"""The methods of classifiers, regressors, clusterers and transformers."""

import os
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from learnable import _native
from learnable._estimators import levels, training
from learnable._estimators.estimator import Estimator
from learnable._estimators.host import (
    ClassifierMixin,
    ClusterMixin,
    RegressorMixin,
    TransformerMixin,
)
from learnable._estimators.training import Array, Training


class Labeller(ClassifierMixin, Estimator):
    """Predicts labels of any type."""

    classes_: Array

    def _take_targets(self, given: Training, y: Any) -> None:
        labels = training.target_column(y, given.shape[0], type(self).__name__)
        given.classes, given.targets = training.numbered(labels)

    def _remember(self, given: Training) -> None:
        self.classes_ = given.classes

    def predict(self, X: Any) -> Array:
        """The class of each row."""
        places = self._answers(X, False)
        return self.classes_[places]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the rows whose class is predicted."""
        predicted = self.predict(X)
        are_right = predicted == truth_of(y, predicted)
        return float(np.average(are_right, weights=sample_weight))


class Classifier(Labeller):
    """Learns from rows that all have a label."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model file that `learnable.load` and the `learnable` command read."""
        self._require_fit()
        _save(self, path, self.classes_.tolist())


class Probabilities(Estimator):
    """Has a probability for each class or cluster."""

    def predict_proba(self, X: Any) -> Array:
        """Rows × classes or clusters: the probability of each."""
        return self._answers(X, True)


class LogProbabilities(Probabilities):
    """Has their logarithms too."""

    def predict_log_proba(self, X: Any) -> Array:
        """The logarithms of `predict_proba`."""
        with np.errstate(divide="ignore"):
            logarithms: Array = np.log(self.predict_proba(X))
        return logarithms


class Decisions(Classifier):
    """Has a score for each class."""

    def decision_function(self, X: Any) -> Array:
        """Rows × classes of scores. For two classes, one that is positive for the second."""
        values: Array = self._apply("decision_values", X)
        # The one score is the last column, whether or not the first class has its own.
        return values[:, -1] if len(self.classes_) <= 2 else values


class Regressor(RegressorMixin, Estimator):
    """Predicts numbers."""

    def _take_targets(self, given: Training, y: Any) -> None:
        targets = training.target_column(y, given.shape[0], type(self).__name__)
        given.targets = np.require(targets, np.float64, "A")

    def predict(self, X: Any) -> Array:
        """The number of each row."""
        return self._answers(X, False)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R²: the share of the variance of `y` that the predictions explain."""
        predicted = self.predict(X).ravel()
        truth = truth_of(y, predicted).astype(float)
        mean = np.average(truth, weights=sample_weight)
        error, spread = (
            np.average((truth - it) ** 2, weights=sample_weight) for it in [predicted, mean]
        )
        return float(1 - error / spread if spread else error == 0)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model file that `learnable.load` and the `learnable` command read."""
        self._require_fit()
        _save(self, path, [])


class ColumnRegressor(Regressor):
    """Predicts a column, of the shape (rows, 1), if it was fitted to one."""

    _is_column = False

    def _take_targets(self, given: Training, y: Any) -> None:
        super()._take_targets(given, y)
        self._is_column = np.asarray(y).ndim == 2

    def predict(self, X: Any) -> Array:
        """The number of each row."""
        numbers = self._answers(X, False)
        return numbers[:, None] if self._is_column else numbers


class Clusterer(ClusterMixin, Estimator):
    """Groups the training rows."""

    labels_: Array

    def _remember(self, given: Training) -> None:
        own = self._fit.native.own_labels()
        labels = self._apply_to("predictions", given.rows) if own is None else own
        self.labels_ = labels.astype(np.int32)

    def fit_predict(self, X: Any, y: Any = None, **fit_params: Any) -> Array:
        """Fits, and gives the cluster of each row."""
        return self.fit(X, y, **fit_params).labels_


class NamedOutput(TransformerMixin, Estimator):
    """Gives columns with names, and so has `set_output`."""

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of the columns that it gives."""
        self._require_fit()
        fitted = vars(self).get("feature_names_in_")
        names = fitted if input_features is None else np.asarray(input_features, dtype=object)
        if names is None:
            names = np.array([f"x{at}" for at in range(self.n_features_in_)], dtype=object)
        if fitted is not None and not np.array_equal(names, fitted):
            raise ValueError("input_features is not equal to feature_names_in_")
        if len(names) != self.n_features_in_:
            raise ValueError(f"input_features should have length equal to {self.n_features_in_}")
        return np.array(self._names_out(names.tolist()), dtype=object)

    def _names_out(self, names: list[str]) -> list[str]:
        return [f"{type(self).__name__.lower()}{at}" for at in range(self._n_outputs())]

    def _n_outputs(self) -> int:
        return int(self.n_components)


class Transformer(NamedOutput):
    """Maps rows to other rows."""

    def transform(self, X: Any) -> Any:
        """The rows that those of `X` become."""
        return self._transformed(X)

    def _transformed(self, X: Any) -> Any:
        rows = self._rows(X)
        return like(rows, self._apply_to("transform", rows))

    def fit_transform(self, X: Any, y: Any = None, **fit_params: Any) -> Any:
        """Fits, and transforms the same rows."""
        return self.fit(X, y, **fit_params).transform(X)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def like(rows: Any, result: Any) -> Any:
    """`result`, in single precision if `rows` are."""
    is_single = getattr(rows, "dtype", None) == np.float32
    return result.astype(np.float32) if is_single else result


def _save(estimator: Estimator, path: str | os.PathLike[str], labels: list[Any]) -> None:
    has_names = hasattr(estimator, "feature_names_in_")
    names = [str(int(it) if isinstance(it, float) else it) for it in labels]
    # A `Model` guards the path, and remembers that labels such as "1" were strings.
    with tempfile.TemporaryDirectory() as folder:
        plain = Path(folder, "model")
        estimator._fit.native.save(estimator._work("Saving"), plain, names, has_names)
        model = _native.Model.load(plain)
    are_strings = any(isinstance(it, str) for it in labels)
    marked = model.with_given_classes(names) if are_strings else None
    (marked or model).save(path)


def truth_of(y: Any, predicted: Array) -> Array:
    """`y` as one value for each prediction."""
    truth = np.asarray(y)
    if truth.shape not in [predicted.shape, (*predicted.shape, 1)]:
        raise ValueError(f"y has the shape {truth.shape}, but X has {len(predicted)} rows")
    if levels.gaps(truth).any():
        raise ValueError("y has gaps; score only the rows whose target is known")
    if truth.size and isinstance(truth.flat[0], str) != isinstance(predicted[0], str):
        raise ValueError("y and the predictions must both be strings, or both numbers")
    return truth.ravel()
