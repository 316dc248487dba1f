//! Parquet and Arrow IPC, and that every format gives the same frame.

use std::fs;

use learnable_core::{Features, Writing};
use learnable_data::read::{Extent, Needed, Reader, Wanted};
use learnable_data::write::{ParquetWriter, Values};
use learnable_data::{Frame, Kind, Result};
use rstest::rstest;
use tempfile::TempDir;

use crate::{assert_refused, file, gzip, values};

/// The data columns of `name` as features, read straight into the matrix or else as series.
fn plans(name: &str, reader: &Reader, as_matrix: bool) -> (Features, Writing) {
    let wanted = |header: &learnable_data::Header| {
        Ok(Wanted { features: header.data_columns().to_vec(), ..Wanted::default() })
    };
    let read = |parts: &mut learnable_data::read::Parts<'_>| match as_matrix {
        true => parts.frame_of(wanted),
        false => parts.frame(),
    };
    let mut frame = reader.with_parts(file(name), read).unwrap();
    frame.set_times(frame.header().position("signup").unwrap()).unwrap();
    let columns = frame.header().data_columns();
    (frame.features(columns).unwrap(), frame.writing(columns))
}

/// Programs differ in how they spell a truth.
fn described(features: &Features) -> String {
    let cells = features.cells().iter().map(|row| Vec::from_iter(row.entries()));
    format!("{:?} {:?}", features.schema(), Vec::from_iter(cells)).to_lowercase()
}

fn kept(name: &str, columns: &[&str]) -> Result<Frame> {
    Reader::new().with_parts(file(name), |parts| {
        parts.frame_of(|header| {
            let kept = columns.iter().map(|name| header.position(name)).collect::<Result<_>>()?;
            Ok(Wanted { kept, ..Wanted::default() })
        })
    })
}

fn folder_of(parts: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, original) in parts {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::copy(file(original), path).unwrap();
    }
    folder
}

#[rstest]
fn every_format_gives_the_features_of_the_csv_file(
    #[values(
        "plans-pandas.parquet",
        "plans-polars.parquet",
        "plans-spark.parquet",
        "plans-parts",
        "plans-pandas.feather",
        "plans-polars.arrow",
        "plans-polars.arrows",
        "plans-openpyxl.xlsx",
        "plans.xls",
        "plans.ods"
    )]
    name: &str,
) {
    let with_options = Reader::new().missing(["22", "EMEA"]).categorical(["zip", "card"]);
    for reader in [Reader::new(), with_options] {
        let (expected, as_csv) = plans("plans.csv", &reader, true);
        for (as_matrix, part_size) in [(true, 1 << 20), (true, 1), (false, 1)] {
            let (found, writing) = plans(name, &reader.clone().part_size(part_size), as_matrix);
            assert_eq!(described(&found), described(&expected));
            assert_eq!(
                (&writing.whole_columns, &writing.times),
                (&as_csv.whole_columns, &as_csv.times)
            );
        }
    }
}

