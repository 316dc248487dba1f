//! Tests of the public API.

mod arff;
mod arrays;
mod fuzzing;
mod generators;
mod libsvm;
mod parts;
mod sets;
mod tables;
mod text;
mod typed;
mod workbooks;

use std::io::Write;
use std::path::{Path, PathBuf};

use learnable_data::{Cell, Frame};

/// One of those that `make_files.py` writes.
fn file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/files").join(name)
}

/// The values of a column, parted by bars.
fn values(frame: &Frame, column: &str) -> String {
    let spell = |cell| match cell {
        Cell::Number(number) => format!("{number:?}"),
        Cell::Text(text) => format!("'{text}'"),
        _ => String::new(),
    };
    Vec::from_iter(frame.column(column).unwrap().cells().map(spell)).join("|")
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: learnable_data::Result<T>, expected: &str) {
    let message = outcome.unwrap_err().to_string();
    assert!(message.contains(expected), "`{message}` lacks `{expected}`");
}
