//! Times a model on a file's rows on one thread: all at once, and one record at a time.
//!
//! `time_records MODEL FILE` prints JSON with the seconds that a row takes each way, at best.

use std::hint::black_box;
use std::time::Instant;

use learnable_core::Column;
use learnable_workflow::Answer;
use learnable_workflow::prelude::*;

const TRIES: usize = 5;
const MOST_RECORDS: usize = 5000;

#[expect(clippy::print_stdout, reason = "the benchmark reads it")]
fn main() -> Result<()> {
    let [_, model, file] = &Vec::from_iter(std::env::args())[..] else {
        return Err(Error::data("give a model and a file of rows"));
    };
    let model = Model::load(model)?;
    let frame = model.read(file)?;
    // A record's answer has the probabilities too.
    let all = || model.predict_probabilities(&frame).or_else(|_| model.predict(&frame)).map(drop);
    let batch = Context::new().threads(1).install(|| least_seconds(all))? / frame.n_rows() as f64;

    let features = model.inputs().rows(&frame, &mut drop)?.features;
    let cells = features.cells().to_dense();
    let rows = Vec::from_iter(cells.outer_iter().take(MOST_RECORDS).map(|row| row.to_vec()));
    let mut predictor = Predictor::new(&model);
    let seconds = match features.schema() {
        None => {
            least_seconds(|| rows.iter().try_for_each(|row| predictor.predict_row(row).map(keep)))?
        }
        Some(schema) => {
            let records = Vec::from_iter(rows.iter().map(|row| record(schema.columns(), row)));
            let mut one = |record: &Vec<(&str, Cell<'_>)>| {
                predictor.predict(record.iter().map(|(name, cell)| (name, cell))).map(keep)
            };
            least_seconds(|| records.iter().try_for_each(&mut one))?
        }
    };
    let record = seconds / rows.len() as f64;
    println!(r#"{{"batch_seconds": {batch:e}, "record_seconds": {record:e}}}"#);
    Ok(())
}

/// Numbers as numbers, and levels as text.
fn record<'a>(columns: &'a [Column], row: &[f64]) -> Vec<(&'a str, Cell<'a>)> {
    let field = |(column, &cell): (&'a Column, &f64)| match column.levels() {
        Some(levels) if !cell.is_nan() => (column.name(), Cell::from(&levels[cell as usize])),
        _ => (column.name(), Cell::from(cell)),
    };
    columns.iter().zip(row).map(field).collect()
}

fn keep(answer: &Answer) {
    black_box(answer);
}

fn least_seconds(mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    (0..TRIES).try_fold(f64::INFINITY, |least, _| {
        let start = Instant::now();
        work().map(|()| least.min(start.elapsed().as_secs_f64()))
    })
}
