//! One battery of checks for every estimator, ours or yours.
//!
//! It fits the estimator to small fixed data and checks that:
//!
//! - it learns, and gives one finite output for each row, whatever other rows come with it;
//! - memory layout, shared buffers, `f32`, sparse storage and subsetting do not change the result;
//! - it learns from a table too, and answers a table as it does an array of the same numbers;
//! - a seed gives the same result twice, on one thread and on several;
//! - weight 2 is a repeated row and weight 0 an absent one, or else weights are refused;
//! - one row, one class, a class without rows and constant columns give a sound model or an error;
//! - rows of the wrong width are refused, and so are missing cells unless they are handled;
//! - settings and model survive serde, where [`Battery::with_serde`] asks for that;
//! - nothing panics.
//!
//! An estimator for tables should also ask for [`Battery::with_names`], and for
//! [`Battery::with_column_units`] and [`Battery::with_target_units`] where they apply.
//! One that has parallel loops or keeps rows should ask for [`Battery::with_resources`].
//!
//! A later release may add checks, so an estimator that breaks a rule of the traits unnoticed today
//! may fail then.
//!
//! ```
//! use learnable_core::conformance::{Battery, Failures};
//! use learnable_core::prelude::*;
//!
//! fn check<L: Learner<usize, Model: Scores> + 'static>(learner: L) -> Result<(), Failures> {
//!     Battery::classifier(learner).with_scores().run()
//! }
//! ```

mod checks;
mod fixture;
mod outputs;
mod resources;
mod tables;

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ndarray::Array2;
use serde::{Serialize, de::DeserializeOwned};

use crate::prelude::*;
use fixture::Fixture;

type Output<M> = fn(&M, &Features) -> Result<Array2<f64>>;
type Reload<V> = fn(&V) -> Result<V>;

/// The checks for a learner `L` that fits models `M` to targets `T`.
pub struct Battery<L, M, T> {
    learner: L,
    fit: fn(&L, &Sample<T>, &Context) -> Result<M>,
    /// Everything that the model says about some rows, as a matrix; predictions come first.
    outputs: Vec<Output<M>>,
    reload: Option<(Reload<L>, Reload<M>)>,
    /// The checks that run only on request.
    requested: Vec<(&'static str, checks::Check<Self>)>,
    fixture: Fixture<T>,
    uses_weights: bool,
    randomised: bool,
    dense_only: bool,
    tolerance: f64,
}

impl<L: Learner<usize, Model: Classifier>> Battery<L, L::Model, usize> {
    /// The checks for a classifier, on three well-separated classes.
    pub fn classifier(learner: L) -> Self {
        let uses_weights = learner.uses_weights();
        Self::new(learner, L::fit_with, outputs::classes, fixture::classification(), uses_weights)
    }

    /// Also compares scores, and checks that the best score is the prediction.
    #[must_use]
    pub fn with_scores(mut self) -> Self
    where
        L::Model: Scores,
    {
        self.outputs.push(outputs::scores);
        self
    }

    /// Also compares probabilities, and checks that they sum to 1 and agree with the prediction.
    #[must_use]
    pub fn with_probabilities(mut self) -> Self
    where
        L::Model: Probabilities,
    {
        self.outputs.push(outputs::probabilities);
        self
    }
}

impl<L: Learner<f64, Model: Regressor>> Battery<L, L::Model, f64> {
    /// The checks for a regressor, on a noisy plane.
    pub fn regressor(learner: L) -> Self {
        let uses_weights = learner.uses_weights();
        Self::new(learner, L::fit_with, outputs::numbers, fixture::regression(), uses_weights)
    }

    /// Also checks that, on a table, predictions follow the target into any unit and origin.
    #[must_use]
    pub fn with_target_units(mut self) -> Self {
        self.requested.push(("target units", Self::target_units));
        self
    }
}

impl<L: Unsupervised<Model: Transform>> Battery<L, L::Model, ()> {
    /// The checks for a transform.
    pub fn transform(learner: L) -> Self {
        let uses_weights = learner.uses_weights();
        Self::new(learner, L::fit_with, outputs::transformed, fixture::unlabelled(), uses_weights)
    }
}

impl<L: Sync, M, T: crate::Target> Battery<L, M, T> {
    fn new(
        learner: L,
        fit: fn(&L, &Sample<T>, &Context) -> Result<M>,
        output: Output<M>,
        fixture: Fixture<T>,
        uses_weights: bool,
    ) -> Self {
        Self {
            learner,
            fit,
            outputs: vec![output],
            reload: None,
            requested: Vec::new(),
            fixture,
            uses_weights,
            randomised: false,
            dense_only: false,
            tolerance: 1e-6,
        }
    }

