//! The reader of delimited text.

use learnable_core::Column;
use learnable_core::prelude::*;
use learnable_data::read::{Contents, Decimal, Reader, Table};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rstest::rstest;

use crate::{assert_refused, gzip};

fn read(bytes: impl AsRef<[u8]>) -> learnable_data::Result<Table> {
    match Reader::new().read(bytes.as_ref(), "f.csv")? {
        Contents::Table(table) => Ok(table),
        other => panic!("read as {other:?}"),
    }
}

#[track_caller]
fn assert_clean(table: Table) {
    let [x, y, label] = table.data_columns()[..] else { panic!("{:?}", table.names()) };
    assert_eq!(table.matrix(&[x, y]).unwrap(), array![[1.5, -2.0], [1234.5, 4.0], [0.25, 6.0]]);
    assert_eq!(table.labels(label).unwrap(), ["a", "b", "a"]);
    if table.has_header() {
        assert_eq!([x, y, label].map(|column| &table.names()[column]), ["x", "y", "kind"]);
    }
}

const CLEAN: &str = "x,y,kind\n1.5,-2,a\n1234.5,4,b\n0.25,6,a\n";

#[rstest]
#[case::clean(CLEAN)]
#[case::no_header("1.5,-2,a\n1234.5,4,b\n0.25,6,a")]
#[case::windows("\u{feff}x,y,kind\r\n1.5,-2,a\r\n1234.5,4,b\r\n0.25,6,a\r\n\u{1a}")]
#[case::old_mac("x,y,kind\r1.5,-2,a\r1234.5,4,b\r0.25,6,a\r")]
#[case::tabs("x\ty\tkind\n1.5\t-2\ta\n1,234.5\t4\tb\n.25\t6\ta\n")]
#[case::blanks("  x   y kind\n1.5  -2 a\n1234.5\t4 b \n0.25 6 \"a\"\n")]
#[case::bars("x|y|kind\n1.5|-2|a\n1234.5|4|b\n0.25|6|a\n")]
#[case::german("x;y;kind\n1,5;-2;a\n1.234,5;4;b\n0,25;6;a\n")]
#[case::french("1,5;−2;a\n1\u{202f}234,5;4;b\n2,5E-1;+6;a\n")]
#[case::quoted_commas("x,y,kind\n\"1,5\",-2,a\n\"1234,5\",4,b\n\"0,25\",6,a\n")]
#[case::declared("sep=;\nx;y;kind\n1.5;-2;a\n1234.5;4;b\n0.25;6;a\n")]
#[case::padded("x , y, \"kind\"\n 1.5, -2, \"a\"\n1234.5 ,4,b\u{a0}\n0.25,6, a \n")]
#[case::title("Trial 7,,\nBy the lab\n,,\nx,y,kind\n1.5,-2,a\n1234.5,4,b\n0.25,6,a\n")]
#[case::blank_lines("\nx,y,kind\n1.5,-2,a\n\n1234.5,4,b\n \n0.25,6,a\n,,\n")]
#[case::comments("# by me, today\nx,y,kind\n1.5,-2,a\n# note\n1234.5,4,b\n0.25,6,a\n")]
#[case::empty_columns(",x,y,kind,,\n,1.5,-2,a,,\n,1234.5,4,b,\n,0.25,6,a\n")]
#[case::pandas_index(",x,y,kind\n0,1.5,-2,a\n1,1234.5,4,b\n2,0.25,6,a\n")]
#[case::time_in_title("Run 12:30\nx,y,kind\n1.5,-2,a\n1234.5,4,b\n0.25,6,a\n")]
#[case::tight_comments("#by me, today\nx,y,kind\n1.5,-2,a\n#note\n1234.5,4,b\n0.25,6,a\n")]
#[case::many_comments("#a,b\n#c,d\n#e,f\n#g,h\n#i,j\nx,y,kind\n1.5,-2,a\n1234.5,4,b\n0.25,6,a\n")]
#[case::blanks_and_a_comment("x y kind\n1.5 -2 a\n#second run\n1234.5 4 b\n0.25 6 a\n")]
#[case::r_row_names(
    "\"x\" \"y\" \"kind\"\n\"1\" 1.5 -2 \"a\"\n\"2\" 1234.5 4 \"b\"\n\"3\" 0.25 6 \"a\"\n"
)]
#[case::saved_twice(",Unnamed: 0,x,y,kind\n0,0,1.5,-2,a\n1,1,1234.5,4,b\n0,0,0.25,6,a\n")]
#[case::numpy("# by me\n# x y kind\n1.5 -2 a\n1234.5 4 b\n0.25 6 a\n")]
#[case::padded_header("x,y,kind,,,\n1.5,-2,a,,,\n1234.5,4,b,,,\n0.25,6,a,,,\n")]
#[case::dollars("x,y,kind\n$1.50,($2),a\n\"$1,234.50\",$ 4,b\n$0.25,6,a\n")]
#[case::euros("x;y;kind\n1,50 €;-2%;a\n1.234,50 €;4 %;b\n0,25 €;6%;a\n")]
#[case::total("x,y,kind\n1.5,-2,a\n1234.5,4,b\n0.25,6,a\n1236.25,8,Total:\n")]
#[case::joined("x,y,kind\n1.5,-2,a\nx,y,kind\n1234.5,4,b\n0.25,6,a\n")]
fn files_as_people_save_them_read_alike(#[case] text: &str) {
    assert_clean(read(text).unwrap());
}

