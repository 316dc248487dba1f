//! A network's tables, learned from data.

use std::collections::BTreeMap;

use learnable_core::prelude::*;
use learnable_linalg::{Em, EmHistory, LatentModel};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{BayesianNetwork, Evidence, JunctionTree};

/// Rows are summed in this many fixed parts, so that threads do not change the result.
const PARTS: usize = 16;

/// Settings for learning a network's tables: by counting, or by EM where cells are missing
/// (Lauritzen, 1995). Those are taken to be missing at random.
///
/// A step costs one junction-tree query for each distinct row that has a missing cell.
///
/// ```
/// # use learnable_core::prelude::*;
/// use learnable_graphical::{BayesianNetwork, TableLearning};
///
/// let coin = BayesianNetwork::new().with("toss", &["heads", "tails"], &[], &[0.5, 0.5])?;
/// let rows = [coin.graph().evidence([("toss", "heads")])?];
/// let (learned, _) = TableLearning::new().alpha(1.0).fit_from(&coin, &rows, &Context::new())?;
/// assert_eq!(learned.graph().factors()[0].values(), [2.0 / 3.0, 1.0 / 3.0]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
pub struct TableLearning {
    /// What is added to every count. With 0 the tables are the most likely ones; otherwise the
    /// trace includes the prior's term, `alpha` times the sum of the log-probabilities.
    #[setting(default = 1.0, domain = NonNegative)]
    alpha: f64,
    /// The most steps.
    #[setting(default = 1000, domain = AtLeast(1))]
    max_iter: usize,
    /// Stops once a step gains less than this for each row.
    #[setting(default = 1e-6, domain = NonNegative)]
    tol: f64,
}

impl TableLearning {
    /// Learns new tables for `start`, whose zeros stay zero. A variable that no row observes needs
    /// a start that tells its states apart.
    ///
    /// # Errors
    /// If a row does not suit the network or is impossible in it, or cells are missing and the
    /// network is too wide for a [`JunctionTree`].
    pub fn fit_from(
        &self,
        start: &BayesianNetwork,
        rows: &[Evidence],
        context: &Context,
    ) -> Result<(BayesianNetwork, EmHistory)> {
        self.check_domains()?;
        let (graph, alpha) = (start.graph(), self.alpha);
        let prior = |chance: &f64| if *chance > 0.0 { alpha } else { 0.0 };
        let mut known = Vec::from_iter(
            graph.factors().iter().map(|f| Vec::from_iter(f.values().iter().map(prior))),
        );
        let mut partial = BTreeMap::new();
        for (index, row) in rows.iter().enumerate() {
            graph.check(row).map_err(|error| in_row(index, &error))?;
            if row.iter().len() < graph.variables().len() {
                partial.entry(row).or_insert((index, 0.0)).1 += 1.0;
                continue;
            }
            let states = Vec::from_iter(row.iter().map(|(_, state)| state));
            if graph.log_weight(&states)? == f64::NEG_INFINITY {
                return Err(in_row(index, &crate::inference::impossible()));
            }
            for (counts, factor) in known.iter_mut().zip(graph.factors()) {
                counts[graph.place(factor.scope(), &states)] += 1.0;
            }
        }
        let tree = (!partial.is_empty()).then(|| JunctionTree::new(graph, context)).transpose()?;
        let problem =
            Problem { known, partial: partial.into_iter().collect(), tree, rows: rows.len() };
        Em::new().max_iter(self.max_iter).tol(self.tol).run(&problem, start.clone(), context)
    }
}

fn in_row(index: usize, error: &Error) -> Error {
    Error::data(format!("row {index}: {error}"))
}

/// A number for each cell of each table.
type Counts = Vec<Vec<f64>>;

struct Problem<'a> {
    /// From the prior and the complete rows.
    known: Counts,
    /// Each other distinct row, with its first place and how often it occurs.
    partial: Vec<(&'a Evidence, (usize, f64))>,
    tree: Option<JunctionTree>,
    rows: usize,
}

impl LatentModel for Problem<'_> {
    type Parameters = BayesianNetwork;
    type Statistics = Counts;

    fn expect(&self, network: &BayesianNetwork) -> Result<(Counts, f64)> {
        let (graph, mut counts) = (network.graph(), self.known.clone());
        let cells = counts.iter().flatten().zip(graph.factors().iter().flat_map(|f| f.values()));
        let mut height =
            cells.filter(|cell| *cell.0 > 0.0).map(|(count, chance)| count * chance.ln()).sum();
        let Some(tree) = &self.tree else { return Ok((counts, height)) };

        let part = |rows: &[(&Evidence, (usize, f64))]| {
            let (mut counts, mut height) =
                (Vec::from_iter(self.known.iter().map(|t| vec![0.0; t.len()])), 0.0);
            for &(row, (index, times)) in rows {
                let posterior =
                    tree.factor_marginals(graph, row).map_err(|error| in_row(index, &error))?;
                add(&mut counts, times, &posterior.marginals);
                height += times * posterior.log_evidence;
            }
            Ok((counts, height))
        };
        let parts = self.partial.par_chunks(self.partial.len().div_ceil(PARTS)).map(part);
        for (expected, gain) in parts.collect::<Result<Vec<_>>>()? {
            add(&mut counts, 1.0, &expected);
            height += gain;
        }
        Ok((counts, height))
    }

    fn maximize(&self, counts: Counts, current: &BayesianNetwork) -> Result<BayesianNetwork> {
        Ok(current.with_counts(&counts))
    }

    fn observations(&self) -> f64 {
        self.rows as f64
    }
}

fn add(counts: &mut Counts, times: f64, more: &Counts) {
    counts
        .iter_mut()
        .flatten()
        .zip(more.iter().flatten())
        .for_each(|(count, more)| *count += times * more);
}
