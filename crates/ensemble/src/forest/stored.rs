//! The stored form of a forest. The columns' names and levels stand once, since they can outweigh
//! a tree.

use learnable_tree::internal::{Columns, Member, members};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::trees::Trees;
use crate::Bag;
use crate::prepared::Prepared;
use crate::resuming::DrawnFrom;

#[derive(Serialize, Deserialize)]
struct Stored<T, B> {
    columns: Columns,
    trees: T,
    bags: B,
    oob_error: Option<f64>,
    #[serde(default)]
    drawn_from: DrawnFrom,
    #[serde(default)]
    stopped: bool,
}

struct Unnamed<'a, M>(&'a [M]);

impl<M: Member> Serialize for Unnamed<'_, M> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        members::serialize_unnamed(self.0, serializer)
    }
}

impl<M: Member> Serialize for Trees<M> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (columns, trees) = (self.trees[0].columns().clone(), Unnamed(&self.trees));
        let Self { oob_error, drawn_from, stopped, .. } = *self;
        Stored { columns, trees, bags: &self.bags, oob_error, drawn_from, stopped }
            .serialize(serializer)
    }
}

impl<'de, M: Member + Deserialize<'de>> Deserialize<'de> for Trees<M> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Stored::<Vec<M>, Vec<Bag>> { columns, trees, bags, oob_error, drawn_from, stopped } =
            Stored::deserialize(deserializer)?;
        let named: Option<Vec<M>> =
            trees.into_iter().map(|tree| tree.with_columns(columns.clone())).collect();
        let belong_together = |trees: &Vec<M>| {
            !trees.is_empty()
                && trees.len() == bags.len()
                && trees.iter().all(|tree| tree.n_outputs() == trees[0].n_outputs())
        };
        let trees = named.filter(belong_together).ok_or_else(|| {
            de::Error::custom(learnable_core::Error::damaged("its trees do not belong together"))
        })?;
        Ok(Self { trees, bags, oob_error, drawn_from, stopped, grove: Prepared::default() })
    }
}
