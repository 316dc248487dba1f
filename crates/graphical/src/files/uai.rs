//! The format of the UAI inference competitions: the variables' sizes, the factors' scopes, and
//! then their tables, in which the last variable changes fastest.

use super::tokens::Token::{End, Word};
use super::tokens::{Syntax, Tokens};
use super::{MOST_UNWRITTEN, Network, Result, agrum};
use crate::network::conditional;
use crate::{BayesianNetwork, Evidence, FactorGraph};

const SYNTAX: Syntax =
    Syntax { punctuation: "", ignored: "", comments: &[("#", "\n"), ("c", "\n")] };

pub(super) fn parse(text: &str) -> Result<Network> {
    let (mut tokens, mut graph) = (Tokens::new(text, &SYNTAX), FactorGraph::new());
    let is_directed = match tokens.next()? {
        Word(kind) if kind.eq_ignore_ascii_case("BAYES") => true,
        Word(kind) if kind.eq_ignore_ascii_case("MARKOV") => false,
        other => return Err(tokens.unexpected(&other, "`BAYES` or `MARKOV`")),
    };
    // Every state gets a name, which takes far more memory than a number.
    let mut allowance = text.len().max(MOST_UNWRITTEN / 16);
    let n_variables: usize = tokens.parse("the number of variables")?;
    let mut is_agrum = is_directed || agrum::counts_nodes(tokens.rest());
    for variable in 0..n_variables {
        let size: usize = tokens.parse("a variable's number of states")?;
        allowance = allowance
            .checked_sub(size)
            .ok_or_else(|| tokens.fault("there are far more states than the tables could cover"))?;
        let states = Vec::from_iter((0..size).map(|state| state.to_string()));
        graph.add_variable(&variable.to_string(), &states).map_err(|error| tokens.fault(error))?;
    }
    let mut scopes = Vec::new();
    for _ in 0..tokens.parse::<usize>("the number of factors")? {
        let count: usize = tokens.parse("a factor's number of variables")?;
        let variable = |_| match tokens.parse("a variable's number")? {
            number if number < graph.sizes.len() => Ok(number),
            number => Err(tokens
                .fault(format_args!("there is no variable {number}; they are numbered from 0"))),
        };
        scopes.push((0..count).map(variable).collect::<Result<Vec<usize>>>()?);
        is_agrum &= !is_directed || agrum::names_child(tokens.rest());
    }
    for mut scope in scopes {
        let (count, needed) = (tokens.parse::<usize>("a table's size")?, graph.table_size(&scope));
        let start = tokens.clone();
        if count != needed {
            let names = graph.names(&scope);
            return Err(start.fault(format_args!(
                "the table over {names} announces {count} numbers, but needs {needed}"
            )));
        }
        if is_agrum && !is_directed {
            let unlisted = "pyAgrum wrote this file, but no comment here gives the table's order";
            scope =
                agrum::table_order(tokens.rest(), &scope).ok_or_else(|| start.fault(unlisted))?;
        } else if is_agrum && agrum::indents_table(tokens.rest()) {
            // Its first parent changes fastest, after the child.
            let n_parents = scope.len().saturating_sub(1);
            scope[..n_parents].reverse();
        }
        let values = (0..count).map(|_| tokens.parse("a number")).collect::<Result<_>>()?;
        graph.add_factor(&scope, values).map_err(|error| start.fault(error))?;
    }
    tokens.expect(&End)?;
    Ok(is_directed
        .then(|| directed(&graph))
        .flatten()
        .map_or(Network::Markov(graph), Network::Bayesian))
}

/// Some `BAYES` files have evidence multiplied into their tables. Scaling those would change the
/// answer, so they stay plain factors.
fn directed(graph: &FactorGraph) -> Option<BayesianNetwork> {
    let mut tables = vec![None; graph.sizes.len()];
    for factor in graph.factors() {
        let child = *factor.scope.last()?;
        let mut rows = factor.values.chunks(graph.sizes[child]);
        let table = conditional(graph, factor.scope.clone(), factor.values.to_vec()).ok()?;
        if rows.any(|row| (row.iter().sum::<f64>() - 1.0).abs() > 1e-5)
            || tables[child].replace(table).is_some()
        {
            return None;
        }
    }
    let mut sorted = graph.clone();
    sorted.factors = tables.into_iter().collect::<Option<_>>()?;
    BayesianNetwork::from_conditionals(sorted).ok()
}

pub(super) fn parse_evidence(text: &str) -> Result<Evidence> {
    let (mut tokens, mut numbers) = (Tokens::new(text, &SYNTAX), Vec::<usize>::new());
    while !tokens.eat(&End) {
        numbers.push(tokens.parse("a whole number")?);
    }
    let pairs = match &numbers[..] {
        [] => &[][..],
        [count, pairs @ ..] if count.checked_mul(2) == Some(pairs.len()) => pairs,
        [1, count, pairs @ ..] if count.checked_mul(2) == Some(pairs.len()) => pairs,
        _ => {
            return Err(tokens.fault("the file must hold one count, and then that many pairs of a variable and its state"));
        }
    };
    Evidence::new(pairs.chunks(2).map(|pair| (pair[0], pair[1])))
        .map_err(|error| tokens.fault(error))
}

impl BayesianNetwork {
    /// The text of a UAI file, which has no names.
    pub fn to_uai(&self) -> String {
        write("BAYES", self.graph())
    }
}

impl FactorGraph {
    /// The text of a UAI file, which has no names.
    pub fn to_uai(&self) -> String {
        write("MARKOV", self)
    }
}

fn write(kind: &str, graph: &FactorGraph) -> String {
    fn spaced<T: std::fmt::Debug>(values: &[T]) -> String {
        Vec::from_iter(values.iter().map(|value| format!("{value:?}"))).join(" ")
    }
    let (sizes, factors) = (&graph.sizes, graph.factors());
    let head = format!("{kind}\n{}\n{}\n{}\n", sizes.len(), spaced(sizes), factors.len());
    let scopes =
        factors.iter().map(|factor| format!("{} {}\n", factor.scope.len(), spaced(&factor.scope)));
    let tables = factors
        .iter()
        .map(|factor| format!("\n{}\n{}\n", factor.values.len(), spaced(&factor.values)));
    [head].into_iter().chain(scopes).chain(tables).collect()
}