    /// Also checks that the settings and the model give identical results after a CBOR round trip.
    #[must_use]
    pub fn with_serde(self) -> Self
    where
        L: Serialize + DeserializeOwned,
        M: Serialize + DeserializeOwned,
    {
        Self { reload: Some((reload, reload)), ..self }
    }

    /// Also checks that a table is read by its names: the order of its columns changes nothing, an
    /// absent column is refused, and levels that no training row has change nothing.
    /// [`ColumnNames`](crate::ColumnNames) and [`LevelIndex`](crate::LevelIndex) do that for a model.
    #[must_use]
    pub fn with_names(mut self) -> Self {
        self.requested.push(("reordered columns", Self::reordered_columns));
        self.requested.push(("absent column", Self::absent_column));
        self.requested.push(("unused levels", Self::unused_levels));
        self
    }

    /// Also checks that, on a table, no output depends on a column's unit, from 1e-8 to 1e8, or on
    /// an origin as far away as a timestamp's.
    #[must_use]
    pub fn with_column_units(mut self) -> Self {
        self.requested.push(("column units", Self::column_units));
        self.requested.push(("column origins", Self::column_origins));
        self
    }

    /// Also checks that the fit runs on the context's [`threads`](Context::threads), and that the
    /// model does not keep a [`shared`](Features::shared) buffer alive.
    #[must_use]
    pub fn with_resources(mut self) -> Self {
        self.requested.push(("the context's threads", Self::context_threads));
        self.requested.push(("shared buffer", Self::shared_buffer));
        self
    }

    /// Declares that the fit draws rows at random, so weights equal repeats only on average.
    #[must_use]
    pub fn randomized(self) -> Self {
        Self { randomised: true, ..self }
    }

    /// Declares that sparse rows are refused, which is then checked.
    #[must_use]
    pub fn dense_only(self) -> Self {
        Self { dense_only: true, ..self }
    }

    /// How far outputs that are equal in exact arithmetic may differ, relative to 1 + their size.
    /// The default is 1e-6; `f32` input is allowed at least 1e-3.
    #[must_use]
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Runs every check.
    ///
    /// # Errors
    /// Lists each check that failed or panicked.
    pub fn run(&self) -> Result<(), Failures> {
        self.run_each(Self::checks().iter().chain(&self.requested))
    }

    /// Runs only the checks of names, units and resources that were asked for.
    ///
    /// # Errors
    /// As [`run`](Self::run).
    pub fn run_table_checks(&self) -> Result<(), Failures> {
        self.run_each(self.requested.iter())
    }

    fn run_each<'a>(
        &'a self,
        checks: impl Iterator<Item = &'a (&'static str, checks::Check<Self>)>,
    ) -> Result<(), Failures> {
        let failure = |&(name, check): &(&'static str, checks::Check<Self>)| match catch_unwind(
            AssertUnwindSafe(|| check(self)),
        ) {
            Ok(outcome) => outcome.err().map(|error| (name, error.to_string())),
            Err(_) => Some((name, "panicked".into())),
        };
        let failures: Vec<_> = checks.filter_map(failure).collect();
        if failures.is_empty() { Ok(()) } else { Err(Failures(failures)) }
    }
}

impl<L: fmt::Debug, M, T> fmt::Debug for Battery<L, M, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Battery")
            .field("learner", &self.learner)
            .field("randomized", &self.randomised)
            .field("dense_only", &self.dense_only)
            .field("tolerance", &self.tolerance)
            .finish_non_exhaustive()
    }
}

fn reload<V: Serialize + DeserializeOwned>(value: &V) -> Result<V> {
    let mut bytes = Vec::new();
    ciborium::into_writer(value, &mut bytes).map_err(Error::other)?;
    ciborium::from_reader(bytes.as_slice()).map_err(Error::other)
}

/// The checks that an estimator failed, each with its reason.
#[derive(Debug)]
pub struct Failures(Vec<(&'static str, String)>);

impl Failures {
    /// The names of the failed checks.
    pub fn checks(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(name, _)| *name)
    }
}

impl fmt::Display for Failures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(name, reason)| writeln!(f, "{name}: {reason}"))
    }
}

impl std::error::Error for Failures {}
