//! Times a model on a file's rows on one thread: all at once, and one record at a time.
//!
//! `time_records MODEL FILE` prints JSON with the seconds that a row takes each way, at best.

use std::hint::black_box;
use std::time::Instant;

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
    let features = model.inputs().rows(&frame, &mut drop)?.features;
    let columns =
        features.schema().ok_or_else(|| Error::data("the rows must be a table"))?.columns();
    let records = Vec::from_iter(features.cells().iter().take(MOST_RECORDS).map(|row| {
        Vec::from_iter(row.entries().zip(columns).map(
            |((_, cell), column)| match column.levels() {
                Some(levels) if !cell.is_nan() => {
                    (column.name(), Cell::from(&levels[cell as usize]))
                }
                _ => (column.name(), Cell::from(cell)),
            },
        ))
    }));

    // A record's answer has the probabilities too.
    let all = || model.predict_probabilities(&frame).or_else(|_| model.predict(&frame)).map(drop);
    let batch = Context::new().threads(1).install(|| least_seconds(all))? / frame.n_rows() as f64;
    let mut predictor = Predictor::new(&model);
    let mut one = |record: &Vec<(&str, Cell<'_>)>| {
        predictor
            .predict(record.iter().map(|(name, cell)| (name, cell)))
            .map(|it| _ = black_box(it))
    };
    let record = least_seconds(|| records.iter().try_for_each(&mut one))? / records.len() as f64;
    println!(r#"{{"batch_seconds": {batch:e}, "record_seconds": {record:e}}}"#);
    Ok(())
}

fn least_seconds(mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    (0..TRIES).try_fold(f64::INFINITY, |least, _| {
        let start = Instant::now();
        work().map(|()| least.min(start.elapsed().as_secs_f64()))
    })
}
