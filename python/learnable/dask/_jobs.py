"""What a worker does in a fit."""

import json
import os
import sys
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from dask.sizeof import sizeof
from dask.utils import format_bytes

from learnable import _fit, _native, _tables
from learnable._arrays import is_sparse
from learnable._model import Model
from learnable.dask._crew import Job, Seat
from learnable.dask._partitions import Partition

Told = tuple[Model, list[tuple[str, bool]]]
"""A model, and the sentences to warn of."""

# A search holds the table, its encoded folds and their models at once.
_TIMES_THE_TABLE = 5
# Dask pauses a worker beyond this share of its memory.
_USABLE = 0.8


class InParts(Job):
    """Learns from its own partitions, which it reads anew in each pass."""

    def __init__(self, plan: dict[str, Any], partitions: dict[int, Partition]) -> None:
        self._plan = plan
        self._partitions = partitions

    def run(self, seat: Seat, *inputs: Any) -> Told:
        unspelt = set(self._partitions)

        def fetch(number: int, target: str | None) -> tuple[_tables.Rows, list[str]] | None:
            data, beside = self._partitions[number].fetch(seat.worker)
            if data.shape[0] == 0:
                return None
            rows, texts = _tables.rows(data, None, beside, for_fit=True), []
            values = rows[1][2] if rows[1] else _tables.values_in(rows[0], target)
            if number in unspelt and values is not None:
                unspelt.remove(number)
                is_numeric = getattr(getattr(values, "dtype", None), "kind", "O") in "iufb"
                texts = [] if is_numeric else _tables.distinct_strings(values)
            return rows, texts

        numbers, plan = list(self._partitions), dict(self._plan)
        told, texts = _native.fit_parts(numbers, fetch, seat.mailbox, plan, seat.work)
        fitted, sentences, sent = told
        return Model(*_with_traffic(fitted, sent))._with_classes_of(texts), sentences


class Replica(Job):
    """Has the whole table, and fits its share of the candidates and folds.

    The table is made of the `partitions`, or else is the input, together with its target and plan.
    """

    def __init__(self, plan: dict[str, Any], partitions: list[Partition]) -> None:
        self._plan = plan
        self._partitions = partitions

    def run(self, seat: Seat, *inputs: Any) -> Told:
        if inputs:
            data, target, plan = inputs[0].contents
        else:
            data, beside = self._whole(seat)
            target, plan = None, self._plan | beside
        told: list[tuple[str, bool]] = []

        def native(rows: Any, unlabelled: Any, job: dict[str, Any]) -> Any:
            fitted, told[:], sent = _native.fit_replica(
                rows, unlabelled, job, seat.mailbox, seat.work
            )
            return _with_traffic(fitted, sent)

        return _fit.fitted_by(native, data, target, dict(plan)), told

    def _whole(self, seat: Seat) -> tuple[Any, dict[str, Any]]:
        free, parts, size = room(seat.worker), [], 0
        for done, partition in enumerate(self._partitions, start=1):
            parts.append(partition.fetch(seat.worker))
            size += size_of(parts[-1][0])
            # The first partitions refuse a table that is far too large, before it fills the worker.
            projected = size * len(self._partitions) // done
            require_room(projected if _exceeds(projected / 2, free) else size, free)
        beside = {option: _joined([it[option] for _, it in parts]) for option in parts[0][1]}
        return _joined([data for data, _ in parts]), beside


class Parcel:
    """Things that Dask is to send as one, and not to look into."""

    def __init__(self, *contents: Any) -> None:
        self.contents = contents


def _joined(parts: list[Any]) -> Any:
    if isinstance(parts[0], np.ndarray):
        return np.concatenate(parts)
    if is_sparse(parts[0]):
        return sys.modules["scipy.sparse"].vstack(parts)
    from dask.dataframe.dispatch import concat

    return concat(parts)


def _with_traffic(fitted: Any, sent: tuple[int, int, int]) -> tuple[Any, str, Any]:
    native, account, found = fitted
    cluster = dict(zip(("workers", "messages", "bytes"), sent, strict=True))
    return native, json.dumps(json.loads(account) | {"cluster": cluster}), found


def room(dask_worker: Any) -> float:
    """The bytes that a worker can still take."""
    limit = dask_worker.memory_manager.memory_limit or psutil.virtual_memory().total
    return float(_USABLE * limit - psutil.Process().memory_info().rss)


def size_of(data: Any) -> int:
    """About the bytes of a table or a file, once each number takes eight."""
    if isinstance(data, str | os.PathLike):
        files = [Path(data), *Path(data).rglob("*")]
        return sum(file.stat().st_size for file in files if file.is_file())
    cells = 0 if is_sparse(data) else int(np.prod(getattr(data, "shape", 0)))
    return max(int(sizeof(data)), 8 * cells)


def _exceeds(size: float, free: float) -> bool:
    return _TIMES_THE_TABLE * size > free


def require_room(size: int, free: float) -> None:
    """Refuses to search a table of this `size` on a worker that has so many bytes `free`."""
    if _exceeds(size, free):
        raise MemoryError(
            '`tune` and `model="auto"` need the whole table on each worker, and about '
            f"{format_bytes(_TIMES_THE_TABLE * size)} for this one, but a worker has "
            f'{format_bytes(max(int(free), 0))} left. Fit `model="gradient-boosting"`, which '
            "reads one partition at a time, or search a sample of the rows"
        )
