"""Which worker reads which partition, and how it comes by one."""

import contextlib
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any

import dask
import distributed
import numpy as np
from dask.core import flatten, istask
from dask.local import get_sync
from dask.optimization import cull

from learnable import _tables


def is_frame(data: object) -> bool:
    """Whether `data` is a Dask frame."""
    return _tables.is_instance(data, "dask.dataframe", "DataFrame")


def is_array(data: object) -> bool:
    """Whether `data` is a Dask array."""
    return _tables.is_instance(data, "dask.array", "Array")


def plain_index(frame: Any) -> Any:
    """A pandas `frame` whose index is read as that of every other partition is.

    Arrow makes a column of a named index unless it is a range, which only some partitions' may be.
    """
    is_range = _tables.is_instance(frame.index, "pandas", "RangeIndex")
    is_named = frame.index.name is not None
    return frame.set_axis(frame.index.astype("Int64")) if is_range and is_named else frame


class Partition:
    """The way to some rows, and to what comes beside them, such as their `labels`.

    With a `graph`, they are computed where they are needed, each time. Without, workers hold them.
    """

    def __init__(
        self, keys: Sequence[Hashable], beside: Mapping[str, Any], graph: dict[Any, Any] | None
    ) -> None:
        self.keys = list(keys)
        self._beside = dict(beside)
        self._graph = graph

    def fetch(self, worker: Any) -> tuple[Any, dict[str, Any]]:
        """The rows, and each thing beside them under its option's name."""
        if self._graph is None:
            rows, *others = (_held(worker, key) for key in self.keys)
        else:
            rows, *others = get_sync(self._graph, self.keys)
        if not _tables.is_instance(rows, "pandas", "DataFrame"):
            return rows, dict(zip(self._beside, others, strict=True))
        beside = {it: rows[_hidden(it)].rename(name) for it, name in self._beside.items()}
        return plain_index(rows.drop(columns=[*map(_hidden, beside)]) if beside else rows), beside


def _hidden(option: str) -> str:
    return f"__learnable_{option}__"


def _called(option: str) -> str:
    return "target" if option == "labels" else option


def _with_column(frame: Any, option: str, values: Any) -> Any:
    """`frame` with `values`. Apart, Dask might cut the two into different partitions."""
    from dask.dataframe.dask_expr._expr import are_co_aligned

    is_placed = is_array(values) or (frame.known_divisions and values.known_divisions)
    if is_placed or are_co_aligned(frame.expr, values.expr):
        return frame.assign(**{_hidden(option): values})
    # Dask would join them by an index that may start anew in each partition, as from `read_csv`.
    refusal = (
        f"`{_called(option)}` is not cut into the same partitions as the rows, and their index "
        "does not say which belong together; make it a column of the frame, and give its name"
    )
    if values.npartitions != frame.npartitions:
        raise ValueError(refusal)

    def joined(rows: Any, own: Any) -> Any:
        if not rows.index.equals(own.index):
            raise ValueError(refusal)
        return rows.assign(**{_hidden(option): own})

    import dask.dataframe as dd

    # Left to itself, Dask joins the small partitions of a few columns of Parquet.
    rows, own = (it.to_delayed(optimize_graph=False) for it in (frame, values))
    meta = joined(frame._meta, values._meta.set_axis(frame._meta.index))
    return dd.from_delayed(list(map(dask.delayed(joined), rows, own)), meta, verify_meta=False)


def _held(worker: Any, key: Hashable) -> Any:
    with contextlib.suppress(KeyError):
        return worker.data[key]
    reply = distributed.utils.sync(worker.loop, worker.scheduler.gather, keys=[key])
    if reply["status"] != "OK":
        raise RuntimeError(f"no worker holds the partition {key} any more; fit again")
    return reply["data"][key]