#[test]
fn an_accent_is_the_same_on_its_letter_and_after_it() {
    let table = read("x,anne\u{301}e\n1,cafe\u{301}\n2,caf\u{e9}\n").unwrap();
    assert_eq!(table.levels(table.position("ann\u{e9}e").unwrap()), ["caf\u{e9}"]);
}

#[test]
fn packing_and_encoding_change_nothing() {
    let utf16: Vec<_> =
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_clean(read(gzip(&utf16)).unwrap());
    assert_clean(
        read([gzip(&CLEAN.as_bytes()[..20]), gzip(&CLEAN.as_bytes()[20..])].concat()).unwrap(),
    );

    let latin = b"x,kind\n1,caf\xe9\n";
    assert_refused(read(latin), "line 2: this is not UTF-8");
    let table = Reader::new().encoding("windows-1252").table(&latin[..], "f").unwrap();
    assert_eq!(table.labels(1).unwrap(), ["café"]);
}

#[rstest]
#[case("", "no row")]
#[case("x,y\n", "no row")]
#[case("x,y\r\n1,2\r\n\r\n3,4\r\n5,oops\r\n", "f.csv, line 5: column `y` is `oops`")]
#[case("x,y\n1,2\n3,\n", "line 3: column `y` is empty")]
#[case("1,2\n3,NA\n", "line 2: column 2 is missing (`NA`)")]
#[case("x,y\n1,2\n3,4\n5,inf\n", "line 4: column `y` is `inf`")]
#[case("x,y\n1,2\n3,4,5\n6,7\n", "line 3: the row that begins with `3` has 3 cells")]
#[case("x,y\n1,2\n3\n6,7\n", "line 3: the row that begins with `3` has 1 cell,")]
#[case("x,y\n1,2\n3,\"4\n5,6\n7,8\n", "line 3: the quote that opens column 2")]
#[case("x,y\n1,2\n3,\"4", "line 3: the quote that opens column 2")]
#[case("x,y\n1,\"2\n3,\"4\n5,6\n", "line 2: the quote that opens column 2")]
#[case("x,y\n1,2\n# a,b,\"c\n3,4\n", "line 3: the quote that opens column 3")]
#[case("x,y,z\n1,2,3\n#b,2\n4,5,6\n", "line 3: the row that begins with `#b` has 2 cells")]
#[case("BZh61AY&SY", "bzip2")]
#[case("x,x\n1,2\n", "columns 1 and 2 are both named `x`")]
#[case("x;y\n1,234;2\n", "line 2: `1,234` in column 1 may have")]
#[case("x;y\n1.234;2\n", "option `decimal`")]
#[case("0,1,2\n5,3,4\n7,1,2\n", "option `header`")]
#[case("5,x,2\n5,3,4\n7,1,2\n", "option `header`")]
#[case("a|b,c\nd|e,f\n", "option `delimiter`")]
#[case("x\ty\n4.098\t1\n850\t2\n", "line 2: `4.098` in column 1 may have")]
#[case("x,y\n1,5,a\n2,25,b\n", "has 3 cells, but the header has 2")]
#[case("v;x\n1.2;4.098\n1.3;850\n", "line 2: `4.098` in column 2 may have")]
#[case("name,2020,2019\nA,1500,1400\nB,1700,2400\n", "option `header`")]
#[case(",0,1\n0,5,3\n1,7,1\n", "option `header`")]
#[case("PK\x03\x04", "damaged or cut short")]
#[case("@RELATION iris\n", "no row")]
fn faults_name_line_column_and_way_out(#[case] text: &str, #[case] expected: &str) {
    assert_refused(read(text).and_then(|table| table.matrix(table.data_columns())), expected);
}

