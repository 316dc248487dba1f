"""Writes the tests' Parquet, Arrow and workbook files from made-up rows.

pip install pandas polars pyarrow openpyxl xlsxwriter xlwt odfpy
python crates/data/tests/make_files.py
"""

import random
import shutil
import uuid
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter
import xlwt

FILES = Path(__file__).parent / "data/files"
COMMAND_FILES = Path(__file__).parents[2] / "cli/tests/cli/formats"
ROWS = 48


def plans() -> pd.DataFrame:
    """Customers, sorted by their plan so that a folder for each plan keeps their order."""
    draw = random.Random(0)
    charges = [round(draw.uniform(10, 90), 2) for _ in range(ROWS)]
    frame = pd.DataFrame(
        {
            "zip": [draw.choice(["02134", "10001", "00501"]) for _ in range(ROWS)],
            "card": [900_000_000_000_000_001 + draw.randrange(3) for _ in range(ROWS)],
            "age": pd.array([draw.choice([None, *range(20, 28)]) for _ in range(ROWS)], "Int16"),
            "charge": charges,
            "share": pd.Series([draw.random() for _ in range(ROWS)], dtype="float32"),
            "plan": pd.Categorical(sorted(draw.choices(["basic", "max/pro", "plus"], k=ROWS))),
            "region": [draw.choice(["NA", "EMEA", " Süd ", None]) for _ in range(ROWS)],
            "active": [draw.random() < 0.5 for _ in range(ROWS)],
            "signup": [datetime(2023, 1, 1) + timedelta(draw.randrange(700)) for _ in range(ROWS)],
            "churn": ["+yes" if charge + draw.gauss(0, 9) > 50 else "no" for charge in charges],
        }
    )
    return frame.set_axis(draw.sample(range(1000), ROWS))


def write_plans(frame: pd.DataFrame) -> None:
    frame.to_csv(FILES / "plans.csv")
    frame.to_parquet(FILES / "plans-pandas.parquet")
    frame.to_feather(FILES / "plans-pandas.feather")
    polars = pl.from_pandas(frame)
    polars.write_parquet(FILES / "plans-polars.parquet", row_group_size=20)
    polars.write_ipc(FILES / "plans-polars.arrow", compression="zstd")
    polars.write_ipc_stream(FILES / "plans-polars.arrows")
    table = pa.Table.from_pandas(frame, preserve_index=False)
    spark = {"flavor": "spark", "store_schema": False, "write_page_checksum": True}
    pq.write_table(table, FILES / "plans-spark.parquet", compression="gzip", **spark)
    folder = FILES / "plans-parts"
    pq.write_to_dataset(table, folder, ["plan"], basename_template="part-{i}.parquet")
    (folder / "_SUCCESS").touch()
    (folder / "plan=basic/.part-0.parquet.crc").write_text("crc")

    # A cell holds a double, so people keep long codes as text.
    cells = frame.astype({"card": str}).assign(share=frame["share"].astype(str).astype(float))
    cells.to_excel(FILES / "plans-openpyxl.xlsx", engine="openpyxl")
    cells.to_excel(FILES / "plans.ods", engine="odf", index=False)
    rows = [list(cells), *cells.astype(object).where(cells.notna(), None).to_numpy().tolist()]
    options = {"date_1904": True, "default_date_format": "dd/mm/yyyy"}
    with xlsxwriter.Workbook(FILES / "plans-xlsxwriter.xlsx", options) as book:
        book.add_worksheet("Read me").write_column("A1", ["Made-up customers", "See Plans"])
        sheet = book.add_worksheet("Plans")
        sheet.merge_range("B1:F1", "Customers by plan")
        for line, row in enumerate(rows, 2):
            sheet.write_row(line, 1, row)
        sheet.write(ROWS + 4, 1, "Total")
        sheet.write_formula(ROWS + 4, 4, f"=SUM(E4:E{ROWS + 3})", None, cells["charge"].sum())
        lists = book.add_worksheet("Lists")
        lists.write_column("A1", ["basic", "plus"])
        lists.hide()
    old = xlwt.Workbook()
    sheet, day = old.add_sheet("Plans"), xlwt.easyxf(num_format_str="M/D/YY")
    for line, row in enumerate(rows):
        for column, cell in enumerate(row):
            sheet.write(line, column, cell, *([day] if isinstance(cell, datetime) else []))
    old.save(FILES / "plans.xls")


