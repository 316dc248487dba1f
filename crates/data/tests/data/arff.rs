//! The ARFF reader.

use learnable_core::Column;
use learnable_core::prelude::*;
use learnable_data::read::Reader;
use rstest::rstest;

use crate::assert_refused;

pub(crate) const HEADER: &str = "% A comment\n@RELATION 'a b'\n\n@Attribute 'body mass' REAL\n\
    @attribute code{7, 8}\n@attribute kind {plain,'it\\'s, odd'}\n@data\n";

#[rstest]
#[case::dense("1.5, 7, plain\n% more\n?,8,'it\\'s, odd' % remark\n0,7,\"plain\"\n")]
#[case::sparse("{0 1.5}\n{ 0 ?, 1 8, 2 'it\\'s, odd' }\n{}\n")]
fn dense_and_sparse_rows_read_alike(#[case] rows: &str) {
    let table = Reader::new().table(format!("{HEADER}{rows}").as_bytes(), "f").unwrap();
    let features = table.features(&[0, 1]).unwrap();
    let columns = [Column::numeric("body mass"), Column::categorical("code", ["7", "8"])];
    assert_eq!(features.schema().unwrap().columns(), columns);
    let cells = features.cells().to_dense().mapv(|cell| if cell.is_nan() { -9.0 } else { cell });
    assert_eq!(cells, array![[1.5, 0.0], [-9.0, 1.0], [0.0, 0.0]]);
    assert_eq!(table.labels(2).unwrap(), ["plain", "it's, odd", "plain"]);
}

#[rstest]
#[case("1,7\n", "line 8: the row that begins with `1` has 2 cells")]
#[case("1,9,plain,\n", "`9`")]
#[case("1,7,'plain\n", "line 8: a quote is not closed")]
#[case("{3 1}\n", "line 8: `3` is not the index")]
#[case("{0 1\n", "line 8")]
#[case("1,7,plain,{-2}\n", "the weight `-2`")]
fn faults_name_their_line(#[case] rows: &str, #[case] expected: &str) {
    assert_refused(Reader::new().read(format!("{HEADER}{rows}").as_bytes(), "f"), expected);
}

#[test]
fn levels_are_those_that_are_declared() {
    let header = "@relation r\n@attribute zone {NA,\tEU\t'a\\rb'}\n@attribute x real\n@data\n";
    let read = |rows: &str| Reader::new().table(format!("{header}{rows}").as_bytes(), "f");
    let table = read("NA,NA\nEU\t2\n?\t,\t3\n'a\\rb'\t4\t% remark\n{0 EU\t1 5}\n").unwrap();
    let features = table.features(&[0, 1]).unwrap();
    assert_eq!(features.schema().unwrap().columns()[0].levels().unwrap(), ["EU", "NA", "a\rb"]);
    let cells = features.cells().to_dense().mapv(|cell| if cell.is_nan() { -9.0 } else { cell });
    assert_eq!(cells, array![[1.0, -9.0], [0.0, 2.0], [-9.0, 3.0], [2.0, 4.0], [0.0, 5.0]]);
    assert_eq!(table.targets(0).unwrap().labels(&[]).unwrap()[0].as_deref(), Some("NA"));
    assert_refused(
        read("EU,1\nUS,2\n"),
        "line 6: `US` is not among the levels that `zone` declares",
    );
}
