"""The peers on real tables, with their default settings. As a program, it runs one of them.

It gets the peer's name, a folder, the target and the task. It fits on the folder's `train.csv`,
writes `predicted.csv` for `test.csv` as `learnable predict` would, and prints the fit's seconds.
"""

import importlib
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

from race.job import THREADS
from race.python_peers import Estimator

BOOSTERS = ["CatBoost", "LightGBM", "XGBoost"]
TEXT_PEER = "TF-IDF with logistic regression"


def _column(cells: pd.Series) -> pd.Series:
    """Dates become seconds, and other words categories, among which a gap is a level."""
    if pd.api.types.is_numeric_dtype(cells):
        return cells
    if cells.dropna().astype(str).str.match(r"\d{4}-\d\d-\d\d").all():
        return (pd.to_datetime(cells, utc=True) - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
    return pd.Series(pd.factorize(cells, use_na_sentinel=False)[0], dtype="category")


def _booster(peer: str, classifies: bool, categories: list[str]) -> Estimator:
    settings: dict[str, object] = {"n_jobs": THREADS}
    match peer:
        case "CatBoost":
            prefix, settings = "CatBoost", {"thread_count": THREADS, "cat_features": categories}
            settings |= {"verbose": 0, "allow_writing_files": False}
        case "LightGBM":
            prefix, settings["verbose"] = "LGBM", -1
        case _:
            prefix, settings["enable_categorical"] = "XGB", True
    name = prefix + ("Classifier" if classifies else "Regressor")
    model: Estimator = getattr(importlib.import_module(peer.lower()), name)(**settings)
    return model


def _text_classifier() -> Estimator:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    model: Estimator = make_pipeline(TfidfVectorizer(), LogisticRegression())
    return model


def main() -> None:
    peer, place, target, task = sys.argv[1:]
    folder, classifies = Path(place), task == "classify"
    train = pd.read_csv(folder / "train.csv", converters={target: str if classifies else float})
    answers = train.pop(target).to_numpy()
    if classifies:
        classes, answers = np.unique(answers, return_inverse=True)

    cells = pd.concat([train, pd.read_csv(folder / "test.csv")], ignore_index=True)
    if peer == TEXT_PEER:
        rows, model = cells.squeeze("columns"), _text_classifier()
    else:
        # LightGBM and XGBoost refuse some characters in a column's name.
        rows = pd.DataFrame({f"x{at}": _column(cells[name]) for at, name in enumerate(cells)})
        model = _booster(peer, classifies, list(rows.select_dtypes("category")))
    known, new = rows[: len(train)], rows[len(train) :]

    start = time.perf_counter()
    model.fit(known, answers)
    seconds = time.perf_counter() - start
    if classifies:
        predicted = pd.DataFrame(model.predict_proba(new), columns=classes).add_prefix("p_")
    else:
        predicted = pd.DataFrame({"prediction": model.predict(new)})
    predicted.astype(float).to_csv(folder / "predicted.csv", index=False)
    print(seconds)


if __name__ == "__main__":
    main()
