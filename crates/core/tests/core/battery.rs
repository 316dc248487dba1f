//! The battery passes a sound learner, and catches each fault that is planted in it.

use std::sync::atomic::{AtomicUsize, Ordering};

use learnable_core::conformance::Battery;
use learnable_core::ndarray::Axis;
use learnable_core::prelude::*;
use learnable_core::{ColumnNames, best_classes};
use rstest::rstest;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Fault {
    None,
    IgnoresWeights,
    HidesThatItUsesWeights,
    SkipsTheWidthCheck,
    RemembersEarlierFits,
    KeepsAbsentClasses,
    LosesStateWhenSaved,
    ReadsMissingCells,
    NeverLearns,
    TrustsPositions,
    CountsLevels,
}

impl Fault {
    fn read(self, cell: f64) -> f64 {
        if self == Self::CountsLevels && cell.is_nan() { 0.0 } else { cell }
    }
}

/// The nearest class mean.
#[derive(Serialize, Deserialize)]
struct Centroids(Fault);

#[derive(Serialize, Deserialize)]
struct Means {
    fault: Fault,
    names: ColumnNames,
    means: Array2<f64>,
    penalties: Vec<f64>,
    #[serde(skip)]
    unsaved: f64,
}

impl Learner<usize> for Centroids {
    type Model = Means;

    fn fit_with(&self, sample: &Sample<usize>, _: &Context) -> Result<Means> {
        static FITS: AtomicUsize = AtomicUsize::new(0);
        let (fault, features) = (self.0, sample.features());
        let rows = match fault {
            Fault::ReadsMissingCells | Fault::CountsLevels => features.cells(),
            _ => features.rows()?,
        };
        let rows = rows.to_dense().mapv(|cell| fault.read(cell));
        let mut sums = Array2::zeros((sample.n_classes(), sample.n_features()));
        let mut totals = Array1::<f64>::zeros(sample.n_classes());
        for (at, (row, &label)) in rows.outer_iter().zip(sample.targets()).enumerate() {
            let weight = if fault == Fault::IgnoresWeights { 1.0 } else { sample.weight(at) };
            let label = if fault == Fault::NeverLearns { 0 } else { label };
            sums.row_mut(label).scaled_add(weight, &row);
            totals[label] += weight;
        }
        let absent = if fault == Fault::KeepsAbsentClasses { -1e9 } else { f64::INFINITY };
        let drift = match fault {
            Fault::RemembersEarlierFits => FITS.fetch_add(1, Ordering::Relaxed) as f64,
            _ => 0.0,
        };
        Ok(Means {
            fault,
            names: match fault {
                Fault::TrustsPositions => ColumnNames::default(),
                _ => ColumnNames::of(features),
            },
            means: sums / totals.mapv(|total| total.max(1e-9)).insert_axis(Axis(1)),
            penalties: totals
                .iter()
                .map(|&total| if total > 0.0 { drift } else { absent })
                .collect(),
            unsaved: f64::from(fault == Fault::LosesStateWhenSaved),
        })
    }

    fn uses_weights(&self) -> bool {
        self.0 != Fault::HidesThatItUsesWeights
    }
}

impl Classifier for Means {
    fn n_classes(&self) -> usize {
        self.penalties.len()
    }

    fn predict(&self, features: &Features) -> Result<Vec<usize>> {
        Ok(best_classes(self.scores(features)?.view()))
    }
}

impl Scores for Means {
    fn scores(&self, features: &Features) -> Result<Array2<f64>> {
        let x = match self.fault {
            Fault::SkipsTheWidthCheck => features.to_dense()?,
            Fault::CountsLevels => features.cells().to_dense().mapv(|cell| self.fault.read(cell)),
            _ => self.names.arrange(features, self.means.ncols())?.to_dense()?,
        };
        Ok(Array2::from_shape_fn((x.nrows(), self.n_classes()), |(row, class)| {
            let distance = (&x.row(row) - &self.means.row(class)).pow2().sum();
            self.unsaved - distance - self.penalties[class]
        }))
    }
}

fn failed_checks(fault: Fault) -> Vec<String> {
    let outcome =
        Battery::classifier(Centroids(fault)).with_scores().with_serde().with_names().run();
    outcome.err().iter().flat_map(|failures| failures.checks().map(String::from)).collect()
}

#[test]
fn a_sound_learner_passes() {
    assert_eq!(failed_checks(Fault::None), [""; 0]);
}

#[rstest]
#[case(Fault::IgnoresWeights, "weight 2")]
#[case(Fault::IgnoresWeights, "weight 0")]
#[case(Fault::HidesThatItUsesWeights, "weight 2")]
#[case(Fault::SkipsTheWidthCheck, "wrong width")]
#[case(Fault::RemembersEarlierFits, "threads")]
#[case(Fault::KeepsAbsentClasses, "absent class")]
#[case(Fault::LosesStateWhenSaved, "serde")]
#[case(Fault::ReadsMissingCells, "missing cells")]
#[case(Fault::NeverLearns, "learns")]
#[case(Fault::TrustsPositions, "reordered columns")]
#[case(Fault::TrustsPositions, "absent column")]
#[case(Fault::CountsLevels, "unused levels")]
fn a_fault_fails_its_check(#[case] fault: Fault, #[case] check: &str) {
    let failed = failed_checks(fault);
    assert!(failed.iter().any(|name| name == check), "{failed:?}");
}

#[test]
fn distances_depend_on_units_but_not_on_origins() {
    let failures =
        Battery::classifier(Centroids(Fault::None)).with_column_units().run_table_checks();
    assert_eq!(Vec::from_iter(failures.unwrap_err().checks()), ["column units"]);
}

/// Its model is the rows themselves.
struct Keeper {
    is_careful: bool,
}

struct Kept(Features);

impl Unsupervised for Keeper {
    type Model = Kept;

    fn fit_with(&self, sample: &Sample<()>, context: &Context) -> Result<Kept> {
        match self.is_careful {
            true => context.install(|| Ok(Kept(sample.features().compact()))),
            false => Ok(Kept(sample.features().clone())),
        }
    }
}

impl Transform for Kept {
    fn transform(&self, _: &Features) -> Result<Features> {
        Ok(self.0.clone())
    }
}

#[test]
fn a_learner_must_use_the_contexts_threads_and_let_go_of_a_buffer() {
    let run = |is_careful| {
        let boxed = Keeper { is_careful }.boxed::<dyn Transform>();
        Battery::transform(boxed).with_resources().run_table_checks()
    };
    run(true).unwrap();
    let failures = run(false).unwrap_err();
    assert_eq!(Vec::from_iter(failures.checks()), ["the context's threads", "shared buffer"]);
}

#[test]
fn a_learner_is_the_same_behind_any_pointer() {
    let boxed: BoxedLearner<usize, dyn Scores> = Centroids(Fault::None).boxed();
    Battery::classifier(&boxed).with_scores().with_names().run().unwrap();
    Battery::classifier(std::sync::Arc::new(boxed)).run().unwrap();
}
