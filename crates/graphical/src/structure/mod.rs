//! A Bayesian network's arcs and tables, learned from a table.

mod arcs;
mod bins;
mod counter;
mod order;
mod scores;
mod states;
mod tabu;
mod tree;

use learnable_core::prelude::*;
use learnable_core::setting::SettingType;
use learnable_core::{Summary, quoted};
use learnable_linalg::Em;
use serde::{Deserialize, Serialize};

use arcs::{Parents, Rules, uniform};
use counter::Counter;
use order::Ordering;
use scores::{Criterion, Scores};
use states::Coded;
pub use states::ColumnChanges;
use tabu::Tabu;

use crate::BayesianNetwork;
use crate::learning::{Cases, Completion, Expectation, GAP, smoothed};

/// The most times that arcs and order are searched in turn.
const MOST_TURNS: usize = 100;
/// The most times that the gaps are drawn and the structure searched again.
const MOST_ROUNDS: usize = 20;
/// That ends sooner once so many rounds in a row leave the moral graph as it was.
const STILL_ROUNDS: usize = 3;
/// The steps of stochastic EM between two searches.
const PASSES: usize = 5;
/// If a step of exact EM would visit more joint states than this, gaps are drawn instead.
const MOST_EXACT: usize = 1 << 25;
/// The tables are then means over this many draws, which follow as many others.
const DRAWS: usize = 40;

/// How [`NetworkLearning`] finds the arcs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, SettingType)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum StructureSearch {
    /// Tabu search that adds, removes and reverses arcs, in turn with moves in the variables' order.
    Tabu,
    /// The most likely tree, directed away from the first column (Chow and Liu, 1968).
    ChowLiu,
}

/// What [`StructureSearch::Tabu`] raises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, SettingType)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum StructureScore {
    /// The log-likelihood of n rows, less ½ ln n for each free probability (Schwarz, 1978).
    Bic,
    /// The log of the marginal likelihood under a uniform Dirichlet prior (Buntine, 1991;
    /// Heckerman, Geiger and Chickering, 1995).
    Bdeu,
}

/// Settings for learning a Bayesian network from a table, which may have gaps.
///
/// Each column becomes a variable. Its states are the levels that occur, or its numbers if they are
/// few, or else bins such as `under_30`, `30_to_under_45` and `from_45`.
/// Rows alone cannot tell the direction of every arc, so an arc is no claim about cause.
///
/// Gaps are taken to be missing at random. The search then runs on rows whose gaps are drawn from
/// the network so far, which is structural EM (Friedman, 1997) in a stochastic form, and EM fits the
/// tables to the observed cells. Only those draws depend on the seed.
///
/// **Cost.** One pass over the distinct rows, of O(rows × columns) time at most, scores every
/// further parent of one variable. A search takes some tens of passes for each column.
///
/// ```
/// use learnable_core::{Column, Schema, prelude::*};
/// use learnable_graphical::NetworkLearning;
///
/// let columns = ["rain", "wet"].map(|name| Column::categorical(name, ["no", "yes"]));
/// let cells = Array2::from_shape_fn((40, 2), |(row, _)| (row % 2) as f64);
/// let table = Features::table(cells, Schema::new(columns.into())?)?;
/// let learned = NetworkLearning::new().forbid("wet", "rain").fit(&table, &Context::new())?;
/// assert_eq!(Vec::from_iter(learned.network.arcs()), [("rain", "wet")]);
/// assert!(learned.network.to_bif().contains("probability ( wet | rain )"));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Settings)]
#[serde(default, deny_unknown_fields)]
pub struct NetworkLearning {
    /// How the arcs are found.
    #[setting(default = StructureSearch::Tabu)]
    search: StructureSearch,
    /// What the tabu search raises.
    #[setting(default = StructureScore::Bic)]
    score: StructureScore,
    /// The number of rows that the prior of `bdeu` is worth. More gives more arcs.
    #[setting(default = 1.0, domain = Positive)]
    equivalent_sample_size: f64,
    /// The most parents of a variable, or no limit.
    #[setting(domain = AtLeast(1))]
    max_parents: Option<usize>,
    /// For so many steps after an arc changes, the tabu search leaves it alone.
    #[setting(default = 30)]
    tabu_size: usize,
    /// A tabu search ends after so many steps without a new best.
    #[setting(default = 100)]
    patience: usize,
    /// The most bins of a numeric column, which have about equal shares of the rows.
    #[setting(default = 5, domain = Between(2, 1000))]
    n_bins: usize,
    /// The most states of a categorical column. Beyond it, the rarest levels share one.
    #[setting(default = 100, domain = Between(2, 10_000))]
    max_levels: usize,
    /// What is added to every count of the tables. With 0 they are the most likely ones.
    #[setting(default = 1.0, domain = NonNegative)]
    alpha: f64,
    /// The most steps of EM for the tables.
    #[setting(default = 1000, domain = AtLeast(1))]
    max_iter: usize,
    /// EM stops once a step gains less than this for each row.
    #[setting(default = 1e-6, domain = NonNegative)]
    tol: f64,
    #[setting(unlisted, no_setter)]
    required: Vec<(String, String)>,
    #[setting(unlisted, no_setter)]
    forbidden: Vec<(String, String)>,
}

