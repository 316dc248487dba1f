//! Names for the classes that labels number.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::features::exact_number;
use crate::{Error, LevelIndex, Result};

/// Class names in sorted order: by value if all are numbers, and otherwise as text.
///
/// ```
/// use learnable_core::Classes;
///
/// let (classes, labels) = Classes::encode(&["+1", "-1", "1.000", "10", "2"]);
/// assert_eq!(classes.names(), ["-1", "1", "2", "10"]);
/// assert_eq!(labels, [1, 0, 1, 3, 2]);
/// assert_eq!(classes.label("2.0"), Some(2));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
pub struct Classes {
    names: Vec<String>,
}

impl Classes {
    /// The distinct classes among `names`. Numbers that differ only in spelling are one class,
    /// unless a leading zero, as in `038.9`, shows them to be codes.
    pub fn new<S: AsRef<str>>(names: &[S]) -> Self {
        let written = Self::as_written(names);
        let are_codes = written.names.iter().any(|name| Self::is_code(name));
        let values = values(&written.names).filter(|_| !are_codes);
        let Some(mut values) = values else { return written };
        values.dedup();
        Self { names: values.iter().map(f64::to_string).collect() }
    }

    /// Whether a leading zero, as in `038.9`, shows that `name` is a code and no quantity.
    pub fn is_code(name: &str) -> bool {
        matches!(name.as_bytes(), [b'0', b'0'..=b'9', ..])
    }

    /// The distinct classes among `names`, which are codes: `250.1` is not `250.10`.
    pub fn as_written<S: AsRef<str>>(names: &[S]) -> Self {
        let distinct: BTreeSet<&str> = names.iter().map(AsRef::as_ref).collect();
        let mut names = Vec::from_iter(distinct.into_iter().map(String::from));
        if let Some(values) = values(&names) {
            let mut pairs = Vec::from_iter(values.into_iter().zip(names));
            pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
            names = pairs.into_iter().map(|(_, name)| name).collect();
        }
        Self { names }
    }

    /// The classes among `names`, and the label of each name.
    pub fn encode<S: AsRef<str>>(names: &[S]) -> (Self, Vec<usize>) {
        let classes = Self::new(names);
        let labels = classes.labels(names).into_iter().flatten().collect();
        (classes, labels)
    }

    /// The label of the class that `name` stands for, as a [`LevelIndex`] finds it, if there is
    /// one. For many names, [`labels`](Self::labels) is faster.
    pub fn label(&self, name: &str) -> Option<usize> {
        LevelIndex::new(&self.names).find(name)
    }

    /// The [`label`](Self::label) of each of `names`.
    pub fn labels<S: AsRef<str>>(&self, names: &[S]) -> Vec<Option<usize>> {
        let index = LevelIndex::new(&self.names);
        names.iter().map(|name| index.find(name.as_ref())).collect()
    }

    /// The name of class `label`, if there is one.
    pub fn name(&self, label: usize) -> Option<&str> {
        self.names.get(label).map(String::as_str)
    }

    /// All names, in label order.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The number of classes.
    pub fn len(&self) -> usize {
        self.names.len()
    }

    /// Whether there is no class.
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }
}

fn values(names: &[String]) -> Option<Vec<f64>> {
    names.iter().map(|name| exact_number(name)).collect()
}

impl TryFrom<Vec<String>> for Classes {
    type Error = Error;

    /// Accepts only what [`Classes::names`] gives, since another order would change every label.
    fn try_from(names: Vec<String>) -> Result<Self> {
        let classes = Self::as_written(&names);
        if classes.names != names {
            return Err(Error::data("class names must be distinct and in sorted order"));
        }
        Ok(classes)
    }
}

impl From<Classes> for Vec<String> {
    fn from(classes: Classes) -> Self {
        classes.names
    }
}
