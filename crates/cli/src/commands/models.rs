//! `learnable models`.

use anyhow::Result;
use clap::Args;
use learnable_model::AnyLearner;
use serde_json::{Value, json};

use crate::{Global, Outcome, output};

#[derive(Args)]
pub(crate) struct Models {
    /// Lists this model's settings and their defaults
    model: Option<String>,
}

impl Models {
    pub(crate) fn run(self, global: &Global) -> Result<Outcome> {
        match (self.model.as_deref().map(AnyLearner::named).transpose()?, global.json) {
            (None, false) => print_all(),
            (None, true) => {
                let models = AnyLearner::all().map(|learner| describe(&learner));
                output::json(&json!({ "models": models.collect::<Result<Vec<_>>>()? }))
            }
            (Some(learner), false) => print_settings(&learner),
            (Some(learner), true) => output::json(&describe(&learner)?),
        }?;
        Ok(Outcome::Done)
    }
}

fn tasks(learner: &AnyLearner) -> Vec<&'static str> {
    let tasks = [(learner.classifies(), "classify"), (learner.regresses(), "regress")];
    tasks.into_iter().filter_map(|(does_it, task)| does_it.then_some(task)).collect()
}

fn describe(learner: &AnyLearner) -> Result<Value> {
    let name = learner.name();
    let settings = serde_json::to_value(learner)?[name].take();
    let about = learner.about();
    Ok(json!({ "model": name, "tasks": tasks(learner), "about": about, "settings": settings }))
}

fn print_all() -> Result<()> {
    let row = |it: AnyLearner| [it.name().into(), tasks(&it).join(", "), it.about().into()];
    let mut rows = vec![["model", "task", "about"].map(String::from)];
    rows.extend(AnyLearner::all().map(row));
    output::table(&rows)
}

fn print_settings(learner: &AnyLearner) -> Result<()> {
    output::line(format_args!("{}: {}\n", learner.name(), learner.about()))?;
    let mut rows = vec![["setting", "default"].map(String::from)];
    rows.extend(learner.settings().into_iter().map(<[String; 2]>::from));
    if rows.len() == 1 { output::line("It has no settings.") } else { output::table(&rows) }
}
