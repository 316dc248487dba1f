//! The steps that come before the learner, chosen to suit it and the input.

use learnable_core::{Estimator, Tags};
use learnable_model::{AnyLearner, AnyStep, Chain, Inputs, Recipe};
use learnable_selection::{Imputer, MaxAbsScaler, MinMaxScaler, OneHotEncoder, StandardScaler};
use serde::Serialize;

use crate::columns::columns_of;
use crate::training::Training;

/// How the features are freed from their units. Sparse rows are never shifted, which would fill
/// them in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scale {
    /// As the method needs it, and only in a table.
    #[default]
    Auto,
    /// Not at all.
    None,
    /// To mean 0 and variance 1.
    Standard,
    /// To the range from 0 to 1.
    MinMax,
}

impl Scale {
    fn step(self, tags: Tags, inputs: &Inputs) -> Option<AnyStep> {
        let is_sparse = matches!(inputs, Inputs::Sparse { .. });
        match self {
            Self::Auto if matches!(inputs, Inputs::Table(_)) => tags.rescaling.map(Into::into),
            Self::Auto | Self::None => None,
            Self::Standard => Some(StandardScaler::new().with_mean(!is_sparse).into()),
            Self::MinMax if is_sparse => Some(MaxAbsScaler::new().into()),
            Self::MinMax => Some(MinMaxScaler::new().into()),
        }
    }
}

/// What is done to the columns before the method sees them.
#[derive(Clone, Debug, Serialize)]
pub struct Preparation {
    /// The name of the step that scales them, or `none`.
    pub scale: &'static str,
    /// The columns of categories.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub categorical: Vec<String>,
    /// The columns that have gaps.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
    /// Whether the method takes those as they are. If not, categories are one-hot encoded, and a
    /// gap gets its column's mean or no category.
    #[serde(skip)]
    pub is_native: bool,
    #[serde(skip)]
    steps: Vec<AnyStep>,
    #[serde(skip)]
    is_table: bool,
}

impl Preparation {
    pub(crate) fn new(scale: Scale, tags: Tags, training: &Training) -> Self {
        let columns = columns_of(&training.features);
        let mut has_gap = vec![false; columns.len()];
        for row in training.features.cells().iter().filter(|_| !columns.is_empty()) {
            row.entries().for_each(|(column, cell)| has_gap[column] |= cell.is_nan());
        }
        let names = |is_chosen: &dyn Fn(usize) -> bool| -> Vec<String> {
            let chosen = (0..columns.len()).filter(|&at| is_chosen(at));
            chosen.map(|at| columns[at].name().into()).collect()
        };
        let categorical = names(&|column| columns[column].levels().is_some());

        let is_native = tags.categories && tags.gaps;
        // Even a table without gaps gets an imputer, since the rows to predict may have some.
        let imputer = (!columns.is_empty() && !is_native)
            .then(|| Imputer::new().fill_categories(false).into());
        let scaler = scale.step(tags, &training.inputs);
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
}
