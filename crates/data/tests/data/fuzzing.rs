//! Seeded mutations of a file of each format. `LEARNABLE_FUZZ` sets how many, for a longer run.

use learnable_core::Context;
use learnable_core::rand::RngExt;
use learnable_data::read::{Contents, Reader};
use learnable_data::{Cell, Frame};

use crate::arrays::{idx, npy};
use crate::{file, gzip};

fn originals() -> Vec<Vec<u8>> {
    let table = format!("Title\nx;\"c\";y\n{}", "1,5;\"a\nb\";2\r\n-3;é;?\n".repeat(9));
    let arff = format!("{}1,7,'plain'\n{{0 2, 1 8}}\n", crate::arff::HEADER);
    vec![
        gzip(table.as_bytes()),
        format!("\u{feff}{table}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        table.into(),
        arff.into(),
        b"+1 qid:3 1:0.5 7:2 # note\n-1 2:1e3\n".into(),
        idx(0x0B, &[2, 2, 2], &[1; 16]),
        npy("<f4", "True", "(2, 2)", &[1; 16]),
        npy("<U2", "False", "(2,)", &[0; 16]),
    ]
}

/// Whether every use of `contents` that succeeds gives one value for each row.
fn is_consistent(contents: Contents) -> bool {
    let (rows, features, labels) = match contents {
        Contents::Table(it) => (it.n_rows(), it.features(it.data_columns()), it.labels(0)),
        Contents::Libsvm(it) => (it.n_rows(), it.features(), it.labels()),
        Contents::Array(it) => (it.n_rows(), it.clone().into_features(), it.labels()),
        _ => return false,
    };
    features.map_or(rows, |it| it.n_rows()) == rows && labels.map_or(rows, |it| it.len()) == rows
}

#[test]
fn no_mutation_makes_a_reader_panic() {
    let count = std::env::var("LEARNABLE_FUZZ").map_or(8000, |count| count.parse().unwrap());
    let (originals, mut random, mut read) = (originals(), Context::new().random(), 0);
    for round in 0..count {
        let mut bytes = originals[round % originals.len()].clone();
        for _ in 0..random.random_range(1..4) {
            let [at, from] = [(); 2].map(|()| random.random_range(0..bytes.len()));
            match random.random_range(0..5) {
                0 => bytes[at] = random.random(),
                1 => bytes[at] = bytes[from],
                2 => bytes.insert(at, b"\"'\\\n\r,;:#{}()9 \t"[from % 16]),
                3 => bytes.truncate(at + 1),
                _ => drop(bytes.splice(at..at, bytes[from..].to_vec())),
            }
        }
        let reader = Reader::new().part_size(random.random_range(1..400));
        let parts = reader.parts(&bytes[..], "f").into_iter().flatten();
        for contents in parts.chain([reader.read(&bytes[..], "f")]).flatten() {
            assert!(is_consistent(contents), "{bytes:?}");
            read += 1;
        }
    }
    assert!(read > count / 10, "most mutations never got past the header");
}

/// Whether a column's cells are read as times or numbers. None of those may be infinite.
fn are_read(cells: &[String]) -> bool {
    let rows = String::from_iter(cells.iter().map(|cell| format!("\"{cell}\"\t0\n")));
    let (text, reader) = (format!("x\ty\n{rows}"), Reader::new().delimiter('\t').header(true));
    let read = || -> learnable_data::Result<Frame> {
        let mut frame = reader.parts(text.as_bytes(), "f")?.frame()?;
        if frame.has_times(0, 0..frame.n_rows()) {
            frame.set_times(0)?;
        }
        frame.features(&[0]).map(|_| frame)
    };
    let Ok(frame) = read() else { return false };
    let column = frame.column(&frame.header().names()[0]).unwrap();
    let is_infinite = |cell| matches!(cell, Cell::Number(number) if number.is_infinite());
    assert!(!column.cells().any(is_infinite), "{cells:?}");
    column.levels().is_none()
}

#[test]
fn no_mutation_of_a_date_or_an_amount_makes_its_reader_panic() {
    let count = std::env::var("LEARNABLE_FUZZ").map_or(8000, |count| count.parse().unwrap());
    let originals = "2024-02-29T13:30:15.25+05:30|20240229T133015Z|Wed Apr 3 10:00:00 2024|\
        13/04/24 1:05 p.m. EST|10/Oct/2000:13:55:36 -0700|3rd März 2024|2024年4月3日|2024-W09|2024Q1|\
        Apr-24|1 days 02:00:00|($1,200.50)|−1.234,5 €|12 %|1,00,00,000|1’234.5e-3|5 ± 1|kr. -";
    let originals = Vec::from_iter(originals.split('|'));
    let patches =
        ["", "0", "99", "4294967296", "e308", ":", "-", "+", ".", ",", " ", "é", "−", "("];
    let (mut random, mut read) = (Context::new().random(), 0);
    for original in originals.iter().cycle().take(count) {
        let mut letters = Vec::from_iter(original.chars());
        for _ in 0..random.random_range(1..4) {
            let other = originals[random.random_range(0..originals.len())].chars();
            let patch = match patches.get(random.random_range(0..patches.len() + 6)) {
                Some(patch) => Vec::from_iter(patch.chars()),
                None => other.skip(random.random_range(0..12)).take(6).collect(),
            };
            let at = random.random_range(0..=letters.len());
            letters.splice(at..letters.len().min(at + random.random_range(0..4)), patch);
        }
        // Alone, and beside cells that settle what the column is.
        let mut cells = vec![original.to_string(); random.random_range(0..3)];
        cells.push(String::from_iter(letters));
        read += usize::from(are_read(&cells));
    }
    assert!((count / 20..count).contains(&read), "{read} of {count} were read");
}

#[test]
fn no_damage_to_a_typed_file_or_a_workbook_makes_its_reader_panic() {
    let count = std::env::var("LEARNABLE_FUZZ").map_or(900, |count| count.parse().unwrap());
    let names = "plans-pandas.parquet plans-polars.parquet plans-spark.parquet types.parquet \
                 plans-pandas.feather plans-polars.arrows types.arrow pending.xlsx plans.xls";
    let originals = Vec::from_iter(names.split(' ').map(|it| std::fs::read(file(it)).unwrap()));
    let (mut random, mut refused) = (Context::new().random(), 0);
    for round in 0..count {
        let mut bytes = originals[round % originals.len()].clone();
        for _ in 0..random.random_range(1..4) {
            let at = random.random_range(8..bytes.len() - 8);
            match random.random_range(0..3) {
                0 => bytes[at] = random.random(),
                1 => bytes[at..at + 4].copy_from_slice(&[0xff, 0xff, 0xff, 0x7f]),
                _ => bytes[at] ^= 1 << random.random_range(0..8),
            }
        }
        match Reader::new().parts(&bytes[..], "f").and_then(|mut parts| parts.frame()) {
            Ok(frame) => {
                let columns = frame.header().names().iter().flat_map(|name| frame.column(name));
                assert!(
                    columns.into_iter().all(|it| it.cells().len() == frame.n_rows()),
                    "{round}"
                );
            }
            Err(error) => {
                assert!(error.to_string().starts_with('f'), "{round}: {error}");
                refused += 1;
            }
        }
    }
    assert!((count / 5..count).contains(&refused), "{refused} of {count} were refused");
}