#[rstest]
fn every_type_has_its_value_and_its_text(#[values("types.parquet", "types.arrow")] name: &str) {
    let expected = [
        ("int8", "-128.0||127.0", "-128||127"),
        ("uint32", "0.0||4294967295.0", "0||4294967295"),
        ("half", "0.1||-2.5", "0.1||-2.5"),
        ("single", "0.1||3e38", "0.1||3e38"),
        ("double", "0.3333333333333333||", "0.3333333333333333||"),
        ("decimal", "1.1||-0.07", "1.10||-0.07"),
        ("truth", "'true'||'false'", "true||false"),
        ("large", "'a'||'b'", "a||b"),
        ("view", "'longer than twelve bytes'||'b'", "longer than twelve bytes||b"),
        ("coded", "'b'||'a'", "b||a"),
        ("coded_number", "7.0||5.0", "7||5"),
        ("bytes", "'text'||'ff00'", "text||ff00"),
        ("date", "-86400.0||1709164800.0", "1969-12-31||2024-02-29"),
        ("seconds", "1709213415.0||0.0", "2024-02-29 13:30:15||1970-01-01 00:00:00"),
        ("nanos", "1709213415.25||-315619200.0", "2024-02-29 13:30:15.25||1960-01-01 00:00:00"),
        ("zoned", "1709213415.0||0.0", "2024-02-29 13:30:15+00:00||1970-01-01 00:00:00+00:00"),
        ("clock", "'09:05:00'||'23:59:59.5'", "09:05:00||23:59:59.5"),
        ("span", "1.5||-0.25", "1 days 12:00:00||-1 days +18:00:00"),
        ("nothing", "||", "||"),
        ("commas", "1.5||1234.25", "1,5||1.234,25"),
    ];
    let mut frame = Frame::read(file(name)).unwrap();
    let copies = kept(name, &expected.map(|it| it.0)).unwrap();
    for ((column, value, text), copy) in expected.into_iter().zip(copies.kept()) {
        assert_eq!([values(&frame, column), copy.texts().unwrap().join("|")], [value, text]);
    }
    assert_eq!(values(&frame, "wide_decimal"), "0.1||1e25");
    assert!(values(&frame, "uuid").starts_with("'00000000-0000-0000-0000-0000000000ff'"));
    assert_eq!(frame.column("zoned").unwrap().kind(), Kind::Time);

    let at = |name| frame.header().position(name).unwrap();
    let [code, coded, endless, tags, place] =
        ["uint64", "coded", "endless", "tags", "place"].map(at);
    assert!(!frame.header().is_declared_categorical(coded));
    assert_refused(frame.features(&[endless]), "row 3: column `endless` is `inf`");
    assert_refused(frame.features(&[tags]), "column `tags` is nested, with a list");
    assert_refused(frame.features(&[place]), "column `place` is nested, with a record");
    frame.set_categorical(code).unwrap();
    assert_eq!(values(&frame, "uint64"), "'18446744073709551615'||'18446744073709551614'");
}

#[rstest]
fn a_searched_column_never_fails_and_is_read_only_if_it_may_identify(
    #[values("types.parquet", "types.arrow")] name: &str,
) {
    let all = |header: &learnable_data::Header| {
        Ok(Wanted { searched: (0..header.names().len()).collect(), ..Wanted::default() })
    };
    let frame = Reader::new().with_parts(file(name), |parts| parts.frame_of(all)).unwrap();
    let kind = |name| frame.view(frame.header().position(name).unwrap()).map(|it| it.kind());
    let read = [Kind::Number, Kind::Category, Kind::Time].map(Some);
    assert_eq!(["uint32", "uuid", "nanos"].map(kind), read);
    assert_eq!(["double", "tags", "place"].map(kind), [None; 3]);
}

#[test]
fn sparks_last_day_does_not_overflow() {
    assert_eq!(values(&Frame::read(file("int96.parquet")).unwrap(), "until"), "253402214400.0");
}

#[test]
fn the_periods_of_pandas_are_as_it_prints_them() {
    let [typed, text] = ["periods.parquet", "periods.csv"].map(|it| Frame::read(file(it)).unwrap());
    for length in ["D", "W", "M", "Q", "Y"] {
        assert_eq!(values(&typed, length), values(&text, length));
    }
}

#[test]
fn the_index_of_pandas_comes_first_and_is_data_only_if_it_has_a_name() {
    let frame = Frame::read(file("plans-pandas.parquet")).unwrap();
    assert_eq!(frame.header().data_columns(), Vec::from_iter(1..=10));
    assert!(frame.notes()[0].ends_with("`__index_level_0__` as row names"));
    for (name, ids) in [("counted.parquet", "10.0|15.0"), ("named.parquet", "'a'|'b'")] {
        let frame = Frame::read(file(name)).unwrap();
        assert_eq!(frame.header().names(), ["id", "x"]);
        assert_eq!(values(&frame, "id"), ids);
    }
}

