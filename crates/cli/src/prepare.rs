//! The option `--scale`, and what a summary says of the steps before the model.

use clap::ValueEnum;
use learnable_core::listed;
use learnable_workflow::{self as workflow, Preparation};

use crate::output::Lines;

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Scale {
    Auto,
    None,
    Standard,
    Minmax,
}

impl From<Scale> for workflow::Scale {
    fn from(scale: Scale) -> Self {
        match scale {
            Scale::Auto => Self::Auto,
            Scale::None => Self::None,
            Scale::Standard => Self::Standard,
            Scale::Minmax => Self::MinMax,
        }
    }
}

pub(crate) fn lines(preparation: &Preparation) -> Lines {
    let line = |name, columns: &[String], treatment| {
        let treatment = if preparation.is_native { "taken as they are" } else { treatment };
        (!columns.is_empty()).then(|| (name, format!("{}: {treatment}", listed(columns))))
    };
    let lines = [
        line("categories", &preparation.categorical, "one-hot encoded"),
        line("missing cells", &preparation.missing, "the mean, or no category"),
        Some(("scaling", preparation.scale.into())),
    ];
    lines.into_iter().flatten().collect()
}
