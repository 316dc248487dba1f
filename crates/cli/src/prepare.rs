//! The steps that come before the learner, chosen to suit it and the input.

use clap::ValueEnum;
use learnable_core::{Estimator, listed};
use learnable_model::{AnyLearner, AnyStep, Chain, Inputs, Recipe};
use learnable_selection::{Imputer, MaxAbsScaler, MinMaxScaler, OneHotEncoder, StandardScaler};
use serde::Serialize;

use crate::input::Training;
use crate::output::Lines;

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Scale {
    Auto,
    None,
    Standard,
    Minmax,
}

impl Scale {
    fn step(self, needed: Option<AnyStep>, inputs: &Inputs) -> Option<AnyStep> {
        // Sparse rows are never shifted, which would fill them in.
        let is_sparse = matches!(inputs, Inputs::Sparse { .. });
        match self {
            Self::Auto if matches!(inputs, Inputs::Table(_)) => needed,
            Self::Auto | Self::None => None,
            Self::Standard => Some(StandardScaler::new().with_mean(!is_sparse).into()),
            Self::Minmax if is_sparse => Some(MaxAbsScaler::new().into()),
            Self::Minmax => Some(MinMaxScaler::new().into()),
        }
    }
}

/// The steps, and what a summary says of them.
#[derive(Serialize)]
pub(crate) struct Preparation {
    #[serde(skip)]
    steps: Vec<AnyStep>,
    #[serde(skip)]
    is_native: bool,
    #[serde(skip)]
    is_table: bool,
    scale: &'static str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    categorical: Vec<String>,
    /// The columns that have missing cells.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    missing: Vec<String>,
}

impl Preparation {
    pub(crate) fn new(scale: Scale, learner: &AnyLearner, training: &Training) -> Self {
        Self::choose(
            scale.step(learner.scaler(), &training.inputs),
            learner.takes_tables(),
            training,
        )
    }

    /// For a method that takes nothing but numbers.
    pub(crate) fn for_numbers<Y>(
        scale: Scale,
        needs_scaling: bool,
        training: &Training<Y>,
    ) -> Self {
        let needed = needs_scaling.then(|| StandardScaler::new().into());
        Self::choose(scale.step(needed, &training.inputs), false, training)
    }

    fn choose<Y>(scaler: Option<AnyStep>, is_native: bool, training: &Training<Y>) -> Self {
        let columns = training.features.schema().map_or(&[][..], |schema| schema.columns());
        let mut has_gap = vec![false; columns.len()];
        for row in training.features.cells().iter().filter(|_| !columns.is_empty()) {
            row.entries().for_each(|(column, cell)| has_gap[column] |= cell.is_nan());
        }
        let names = |is_chosen: &dyn Fn(usize) -> bool| -> Vec<String> {
            (0..columns.len())
                .filter(|&at| is_chosen(at))
                .map(|at| columns[at].name().into())
                .collect()
        };
        let categorical = names(&|column| columns[column].levels().is_some());

        // Even a table without gaps gets an imputer, since the rows to predict may have some.
        let imputer = (!columns.is_empty() && !is_native)
            .then(|| Imputer::new().fill_categories(false).into());
        let encoder = (!categorical.is_empty() && !is_native).then(|| OneHotEncoder::new().into());
        Self {
            scale: scaler.as_ref().map_or("none", AnyStep::name),
            steps: [imputer, scaler, encoder].into_iter().flatten().collect(),
            is_native,
            is_table: matches!(training.inputs, Inputs::Table(_)),
            categorical,
            missing: names(&|column| has_gap[column]),
        }
    }

    pub(crate) fn steps(&self) -> Chain<AnyStep> {
        Chain::new(self.steps.clone())
    }

    /// `learner` behind the steps, with the defaults that suit the input.
    pub(crate) fn recipe(&self, learner: AnyLearner) -> Recipe {
        Recipe::new(self.steps(), if self.is_table { learner.for_tables() } else { learner })
    }

    pub(crate) fn lines(&self) -> Lines {
        let line = |name, columns: &[String], treatment| {
            let treatment = if self.is_native { "taken as they are" } else { treatment };
            (!columns.is_empty()).then(|| (name, format!("{}: {treatment}", listed(columns))))
        };
        let lines = [
            line("categories", &self.categorical, "one-hot encoded"),
            line("missing cells", &self.missing, "the mean, or no category"),
            Some(("scaling", self.scale.into())),
        ];
        lines.into_iter().flatten().collect()
    }
}
