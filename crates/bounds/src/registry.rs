//! Bounds by id, with inputs by name.

use std::fmt;

use crate::{Certifies, Error, Kind, Result, least_rows, theorems};

/// The value of an input.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// A number or a count.
    Number(f64),
    /// A list of numbers.
    List(Vec<f64>),
    /// A set of vectors.
    Vectors(Vec<Vec<f64>>),
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl fmt::Display for Value {
    /// Long lists are described and not spelled out.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(x) if *x == 0.0 || (1e-5..1e16).contains(&x.abs()) => write!(f, "{x}"),
            Self::Number(x) => write!(f, "{x:e}"),
            Self::List(list) if list.len() <= 12 => write!(f, "{list:?}"),
            Self::List(list) => write!(f, "a list of {} numbers", list.len()),
            Self::Vectors(set) if set.iter().flatten().count() <= 12 => write!(f, "{set:?}"),
            Self::Vectors(set) => write!(f, "a list of {} lists", set.len()),
        }
    }
}

/// What a bound needs to be told.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Input {
    /// Its name, which is the function's parameter.
    pub name: &'static str,
    /// What it stands for.
    pub meaning: &'static str,
    /// The values that it takes, in words. The bound's assumptions may narrow them.
    pub domain: &'static str,
}

/// A function of this crate, with what it means.
///
/// ```
/// use learnable_bounds::Bound;
///
/// let bound = Bound::find("vc-confidence")?;
/// let class = [("h", 65.0.into()), ("delta", 0.05.into())];
/// assert_eq!(bound.least_rows(&class, 0.1)?, 55_293);
/// # Ok::<(), learnable_bounds::Error>(())
/// ```
#[derive(Debug)]
pub struct Bound {
    pub(crate) id: &'static str,
    pub(crate) topic: &'static str,
    pub(crate) kind: Kind,
    pub(crate) source: &'static str,
    pub(crate) statement: &'static str,
    pub(crate) assumptions: Option<&'static str>,
    pub(crate) certifies: Option<Certifies>,
    pub(crate) rows: Option<&'static str>,
    pub(crate) inputs: &'static [Input],
    pub(crate) function: fn(Given<'_>) -> Result<f64>,
}

impl Bound {
    /// Every bound, topic by topic.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        theorems::TOPICS.iter().copied().flatten()
    }

    /// The bound called `id`.
    ///
    /// # Errors
    /// If there is none. The message offers the ids that share a word with it.
    pub fn find(id: &str) -> Result<&'static Self> {
        Self::all().find(|bound| bound.id == id).ok_or_else(|| {
            let lowercase = id.to_lowercase();
            let words: Vec<_> = lowercase.split(['-', '_', ' ']).collect();
            let shared = |known: &str| known.split('-').filter(|word| words.contains(word)).count();
            let most = Self::all().map(|bound| shared(bound.id)).fold(1, usize::max);
            let near: Vec<_> = Self::all().map(Self::id).filter(|id| shared(id) == most).collect();
            let hint = if near.is_empty() { "" } else { "; similar ids: " };
            Error::Name(format!("there is no bound `{id}`{hint}{}", near.join(", ")))
        })
    }

    /// The function's name, with hyphens.
    pub fn id(&self) -> &'static str {
        self.id
    }

    /// The part of learning theory that it belongs to.
    pub fn topic(&self) -> &'static str {
        self.topic
    }

    /// In which sense the statement is true.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Where the theorem comes from.
    pub fn source(&self) -> &'static str {
        self.source
    }

    /// What the value means, with its formula.
    pub fn statement(&self) -> &'static str {
        self.statement
    }

    /// What the theorem needs besides independent rows and inputs within their domains.
    pub fn assumptions(&self) -> Option<&'static str> {
        self.assumptions
    }

    /// What the value certifies, if it is a certificate.
    pub fn certifies(&self) -> Option<Certifies> {
        self.certifies
    }

    /// The inputs, in the function's order.
    pub fn inputs(&self) -> &'static [Input] {
        self.inputs
    }

    /// The input that [`Bound::least_rows`] solves for, if the bound falls with a row count.
    pub fn rows_input(&self) -> Option<&'static str> {
        self.rows
    }

    /// The value for these inputs.
    ///
    /// # Errors
    /// If an input is unknown, repeated, missing or outside its domain.
    pub fn evaluate(&self, inputs: &[(&str, Value)]) -> Result<f64> {
        for (index, (name, _)) in inputs.iter().enumerate() {
            if !self.inputs.iter().any(|input| input.name == *name) {
                return Err(self.misnamed(format_args!("has no input `{name}`")));
            }
            if inputs[..index].iter().any(|(earlier, _)| earlier == name) {
                return Err(Error::Name(format!("the input `{name}` is given twice")));
            }
        }
        (self.function)(Given { bound: self, inputs })
    }

    /// The fewest rows that bring the value to `eps` or below, given all the other inputs.
    ///
    /// # Errors
    /// If the bound has no [`rows_input`](Self::rows_input) or that is given, and as
    /// [`Bound::evaluate`] and [`least_rows`].
    pub fn least_rows(&self, inputs: &[(&str, Value)], eps: f64) -> Result<u64> {
        let rows = self.rows.ok_or_else(|| {
            Error::Name(format!("`{}` does not fall with a row count, so has no inverse", self.id))
        })?;
        if inputs.iter().any(|(name, _)| *name == rows) {
            return Err(Error::Name(format!("`{rows}` is what is solved for, so leave it out")));
        }
        least_rows(eps, |count| self.evaluate(&[inputs, &[(rows, (count as f64).into())]].concat()))
    }

    fn misnamed(&self, complaint: fmt::Arguments<'_>) -> Error {
        let names: Vec<_> = self.inputs.iter().map(|input| input.name).collect();
        Error::Name(format!("`{}` {complaint}; its inputs are {}", self.id, names.join(", ")))
    }
}

/// The inputs of one evaluation.
#[derive(Clone, Copy)]
pub(crate) struct Given<'a> {
    bound: &'a Bound,
    inputs: &'a [(&'a str, Value)],
}

impl<'a> Given<'a> {
    pub(crate) fn get(self, name: &str) -> Result<&'a Value> {
        let found = self.inputs.iter().find(|(given, _)| *given == name);
        let missing = || self.bound.misnamed(format_args!("needs the input `{name}`"));
        found.map(|(_, value)| value).ok_or_else(missing)
    }
}
