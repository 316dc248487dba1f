//! What the formats with names have in common: declarations in any order, which are then checked
//! against each other.

use std::collections::HashMap;

use learnable_core::{Error, quoted};

use super::{MOST_UNWRITTEN, Result, fault};
use crate::network::{conditional, describe_row};
use crate::{BayesianNetwork, Factor, FactorGraph};

#[derive(Default)]
pub(super) struct Draft {
    graph: FactorGraph,
    /// Where each variable is declared.
    lines: Vec<usize>,
    pub(super) tables: Vec<Table>,
}

/// The number of each state, by its variable and its name. A table may name one in every row.
type States<'a> = HashMap<(usize, &'a str), usize>;

pub(super) struct Table {
    pub(super) line: usize,
    pub(super) child: String,
    pub(super) parents: Vec<String>,
    /// Each after its line.
    pub(super) entries: Vec<(usize, Entry)>,
}

pub(super) enum Entry {
    /// The whole table, the child changing fastest.
    Rows(Vec<f64>),
    /// The same, in which each row need only be in proportion.
    Proportions(Vec<f64>),
    /// The whole table, the child changing slowest.
    Columns(Vec<f64>),
    /// The row for these states of the parents.
    Row(Vec<String>, Vec<f64>),
    /// Every row that is not given otherwise.
    Default(Vec<f64>),
    /// Every row is uniform.
    Uniform,
}

impl Draft {
    pub(super) fn declare(&mut self, line: usize, name: &str, states: &[String]) -> Result<()> {
        self.graph.add_variable(name, states).map_err(|error| fault(line, error))?;
        self.lines.push(line);
        Ok(())
    }

    /// `is_garbled` says that U+FFFD may stand for bytes that could not be decoded.
    pub(super) fn finish(self, is_garbled: bool) -> Result<BayesianNetwork> {
        let Self { mut graph, lines, tables } = self;
        for (variable, &line) in graph.variables().iter().zip(&lines) {
            let mut names = variable.states().iter().map(String::as_str).chain([variable.name()]);
            if is_garbled && names.any(|name| name.contains('\u{fffd}')) {
                return Err(fault(line, "a name here is not UTF-8 text; save the file as UTF-8"));
            }
        }
        if lines.is_empty() {
            return Err(fault(
                1,
                "no variable is declared; does the file's name match its format?",
            ));
        }
        let (mut found, mut allowance) = (vec![None; lines.len()], MOST_UNWRITTEN);
        let mut numbered = States::new();
        for (at, variable) in graph.variables().iter().enumerate() {
            numbered.extend(variable.states().iter().map(|name| (at, &**name)).zip(0..));
        }
        for table in tables {
            let line = table.line;
            let names = table.parents.iter().chain([&table.child]);
            let scope = names.map(|name| graph.position(name).map_err(|error| fault(line, error)));
            let scope = scope.collect::<Result<Vec<_>>>()?;
            let slot: &mut Option<(usize, Factor)> = &mut found[scope[scope.len() - 1]];
            if let Some((first, _)) = slot {
                return Err(fault(
                    line,
                    format_args!("{} already has a table, on line {first}", quoted(&table.child)),
                ));
            }
            let values = table.values(&graph, &numbered, &scope, &mut allowance)?;
            *slot = Some((
                line,
                conditional(&graph, scope, values).map_err(|error| fault(line, error))?,
            ));
        }
        let table_of = |(variable, table): (usize, Option<_>)| {
            table.ok_or_else(|| {
                fault(lines[variable], format_args!("{} has no table", graph.names(&[variable])))
            })
        };
        let (table_lines, factors): (Vec<_>, _) =
            found.into_iter().enumerate().map(table_of).collect::<Result<_>>()?;
        let variables = graph.variables().to_vec();
        graph.factors = factors;
        BayesianNetwork::from_conditionals(graph).map_err(|variable| {
            fault(
                table_lines[variable],
                format_args!("{} is its own ancestor", quoted(variables[variable].name())),
            )
        })
    }
}

