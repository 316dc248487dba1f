//! Discrete variables, and products of factors over them.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use learnable_core::quoted;
use learnable_core::{Error, Result};

use crate::Evidence;

/// A variable with named states.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    name: String,
    states: Vec<String>,
}

impl Variable {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The names of its states.
    pub fn states(&self) -> &[String] {
        &self.states
    }

    /// The number of the state called `name`.
    ///
    /// # Errors
    /// If there is none.
    pub fn position(&self, name: &str) -> Result<usize> {
        self.states.iter().position(|state| state == name).ok_or_else(|| {
            let known = listed(self.states.iter());
            Error::data(format!(
                "{} has no state {}; it has {known}",
                quoted(&self.name),
                quoted(name)
            ))
        })
    }
}

/// A table of numbers, none negative, with one for each joint state of some variables.
#[derive(Clone, Debug, PartialEq)]
pub struct Factor {
    pub(crate) scope: Vec<usize>,
    /// Shared, since a query copies the graph and changes few of its tables.
    pub(crate) values: Arc<[f64]>,
}

impl Factor {
    /// Its variables.
    pub fn scope(&self) -> &[usize] {
        &self.scope
    }

    /// Its table, in which the last variable changes fastest.
    pub fn values(&self) -> &[f64] {
        &self.values
    }
}

/// A distribution that is proportional to a product of factors.
///
/// ```
/// let mut graph = learnable_graphical::FactorGraph::new();
/// let left = graph.add_variable("left", &["up", "down"])?;
/// let right = graph.add_variable("right", &["up", "down"])?;
/// graph.add_factor(&[left, right], vec![3.0, 1.0, 1.0, 3.0])?;
/// assert_eq!(graph.log_weight(&[1, 1])?, 3f64.ln());
/// # Ok::<(), learnable_core::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FactorGraph {
    variables: Vec<Variable>,
    positions: HashMap<String, usize>,
    pub(crate) sizes: Vec<usize>,
    pub(crate) factors: Vec<Factor>,
}

impl FactorGraph {
    /// A graph without variables.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a variable, and returns its number.
    ///
    /// # Errors
    /// If the name is taken, there is no state, or two states share a name.
    pub fn add_variable(&mut self, name: &str, states: &[impl AsRef<str>]) -> Result<usize> {
        if self.positions.contains_key(name) {
            return Err(Error::data(format!("there are two variables called {}", quoted(name))));
        }
        if states.is_empty() {
            return Err(Error::data(format!("{} has no states", quoted(name))));
        }
        let mut seen = HashSet::new();
        if let Some(state) = states.iter().map(AsRef::as_ref).find(|&state| !seen.insert(state)) {
            return Err(Error::data(format!(
                "{} has two states called {}",
                quoted(name),
                quoted(state)
            )));
        }
        self.positions.insert(name.into(), self.variables.len());
        self.sizes.push(states.len());
        let states = states.iter().map(|state| state.as_ref().into()).collect();
        self.variables.push(Variable { name: name.into(), states });
        Ok(self.variables.len() - 1)
    }

    /// Adds a factor. In `values` the last variable of `scope` changes fastest.
    ///
    /// # Errors
    /// If a variable does not exist or is repeated, the table has the wrong size, or a value is
    /// negative or not finite.
    pub fn add_factor(&mut self, scope: &[usize], values: Vec<f64>) -> Result<()> {
        self.check_table(scope, &values)?;
        self.factors.push(Factor { scope: scope.into(), values: values.into() });
        Ok(())
    }

    pub(crate) fn check_table(&self, scope: &[usize], values: &[f64]) -> Result<()> {
        let mut seen = HashSet::new();
        for &variable in scope {
            let name = self.variable(variable)?.name();
            if !seen.insert(variable) {
                return Err(Error::data(format!(
                    "a table has the variable {} twice",
                    quoted(name)
                )));
            }
        }
        let table = || format!("the table over {}", self.names(scope));
        let (found, needed) = (values.len(), self.table_size(scope));
        if found != needed {
            return Err(Error::data(format!(
                "{} has {found} numbers, but needs {needed}",
                table()
            )));
        }
        match values.iter().find(|value| !(value.is_finite() && **value >= 0.0)) {
            Some(value) => Err(Error::data(format!(
                "{} has {value}; numbers must be finite and not negative",
                table()
            ))),
            None => Ok(()),
        }
    }

    /// The variables, by their numbers.
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// The factors, in the order added.
    pub fn factors(&self) -> &[Factor] {
        &self.factors
    }

    /// The number of the variable called `name`.
    ///
    /// # Errors
    /// If there is none.
    pub fn position(&self, name: &str) -> Result<usize> {
        self.positions.get(name).copied().ok_or_else(|| {
            let mut names = self.variables.iter().map(|variable| &variable.name);
            let hint = match names.clone().find(|known| known.eq_ignore_ascii_case(name)) {
                Some(known) => format!("did you mean {}?", quoted(known)),
                None => format!("there are {}", listed(&mut names)),
            };
            Error::data(format!("there is no variable {}; {hint}", quoted(name)))
        })
    }

