//! Samples with the names that belong to them.

use learnable_core::{Classes, Features, Sample};

use crate::Result;

/// A sample with the names of its features and classes.
#[derive(Clone, Debug)]
pub struct Dataset<T> {
    sample: Sample<T>,
    feature_names: Vec<String>,
    classes: Classes,
}

impl<T: Clone> Dataset<T> {
    /// The rows and their targets. The copy is cheap, since it shares them.
    pub fn sample(&self) -> Sample<T> {
        self.sample.clone()
    }

    /// The features' names, or none if the set does not name them.
    pub fn feature_names(&self) -> &[String] {
        &self.feature_names
    }

    pub(crate) fn named(self, feature_names: Vec<String>) -> Self {
        Self { feature_names, ..self }
    }
}

impl Dataset<usize> {
    pub(crate) fn labelled(features: Features, labels: &[String]) -> Result<Self> {
        let (classes, labels) = Classes::encode(labels);
        Ok(Self { sample: Sample::new(features, labels)?, feature_names: Vec::new(), classes })
    }

    /// The names of the classes that the labels number.
    pub fn classes(&self) -> &Classes {
        &self.classes
    }
}

impl Dataset<f64> {
    pub(crate) fn measured(features: Features, targets: Vec<f64>) -> Result<Self> {
        let classes = Classes::new::<&str>(&[]);
        Ok(Self { sample: Sample::new(features, targets)?, feature_names: Vec::new(), classes })
    }
}

/// A classification set in its customary two parts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TrainTest {
    /// The rows to train on.
    pub train: Sample<usize>,
    /// The rows to test on.
    pub test: Sample<usize>,
    /// The names of the classes that the labels of both parts number.
    pub classes: Classes,
}