#[test]
fn options_settle_what_is_ambiguous() {
    let first = |reader: Reader, text: &str| {
        reader.table(text.as_bytes(), "f").unwrap().numbers(0).unwrap()
    };
    assert_eq!(first(Reader::new().decimal(Decimal::Comma), "x;y\n1,234;2\n"), [1.234]);
    assert_eq!(first(Reader::new().decimal(Decimal::Point), "x;y\n1,234;2\n"), [1234.0]);
    assert_eq!(first(Reader::new().header(true), "0,1,2\n5,3,4\n"), [5.0]);
    assert_eq!(first(Reader::new().header(false), "0,1,2\n5,3,4\n"), [0.0, 5.0]);
    assert_eq!(first(Reader::new().delimiter(';'), "x\n1,5\n2,5\n"), [1.5, 2.5]);
}

#[test]
fn a_schema_keeps_levels_and_missing_cells() {
    let text = "size,colour,doors\n1,red,2\n-,\"dark, \"\"navy\"\"\nblue\",4\n3,?,5more\n";
    assert_refused(read(text).unwrap().features(&[0, 1, 2]), "line 5: column `doors` is `5more`");

    let mut table = read(text).unwrap();
    table.set_categorical(2);
    let features = table.features(&[0, 1, 2]).unwrap();
    let expected = [
        Column::numeric("size"),
        Column::categorical("colour", ["dark, \"navy\"\nblue", "red"]),
        Column::categorical("doors", ["2", "4", "5more"]),
    ];
    assert_eq!(features.schema().unwrap().columns(), expected);
    let cells = features.cells().to_dense().mapv(|cell| if cell.is_nan() { -9.0 } else { cell });
    assert_eq!(cells, array![[1.0, 1.0, 0.0], [-9.0, 0.0, 1.0], [3.0, -9.0, 2.0]]);
}

fn column_of(cell: impl Fn(usize) -> String) -> Table {
    read(format!("size,y\n{}", String::from_iter((1..30).map(|row| cell(row) + ",1\n")))).unwrap()
}

#[rstest]
#[case::unit(|row| format!("{row}.5 cm"), "line 2: column `size` is `1.5 cm`")]
#[case::limit(|row: usize| if row > 9 { "<0.5".into() } else { row.to_string() }, "line 11: column `size` is `<0.5`")]
#[case::word(|row: usize| if row > 9 { "tbd".into() } else { row.to_string() }, "line 11: column `size` is `tbd`")]
#[case::few_and_limit(|row: usize| ["<0.5", "1", "<0.5", "2", "<0.5"][row % 5].to_owned(), "is `<0.5`")]
#[case::spread(|row| format!("{row} ± 0.{}", row % 9), "is `1 ± 0.1`")]
#[case::currencies(|row| format!("{}{row}", ["$", "£"][row % 2]), "is `$2`, but the numbers above it have `£`")]
#[case::shares(|row| format!("{row}{}", ["", "%"][row % 2]), "is `2`, but the numbers above it have `%`")]
fn numbers_with_marks_do_not_pass_for_categories(
    #[case] cell: fn(usize) -> String,
    #[case] message: &str,
) {
    let mut table = column_of(cell);
    assert_refused(table.features(&[0]), message);
    table.set_categorical(0);
    assert!(table.features(&[0]).unwrap().schema().unwrap().columns()[0].levels().is_some());
}

