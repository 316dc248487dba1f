"""The data sets, as the arrays that both sides get."""

import gzip
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import dump_svmlight_file, load_breast_cancer, load_digits, load_svmlight_file

Array = NDArray[Any]


@dataclass(frozen=True)
class Data:
    train: Array
    train_labels: Array
    test: Array
    test_labels: Array

    @staticmethod
    def cut(rows: Array, labels: Array, train_rows: int) -> "Data":
        numbers = np.unique(labels, return_inverse=True)[1]
        return Data(
            rows[:train_rows], numbers[:train_rows], rows[train_rows:], numbers[train_rows:]
        )

    def shuffled(self, seed: int) -> "Data":
        """All rows, split anew into parts of the same sizes."""
        rows = np.concatenate([self.train, self.test])
        labels = np.concatenate([self.train_labels, self.test_labels])
        train, test = np.split(
            np.random.default_rng(seed).permutation(len(rows)), [len(self.train)]
        )
        return Data(rows[train], labels[train], rows[test], labels[test])

    def write_dense(self, folder: Path) -> list[str]:
        """Writes .npy files, and gives the arguments by which `learnable fit` reads them."""
        arguments = []
        for flag, (name, array) in zip(
            [None, "--labels", "--test", "--test-labels"], vars(self).items(), strict=True
        ):
            path = folder / f"{name}.npy"
            np.save(path, array)
            arguments += [flag, str(path)] if flag else [str(path)]
        return arguments

    def write_sparse(self, folder: Path) -> list[str]:
        """The same with LIBSVM files."""
        train, test = str(folder / "train.libsvm"), str(folder / "test.libsvm")
        dump_svmlight_file(self.train, self.train_labels, train, zero_based=False)
        dump_svmlight_file(self.test, self.test_labels, test, zero_based=False)
        return [train, "--test", test]


Loader = Callable[[Path], Data]


def images(folder: Path) -> Data:
    """MNIST, as f32 pixels divided by 255."""

    def read(name: str, header: int) -> Array:
        content = gzip.decompress((folder / "mnist" / name).read_bytes())
        return np.frombuffer(content, np.uint8, offset=header)

    def part(name: str) -> tuple[Array, Array]:
        pixels = read(f"{name}-images-idx3-ubyte.gz", 16).reshape(-1, 784)
        labels = read(f"{name}-labels-idx1-ubyte.gz", 8)
        return pixels.astype(np.float32) / np.float32(255), labels.astype(np.int64)

    return Data(*part("train"), *part("t10k"))


def threes_and_eights(folder: Path) -> Data:
    """The images of those two digits."""
    data = images(folder)
    train, test = (np.isin(labels, [3, 8]) for labels in (data.train_labels, data.test_labels))
    return Data(
        data.train[train], data.train_labels[train], data.test[test], data.test_labels[test]
    )


def letter(folder: Path) -> Data:
    """Unscaled f64; the first 16,000 rows train."""
    cells = np.loadtxt(folder / "uci/letter.csv", str, delimiter=",", skiprows=1)
    return Data.cut(cells[:, :-1].astype(np.float64), cells[:, -1], 16_000)


def a9a(folder: Path) -> Data:
    """Dense f32."""
    train, test = (
        load_svmlight_file(str(folder / "libsvm" / name), n_features=123, dtype=np.float32)
        for name in ["a9a.gz", "a9a.t.gz"]
    )
    rows = np.concatenate([train[0].toarray(), test[0].toarray()])
    return Data.cut(rows, np.concatenate([train[1], test[1]]), len(train[1]))


def heart_scale(folder: Path) -> Data:
    """The first 180 of 270 rows train."""
    rows, labels = load_svmlight_file(str(folder / "libsvm/heart_scale"))
    return Data.cut(rows.toarray(), labels, 180)


def digits(_: Path) -> Data:
    """The first 1,257 of 1,797 rows train."""
    rows, labels = load_digits(return_X_y=True)
    return Data.cut(rows, labels, 1257)


def california(folder: Path) -> Data:
    """The eight numeric columns of the complete rows, and house values in thousands of dollars."""
    path = folder / "uci/california-housing.csv.gz"
    cells = np.genfromtxt(path, delimiter=",", skip_header=1, usecols=[*range(8), 9])
    cells = cells[~np.isnan(cells).any(axis=1)]
    rows, values = cells[:, :-1], cells[:, -1] / 1000
    return Data(rows[:16_000], values[:16_000], rows[16_000:], values[16_000:])


def wdbc(_: Path) -> Data:
    """Standardised; the first 400 of 569 rows train."""
    rows, labels = load_breast_cancer(return_X_y=True)
    return Data.cut((rows - rows[:400].mean(axis=0)) / rows[:400].std(axis=0), labels, 400)