def _collections(data: Any, beside: Mapping[str, Any]) -> list[Any]:
    """Those whose partitions, one of each, make up a `Partition`."""
    if is_frame(data):
        if others := [option for option, it in beside.items() if not dask.is_dask_collection(it)]:
            what = _called(others[0])
            raise TypeError(
                f"beside a Dask frame, `{what}` must be a column's name or a Dask series"
            )
        for option, values in beside.items():
            data = _with_column(data, option, values)
        return [data]
    if data.ndim != 2:
        raise ValueError(f"the rows must be a 2D array, but have the shape {data.shape}")
    import dask.array as da

    def aligned(values: Any) -> Any:
        values = da.asarray(values.values if hasattr(values, "divisions") else values)
        if not np.isnan([data.shape[0], values.shape[0]]).any():
            if values.shape[0] != data.shape[0]:
                raise ValueError(f"there are {values.shape[0]} values for {data.shape[0]} rows")
            return values.rechunk((data.chunks[0], *values.shape[1:]))
        if values.numblocks[0] != data.numblocks[0]:
            raise ValueError("the arrays' chunks differ; call `compute_chunk_sizes()` on each")
        return values

    return [data.rechunk({1: -1}), *map(aligned, beside.values())]


def _needs_cluster(task: Any, graph: dict[Any, Any]) -> bool:
    """Whether a `task` is a future, or takes one."""
    needed = getattr(task, "dependencies", ())
    return isinstance(task, distributed.Future) or any(key not in graph for key in needed)


def _recipes(collections: list[Any]) -> list[tuple[list[Hashable], dict[Any, Any]]] | None:
    """The keys and the tasks of each partition, if it can be computed by itself."""
    if any(map(distributed.futures_of, collections)):
        return None
    columns = [
        list(np.ravel(it.to_delayed()) if is_array(it) else it.to_delayed()) for it in collections
    ]
    graph = {key: task for column in columns for key, task in dict(column[0].dask).items()}
    recipes, taken = [], set[Hashable]()
    for row in zip(*columns, strict=True):
        keys = [it.key for it in row]
        own, _ = cull(graph, keys)
        tasks = {key for key, task in own.items() if istask(task)}
        if not taken.isdisjoint(tasks) or any(_needs_cluster(it, own) for it in own.values()):
            return None
        taken |= tasks
        recipes.append((keys, own))
    # A lone partition shares no task even if it ends a shuffle, which only the cluster can run.
    return recipes if len(recipes) > 1 else None


@contextlib.contextmanager
def partitions(
    client: Any, data: Any, beside: Mapping[str, Any]
) -> Iterator[tuple[list[Partition], list[list[str]]]]:
    """The partitions of a Dask frame or array, and the workers that hold each.

    Those that depend on each other, as after a shuffle, are computed once by the cluster, which
    keeps them meanwhile.
    """
    collections = _collections(data, beside)
    names = {it: getattr(values, "name", None) for it, values in beside.items()}
    if (recipes := _recipes(collections)) is not None:
        yield [Partition(keys, names, graph) for keys, graph in recipes], [[] for _ in recipes]
        return
    # Futures that are equal may be two claims on one result, of which only ours is to be given up.
    theirs = [future for it in collections for future in distributed.futures_of(it)]
    kept = client.persist(collections)
    futures = [distributed.futures_of(it) for it in kept]
    try:
        rows = list(zip(*map(_awaited, kept, futures), strict=True))
        holders = client.who_has(futures[0])
        yield [Partition(keys, names, None) for keys in rows], [holders[keys[0]] for keys in rows]
    finally:
        # An exception would otherwise keep them on the cluster, through its traceback.
        borrowed = set(map(id, theirs))
        for future in (it for own in futures for it in own if id(it) not in borrowed):
            future.release()


def _awaited(kept: Any, futures: list[Any]) -> list[Any]:
    """The keys of a persisted collection's partitions in order, once all its `futures` are done."""
    for future in distributed.as_completed(futures):
        if future.status != "finished":
            future.result()
    if is_array(kept):
        return list(flatten(kept.__dask_keys__()))
    # A persisted frame's own keys are only aliases of these, which end in the partition's number.
    keys = {future.key[-1]: future.key for future in futures}
    return [keys[number] for number in range(kept.npartitions)]


def shares(holders: list[list[str]], workers: list[str]) -> dict[str, list[int]]:
    """Equally many partitions for each worker, but for one, and where possible those it holds."""
    given: dict[str, list[int]] = {worker: [] for worker in workers}
    least, left = len(holders) // len(workers), list[int]()
    for number, own in enumerate(holders):
        free = [given[it] for it in own if it in given and len(given[it]) < least]
        min(free, key=len, default=left).append(number)
    for number in left:
        loads = {it: (len(given[it]), it not in holders[number]) for it in workers}
        given[min(loads, key=loads.__getitem__)].append(number)
    return {worker: numbers for worker, numbers in given.items() if numbers}
