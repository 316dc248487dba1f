//! Samples with the names that belong to them.

use learnable_core::{Classes, Sample, Target};

use crate::Result;
use crate::read::Table;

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

    #[cfg(feature = "sets")]
    pub(crate) fn named(self, feature_names: Vec<String>) -> Self {
        Self { feature_names, ..self }
    }
}

impl Dataset<usize> {
    #[cfg(feature = "sets")]
    pub(crate) fn labelled(features: learnable_core::Features, labels: &[String]) -> Result<Self> {
        let (classes, labels) = Classes::encode(labels);
        Ok(Self { sample: Sample::new(features, labels)?, feature_names: Vec::new(), classes })
    }

    /// The names of the classes that the labels number.
    pub fn classes(&self) -> &Classes {
        &self.classes
    }
}

#[cfg(feature = "sets")]
impl Dataset<f64> {
    pub(crate) fn measured(features: learnable_core::Features, targets: Vec<f64>) -> Result<Self> {
        let classes = Classes::new::<&str>(&[]);
        Ok(Self { sample: Sample::new(features, targets)?, feature_names: Vec::new(), classes })
    }
}

impl Table {
    /// The classes in the column `target`, given by name or by number from 1, with all other columns
    /// as features. Rows without a target are left out.
    ///
    /// ```
    /// let text = "height,kind\n1.5,low\n7,high\n";
    /// let plants = learnable_data::read::Reader::new().table(text.as_bytes(), "plants.csv")?.classification("kind")?;
    /// assert_eq!(plants.classes().names(), ["high", "low"]);
    /// assert_eq!(plants.sample().targets(), [1, 0]);
    /// # Ok::<(), learnable_data::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there is no such column or no other, or no row has a target, or as
    /// [`Table::features`] and [`Targets::require_clear`](crate::Targets::require_clear).
    pub fn classification(&self, target: &str) -> Result<Dataset<usize>> {
        let target = self.position(target)?;
        let targets = self.targets(target)?;
        targets.require_clear(false)?;
        let (classes, labels) = targets.classes()?;
        self.dataset(target, labels, classes)
    }

    /// The numbers in the column `target`, with all other columns as features.
    ///
    /// # Errors
    /// As [`Table::classification`], or if a target is no number.
    pub fn regression(&self, target: &str) -> Result<Dataset<f64>> {
        let target = self.position(target)?;
        self.dataset(target, self.targets(target)?.numbers()?, Classes::new::<&str>(&[]))
    }

    fn dataset<T: Target>(
        &self,
        target: usize,
        targets: Vec<Option<T>>,
        classes: Classes,
    ) -> Result<Dataset<T>> {
        let others = Vec::from_iter(self.data_columns().iter().copied().filter(|&at| at != target));
        let known = Vec::from_iter((0..targets.len()).filter(|&row| targets[row].is_some()));
        let mut features = self.features(&others)?;
        if known.len() < targets.len() {
            features = features.select(&known)?;
        }
        let mut sample = Sample::new(features, targets.into_iter().flatten().collect())?;
        if let Some(weights) = self.weights() {
            sample = sample.with_weights(known.iter().map(|&row| weights[row]).collect())?;
        }
        let feature_names = others.iter().map(|&column| self.names()[column].clone()).collect();
        Ok(Dataset { sample, feature_names, classes })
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