#[rstest]
#[case::seats(|row: usize| format!("{}{}", row / 3, ["A", "B", "C"][row % 3]))]
#[case::drives(|row| format!("{}WD", 2 + row % 2 * 2))]
#[case::names(|row| format!("A{row}"))]
#[case::bands(|row| format!("{row}-{}", row + 4))]
#[case::dates(|row| format!("2024-01-{row:02}"))]
#[case::ranks(|row: usize| ["1st", "2nd", "3rd", "4th", "5th", "6th", "7th"][row % 7].to_owned())]
fn words_with_digits_are_categories(#[case] cell: fn(usize) -> String) {
    let features = column_of(cell).features(&[0]).unwrap();
    assert!(features.schema().unwrap().columns()[0].levels().is_some());
}

#[test]
fn new_rows_are_found_by_name_and_keep_their_new_levels() {
    let train = read("kind,x\nb,1\nc,2\n").unwrap().features(&[0, 1]).unwrap();
    let like_training = |text| read(text).unwrap().features_as(&[0, 1], train.schema().unwrap());
    let new = like_training("x,kind\n5,C\n6,a\n").unwrap();
    assert_eq!(new.cells().to_dense(), array![[1.0, 5.0], [2.0, 6.0]]);
    assert_eq!(new.schema().unwrap().columns()[0], Column::categorical("kind", ["b", "c", "a"]));
    assert_refused(like_training("sort,x\nb,1\n"), "the model needs `kind`");
}

#[test]
fn a_line_with_cells_is_a_row_unless_only_such_lines_follow() {
    let table = read("Title\n,\nx,y\n,\n1,a\n\n\"\"\n2,b\n,\n,\n").unwrap();
    assert_eq!(
        Vec::from_iter((0..table.n_rows()).map(|row| table.is_empty_row(row))),
        [true, false, true, false]
    );
    let notes = [
        "f.csv: passed over 2 lines of title, the first on line 1",
        "f.csv: found 2 empty rows among the others, the first on line 4",
        "f.csv: passed over 2 empty rows at the end, the first on line 9",
    ];
    assert_eq!(table.notes(), notes);
    assert_eq!(table.classification("y").unwrap().sample().targets(), [0, 1]);
}

#[test]
fn years_are_a_header_even_above_rows_that_rise_too() {
    let row =
        |row: usize| format!("{},{row},{},{},9000\n", ["urban", "all"][row % 2], 2 * row, 5 * row);
    let table =
        read(format!("kind,2000,2001,2002,2003\n{}", String::from_iter((700..720).map(row))));
    assert_eq!(table.unwrap().n_rows(), 20);
}

#[rstest]
#[case::three_decimals("x,y\n1.125,a\n250,b\n2.375,a\n", [1.125, 250.0, 2.375])]
#[case::three_decimals_and_tabs("x\ty\n1.125\ta\n0\tb\n2.375\ta\n", [1.125, 0.0, 2.375])]
#[case::quoted_words("\"g\" \"x\"\n\"a, b\" 1\n\"c, d\" 2\n\"a, b\" 3\n", [1.0, 2.0, 3.0])]
#[case::bare_words("g x\na 1\nb 2\na 3\n", [1.0, 2.0, 3.0])]
#[case::dotted_row_names("x\ty\nG.1\t1\ta\nG.2\t2\tb\nG.3\t3\ta\n", [1.0, 2.0, 3.0])]
#[case::rupees("x,y\nRs. 1,a\nRs. 2,b\n\"Rs. 1,00,000\",a\n", [1.0, 2.0, 1e5])]
fn ordinary_files_need_no_option(#[case] text: &str, #[case] expected: [f64; 3]) {
    let table = read(text).unwrap();
    assert_eq!(table.numbers(table.position("x").unwrap()).unwrap(), expected);
}