def write_types() -> None:
    """Each column has a value, a gap and another value."""
    moment = datetime(2024, 2, 29, 13, 30, 15)
    columns: dict[str, tuple[Any, Any, Any]] = {
        "int8": (pa.int8(), -128, 127),
        "uint32": (pa.uint32(), 0, 2**32 - 1),
        "uint64": (pa.uint64(), 2**64 - 1, 2**64 - 2),
        "half": (pa.float16(), 0.1, -2.5),
        "single": (pa.float32(), 0.1, 3e38),
        "double": (pa.float64(), 1 / 3, float("nan")),
        "endless": (pa.float64(), 1.0, float("inf")),
        "decimal": (pa.decimal128(9, 2), Decimal("1.10"), Decimal("-0.07")),
        "wide_decimal": (pa.decimal256(50, 20), Decimal("0.1"), Decimal(10**25)),
        "truth": (pa.bool_(), True, False),
        "large": (pa.large_string(), "a", "b"),
        "view": (pa.string_view(), "longer than twelve bytes", "b"),
        "coded": (pa.dictionary(pa.int8(), pa.string()), "b", "a"),
        "coded_number": (pa.dictionary(pa.int8(), pa.int64()), 7, 5),
        "bytes": (pa.binary(), b"text", b"\xff\x00"),
        "uuid": (pa.binary(16), uuid.UUID(int=255).bytes, uuid.UUID(int=1).bytes),
        "date": (pa.date32(), date(1969, 12, 31), date(2024, 2, 29)),
        "seconds": (pa.timestamp("s"), moment, datetime(1970, 1, 1)),
        "nanos": (pa.timestamp("ns"), moment + timedelta(milliseconds=250), datetime(1960, 1, 1)),
        "zoned": (pa.timestamp("us", "Asia/Tokyo"), moment.replace(tzinfo=UTC), 0),
        "clock": (pa.time64("us"), time(9, 5), time(23, 59, 59, 500_000)),
        "span": (pa.duration("ms"), timedelta(hours=36), timedelta(hours=-6)),
        "nothing": (pa.null(), None, None),
        "tags": (pa.list_(pa.string()), ["a"], []),
        "place": (pa.struct({"x": pa.int8(), "y": pa.int8()}), {"x": 1, "y": 2}, {"x": 3}),
        "commas": (pa.string(), "1,5", "1.234,25"),
    }
    table = pa.table({name: pa.array([a, None, b], kind) for name, (kind, a, b) in columns.items()})
    pq.write_table(table, FILES / "types.parquet", compression="lz4", data_page_version="2.0")
    with pa.ipc.new_file(FILES / "types.arrow", table.schema) as file:
        file.write_table(table, max_chunksize=2)
    far = pa.table({"until": pa.array([datetime(9999, 12, 31)], pa.timestamp("us"))})
    pq.write_table(far, FILES / "int96.parquet", flavor="spark", store_schema=False)
    pq.write_table(far, FILES / "brotli.parquet", compression="brotli")
    days = pd.Series(pd.to_datetime(["1969-12-31", None, "2024-02-29"]))
    periods = pd.DataFrame({length: days.dt.to_period(length) for length in "DWMQY"})
    periods.to_parquet(FILES / "periods.parquet")
    periods.to_csv(FILES / "periods.csv", index=False)
    counted = pd.DataFrame({"x": [0.5, 1.5]}, pd.RangeIndex(10, 20, 5, name="id"))
    counted.to_parquet(FILES / "counted.parquet")
    counted.set_axis(pd.Index(["a", "b"], name="id")).to_parquet(FILES / "named.parquet")
    for name, cells in {"whole": [1, 2], "real": [0.5], "null": [None], "text": ["a"]}.items():
        pq.write_table(pa.table({"x": cells}), FILES / f"x-{name}.parquet")


def write_sheets() -> None:
    book = openpyxl.Workbook()
    book.remove(book.active)
    sheets: dict[str, list[list[Any]]] = {
        "Formats": [
            ["rate", "zip", "when", "clock", "span", "stored", "lookup", "note"],
            [0.07, 501, datetime(1900, 1, 1), time(9, 5), timedelta(hours=36), "12", 1, "a\nb"],
            [],
            [0.125, 10001, datetime(2024, 2, 29, 13, 30), time(0), timedelta(0), 4.098, "#N/A"],
        ],
        "Errors": [["x", "y"], [1, 2], ["#DIV/0!", 3], [4, 5]],
        "Commas": [["x", "y"], ["1,5", 0.25], ["2,25", 4.098]],
        "Doubtful": [["x", "y"], ["1,234", 0.25], ["2,250", 1]],
        "Formulas": [["x", "y"], [1, 2], [2, "=A3*2"], [3, 6]],
        "Far": [["x", "y"], [1, 2]],
    }
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for line in (2, 4):
        book["Formats"].cell(line, 1).number_format = "0%"
        book["Formats"].cell(line, 2).number_format = "00000"
    book["Far"]["XFD1048576"] = "stray"
    book.save(FILES / "sheets.xlsx")
    with xlsxwriter.Workbook(FILES / "pending.xlsx") as pending:
        sheet = pending.add_worksheet()
        for line, row in enumerate(sheets["Formulas"]):
            sheet.write_row(line, 0, row)
    with xlsxwriter.Workbook(FILES / "swollen.xlsx") as swollen:
        swollen.add_worksheet().write_column("A1", ["long " * 6000] * 600)


def main() -> None:
    for folder in (FILES, COMMAND_FILES):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
    write_plans(plans())
    write_types()
    write_sheets()
    for name in ("plans.csv", "plans-pandas.parquet", "plans-xlsxwriter.xlsx", "types.parquet"):
        shutil.copy(FILES / name, COMMAND_FILES)


if __name__ == "__main__":
    main()