/// What [`NetworkLearning`] found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LearnedNetwork {
    /// The network.
    pub network: BayesianNetwork,
    /// What became of the columns.
    pub columns: ColumnChanges,
    /// That of the observed cells. It is absent if the rows have too many gaps for exact sums, and
    /// the tables are then means over random draws of the gaps.
    pub log_likelihood: Option<f64>,
    /// Whether EM converged, with the counts `variables`, `arcs`, `parameters` and `gaps`, the
    /// `log_likelihood`, and the `bic`: −2 times that, plus ln(rows) for each parameter.
    pub summary: Summary,
}

impl NetworkLearning {
    /// Requires an arc between two columns.
    #[must_use]
    pub fn require(mut self, parent: impl Into<String>, child: impl Into<String>) -> Self {
        self.required.push((parent.into(), child.into()));
        self
    }

    /// Forbids an arc between two columns, in this direction only.
    #[must_use]
    pub fn forbid(mut self, parent: impl Into<String>, child: impl Into<String>) -> Self {
        self.forbidden.push((parent.into(), child.into()));
        self
    }

    /// Learns the arcs and the tables.
    ///
    /// # Errors
    /// If a setting is outside its domain, there is no row or no variable, or the required and
    /// forbidden arcs name an unknown column or cannot all be obeyed.
    pub fn fit(&self, features: &Features, context: &Context) -> Result<LearnedNetwork> {
        self.check_domains()?;
        context.install(|| {
            let coded = Coded::new(features, (self.n_bins, self.max_levels), context)?;
            let (rules, sizes) = (self.rules(&coded)?, &coded.graph.sizes);
            let mut parents = rules.required.clone();
            let mut network = uniform(&coded.graph, &parents, context)?;
            if !coded.cases.states.contains(&GAP) {
                parents = self.search_from(parents, (&coded.cases, sizes), &rules, context)?;
                return self.tables(
                    uniform(&coded.graph, &parents, context)?,
                    &coded,
                    None,
                    context,
                );
            }
            let (mut completion, mut still) = (first_draws(&coded, context)?, 0);
            for _ in 0..MOST_ROUNDS {
                parents =
                    self.search_from(parents, (&completion.filled, sizes), &rules, context)?;
                let before =
                    std::mem::replace(&mut network, uniform(&coded.graph, &parents, context)?);
                let counts = completion.settle(&network, PASSES)?;
                network = network.with_counts(&smoothed(counts, 1.0));
                still = if network.moral_edges() == before.moral_edges() { still + 1 } else { 0 };
                if still == STILL_ROUNDS {
                    break;
                }
            }
            self.tables(network, &coded, Some(completion), context)
        })
    }

    /// Learns new tables for the variables, states and arcs of `structure`. Its own are ignored.
    ///
    /// Columns and levels are found by name, and further columns are left out. A number goes to the
    /// state that is named after it, or to its bin if the states are named as [`fit`](Self::fit) does.
    ///
    /// # Errors
    /// If a variable has no column or an empty one, a cell has no state, or arcs are required or
    /// forbidden.
    pub fn fit_tables(
        &self,
        structure: &BayesianNetwork,
        features: &Features,
        context: &Context,
    ) -> Result<LearnedNetwork> {
        self.check_domains()?;
        self.refuse_arcs("a given structure keeps its arcs")?;
        context.install(|| {
            let variables = structure.graph().variables();
            let coded = Coded::like(variables, features, context)?;
            let parents = (0..variables.len()).map(|it| structure.parents(it).into()).collect();
            self.tables(uniform(&coded.graph, &parents, context)?, &coded, None, context)
        })
    }

    fn refuse_arcs(&self, reason: &str) -> Result<()> {
        if self.required.is_empty() && self.forbidden.is_empty() {
            return Ok(());
        }
        Err(Error::unsupported(format!("no arc can be required or forbidden: {reason}")))
    }

    fn rules(&self, Coded { graph, changes, .. }: &Coded) -> Result<Rules> {
        if self.search == StructureSearch::ChowLiu {
            self.refuse_arcs("`chow-liu` takes none; use `tabu` with `max_parents` of 1")?;
        }
        let none = vec![Vec::new(); graph.sizes.len()];
        let max_parents = self.max_parents.unwrap_or(usize::MAX);
        let mut rules = Rules { required: none.clone(), forbidden: none, max_parents };
        let left_out =
            |(a, b): &(String, String)| changes.left_out.iter().find(|&it| it == a || it == b);
        for (parent, child) in self.forbidden.iter().filter(|arc| left_out(arc).is_none()) {
            let list = &mut rules.forbidden[graph.position(child)?];
            *list = arcs::with(list, graph.position(parent)?);
        }
        for arc in &self.required {
            let fault = |cause: &str| {
                let (parent, child) = (quoted(&arc.0), quoted(&arc.1));
                Err(Error::data(format!(
                    "the arc from {parent} to {child} is required, but {cause}"
                )))
            };
            if let Some(name) = left_out(arc) {
                return fault(&format!("{} is empty or an identifier", quoted(name)));
            }
            let (parent, child) = (graph.position(&arc.0)?, graph.position(&arc.1)?);
            if !rules.requires(parent, child) {
                rules.required[child] = arcs::with(&rules.required[child], parent);
            }
            if !rules.allows(parent, child) {
                return fault("also forbidden");
            } else if rules.required[child].len() > max_parents {
                return fault(&format!("`max_parents` is {max_parents}"));
            }
        }
        Ok(rules)
    }