#[test]
fn columns_are_found_by_name_before_number() {
    let table = read("Age,1,kind\n30,2,a\n40,3,b\n").unwrap();
    assert_eq!(["age", "1", "3"].map(|column| table.position(column).unwrap()), [0, 1, 2]);
    assert_refused(table.position("4"), "it has `Age`, `1`, `kind`");
    assert_refused(table.labels(3), "no index 3");
}

#[test]
fn one_column_of_labels_is_not_split() {
    let table = read("species\nIris setosa\nIris virginica\nIris setosa\n").unwrap();
    assert_eq!(table.labels(0).unwrap(), ["Iris setosa", "Iris virginica", "Iris setosa"]);
}

#[rstest]
#[case::rows_within_a_quote("c,x\n\"a\n1,2\n\"\"b\"\",3\",1\nd,2\n", ["a\n1,2\n\"b\",3", "d"])]
#[case::hashes_under_titles("One\nTwo\nc,x\n#a,1\n#b,2\n", ["#a", "#b"])]
#[case::times_in_the_header("c\t12:30\t13:00\na\t1\t2\nb\t3\t4\n", ["a", "b"])]
#[case::a_time_as_the_header("12:30\n7\n8\n", ["7", "8"])]
fn rows_that_look_like_something_else(#[case] text: &str, #[case] expected: [&str; 2]) {
    assert_eq!(read(text).unwrap().labels(0).unwrap(), expected);
}

#[test]
fn bad_bytes_are_refused_in_any_encoding_and_a_mark_overrides_the_option() {
    let read = |encoding, bytes: &[u8]| Reader::new().encoding(encoding).table(bytes, "f");
    assert_refused(read("utf-8", b"x,c\n1,a\xe9\n2,a\xe8\n"), "line 2: this is not UTF-8");
    assert_refused(read("shift_jis", b"x,c\n1,a\xff\n"), "line 2: this is not Shift_JIS");
    let marked = read("windows-1252", "\u{feff}x,c\n1,é\n".as_bytes()).unwrap();
    assert_eq!((&*marked.names()[0], marked.levels(1)), ("x", vec!["é"]));
}

#[test]
fn a_tar_archive_is_called_one() {
    for mut header in [tar::Header::new_gnu(), tar::Header::new_ustar()] {
        let mut archive = tar::Builder::new(Vec::new());
        header.set_size(CLEAN.len() as u64);
        archive.append_data(&mut header, "f.csv", CLEAN.as_bytes()).unwrap();
        assert_refused(read(gzip(&archive.into_inner().unwrap())), "a tar archive");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_gives_an_error_or_a_value_for_each_row(text in "[0-2ab,,;:.\"# \t\n\n\ré-]{0,40}") {
        match Reader::new().read(text.as_bytes(), "f") {
            Ok(Contents::Table(table)) => {
                let features = table.features(table.data_columns());
                prop_assert!(features.is_err() || features.unwrap().n_rows() == table.n_rows());
                prop_assert!(table.labels(0).is_err() || table.labels(0).unwrap().len() == table.n_rows());
            }
            Ok(Contents::Libsvm(file)) => {
                prop_assert!(file.features().is_err() || file.features().unwrap().n_rows() == file.n_rows());
            }
            Ok(other) => prop_assert!(false, "read as {other:?}"),
            Err(error) => prop_assert!(error.to_string().starts_with('f')),
        }
    }
}

#[test]
fn utf_16_may_hold_the_replacement_character() {
    let units = "\u{feff}x,c\n1,caf\u{fffd}\n".encode_utf16();
    let table = read(Vec::from_iter(units.flat_map(u16::to_le_bytes))).unwrap();
    assert_eq!(table.levels(1), ["caf\u{fffd}"]);
}
