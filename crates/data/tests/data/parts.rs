//! Reading in parts gives what reading at once does, and limits stop what is not data.

use std::io::Read;

use learnable_core::prelude::*;
use learnable_data::read::{Contents, Reader};
use rstest::rstest;

use crate::assert_refused;

fn gathered(text: &str, size: usize) -> learnable_data::Result<(Features, Vec<String>)> {
    let mut parts = Reader::new().part_size(size).parts(text.as_bytes(), "f")?;
    let Some(Contents::Table(first)) = parts.next().transpose()? else { panic!("no table") };
    let (features, rest) = first.gather(parts, &[0, 1], &[2])?;
    Ok((features, rest.labels(0)?))
}

fn lines(line: impl Fn(usize) -> String) -> String {
    (0..60).map(line).collect()
}

#[rstest]
#[case::quoted(format!("Title\r\nx,c,y\r\n{}", lines(|n| format!("{n}.5,\"é\r\n{}\",k{n}\r\n\r\n", 90 - n))))]
#[case::joined(lines(|n| format!("{}{n},v{},k\n# note\n", ["x,c,y\n", ""][(n % 20).min(1)], n % 7)))]
#[case::late_comma(format!("x;c;y\n{}2,5;a;1,5\n", lines(|n| format!("{n};b;{n}\n"))))]
#[case::arff(format!("{}{}", crate::arff::HEADER, lines(|n| format!("{n},{},plain\n", 8 - n / 40))))]
fn any_part_size_gives_the_whole_table(#[case] text: String) {
    let whole = Reader::new().table(text.as_bytes(), "f").unwrap();
    let (features, labels) = (whole.features(&[0, 1]).unwrap(), whole.labels(2).unwrap());
    assert!(labels.len() >= 60);
    for size in 1..120 {
        let (found, names) = gathered(&text, size).unwrap();
        assert_eq!((found.schema(), &names), (features.schema(), &labels), "{size}");
        assert_eq!(found.cells().to_dense(), features.cells().to_dense());
    }
}

#[rstest]
#[case("1,a\n", "line 62: the row that begins with `1` has 2 cells")]
#[case("one,a,b\n", "line 62: column `x` is `one`")]
#[case("1,a,\n", "line 62: column `y` is empty")]
fn a_fault_in_a_later_part_names_its_line(#[case] last: &str, #[case] expected: &str) {
    let text = format!("x,c,y\n{}{last}", lines(|n| format!("{n},a,b\n")));
    for size in [7, 50, 200] {
        assert_refused(gathered(&text, size), expected);
    }
}

#[test]
fn empty_rows_and_totals_are_found_whatever_the_part_size() {
    let rows = lines(|n| format!("{n},{},1\n{}", ["", "w"][n / 50], ",,\n".repeat(n % 3)));
    let text = format!("x,c,y\n{rows}1770,Total,60\n,,\n");
    for size in 1..120 {
        let mut parts = Reader::new().part_size(size).parts(text.as_bytes(), "f").unwrap();
        let Some(Ok(Contents::Table(first))) = parts.next() else { panic!("no table") };
        let (features, _) = first.gather(&mut parts, &[0, 1], &[]).unwrap();
        assert_eq!(features.n_rows(), 118, "{size}");
        // The column is empty for many parts before it has a word.
        assert_eq!(features.schema().unwrap().columns()[1].levels().unwrap(), ["w"]);
        assert_eq!(parts.notes(), Reader::new().table(text.as_bytes(), "f").unwrap().notes());
    }
}

#[test]
fn a_decimal_mark_that_shows_late_does_not_leave_earlier_numbers_misread() {
    let text = format!("x\tc\ty\n{}2,5\ta\tb\n", lines(|n| format!("1.{}\ta\tb\n", 100 + n)));
    assert_refused(gathered(&text, 200), "earlier numbers have another decimal mark");
}

#[rstest]
fn the_limit_of_a_row_is_exact(#[values("7", "\n")] filling: &str) {
    let text = format!("x,y\n\"a{}b\",1\n2,2\n", filling.repeat(33 << 20));
    assert_refused(
        Reader::new().read(text.as_bytes(), "f"),
        "line 2: the row is longer than 32 MiB",
    );
}

#[test]
fn arrays_and_sparse_rows_come_in_parts_too() {
    let sparse = lines(|n| format!("1 1:{n}\n")).into_bytes();
    for bytes in [crate::arrays::idx(8, &[60, 1], &Vec::from_iter(0..60)), sparse] {
        let column = |part: learnable_data::Result<Contents>| {
            let features = match part.unwrap() {
                Contents::Array(array) => array.into_features(),
                Contents::Libsvm(file) => file.features_within(1..2),
                _ => panic!("a table"),
            };
            features.unwrap().to_dense().unwrap().column(0).to_vec()
        };
        let parts: Vec<_> =
            Reader::new().part_size(25).parts(&bytes[..], "f").unwrap().map(column).collect();
        assert!(parts.len() > 2);
        assert_eq!(parts.concat(), Vec::from_iter((0..60).map(f64::from)));
    }
}

#[test]
fn endless_input_is_refused() {
    assert_refused(Reader::new().read(std::io::repeat(b'7'), "f"), "longer than 32 MiB");
    assert_refused(
        Reader::new().read(",".repeat(2 << 20).as_bytes().chain(&b"1\n"[..]), "f"),
        "at most",
    );
    let mut member = flate2::read::GzEncoder::new(
        std::io::repeat(b'\n').take(1 << 20),
        flate2::Compression::best(),
    );
    let mut packed = Vec::new();
    member.read_to_end(&mut packed).unwrap();
    assert_refused(Reader::new().read(&packed.repeat(10_000)[..], "f"), "times its size");
}
