"""Whatever users have rows in, in the forms in which the native half reads them."""

import importlib.util
import numbers
import os
import re
import sys
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from learnable._arrays import Floats, is_sparse, matrix

Column: TypeAlias = tuple[str, str, Any]
"""A name, the form of the values, and the values."""

Rows: TypeAlias = tuple[Any, Any, Floats | None, Column | None]
"""A table, and any targets, weights and groups that came beside it."""

_ODD_TYPE = re.compile(r"(?<![\w'])(Null|U?Int128)(?![\w'])")
"""Those of Polars, but not a field or a level that is called so."""


def is_instance(data: object, module: str, name: str) -> bool:
    """Whether `data` is of a library's class. The library is not imported to find out."""
    return isinstance(data, getattr(sys.modules.get(module), name, ()))


def is_values(given: object) -> bool:
    """Whether `given` has a value for each row, and is not the name of a column."""
    return not isinstance(given, str) and hasattr(given, "__len__")


def table(data: Any) -> Any:
    """A path, an object with Arrow's PyCapsule interface, a list of columns, or a matrix."""
    if isinstance(data, str | os.PathLike):
        return data
    if is_instance(data, "pandas", "DataFrame"):
        return _of_pandas(data)
    if is_instance(data, "pandas", "Series"):
        raise TypeError("a Series is no table; for one row, use `predict_record`")
    if hasattr(data, "__dask_graph__"):
        raise TypeError("this is a Dask collection; use `learnable.dask`, or compute it first")
    if is_instance(data, "polars", "DataFrame"):
        return _of_polars(data)
    if hasattr(data, "__arrow_c_stream__") or hasattr(data, "__arrow_c_array__"):
        return data
    if isinstance(data, Mapping):
        is_record = not any(map(is_values, data.values()))
        return [column(name, [it] if is_record else it) for name, it in data.items()]
    if isinstance(data, list | tuple) and data and all(isinstance(it, Mapping) for it in data):
        names = dict.fromkeys(name for record in data for name in record)
        return [column(name, [record.get(name) for record in data]) for name in names]
    array = data if is_sparse(data) else np.asanyarray(data)
    if array.ndim == 0:
        raise TypeError(f"the rows must be a table, an array or a path, not {type(data).__name__}")
    if array.dtype.names:
        return [column(name, array[name]) for name in array.dtype.names]
    if array.dtype.kind == "O" and all(isinstance(it, numbers.Real) for it in array.flat):
        return matrix(array)
    if array.ndim == 2 and array.dtype.kind in "OSTU":
        return [column(number, values) for number, values in enumerate(array.T)]
    return matrix(array)


def _of_polars(frame: Any) -> Any:
    # Polars exports these types in forms of its own, which would make the whole table unreadable.
    polars = sys.modules["polars"]
    odd = {name: it for name, it in frame.schema.items() if _ODD_TYPE.search(str(it))}
    # No nested column is read, so an empty one can stand for it.
    unread = polars.lit(None, polars.List(polars.String))
    plain = {name: unread if it.is_nested() else frame[name].cast(str) for name, it in odd.items()}
    return frame.with_columns(it.alias(name) for name, it in plain.items()) if odd else frame


def _of_pandas(frame: Any) -> Any:
    # Row names tell nothing, unless they are dates, which a certificate must know of.
    levels = [frame.index.get_level_values(at) for at in range(frame.index.nlevels)]
    is_dated = [it.dtype.kind == "M" or it.dtype.name.startswith("period") for it in levels]
    if idle := [at for at, it in enumerate(levels) if it.name is None and not is_dated[at]]:
        frame = frame.reset_index(idle, drop=True)
    # It is pyarrow that gives pandas the stream interface.
    if importlib.util.find_spec("pyarrow") is None:
        index = [
            (f"__index_level_{at}__" if it.name is None else it.name, it)
            for at, it in enumerate(levels)
            if at not in idle
        ]
        return [column(*item) for item in [*index, *frame.items()]]
    frame = frame.set_axis([str(name) for name in frame.columns], axis="columns")
    for place, kind in enumerate(frame.dtypes):
        if kind.kind in "Oc" or kind.name.startswith("Sparse"):
            frame.isetitem(place, _plain(frame.iloc[:, place]))
    return frame


def _plain(series: Any) -> Any:
    """A column of a type that Arrow has. What it lacks becomes text, as it would in a file."""
    if series.dtype.name.startswith("Sparse"):
        return series.sparse.to_dense()
    is_categorical = series.dtype.name == "category"
    values = series.cat.categories if is_categorical else series
    kind = sys.modules["pandas"].api.types.infer_dtype(values)
    if kind not in ("mixed", "mixed-integer", "interval", "complex"):
        return series
    if is_categorical:
        return series.astype("string").astype("category")
    # Lists are left for the reader to refuse.
    return series if series.dropna().head(1).map(is_values).any() else series.astype("string")