#[rstest]
fn a_pipe_gives_the_same_and_a_cut_file_is_refused(
    #[values(
        "plans-polars.parquet",
        "plans-polars.arrow",
        "plans-polars.arrows",
        "plans-openpyxl.xlsx"
    )]
    name: &str,
) {
    let (bytes, expected) =
        (fs::read(file(name)).unwrap(), Frame::read(file("plans.csv")).unwrap());
    let read = |bytes: &[u8]| Reader::new().parts(bytes, "f")?.frame();
    for whole in [bytes.clone(), gzip(&bytes)] {
        assert_eq!(values(&read(&whole).unwrap(), "charge"), values(&expected, "charge"));
    }
    // The last of these leaves a stream with whole batches.
    for length in (40..bytes.len()).step_by(211).chain([bytes.len() - 8]) {
        assert_refused(read(&bytes[..length]), "cut short");
    }
}

#[test]
fn new_rows_come_in_parts_with_just_the_needed_columns() {
    let schema = plans("plans.csv", &Reader::new(), true).0.select_columns(&[3]).unwrap();
    let needed = |_: &_| Ok(Needed { features: vec![3], target: None, kept: vec![0] });
    let (mut sizes, mut codes) = (Vec::new(), Vec::new());
    let read = Reader::new().part_size(1).with_parts(file("plans-polars.parquet"), |parts| {
        while let Some(part) = parts.frame_as(schema.schema(), Extent::Part, needed)? {
            assert_eq!(part.header().names(), ["charge"]);
            sizes.push(part.n_rows());
            codes.extend(part.kept()[0].texts()?.into_owned());
        }
        Result::<()>::Ok(())
    });
    read.unwrap();
    assert_eq!(sizes, [16, 4, 16, 4, 8]);
    assert_eq!(codes, *kept("plans.csv", &["zip"]).unwrap().kept()[0].texts().unwrap());
}

#[test]
fn a_folders_parts_come_in_their_natural_order_with_their_keys() {
    let folder = folder_of(&[
        ("k=10/part-10.parquet", "x-real.parquet"),
        ("k=10/part-9.parquet", "x-whole.parquet"),
        ("k=9/part.parquet", "x-null.parquet"),
        ("k=__HIVE_DEFAULT_PARTITION__/part.parquet", "x-real.parquet"),
        ("_temporary/part.parquet", "x-text.parquet"),
    ]);
    let frame = Frame::read(folder.path()).unwrap();
    assert_eq!(
        [values(&frame, "x"), values(&frame, "k")],
        ["|1.0|2.0|0.5|0.5", "9.0|10.0|10.0|10.0|"]
    );
}

#[rstest]
#[case("b.parquet", "x-text.parquet", "a.parquet, but text in")]
#[case("b.parquet", "named.parquet", "b.parquet: it has `id`, which")]
#[case("b.parquet", "int96.parquet", "b.parquet: it lacks the column `x`")]
#[case("k=1/b.parquet", "x-real.parquet", "b.parquet: it has `k`")]
#[case("b.csv", "plans.csv", "b.csv: this is not a Parquet file")]
#[case("_delta_log/0.json", "plans.csv", "this is a Delta table")]
fn a_folder_with_a_stranger_is_refused(
    #[case] name: &str,
    #[case] original: &str,
    #[case] message: &str,
) {
    let folder = folder_of(&[("a.parquet", "x-whole.parquet"), (name, original)]);
    assert_refused(Frame::read(folder.path()).and_then(|frame| frame.features(&[0])), message);
}

#[test]
fn an_absurd_count_of_rows_and_a_rare_codec_are_refused() {
    assert_refused(Frame::read(file("brotli.parquet")), "Brotli is not read");
    let bytes = fs::read(file("x-whole.parquet")).unwrap();
    let end = bytes.len() - 8;
    let start = end - u32::from_le_bytes(bytes[end..end + 4].try_into().unwrap()) as usize;
    // In the footer, every count of 2 becomes one of 2^40.
    let mut footer = Vec::new();
    for &byte in &bytes[start..end] {
        let is_count = byte == 4 && footer.last() == Some(&0x16);
        footer.extend(if is_count { vec![0x80, 0x80, 0x80, 0x80, 0x80, 0x40] } else { vec![byte] });
    }
    let absurd = [&bytes[..start], &footer, &(footer.len() as u32).to_le_bytes(), b"PAR1"].concat();
    assert_refused(Reader::new().read(&absurd[..], "f"), "it claims 1099511627776 rows");
}

