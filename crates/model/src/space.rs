//! The settings of a learner that are worth searching, and their ranges.

use learnable_core::prelude::*;
use learnable_core::setting::{Kind, Setting, Value};

use crate::AnyLearner;

/// The values to search for one setting.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    /// The setting's name.
    pub name: &'static str,
    values: Values,
}

#[derive(Clone, Debug, PartialEq)]
enum Values {
    Numbers(f64, f64),
    Counts(f64, f64),
    Words(&'static [&'static str]),
}

impl Axis {
    /// The value that lies a `share` of the way from the first to the last: on a logarithmic scale,
    /// unless the range starts at 0. Numbers have two digits, so that people can read and type them.
    pub fn at(&self, share: f64) -> Value {
        let between = |least: f64, most: f64| match least > 0.0 {
            true => least * (most / least).powf(share),
            false => least + share * (most - least),
        };
        match self.values {
            Values::Numbers(least, most) => {
                let number = between(least, most);
                format!("{number:.1e}").parse().unwrap_or(number).into()
            }
            Values::Counts(least, most) => {
                Value::Whole(between(least, most + 1.0).min(most) as u64)
            }
            Values::Words(words) => {
                words[((share * words.len() as f64) as usize).min(words.len() - 1)].into()
            }
        }
    }
}

impl AnyLearner {
    /// What is worth searching: each setting that declares a range and has an effect beside the
    /// others, and a few choices of words. A range in the targets' unit is multiplied by their
    /// standard deviation.
    pub fn axes(&self, target_deviation: f64) -> Vec<Axis> {
        let all = self.settings();
        let is = |name: &str, word: &str| {
            all.iter().any(|it| it.name == name && it.value.to_string() == word)
        };
        let is_lambda_free = is("norm", "none") && is("radius", "none") && is("lambda", "none");
        let axis = |setting: &Setting| {
            let values = match (self.name(), setting.name) {
                (_, "gamma") if is("kernel", "linear") || is("kernel", "precomputed") => None,
                ("naive-bayes", "alpha") if is("distribution", "gaussian") => None,
                ("naive-bayes", "var_smoothing") if !is("distribution", "gaussian") => None,
                ("svr", "c" | "epsilon") => declared(setting, target_deviation),
                ("knn", "weights") => Some(Values::Words(&["uniform", "distance"])),
                ("perceptron", "rule") => Some(Values::Words(&["last", "averaged"])),
                ("rlm", _) if !is_lambda_free => None,
                // A λ that is given turns off these defaults of a table.
                ("rlm", "fit_intercept") => Some(Values::Words(&["true"])),
                ("rlm", "tol") => Some(Values::Words(&["0.0001"])),
                _ => declared(setting, 1.0),
            };
            Some(Axis { name: setting.name, values: values? })
        };
        all.iter().filter_map(axis).collect()
    }
}

fn declared(setting: &Setting, unit: f64) -> Option<Values> {
    let (least, most) = setting.search.clone()?.into_inner();
    let takes_numbers = match &setting.kind {
        Kind::OneOf(kinds) => kinds.contains(&Kind::Number),
        kind => *kind == Kind::Number,
    };
    Some(match takes_numbers {
        true => Values::Numbers(least * unit, most * unit),
        false => Values::Counts(least, most),
    })
}
