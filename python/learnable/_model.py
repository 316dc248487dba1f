"""A fitted model, which is the command's file."""

import os
import pathlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, Unpack

import numpy as np
from numpy.typing import NDArray

from learnable import _native, _tables
from learnable._arrays import Floats
from learnable._display import Shown, Table
from learnable._figures import Certificate, Figures, Report, figures
from learnable._options import (
    CompareOptions,
    ExplainOptions,
    MonitorOptions,
    Path,
    PredictOptions,
    ScoreOptions,
    work,
)


@dataclass(frozen=True, slots=True)
class Answer:
    """What a model says of one record. What its kind of model does not give is `None`."""

    prediction: Any
    """The class, number, cluster or coordinates, or `None` if the model abstains."""
    probability: float | None
    probabilities: dict[Any, float] | None
    set: list[Any] | None
    interval: tuple[float, float] | None
    unseen: dict[str, str]
    """Each column whose level training never saw, with that level."""


class Model(Shown):
    """What `fit`, `tune` and `load` give. It never changes, and threads may share it.

    New rows may come in any form that `fit` takes. Their columns are found by name.
    """

    __module__ = "learnable"

    def __init__(self, native: _native.Model, account: str = "{}", found: Any = None) -> None:
        self._native = native
        self._account = account
        self._found = found

    def __getstate__(self) -> dict[str, Any]:
        return {"file": self._native.to_bytes(), "account": self._account, "found": self._found}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Model.__init__(self, _native.Model(state["file"]), state["account"], state["found"])

    @cached_property
    def _described(self) -> Any:
        return figures(self._native.describe())

    @cached_property
    def summary(self) -> Figures:
        """What the model is, what became of each of its `columns`, and how its fit ended.

        Until it is saved, it also has its training `rows`, and any `tuning` or `clusters`.
        """
        account = {name: it for name, it in figures(self._account).items() if it is not None}
        return Figures(self._described.figures | account)

    @cached_property
    def certificate(self) -> Certificate | None:
        """The bound on its error, if the fit was asked to `certify`."""
        described = self._described.certificate
        return described and Certificate(described)

    @cached_property
    def classes(self) -> NDArray[Any] | None:
        """The classes, in the order of `predict_proba`, if the model has any."""
        kind, names = self._described.class_type, self._described.figures.get("classes")
        if kind is None:
            return None
        if given := self._described.given_classes:
            kind, names = "str", given
        elif kind == "bool":
            names = [name.lower() == "true" for name in names]
        classes = np.array(names, dtype=object) if kind == "str" else np.array(names).astype(kind)
        classes.flags.writeable = False
        return classes

    @property
    def found(self) -> NDArray[Any] | None:
        """The clusters, coordinates, scores or labels that a fit gave its own rows."""
        return self._found and self._named(self._found[0])

    def predict(self, data: Any, **options: Unpack[PredictOptions]) -> NDArray[Any]:
        """Each row's class, number, cluster, coordinates or score.

        An abstention is `None`, and noise is cluster -1.
        """
        only = None if options else self._native.one_row(data, False)
        if only is None:
            return self._named(self._answers(data, False, options)[0])
        return only if self.classes is None else self.classes[only]

    def predict_proba(self, data: Any, **options: Unpack[PredictOptions]) -> Floats:
        """Rows × `classes`, or rows × clusters, of probabilities."""
        shares = None if options else self._native.one_row(data, True)
        return self._answers(data, True, options)[1] if shares is None else shares

    def predict_interval(self, data: Any, **options: Unpack[PredictOptions]) -> Floats:
        """Each row's lower and upper end, from a regressor that was certified."""
        if self.classes is not None or self.certificate is None:
            raise ValueError("only a regressor that was fitted with `certify=True` has intervals")
        ends: Floats = self._answers(data, False, options)[2]
        return ends

    def predict_deviation(self, data: Any, **options: Unpack[PredictOptions]) -> Floats:
        """The standard deviation of a new target about each prediction of a Gaussian process."""
        rest = dict(options)
        under, rows = work("Predicting", rest), _tables.plain_rows(data, rest)
        return self._native.deviations(rows, rest, under)

    def predict_sets(self, data: Any, **options: Unpack[PredictOptions]) -> list[list[Any]]:
        """The classes that each row may have, from a model with `certify="conformal"`."""
        flags = self._answers(data, False, options)[2]
        if self.classes is None or flags is None:
            raise ValueError(
                'only a classifier that was fitted with `certify="conformal"` has sets'
            )
        return [self.classes[row].tolist() for row in flags]

    def predict_record(self, record: Mapping[Any, Any]) -> Answer:
        """All that the model says of one row, which is given by its columns' names."""
        answer, shares, members, interval, unseen = self._native.predict_record(dict(record))
        name, number, cluster, coordinates, probability = answer
        classes = self._by_name
        given = (classes.get(name), number, cluster, coordinates or None)
        keys = classes.values() if classes else range(len(shares))
        return Answer(
            prediction=next((it for it in given if it is not None), None),
            probability=probability,
            probabilities=dict(zip(keys, shares, strict=True)) if shares else None,
            set=members and [classes[member] for member in members],
            interval=interval,
            unseen=dict(unseen),
        )

    @cached_property
    def _by_name(self) -> dict[str | None, Any]:
        classes = [] if self.classes is None else self.classes.tolist()
        return dict(zip(self._described.figures.get("classes", []), classes, strict=True))

    def _with_classes_of(self, targets: Any) -> "Model":
        """This model, whose classes are spelt as those of the `targets` that are strings."""
        texts = [] if self.classes is None else _tables.distinct_strings(targets)
        native = self._native.with_given_classes(texts) if texts else None
        return self if native is None else Model(native, self._account, self._found)

    def _answers(self, data: Any, with_probabilities: bool, options: Mapping[str, Any]) -> Any:
        rest = dict(options)
        under, rows = work("Predicting", rest), _tables.plain_rows(data, rest)
        return self._native.predict(rows, with_probabilities, rest, under)

    def _named(self, answers: NDArray[Any]) -> NDArray[Any]:
        return answers if self.classes is None else named(self.classes, answers)

    def explain(self, data: Any, **options: Unpack[ExplainOptions]) -> Any:
        """A table with `base`, and then each column's Shapley share of the row's score.

        It is of the library that `data` is of, or else a dictionary of arrays. The score is the
        number, or that of the `positive` class, which is by default the rarer of two. Of more
        classes, it is that of each row's `prediction`, which is then the last column.
        """
        rest = dict(options)
        under, rows = work("Explaining", rest), _tables.rows(data, None, rest)
        headings, base, shares, score, labels = self._native.explain(rows, rest, under)
        columns: dict[str, Any] = {"base": base, **dict(zip(headings, shares.T, strict=True))}
        if labels is not None:
            columns["prediction"] = self._named(np.array(labels, np.intp)).tolist()
        explained = _tables.like(data, columns)
        getattr(explained, "attrs", {})["score"] = score
        return explained

    def importances(
        self, data: Any, target: Any = None, **options: Unpack[ExplainOptions]
    ) -> dict[str, float]:
        """How much the loss rises when each column is shuffled, the largest first.

        For rows without targets, it is the mean size of each column's share.
        """
        rest = dict(options)
        under, rows = work("Measuring importances", rest), _tables.rows(data, target, rest)
        return dict(self._native.importances(rows, rest, under))

    def evaluate(self, data: Any, target: Any = None, **options: Unpack[ScoreOptions]) -> Figures:
        """The scores on rows with targets, beside those of a constant."""
        rest = dict(options)
        under, rows = work("Scoring", rest), _tables.rows(data, target, rest)
        return Figures(figures(self._native.score(rows, False, rest, under)[0]))

    def report(
        self,
        data: Any,
        target: Any = None,
        *,
        out: Path | None = None,
        **options: Unpack[ScoreOptions],
    ) -> Report:
        """One page about the model on rows with targets, which is also written to `out`."""
        if out is not None:
            _require_ending(out, "a web page", ".html", ".htm")
        rest = dict(options)
        under, rows = work("Reporting", rest), _tables.rows(data, target, rest)
        scores, html = self._native.score(rows, True, rest, under)
        if out is not None:
            pathlib.Path(out).write_text(html, encoding="utf-8")
        return Report(figures(scores), html)

    def compare(
        self, new: Self, data: Any, target: Any = None, **options: Unpack[CompareOptions]
    ) -> Figures:
        """Whether this model, the `"old"` one, or the `"new"` one is proven to be `better`.

        `difference` is the new error less the old, and `bound` the most that it can be. Neither
        model may have been trained on these rows.
        """
        if not isinstance(new, Model):
            raise TypeError(f"`new` must be a `Model`, not {type(new).__name__}")
        rest = dict(options)
        under, rows = work("Comparing", rest), _tables.rows(data, target, rest)
        return Figures(figures(self._native.compare(new._native, rows, rest, under)))

    def monitor(
        self, data: Any, target: Any = None, *, state: Path, **options: Unpack[MonitorOptions]
    ) -> Figures:
        """Takes the next rows, with or without targets, and says whether there is an `alarm`.

        The file `state` keeps what has been seen. The first call makes it.
        """
        rest = dict(options)
        under, rows = work("Monitoring", rest), _tables.rows(data, target, rest)
        return Figures(figures(self._native.monitor(rows, state, rest, under)))

    def save(self, path: Path) -> None:
        """Writes the command's model file. It replaces only another model, once it is whole."""
        self._native.save(path)

    def export(self, path: Path) -> None:
        """Writes the whole model as ONNX, for programs in other languages."""
        _require_ending(path, "ONNX", ".onnx")
        self._native.export(path, work("Exporting", {}))

    def _parts(self) -> Iterable[Table | str]:
        lines, tuning = self._described.lines, self.summary.get("tuning")
        chosen = tuning and ", ".join(f"{name}={it}" for name, it in tuning.best.items())
        yield Table([*lines, ("tuned to", chosen)] if chosen else lines)
        if board := self._described.leaderboard:
            yield from (Table(board[0], has_header=True), board[1])
        if self.certificate:
            yield from self.certificate._parts()


def load(path: Path) -> Model:
    """The model that `Model.save` or the command wrote to `path`, in any release so far."""
    return Model(_native.Model.load(path))


def named(classes: NDArray[Any], labels: NDArray[Any]) -> NDArray[Any]:
    """The class of each label, or `None` for −1."""
    if labels.min(initial=0) < 0:
        classes = np.array([*classes.tolist(), None], dtype=object)
    return classes.take(labels)


def _require_ending(path: Path, content: str, *endings: str) -> None:
    if not os.fspath(path).lower().endswith(endings):
        raise ValueError(f"this writes {content}, so name a file that ends in {endings[0]}")
