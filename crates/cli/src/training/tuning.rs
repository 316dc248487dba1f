//! The options of `tune`.

use anyhow::{Context, Result, ensure};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use learnable_workflow::{AnyLearner, Grid, Metric, Space, Tuner};

#[derive(Args)]
#[command(next_help_heading = "Tuning")]
pub(crate) struct Tuning {
    /// Tries each value of a setting; repeatable. Without it, the model's own ranges are searched
    #[arg(long, value_name = "NAME=VALUE,VALUE")]
    grid: Vec<String>,
    /// How many settings to try: random points of --grid, or else the defaults and others. 1 only
    /// cross-validates the defaults [default: the whole grid, or else 12 to 36]
    #[arg(long, visible_alias = "random", value_name = "N")]
    candidates: Option<std::num::NonZeroUsize>,
    /// The number of folds
    #[arg(long, value_name = "K", default_value_t = 5)]
    folds: usize,
    /// What to minimise [default: log-loss if the model has probabilities, or else error; rmse in regression]
    #[arg(long, value_name = "NAME", value_parser = metric())]
    metric: Option<Metric>,
}

fn metric() -> impl TypedValueParser<Value = Metric> {
    let all = || Metric::ALL.iter().copied();
    let named = move |name: String| all().find(|it| it.name() == name).ok_or("no such metric");
    PossibleValuesParser::new(all().map(Metric::name)).try_map(named)
}

impl Tuning {
    /// `given` is what `--set` had.
    pub(super) fn tuner(&self, base: &AnyLearner, given: &[String]) -> Result<Tuner> {
        if !self.grid.is_empty() {
            return Ok(self.grid(base)?.into());
        }
        let names = given.iter().filter_map(|change| Some(change.split_once('=')?.0));
        let space = names.fold(Space::new().folds(self.folds), Space::fix);
        let space = self.candidates.into_iter().map(usize::from).fold(space, Space::candidates);
        Ok(self.metric.into_iter().fold(space, Space::metric).into())
    }

    fn grid(&self, base: &AnyLearner) -> Result<Grid> {
        let mut grid = Grid::new().folds(self.folds);
        for axis in &self.grid {
            let malformed =
                || format!("--grid takes NAME=VALUES, such as c=1,10, but got `{axis}`");
            let (name, values) = axis.split_once('=').with_context(malformed)?;
            let values = split_values(values);
            ensure!(!values.is_empty(), malformed());
            grid = grid.vary(name.trim(), values);
        }
        grid.check(base)?;
        let grid = self.metric.into_iter().fold(grid, Grid::metric);
        Ok(self.candidates.into_iter().fold(grid, |grid, count| grid.random(count.get())))
    }
}

/// Commas inside brackets belong to one value, as in `hidden=[20,10],[50]`.
fn split_values(text: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_between = |c: char| {
        depth += i32::from(c == '[') - i32::from(c == ']');
        c == ',' && depth == 0
    };
    text.split(is_between).map(str::trim).filter(|value| !value.is_empty()).collect()
}