    /// `cases` have no gaps, and variables of these `sizes`.
    fn search_from(
        &self,
        mut parents: Parents,
        (cases, sizes): (&Cases, &[usize]),
        rules: &Rules,
        context: &Context,
    ) -> Result<Parents> {
        let counter = Counter::new(cases, sizes);
        if self.search == StructureSearch::ChowLiu {
            let mut scores = Scores::new(counter, Criterion::Penalized(0.0), usize::MAX, context)?;
            return tree::chow_liu(sizes.len(), &mut scores);
        }
        let criterion = match self.score {
            StructureScore::Bic => Criterion::Penalized((counter.n_rows as f64).ln() / 2.0),
            StructureScore::Bdeu => Criterion::Dirichlet(self.equivalent_sample_size),
        };
        // A table with far more cells than there are rows is nearly all prior.
        let most_cells = (4 * counter.n_rows).clamp(1 << 10, 1 << 20);
        let mut scores = Scores::new(counter, criterion, most_cells, context)?;
        let tabu = Tabu { size: self.tabu_size, patience: self.patience };
        // From inside the pool, sharing out a pass over the rows costs a microsecond and not dozens.
        rayon::scope(|_| {
            parents = tabu.search(parents, rules, &mut scores)?;
            for _ in 0..MOST_TURNS {
                let reordered = Ordering::new(parents.clone(), rules, &mut scores).improve()?;
                if reordered == parents {
                    break;
                }
                parents = tabu.search(reordered, rules, &mut scores)?;
            }
            Ok(parents)
        })
    }

    /// No table of `start` has a zero.
    fn tables(
        &self,
        start: BayesianNetwork,
        coded: &Coded,
        completion: Option<Completion<'_>>,
        context: &Context,
    ) -> Result<LearnedNetwork> {
        let problem = Expectation::new(&start, &coded.cases, self.alpha, context)?;
        let (network, log_likelihood, summary) = if problem.costs_at_most(start.graph(), MOST_EXACT)
        {
            let em = Em::new().max_iter(self.max_iter).tol(self.tol);
            let (network, history) = em.run(&problem, start, context)?;
            let chances = network.graph().factors.iter().flat_map(|table| table.values.iter());
            let prior: f64 = chances.filter(|&&it| it > 0.0).map(|it| self.alpha * it.ln()).sum();
            let summary = Summary::iterative(history.converged(), history.iterations());
            (network, Some(history.log_likelihood() - prior), summary)
        } else {
            let mut completion = completion.map_or_else(|| first_draws(coded, context), Ok)?;
            completion.settle(&start, DRAWS)?;
            let counts = smoothed(completion.settle(&start, DRAWS)?, self.alpha);
            (start.with_counts(&counts), None, Summary::direct().count("draws", DRAWS))
        };
        let graph = network.graph();
        let tables = graph.factors.iter().zip(&graph.sizes);
        let parameters = tables.map(|(table, size)| table.values.len() / size * (size - 1)).sum();
        let price = parameters as f64 * (coded.cases.rows().len() as f64).ln();
        let summary = summary
            .count("variables", graph.sizes.len())
            .count("arcs", network.arcs().count())
            .count("parameters", parameters)
            .count("gaps", coded.cases.states.iter().filter(|&&state| state == GAP).count())
            .real("log_likelihood", log_likelihood)
            .real("bic", log_likelihood.map(|height| price - 2.0 * height));
        Ok(LearnedNetwork { network, columns: coded.changes.clone(), log_likelihood, summary })
    }
}

/// Fills each gap from its own column's observed states.
fn first_draws<'a>(coded: &'a Coded, context: &Context) -> Result<Completion<'a>> {
    let mut counts = Vec::from_iter(coded.graph.sizes.iter().map(|&size| vec![1.0; size]));
    for row in coded.cases.rows() {
        let observed = counts.iter_mut().zip(row).filter(|(_, state)| **state != GAP);
        observed.for_each(|(counts, &state)| counts[state as usize] += 1.0);
    }
    let mut completion = Completion::new(&coded.cases, context);
    let apart = uniform(&coded.graph, &vec![Vec::new(); counts.len()], context)?;
    completion.redraw(&apart.with_counts(&counts));
    Ok(completion)
}
