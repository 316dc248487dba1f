//! Sheets as people keep them.

use std::io::{Cursor, Write};

use learnable_data::read::Reader;
use learnable_data::{Frame, Result};
use rstest::rstest;
use zip::write::SimpleFileOptions;

use crate::{assert_refused, file, values};

fn sheet(name: &str, reader: Reader) -> Result<Frame> {
    Frame::read_with(file("sheets.xlsx"), &reader.sheet(name))
}

fn archive(member: &str, content: &[u8]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file(member, SimpleFileOptions::default()).unwrap();
    archive.write_all(content).unwrap();
    archive.finish().unwrap().into_inner()
}

#[test]
fn a_title_a_margin_a_total_and_dates_from_1904_change_nothing() {
    let [mut found, mut expected] =
        ["plans-xlsxwriter.xlsx", "plans.csv"].map(|it| Frame::read(file(it)).unwrap());
    for frame in [&mut found, &mut expected] {
        frame.set_times(frame.header().position("signup").unwrap()).unwrap();
    }
    for name in ["zip", "age", "charge", "region", "signup", "churn"] {
        assert_eq!(values(&found, name), values(&expected, name));
    }
    let notes = found.notes().join("\n");
    for note in ["lines of title", "1 row of totals, on line 53", "took the sheet `Plans`"] {
        assert!(notes.contains(note), "{notes}");
    }
}

#[test]
fn cells_mean_what_they_show() {
    let frame = sheet("formats", Reader::new().categorical(["zip"])).unwrap();
    let expected = [
        ("rate", "7.0||12.5"),
        ("zip", "'00501'||'10001'"),
        ("when", "'1900-01-01 00:00:00'||'2024-02-29 13:30:00'"),
        ("clock", "'09:05:00'||'00:00:00'"),
        ("span", "1.5||0.0"),
        ("stored", "12.0||4.098"),
        ("lookup", "1.0||"),
        ("note", "'a\nb'||"),
    ];
    assert_eq!(expected.map(|(name, _)| values(&frame, name)), expected.map(|it| it.1));
    assert_eq!(frame.writing(&[0]).units["rate"], "%");
    assert!(frame.is_empty_row(1) && frame.line(2) == Some(4));
}

#[test]
fn numbers_that_are_stored_as_text_show_their_own_decimal_mark() {
    let frame = sheet("3", Reader::new()).unwrap();
    assert_eq!([values(&frame, "x"), values(&frame, "y")], ["1.5|2.25", "0.25|4.098"]);
}

#[rstest]
#[case("Errors", "line 3: column `x` is `#DIV/0!`")]
#[case("Doubtful", "line 2: `1,234` in column 1 may have a decimal mark")]
#[case("Formulas", "line 3: column `y` is `=A3*2`")]
#[case("Far", "reaches as far as XFD1048576")]
#[case("Other", "there is no sheet `Other`; it has `Formats`, `Errors`")]
fn an_unclear_sheet_is_refused(#[case] name: &str, #[case] message: &str) {
    assert_refused(sheet(name, Reader::new()).and_then(|frame| frame.features(&[0, 1])), message);
}

#[test]
fn no_sheet_is_guessed_and_no_placeholder_is_taken_for_a_result() {
    assert_refused(Frame::read(file("sheets.xlsx")), "hold data; name one in the option `sheet`");
    let frame = Frame::read(file("pending.xlsx")).unwrap();
    assert!(frame.notes()[0].contains("without a result for text, the first in B3"));
    assert_refused(frame.features(&[1]), "`=A3*2`");
}

#[test]
fn an_archive_that_swells_or_is_no_workbook_is_refused() {
    let read = |bytes: Vec<u8>| Reader::new().read(&bytes[..], "f");
    assert_refused(Frame::read(file("swollen.xlsx")), "over 200 times its size");
    assert_refused(read(archive("[Content_Types].xml", &vec![b' '; 17 << 20])), "over 200 times");
    assert_refused(read(archive("x.npy", b"")), "no workbook");
}
