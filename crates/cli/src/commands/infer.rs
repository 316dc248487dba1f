//! `learnable infer`: queries on a network file.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum};
use learnable_graphical::files::{self as networks, Format, Network};
use learnable_graphical::{
    Evidence, Explanation, FactorGraph, JunctionTree, Loopy, Posterior, Propagation,
};
use serde_json::{Map, Value, json};

use crate::output::{self, rounded};
use crate::progress::Bar;
use crate::{Global, Outcome, charts, files, settings};

#[derive(Args)]
#[command(after_help = "Examples:
  learnable infer asia.bif --evidence asia=yes --evidence dysp=yes --map
  learnable infer grid.uai --evidence-file grid.uai.evid --method loopy --set damping=0.5")]
pub(crate) struct Infer {
    /// A .bif, .xml, .xmlbif, .net or .uai file, gzipped or not
    network: PathBuf,
    /// An observation; repeatable
    #[arg(long, value_name = "VARIABLE=STATE")]
    evidence: Vec<String>,
    /// Observations in the UAI format, which numbers variables and states from 0
    #[arg(long, value_name = "FILE")]
    evidence_file: Option<PathBuf>,
    /// Also finds the most probable joint state
    #[arg(long)]
    map: bool,
    /// Draws the marginals
    #[arg(long, value_name = "FILE.svg", conflicts_with = "convert")]
    plot: Option<PathBuf>,
    /// How to infer
    #[arg(long, default_value = "exact")]
    method: Method,
    /// Changes a setting of `loopy`: damping, schedule, max_iter or tol; repeatable
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
    /// Writes the network as .bif or .uai, and infers nothing
    #[arg(long, value_name = "FILE", conflicts_with_all = ["evidence", "evidence_file", "map", "method", "set"])]
    convert: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Method {
    /// A junction tree
    Exact,
    /// Belief propagation, which is approximate but takes a network of any width
    Loopy,
}

struct Answer {
    posterior: Posterior,
    best: Option<Explanation>,
    /// For loopy propagation: whether every run converged, and the most rounds of any.
    ending: Option<(bool, usize)>,
}

impl Infer {
    pub(super) fn run(self, global: &Global) -> Result<Outcome> {
        ensure!(self.set.is_empty() || self.method == Method::Loopy, "--set is for --method loopy");
        let loopy = settings::apply("loopy", Loopy::new(), &self.set)?;
        files::check(
            &[
                ("--plot", files::Kind::Picture, self.plot.as_deref()),
                ("--convert", files::Kind::Text, self.convert.as_deref()),
            ],
            [Some(self.network.as_path()), self.evidence_file.as_deref()],
        )?;
        let network =
            networks::open(&self.network).with_context(|| self.network.display().to_string())?;
        if let Some(path) = &self.convert {
            Self::write(&network, path)?;
            if global.json {
                output::json(&json!({ "variables": network.graph().variables().len() }))?;
            }
            return Ok(Outcome::Done);
        }
        let graph = network.graph();
        let evidence = self.observed(graph)?;

        let (bar, start) = (Bar::new("Inferring"), Instant::now());
        let context = global.context(&bar);
        let answer = match self.method {
            // The most probable state depends on every variable, so none of them is barren.
            Method::Exact if let (Network::Bayesian(network), false) = (&network, self.map) => {
                Answer {
                    posterior: network.posterior(&evidence, &context)?,
                    best: None,
                    ending: None,
                }
            }
            Method::Exact => {
                let (tree, none) =
                    (JunctionTree::new(&graph.given(&evidence)?, &context)?, Evidence::none());
                let best = self.map.then(|| tree.most_probable(&none)).transpose()?;
                Answer { posterior: tree.posterior(&none)?, best, ending: None }
            }
            Method::Loopy => {
                let sums = loopy.posterior(graph, &evidence, &context)?;
                let best = self
                    .map
                    .then(|| loopy.most_probable(graph, &evidence, &context))
                    .transpose()?;
                bar.suspend(|| approximate(sums, best))
            }
        };
        let seconds = start.elapsed().as_secs_f64();
        drop(bar);
        charts::save(self.plot.as_ref(), || Ok(answer.picture(graph)))?;
        if global.json {
            output::json(&answer.json(graph, seconds))
        } else {
            answer.print(graph, &evidence)
        }?;
        Ok(Outcome::Done)
    }

    fn observed(&self, graph: &FactorGraph) -> Result<Evidence> {
        let mut pairs = Vec::new();
        for text in &self.evidence {
            let malformed = || {
                format!("--evidence takes VARIABLE=STATE, but got {}", learnable_core::quoted(text))
            };
            let (name, state) = text.split_once('=').with_context(malformed)?;
            pairs.push((name.trim(), state.trim()));
        }
        let named = graph.evidence(pairs)?;
        let Some(path) = &self.evidence_file else { return Ok(named) };
        let listed = File::open(path).map_err(Into::into).and_then(networks::read_evidence);
        Ok(Evidence::new(
            named.iter().chain(listed.with_context(|| path.display().to_string())?.iter()),
        )?)
    }

