//! The `class_weight` setting of classifiers.

use serde::{Deserialize, Serialize};

use crate::setting::SettingType;
use crate::{self as learnable_core, Error, Result, Sample, setting};

/// How much a mistake on each class costs. It multiplies the rows' own weights.
///
/// The serde form is `"uniform"`, `"balanced"`, or a list with a number for each class.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, SettingType)]
#[serde(rename_all = "kebab-case", expecting = "`uniform`, `balanced` or a list of numbers")]
#[non_exhaustive]
pub enum ClassWeight {
    /// All classes count alike.
    #[default]
    Uniform,
    /// Every class that has rows gets the same share of the total weight.
    Balanced,
    /// One factor for each class, in label order.
    #[serde(untagged)]
    PerClass(Vec<f64>),
}

impl ClassWeight {
    /// Each row's weight in `sample`, times the factor of its class.
    ///
    /// # Errors
    /// If a list has the wrong length or a negative factor, or leaves no row with any weight.
    pub fn row_weights(&self, sample: &Sample<usize>) -> Result<Vec<f64>> {
        let totals = sample.class_totals();
        let factors = match self {
            Self::Uniform => vec![1.0; totals.len()],
            Self::Balanced => {
                let present = totals.iter().filter(|&&total| total > 0.0).count();
                let share = totals.iter().sum::<f64>() / present as f64;
                totals.iter().map(|&total| if total > 0.0 { share / total } else { 0.0 }).collect()
            }
            Self::PerClass(factors) => checked(factors, &totals)?.to_vec(),
        };
        let labels = sample.targets().iter().enumerate();
        Ok(labels.map(|(row, &label)| sample.weight(row) * factors[label]).collect())
    }
}

fn checked<'a>(factors: &'a [f64], totals: &[f64]) -> Result<&'a [f64]> {
    let refuse = |expected: &str| Error::setting("class_weight", format!("{factors:?}"), expected);
    if factors.len() != totals.len() {
        return Err(refuse(&format!("a list of {} numbers, one for each class", totals.len())));
    }
    for &factor in factors {
        setting::non_negative("class_weight", factor)?;
    }
    if factors.iter().zip(totals).all(|(factor, total)| factor * total == 0.0) {
        return Err(refuse("positive for some class that has rows"));
    }
    if factors.iter().zip(totals).map(|(factor, total)| factor * total).sum::<f64>().is_infinite() {
        return Err(refuse("small enough for the rows' weights to have a finite sum"));
    }
    Ok(factors)
}
