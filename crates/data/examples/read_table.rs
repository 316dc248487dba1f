//! Reads a table of any size and format into features, in little more memory than they take.
//!
//! `cargo run --release -p learnable-data --example read_table FILE`
#![expect(clippy::print_stdout, reason = "a program for the terminal")]

use std::time::Instant;

use learnable_data::Header;
use learnable_data::read::{Reader, Wanted};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (name, start) = (std::env::args().nth(1).ok_or("name a file")?, Instant::now());
    let all = |header: &Header| {
        Ok(Wanted { features: header.data_columns().to_vec(), ..Wanted::default() })
    };
    let frame = Reader::new().with_parts(&name, |parts| parts.frame_of(all))?;
    let features = frame.features(frame.header().data_columns())?;
    let (rows, columns) = (features.n_rows(), features.n_features());
    let seconds = start.elapsed().as_secs_f64();
    println!(r#"{{ "rows": {rows}, "columns": {columns}, "seconds": {seconds} }}"#);
    Ok(())
}
