//! The tightest rectangle round the positive rows.

use learnable_core::prelude::*;
use learnable_core::{ColumnNames, Row, Tags};
use serde::{Deserialize, Serialize};

use super::{is_interval, require_two_classes};
use crate::weighted::spans;

/// The learner of axis-parallel rectangles (Blumer, Ehrenfeucht, Haussler and Warmuth, 1989).
///
/// It returns the smallest rectangle that holds every row of class 1, in time linear in the
/// stored values and the d columns. If some rectangle labels the sample without error, so does this
/// one. In d dimensions the class has VC dimension 2d. Row weights are refused.
///
/// ```
/// # use learnable_core::prelude::*;
/// let sample = Sample::new(array![[1.0, 4.0], [3.0, 2.0], [9.0, 9.0]], vec![1, 1, 0])?;
/// let model = learnable_linear::Rectangle::new().fit(&sample)?;
/// assert_eq!(model.sides(), Some(&[(1.0, 3.0), (2.0, 4.0)][..]));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Rectangle {}

impl Estimator for Rectangle {
    fn tags(&self) -> Tags {
        Tags::new().unscaled()
    }
}

impl Learner<usize> for Rectangle {
    type Model = RectangleModel;

    fn fit_with(&self, sample: &Sample<usize>, context: &Context) -> Result<RectangleModel> {
        context.install(|| {
            context.allow_table((4, sample.n_features()), "the rectangle", "drop features")?;
            sample.refuse_weights("a rectangle")?;
            require_two_classes(sample, "a rectangle")?;
            let (rows, n_features) = (sample.features().rows()?, sample.n_features());
            let inside = rows.iter().zip(sample.targets()).filter(|&(_, &label)| label == 1);
            let inside = inside.map(|(row, _)| row);
            let sides = sample.targets().contains(&1).then(|| spans(inside, n_features));
            let names = ColumnNames::of(sample.features());
            Parts { sides, n_features, n_classes: sample.n_classes(), names }.try_into()
        })
    }
}

/// A fitted [`Rectangle`]: class 1 inside it and on its edge, class 0 elsewhere.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Parts")]
pub struct RectangleModel(Parts);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Parts {
    sides: Option<Vec<(f64, f64)>>,
    n_features: usize,
    n_classes: usize,
    #[serde(default)]
    names: ColumnNames,
}

impl TryFrom<Parts> for RectangleModel {
    type Error = Error;

    fn try_from(parts: Parts) -> Result<Self> {
        let is_sound = match &parts.sides {
            None => (1..=2).contains(&parts.n_classes),
            Some(sides) => {
                (parts.n_classes, parts.n_features) == (2, sides.len())
                    && sides.iter().all(is_interval)
            }
        };
        if is_sound { Ok(Self(parts)) } else { Err(Error::damaged("its sides make no rectangle")) }
    }
}

impl RectangleModel {
    /// The least and greatest value of each feature, or `None` if no row was of class 1.
    pub fn sides(&self) -> Option<&[(f64, f64)]> {
        self.0.sides.as_deref()
    }
}

impl Classifier for RectangleModel {
    fn n_classes(&self) -> usize {
        self.0.n_classes
    }

    fn predict(&self, features: &Features) -> Result<Vec<usize>> {
        let features = self.0.names.arrange(features, self.0.n_features)?;
        let rows = features.rows()?;
        let Some(sides) = self.sides() else { return Ok(vec![0; rows.n_rows()]) };
        let holds = |&(low, high): &(f64, f64), value: f64| (low..=high).contains(&value);
        // A sparse row lies inside only if it stores a value for every side that excludes zero.
        let without_zero = sides.iter().filter(|side| !holds(side, 0.0)).count();
        let class = |row: Row<'_>| {
            let met = row.entries().try_fold(0, |met, (j, value)| {
                holds(&sides[j], value).then(|| met + usize::from(!holds(&sides[j], 0.0)))
            });
            usize::from(met == Some(without_zero))
        };
        Ok(rows.iter().map(class).collect())
    }
}

impl Fitted for RectangleModel {}
