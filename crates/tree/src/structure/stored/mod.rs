//! The stored forms of a tree, which do not depend on how its nodes lie in memory.
//!
//! A binary format gets the [`packed`] form. A text format gets the [`listed`] one, which people
//! can read, and which model formats 1 and 2 had. Both are read from either, and checked.

pub(super) mod figures;
mod listed;
pub mod members;
mod packed;

use std::fmt;

use learnable_core::MOST_CLASSES;
use learnable_core::prelude::*;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Split, Structure, Unfolded};
use crate::columns::{Columns, MOST_COLUMNS, StoredColumns};
use listed::{Listed, ListedFork};
use packed::Nodes;

/// A tree that is written with the given `columns` in place of its own.
struct Written<'a> {
    tree: &'a Structure,
    columns: StoredColumns,
}

#[derive(Serialize, Deserialize)]
struct PackedTree {
    columns: StoredColumns,
    n_outputs: usize,
    nodes: Nodes,
}

impl Serialize for Written<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let (columns, n_outputs) = (self.columns.clone(), self.tree.n_outputs);
        if to.is_human_readable() {
            Listed::of(&self.tree.unfolded(), columns).serialize(to)
        } else {
            PackedTree { columns, n_outputs, nodes: Nodes::of(self.tree.unfolded().into_owned()) }
                .serialize(to)
        }
    }
}

/// A tree in either form, not yet checked.
enum Unchecked {
    Packed(Box<PackedTree>),
    Listed(Listed),
}

/// The fields of both forms.
#[derive(Deserialize)]
struct Fields {
    columns: StoredColumns,
    n_outputs: usize,
    nodes: Option<Nodes>,
    rows: Option<Vec<u32>>,
    weights: Option<Vec<f64>>,
    impurities: Option<Vec<f64>>,
    outputs: Option<Vec<Vec<(u32, f64)>>>,
    forks: Option<Vec<ListedFork>>,
}

impl Fields {
    fn into_form(self) -> Option<Unchecked> {
        let Self { columns, n_outputs, .. } = self;
        Some(match self.nodes {
            Some(nodes) => Unchecked::Packed(PackedTree { columns, n_outputs, nodes }.into()),
            None => Unchecked::Listed(Listed {
                columns,
                n_outputs,
                rows: self.rows?,
                weights: self.weights?,
                impurities: self.impurities?,
                outputs: self.outputs?,
                forks: self.forks?,
            }),
        })
    }
}

impl<'de> Deserialize<'de> for Unchecked {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_struct("PackedTree", &["columns", "n_outputs", "nodes"], EitherForm)
    }
}

struct EitherForm;

impl<'de> de::Visitor<'de> for EitherForm {
    type Value = Unchecked;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a tree")
    }

    fn visit_map<A: de::MapAccess<'de>>(self, fields: A) -> Result<Unchecked, A::Error> {
        let form = Fields::deserialize(MapAccessDeserializer::new(fields))?.into_form();
        form.ok_or_else(|| de::Error::custom(Error::damaged("a tree lacks its nodes")))
    }

    /// A format such as postcard, which names no fields.
    fn visit_seq<A: de::SeqAccess<'de>>(self, fields: A) -> Result<Unchecked, A::Error> {
        Box::deserialize(SeqAccessDeserializer::new(fields)).map(Unchecked::Packed)
    }
}

impl Unchecked {
    /// `first` holds the columns of the first tree of an ensemble, if there was one before this.
    fn checked(self, first: Option<&Columns>) -> Result<Structure> {
        let (columns, n_outputs) = match &self {
            Self::Packed(tree) => (&tree.columns, tree.n_outputs),
            Self::Listed(tree) => (&tree.columns, tree.n_outputs),
        };
        if !(1..=MOST_CLASSES).contains(&n_outputs) {
            return Err(Error::damaged(format!("a tree has {n_outputs} classes")));
        }
        let empty = Structure::empty(columns.resolved(first)?, n_outputs);
        let tree = match self {
            Self::Packed(tree) => tree.nodes.fill(empty)?,
            Self::Listed(tree) => tree.fill(empty)?,
        };
        Ok(tree.finished())
    }
}

impl Serialize for Structure {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        Written { tree: self, columns: self.columns.clone().into() }.serialize(to)
    }
}

impl<'de> Deserialize<'de> for Structure {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Unchecked::deserialize(from)?.checked(None).map_err(de::Error::custom)
    }
}

impl Unfolded {
    /// As [`fork`](Self::fork), for a leaf of a stored tree, and a test that may be anything.
    #[inline]
    fn checked_fork(&mut self, node: usize, test: Split, left: usize) -> Result<()> {
        if node >= left || self.forks[node].is_some() {
            return Err(wrong_children(node));
        }
        let exists =
            |column: &u32| (*column as usize) < self.columns.n_features().min(MOST_COLUMNS);
        let fits = match &test {
            Split::Threshold { column, threshold, slack, .. } => {
                exists(column) && *slack >= 0.0 && (threshold + slack).is_finite()
            }
            Split::Levels { column, levels, .. } => exists(column) && levels.is_sorted(),
            Split::Hyperplane { weights, threshold } => {
                weights.len() == self.columns.n_features()
                    && weights.iter().chain([threshold]).all(|value| value.is_finite())
            }
        };
        if !fits {
            return Err(unfit_test(node));
        }
        self.fork(node, test, left);
        Ok(())
    }
}

fn wrong_children(node: usize) -> Error {
    Error::damaged(format!("node {node} has the wrong children"))
}

fn unfit_test(node: usize) -> Error {
    Error::damaged(format!("the test of node {node} does not fit the columns"))
}

fn unsound_prediction(node: usize) -> Error {
    Error::damaged(format!("node {node} has no sound prediction"))
}

fn uneven_lists() -> Error {
    Error::damaged("its lists differ in length")
}