    fn write(network: &Network, path: &Path) -> Result<()> {
        let is_plain = path.extension().is_some_and(|ending| !ending.eq_ignore_ascii_case("gz"));
        let text = match (Format::of(path).ok().filter(|_| is_plain), network) {
            (Some(Format::Uai), _) => network.to_uai(),
            (Some(Format::Bif), Network::Bayesian(network)) => network.to_bif(),
            (Some(Format::Bif), _) => {
                bail!("BIF holds only Bayesian networks, and this is none; write .uai")
            }
            _ => bail!("--convert writes .bif or .uai"),
        };
        files::write_text(path, &text)
    }
}

fn approximate(sums: Propagation<Posterior>, best: Option<Propagation<Explanation>>) -> Answer {
    fn ending<T>(name: &str, run: &Propagation<T>) -> (bool, usize) {
        if !run.converged {
            output::warning(format_args!(
                "{name} did not converge: after {} rounds a message still changes by {:.1e}, so \
                 its answer may mean nothing; try --set damping=0.5, or raise `max_iter`",
                run.iterations, run.residual
            ));
        }
        (run.converged, run.iterations)
    }
    let first = ending("sum-product", &sums);
    let second = best.as_ref().map_or(first, |run| ending("max-product", run));
    if best.as_ref().is_some_and(|run| run.answer.log_weight == f64::NEG_INFINITY) {
        output::warning("the joint state that max-product found is an impossible one");
    }
    let ending = Some((first.0 && second.0, first.1.max(second.1)));
    Answer { posterior: sums.answer, best: best.map(|run| run.answer), ending }
}

impl Answer {
    fn picture(&self, graph: &FactorGraph) -> String {
        let mut bars = Vec::new();
        for (variable, chances) in graph.variables().iter().zip(&self.posterior.marginals) {
            let named = |state| format!("{} = {state}", variable.name());
            bars.extend(variable.states().iter().map(named).zip(chances.iter().copied()));
        }
        learnable_report::drawing::bars("Posterior marginals", &bars)
    }

    fn json(&self, graph: &FactorGraph, seconds: f64) -> Value {
        let variables = graph.variables().iter();
        let marginals =
            variables.clone().zip(&self.posterior.marginals).map(|(variable, chances)| {
                let states = variable
                    .states()
                    .iter()
                    .cloned()
                    .zip(chances.iter().map(|&chance| chance.into()));
                (variable.name().into(), Map::from_iter(states).into())
            });
        let log_evidence = self.posterior.log_evidence;
        let mut answer = json!({ "marginals": Map::from_iter(marginals), "log_evidence": log_evidence, "seconds": seconds });
        if let Some(best) = &self.best {
            let states = variables
                .zip(&best.states)
                .map(|(it, &state)| (it.name().into(), json!(it.states()[state])));
            answer["map"] = Map::from_iter(states).into();
            answer["map_log_weight"] = best.log_weight.into();
        }
        if let Some((converged, rounds)) = self.ending {
            answer["converged"] = converged.into();
            answer["iterations"] = rounds.into();
        }
        answer
    }

    fn print(&self, graph: &FactorGraph, evidence: &Evidence) -> Result<()> {
        let mut rows = vec![["variable", "state", "probability", ""].map(String::from)];
        for (number, variable) in graph.variables().iter().enumerate() {
            for (state, name) in variable.states().iter().enumerate() {
                let remark = match (evidence.state(number), &self.best) {
                    (Some(seen), _) if seen != state => continue,
                    (Some(_), _) => "observed",
                    (None, Some(best)) if best.states[number] == state => {
                        "in the most probable joint state"
                    }
                    _ => "",
                };
                let chance = rounded(self.posterior.marginals[number][state]);
                rows.push([variable.name().into(), name.clone(), chance, remark.into()]);
            }
        }
        output::table(&rows)?;
        output::line("")?;

        let log_evidence = self.posterior.log_evidence;
        let mut lines =
            vec![("log evidence", format!("{:.6}", (log_evidence * 1e6).round() / 1e6 + 0.0))];
        let share = |best: &Explanation| {
            format!(
                "probability {} given the evidence",
                rounded((best.log_weight - log_evidence).exp())
            )
        };
        lines.extend(self.best.as_ref().map(|best| ("most probable joint state", share(best))));
        lines.extend(self.ending.map(|(converged, rounds)| {
            let verb = if converged { "converged" } else { "did not converge" };
            ("approximate", format!("loopy propagation {verb} in {rounds} rounds"))
        }));
        output::pairs(lines)
    }
}