    /// Evidence from pairs of a variable's name and its state's.
    ///
    /// # Errors
    /// If a name is unknown, or a variable has two different states.
    pub fn evidence<'a>(
        &self,
        named: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Evidence> {
        let mut states = HashMap::new();
        for (name, state) in named {
            let variable = self.position(name)?;
            let state = self.variables[variable].position(state)?;
            if states.insert(variable, state).is_some_and(|before| before != state) {
                return Err(Error::data(format!("the evidence gives {} two states", quoted(name))));
            }
        }
        Evidence::new(states)
    }

    /// The graph with `evidence` built in. Its answers without evidence are this one's with it,
    /// and cost less, since observed variables no longer link their factors.
    ///
    /// # Errors
    /// If the evidence has a variable or state that does not exist.
    pub fn given(&self, evidence: &Evidence) -> Result<Self> {
        self.check(evidence)?;
        let mut states = vec![0; self.sizes.len()];
        evidence.iter().for_each(|(variable, state)| states[variable] = state);
        let slice = |factor: &Factor| {
            let is_free = |&variable: &usize| evidence.state(variable).is_none();
            if factor.scope.iter().all(is_free) {
                return factor.clone();
            }
            let (scope, mut values) =
                (Vec::from_iter(factor.scope.iter().copied().filter(is_free)), Vec::new());
            self.for_each_state(&scope, &mut states, |states| {
                values.push(factor.values[self.place(&factor.scope, states)]);
            });
            Factor { scope, values: values.into() }
        };
        let factors = self.factors.iter().map(slice).chain(self.indicators(evidence)).collect();
        let (variables, positions) = (self.variables.clone(), self.positions.clone());
        Ok(Self { variables, positions, sizes: self.sizes.clone(), factors })
    }

    /// The graph of some `variables`, ascending, and of some `factors` that have no others.
    pub(crate) fn part(&self, variables: &[usize], factors: impl Iterator<Item = usize>) -> Self {
        let renumbered = |Factor { scope, values }: &Factor| Factor {
            scope: scope.iter().map(|old| variables.partition_point(|other| other < old)).collect(),
            values: values.clone(),
        };
        let kept = Vec::from_iter(variables.iter().map(|&old| self.variables[old].clone()));
        Self {
            positions: kept.iter().map(|variable| variable.name.clone()).zip(0..).collect(),
            sizes: variables.iter().map(|&old| self.sizes[old]).collect(),
            factors: factors.map(|factor| renumbered(&self.factors[factor])).collect(),
            variables: kept,
        }
    }

    /// The logarithm of the factors' product, given the state of every variable.
    ///
    /// # Errors
    /// If there is not one valid state for each variable.
    pub fn log_weight(&self, states: &[usize]) -> Result<f64> {
        if states.len() != self.sizes.len()
            || states.iter().zip(&self.sizes).any(|(s, size)| s >= size)
        {
            return Err(Error::data("each variable needs one of its states"));
        }
        Ok(self
            .factors
            .iter()
            .map(|factor| factor.values[self.place(&factor.scope, states)].ln())
            .sum())
    }

    pub(crate) fn check(&self, evidence: &Evidence) -> Result<()> {
        evidence.iter().try_for_each(|(variable, state)| match self.variable(variable)? {
            Variable { name, states } if state >= states.len() => Err(Error::data(format!(
                "variable {} has no state {state}; its {} states are numbered from 0",
                quoted(name),
                states.len()
            ))),
            _ => Ok(()),
        })
    }

    /// For each observation, a factor that is 1 at its state and 0 at the others.
    pub(crate) fn indicators(&self, evidence: &Evidence) -> impl Iterator<Item = Factor> {
        evidence.iter().map(|(variable, state)| Factor {
            scope: vec![variable],
            values: (0..self.sizes[variable]).map(|each| f64::from(each == state)).collect(),
        })
    }

    /// The number of joint states, or `usize::MAX` if that is less.
    pub(crate) fn table_size(&self, scope: &[usize]) -> usize {
        scope.iter().fold(1, |size, &variable| size.saturating_mul(self.sizes[variable]))
    }

    /// Where a table over `scope` has its number for `states`, which has every variable's.
    pub(crate) fn place(&self, scope: &[usize], states: &[usize]) -> usize {
        scope.iter().fold(0, |place, &variable| place * self.sizes[variable] + states[variable])
    }

    /// Steps `states` through the joint states of `scope`, in the order of a table.
    pub(crate) fn for_each_state(
        &self,
        scope: &[usize],
        states: &mut [usize],
        mut visit: impl FnMut(&[usize]),
    ) {
        scope.iter().for_each(|&variable| states[variable] = 0);
        loop {
            visit(states);
            let advance = |&variable: &usize| {
                states[variable] = (states[variable] + 1) % self.sizes[variable];
                states[variable] > 0
            };
            if !scope.iter().rev().any(advance) {
                return;
            }
        }
    }

    pub(crate) fn names(&self, scope: &[usize]) -> String {
        listed(scope.iter().map(|&variable| &self.variables[variable].name))
    }

    fn variable(&self, number: usize) -> Result<&Variable> {
        self.variables.get(number).ok_or_else(|| {
            let count = self.variables.len();
            Error::data(format!(
                "there is no variable {number}; the {count} variables are numbered from 0"
            ))
        })
    }
}

/// The first few names, for a message.
fn listed<'a>(names: impl ExactSizeIterator<Item = &'a String>) -> String {
    if names.len() == 0 { "none".into() } else { learnable_core::listed(names) }
}
