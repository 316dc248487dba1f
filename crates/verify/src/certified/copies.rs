use learnable_certify::{HoldOut, Questions};
use learnable_neighbors::Knn;

use super::trials::all_hold;
use super::voiding::copies_ruled_out;
use crate::fixtures::two_classes;
use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "copies",
    title: "Certificates on copies that nothing marks",
    source: "Langford 2005",
    summary: "A model that remembers its training rows gets their held-out copies right. The bound \
        must hold for new rows all the same.",
    protocol: "There are 100 specimens of six uniform features, each labelled by a fair coin, so \
        every model errs on half of the new ones. Half of them are in the file twice, or each is \
        read three times to within 0.002. The learner is the nearest neighbour.",
    checks: &["certify-copies", "certify-near-copies"],
    measure,
};

const SPECIMENS: usize = 100;
const WIDTH: usize = 6;

/// `readings` gives how many rows the specimen at a place has.
fn file(readings: fn(usize) -> usize, noise: f64, context: &Context) -> Result<Sample<usize>> {
    let (mut random, mut rows, mut labels) = (context.random(), Vec::new(), Vec::new());
    for place in 0..SPECIMENS {
        let (specimen, label) = (random.random::<[f64; WIDTH]>(), random.random_range(0..2));
        for _ in 0..readings(place) {
            rows.push(specimen.map(|value| value + noise * random.random::<f64>()));
            labels.push(label);
        }
    }
    two_classes(Array2::from(rows), labels)
}

fn check(run: &Run, id: &str, readings: fn(usize) -> usize, noise: f64) -> Result<Check> {
    let test = |questions: Questions| {
        all_hold(run, |context| {
            let (nearest, file) = (Knn::new().n_neighbors(1), file(readings, noise, context)?);
            let certified = HoldOut::new().certify_asking(&nearest, &file, &questions, context)?;
            Ok(vec![(0.5, certified.certificate().bound())])
        })
    };
    Ok(Check::new(id, "On new specimens, L ≤ the bound", test(Questions::new())?)
        .control("The rows are declared independent", test(copies_ruled_out())?))
}

fn measure(run: &Run) -> Result<Findings> {
    Ok(Findings::new()
        .check(check(run, "certify-copies", |place| 1 + place % 2, 0.0)?)
        .check(check(run, "certify-near-copies", |_| 3, 0.002)?))
}