impl Table {
    /// `allowance` is how many more numbers the file may imply without writing them.
    fn values(
        self,
        graph: &FactorGraph,
        numbered: &States<'_>,
        scope: &[usize],
        allowance: &mut usize,
    ) -> Result<Vec<f64>> {
        let (parents, states) = (&scope[..scope.len() - 1], graph.sizes[scope[scope.len() - 1]]);
        let (size, child) = (graph.table_size(scope), quoted(&self.child));
        let written = self.entries.iter().map(|entry| entry.1.numbers().len()).sum();
        *allowance = allowance.checked_sub(size.saturating_sub(written)).ok_or_else(|| {
            fault(
                self.line,
                format_args!("the table of {child} is far larger than the {written} numbers given"),
            )
        })?;

        let (mut values, mut is_given, mut default) =
            (vec![0.0; size], vec![false; size / states], None);
        for (line, entry) in &self.entries {
            let (numbers, at_line) = (entry.numbers(), |error: Error| fault(*line, error));
            let rows = match entry {
                Entry::Default(_) | Entry::Uniform => {
                    let row = if let Entry::Uniform = entry {
                        vec![1.0 / states as f64; states]
                    } else {
                        numbers.into()
                    };
                    let row =
                        conditional(graph, scope[parents.len()..].into(), row).map_err(at_line)?;
                    if default.replace(row.values).is_some() {
                        return Err(fault(*line, format_args!("{child} has two default rows")));
                    }
                    continue;
                }
                Entry::Row(names, _) => {
                    let row = row_number(graph, numbered, parents, names).map_err(at_line)?;
                    conditional(graph, scope[parents.len()..].into(), numbers.into())
                        .map_err(at_line)?;
                    row..row + 1
                }
                _ => graph
                    .check_table(scope, numbers)
                    .map(|()| 0..is_given.len())
                    .map_err(at_line)?,
            };
            for (index, row) in rows.enumerate() {
                if std::mem::replace(&mut is_given[row], true) {
                    let given = describe_row(graph, parents, row);
                    return Err(fault(
                        *line,
                        format_args!("the probabilities of {child}{given} are given twice"),
                    ));
                }
                let (out, own) =
                    (&mut values[row * states..][..states], &numbers[index * states..][..states]);
                let total: f64 = own.iter().sum();
                for (state, out) in out.iter_mut().enumerate() {
                    *out = match entry {
                        Entry::Columns(_) => numbers[state * is_given.len() + row],
                        Entry::Proportions(_) if total > 0.0 && (total - 1.0).abs() > 1e-3 => {
                            own[state] / total
                        }
                        _ => own[state],
                    };
                }
            }
        }
        for (row, out) in values.chunks_mut(states).enumerate().filter(|row| !is_given[row.0]) {
            out.copy_from_slice(default.as_ref().ok_or_else(|| {
                let given = describe_row(graph, parents, row);
                fault(self.line, format_args!("the probabilities of {child}{given} are missing"))
            })?);
        }
        Ok(values)
    }
}

impl Entry {
    fn numbers(&self) -> &[f64] {
        match self {
            Self::Rows(all) | Self::Proportions(all) | Self::Columns(all) => all,
            Self::Row(_, row) | Self::Default(row) => row,
            Self::Uniform => &[],
        }
    }
}

fn row_number(
    graph: &FactorGraph,
    numbered: &States<'_>,
    parents: &[usize],
    states: &[String],
) -> learnable_core::Result<usize> {
    if states.len() != parents.len() {
        let (count, parents) = (states.len(), graph.names(parents));
        return Err(Error::data(format!(
            "this row names {count} states, but the parents are {parents}"
        )));
    }
    parents.iter().zip(states).try_fold(0, |row, (&parent, state)| {
        let known = numbered.get(&(parent, state)).copied();
        let state = known.map_or_else(|| graph.variables()[parent].position(state), Ok)?;
        Ok(row * graph.sizes[parent] + state)
    })
}
