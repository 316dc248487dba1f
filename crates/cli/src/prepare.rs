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
    let filling = if preparation.is_native {
        "taken as they are"
    } else {
        "a number gets its column's mean, and a category no level"
    };
    let line = |name, columns: &[String], rest: &str| {
        (!columns.is_empty()).then(|| (name, format!("{}: {rest}", listed(columns))))
    };
    let lines = [
        line("missing cells", &preparation.missing, filling),
        line("order in time", &preparation.ordered_by, "tuning and early stopping use later rows"),
        Some(("scaling", preparation.scale.into())),
    ];
    lines.into_iter().flatten().collect()
}
