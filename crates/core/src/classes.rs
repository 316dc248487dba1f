//! Names for the classes that labels number.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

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
    /// The names' values, if all are numbers.
    values: Option<Vec<f64>>,
}

impl Classes {
    /// The distinct classes among `names`. Numbers that differ only in spelling are one class.
    pub fn new<S: AsRef<str>>(names: &[S]) -> Self {
        let distinct: BTreeSet<&str> = names.iter().map(AsRef::as_ref).collect();
        let Some(mut values) = distinct.iter().map(|name| number(name)).collect::<Option<Vec<_>>>()
        else {
            return Self { names: distinct.into_iter().map(Into::into).collect(), values: None };
        };
        values.sort_by(f64::total_cmp);
        values.dedup();
        Self { names: values.iter().map(f64::to_string).collect(), values: Some(values) }
    }

    /// The classes among `names`, and the label of each name.
    pub fn encode<S: AsRef<str>>(names: &[S]) -> (Self, Vec<usize>) {
        let classes = Self::new(names);
        let labels = names.iter().filter_map(|name| classes.label(name.as_ref())).collect();
        (classes, labels)
    }

    /// The label of the class called `name`, if there is one.
    pub fn label(&self, name: &str) -> Option<usize> {
        match &self.values {
            Some(values) => {
                let wanted = number(name)?;
                values.binary_search_by(|value| value.total_cmp(&wanted)).ok()
            }
            None => self.names.binary_search_by(|known| known.as_str().cmp(name)).ok(),
        }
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

fn number(name: &str) -> Option<f64> {
    // From 2⁵³ on, different integers share a double, and long codes would merge.
    const EXACT_INTEGERS: f64 = (1u64 << 53) as f64;
    // Adding zero turns −0 into 0.
    name.parse::<f64>().ok().filter(|value| value.abs() < EXACT_INTEGERS).map(|value| value + 0.0)
}

impl TryFrom<Vec<String>> for Classes {
    type Error = Error;

    /// Accepts only what [`Classes::names`] gives, since another order would change every label.
    fn try_from(names: Vec<String>) -> Result<Self> {
        let classes = Self::new(&names);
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
