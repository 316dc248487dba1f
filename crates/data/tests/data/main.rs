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

use std::io::Write;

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
