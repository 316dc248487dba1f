"""Arrow's types and its PyCapsule interface, against the same table in plain columns."""

import gc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.feather
import pytest

import learnable

pytestmark = pytest.mark.filterwarnings("ignore:.*gives the target away")

CODES = np.random.default_rng(0).integers(0, 5, 60).repeat(3)
GAPS = CODES == 4
WORDS = pa.array(np.array(list("abcde"))[CODES], mask=GAPS)
NUMBERS = pa.array(CODES * 1.5, mask=GAPS)
TABLE = pa.table({"word": WORDS, "number": NUMBERS, "y": CODES * 1.0})


def fit(rows, **options):
    return learnable.fit(rows, "y", model="ridge", task="regress", **options)


class Exporter:
    """Has just one method of the interface."""

    def __init__(self, method, capsules):
        setattr(self, f"__arrow_c_{method}__", lambda requested_schema=None: capsules)


@pytest.mark.parametrize(
    ("plain", "encoded"),
    [
        (WORDS, pc.run_end_encode(WORDS)),
        (NUMBERS, pc.run_end_encode(NUMBERS, run_end_type=pa.int16())),
        (WORDS, WORDS.dictionary_encode(null_encoding="encode")),
        (WORDS, WORDS.cast(pa.string_view())),
        (
            pa.array(CODES > 1, mask=GAPS),
            pa.bool8().wrap_array(pa.array(CODES * (CODES > 1), pa.int8(), mask=GAPS)),
        ),
    ],
    ids=lambda it: str(it.type),
)
def test_an_encoding_changes_nothing_even_in_a_slice(plain, encoded, tmp_path):
    plain, encoded = (
        pa.table({"x": it, "y": CODES * 1.0}).slice(7, 160) for it in [plain, encoded]
    )
    pyarrow.feather.write_feather(encoded, tmp_path / "rows.arrow", chunksize=50)
    expected = fit(plain).predict(plain)
    assert len(set(expected)) >= 3
    for form in [encoded, tmp_path / "rows.arrow"]:
        np.testing.assert_array_equal(fit(form).predict(plain), expected)
        np.testing.assert_array_equal(fit(plain).predict(form), expected)


@pytest.mark.filterwarnings("ignore:Period")
@pytest.mark.parametrize(
    "length", ["ns", "ms", "s", "min", "3h", "B", "2D", "W-MON", "W-SAT", "3M"]
)
def test_periods_are_read_as_pandas_prints_them(length, tmp_path):
    moments = pd.Timestamp("1969-10-01 23:04:05") + pd.to_timedelta(CODES * 1001, "h")
    frame = pd.DataFrame({"x": moments.to_period(length), "y": CODES * 1.0})
    frame.to_parquet(tmp_path / "rows.parquet")
    printed = frame.astype({"x": str})
    model = fit(printed)
    for form in [frame, tmp_path / "rows.parquet"]:
        np.testing.assert_array_equal(model.predict(form), model.predict(printed))


@pytest.mark.parametrize("method", ["stream", "array"])
def test_either_method_gives_the_table_once_and_it_is_released(method):
    model = fit(TABLE)
    expected, before = model.predict(TABLE)[7:], pa.total_allocated_bytes()
    batch = TABLE.take(np.arange(len(TABLE))).to_batches()[0].slice(7)
    exporter = Exporter(method, getattr(batch, f"__arrow_c_{method}__")())
    del batch
    np.testing.assert_array_equal(model.predict(exporter), expected)
    gc.collect()
    assert pa.total_allocated_bytes() <= before
    with pytest.raises(ValueError, match="already released"):
        model.predict(exporter)


def test_records_may_be_sliced_but_not_null():
    model, columns = fit(TABLE), [it.chunk(0) for it in TABLE.columns]
    records = pa.StructArray.from_arrays(columns, TABLE.column_names, mask=pa.array(CODES == 0))
    start = np.flatnonzero(CODES == 0)[-1] + 1
    for form in [records, pa.chunked_array([records])]:
        np.testing.assert_array_equal(model.predict(form[start:]), model.predict(TABLE)[start:])
        with pytest.raises(ValueError, match="whole rows of it are null"):
            model.predict(form)


def test_a_lone_column_a_wrong_capsule_and_a_stream_that_fails_are_refused():
    def batches():
        yield from TABLE.to_batches()
        raise OSError("the link broke")

    for form, words in [
        (TABLE["number"], "a single column"),
        (pl.Series([1.0]), "a single column"),
        (Exporter("stream", TABLE.schema.__arrow_c_schema__()), "incorrect name"),
        (pa.RecordBatchReader.from_batches(TABLE.schema, batches()), "the link broke"),
    ]:
        with pytest.raises(ValueError, match=words):
            fit(form)


def test_empty_lists_of_polars_matter_only_if_they_are_used():
    frame = pl.from_arrow(TABLE).with_columns(tags=pl.Series([[]] * len(TABLE)))
    np.testing.assert_array_equal(fit(frame, drop="tags").predict(frame), fit(TABLE).predict(TABLE))
    with pytest.raises(ValueError, match="`tags` is nested"):
        fit(frame)


def test_long_codes_with_gaps_keep_every_digit():
    codes = pa.array(CODES + 2**60, mask=GAPS)
    for target in [codes, pl.from_arrow(codes), pd.Series(codes.to_pylist(), dtype="Int64")]:
        model = learnable.fit(TABLE.select(["word"]), target, model="tree", task="classify")
        assert model.classes.tolist() == [2**60 + code for code in range(4)]