#[test]
fn a_block_that_claims_more_than_its_file_is_refused_before_memory_is_taken() {
    let mut bytes = fs::read(file("types.arrow")).unwrap();
    let end = bytes.len() - 10;
    let start = end - u32::from_le_bytes(bytes[end..end + 4].try_into().unwrap()) as usize;
    let footer = arrow_ipc::root_as_footer(&bytes[start..end]).unwrap();
    let block = footer.recordBatches().unwrap().get(0).0;
    let at = start + bytes[start..].windows(block.len()).position(|it| it == block).unwrap();
    // The block ends in the length of its body, which gains 4 GiB.
    bytes[at + block.len() - 4] = 1;
    assert_refused(Reader::new().read(&bytes[..], "f"), "a part lies beyond the end");
}

#[test]
fn a_table_whose_first_name_is_parquets_mark_is_text() {
    let frame = Reader::new().parts(&b"PAR1,PAR2\n1,2\n"[..], "f").unwrap().frame().unwrap();
    assert_eq!(values(&frame, "PAR1"), "1.0");
}

#[test]
fn a_table_that_is_read_on_all_threads_keeps_every_cell_in_its_place() {
    let (n_rows, width) = (66_000, 16);
    let column = |at: usize| match at {
        5 => Values::Texts((0..n_rows).map(|row| ["a", "b", "c"][row % 3].into()).collect()),
        _ => Values::Numbers((0..n_rows).map(|row| (row * width + at) as f64).collect()),
    };
    let (names, mut bytes) = (Vec::from_iter((0..width).map(|at| format!("x{at}"))), Vec::new());
    let mut writer = ParquetWriter::new(&mut bytes);
    writer.write(&names, &Vec::from_iter((0..width).map(column)), &[]).unwrap();
    writer.finish().unwrap();

    let all = Vec::from_iter(0..width);
    let wanted = |_: &_| Ok(Wanted { features: all.clone(), ..Wanted::default() });
    let frame = Reader::new().parts(&bytes[..], "f").unwrap().frame_of(wanted).unwrap();
    let features = frame.features(&all).unwrap();
    assert_eq!(features.n_rows(), n_rows);
    for (row, cells) in features.cells().iter().enumerate() {
        let expected = |at| if at == 5 { row % 3 } else { row * width + at } as f64;
        assert!(cells.entries().all(|(at, cell)| cell == expected(at)), "row {row}");
    }
}

#[test]
fn written_parquet_has_the_types_of_its_classes_and_of_the_kept_columns() {
    let copies = kept("types.arrow", &["decimal", "zoned", "tags"]).unwrap();
    let labels = |names: [&str; 2]| Values::Labels {
        names: names.map(String::from).into(),
        places: vec![Some(1), None, Some(0)],
    };
    let own = [labels(["0", "1"]), labels(["False", "True"]), labels(["007", "=1"])];
    let names = ["whole", "truth", "text", "decimal", "zoned", "tags"].map(String::from);
    let mut bytes = Vec::new();
    let mut writer = ParquetWriter::new(&mut bytes);
    writer.write(&names, &own, copies.kept()).unwrap();
    writer.finish().unwrap();

    let frame = Reader::new().parts(&bytes[..], "f").unwrap().frame().unwrap();
    let found = Vec::from_iter(names[..5].iter().map(|name| values(&frame, name)));
    assert_eq!(
        found,
        ["1.0||0.0", "'true'||'false'", "'=1'||'007'", "1.1||-0.07", "1709213415.0||0.0"]
    );
    assert_refused(frame.column("tags"), "nested");
    assert_refused(copies.kept()[2].texts(), "only Parquet can hold it");
}