def column(name: object, values: Any) -> Column:
    """One value for each row, from a list, an array, or a series of any library."""
    own_type = str(getattr(values, "dtype", getattr(values, "type", ""))).lower()
    is_categorical = own_type.startswith(("categor", "enum"))
    array = np.asanyarray(values, dtype=object if isinstance(values, list | tuple) else None)
    # NumPy makes floats of integers with gaps, and long codes would then run together.
    if array.dtype.kind == "f" and "int" in own_type and (np.abs(array) >= 2**53).any():
        exact = values.to_pylist() if hasattr(values, "to_pylist") else values.to_list()
        array = np.array(exact, dtype=object)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise ValueError(f"`{name}` must have one value for each row, but has shape {array.shape}")
    kind = "O" if np.ma.is_masked(array) else array.dtype.kind
    if is_categorical:
        return str(name), "categories", array.tolist()
    if kind == "f":
        return str(name), "numbers", np.asarray(array, np.float64)
    if kind in "iu" and np.can_cast(array.dtype, np.int64):
        return str(name), "integers", np.asarray(array, np.int64)
    if kind == "b":
        return str(name), "truths", np.asarray(array)
    if kind == "M":
        return str(name), "microseconds", array.astype("datetime64[us]").view(np.int64)
    if kind == "m":
        return str(name), "numbers", array / np.timedelta64(1, "D")
    return str(name), "cells", array.tolist()


def rows(data: Any, target: Any, options: dict[str, Any], *, for_fit: bool = False) -> Rows:
    """`data`, with the values that come beside it, which are taken out of `options`.

    A `target` that names a column is put there. Only a fit takes weights and groups by value.
    """
    labels = options.pop("labels", None)
    if labels is not None and target is not None:
        raise ValueError("give `target` or `labels=`, but not both")
    if is_values(target):
        labels = target
    elif target is not None:
        options["target"] = target
    if is_values(labels):
        labels = column(_name(labels, "y"), labels)
    weights = groups = None
    if for_fit and is_values(options.get("weights")):
        weights = np.asarray(options.pop("weights"), np.float64).reshape(-1)
    if for_fit and is_values(options.get("group")):
        groups = column(_name(options["group"], "groups"), options.pop("group"))
    source = table(data)
    if not isinstance(labels, str | os.PathLike):
        _refuse_idle(source, options)
    return source, labels, weights, groups


def plain_rows(data: Any, options: dict[str, Any]) -> Rows:
    """As `rows`, for a call that takes nothing beside them."""
    source = table(data)
    _refuse_idle(source, options)
    return source, None, None, None


def _refuse_idle(source: Any, options: dict[str, Any]) -> None:
    """Refuses an option that could have no effect on what `table` gave."""
    if isinstance(source, str | os.PathLike):
        return
    idle = ["delimiter", "header", "encoding", "sheet", "first_index"]
    if isinstance(source, np.ndarray | tuple):
        idle += ["missing", "decimal", "dates"]
    if given := [name for name in idle if options.get(name) is not None]:
        advice = "; in an array, a gap is NaN" if given[0] == "missing" else ""
        raise ValueError(f"`{given[0]}=` is for reading a file, and these rows are none{advice}")


def _name(series: Any, otherwise: str) -> str:
    name = getattr(series, "name", None)
    return name if isinstance(name, str) and name else otherwise


def values_in(source: Any, name: str | None) -> Any:
    """The values of a column of what `table` gave, if that is in memory."""
    if isinstance(source, list):
        return next((values for own, _, values in source if own == name), None)
    names = getattr(source, "column_names", None) or getattr(source, "columns", ())
    return source[name] if name in list(names) and hasattr(source, "__getitem__") else None


def distinct_strings(values: Any) -> list[str]:
    """Those among `values`, in the order in which they first come."""
    if values is None or isinstance(values, np.ndarray):
        return []
    distinct = np.asarray(values.unique()).tolist() if hasattr(values, "unique") else values
    return list(dict.fromkeys(str(it) for it in distinct if isinstance(it, str)))


def like(data: Any, columns: dict[str, Any]) -> Any:
    """`columns` as a table of the library that `data` is of, or else as they are."""
    if is_instance(data, "pandas", "DataFrame"):
        return sys.modules["pandas"].DataFrame(columns, index=data.index)
    if is_instance(data, "polars", "DataFrame"):
        return sys.modules["polars"].DataFrame(columns)
    if is_instance(data, "pyarrow", "Table"):
        return sys.modules["pyarrow"].table(columns)
    return columns
