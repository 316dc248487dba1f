//! The members of an ensemble, for `serde(with)`. If they are trees, the names and levels of their
//! columns stand once, since those can outweigh a tree.

use std::any::{Any, TypeId};
use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Unchecked, Written};
use crate::columns::StoredColumns;
use crate::internal::Member;
use crate::{Structure, TreeClassifier, TreeRegressor};

/// Writes `trees` with only the number of their columns, whose names the caller keeps.
pub fn serialize_unnamed<S: Serializer>(trees: &[impl Member], to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(
        trees.iter().map(|tree| Written {
            tree: tree.nodes(),
            columns: tree.columns().without_names().into(),
        }),
    )
}

/// Writes members of any type.
pub fn serialize<M: Serialize + Any, S: Serializer>(
    members: &[M],
    to: S,
) -> Result<S::Ok, S::Error> {
    let Some(trees) = members.iter().map(|it| as_tree(it)).collect::<Option<Vec<_>>>() else {
        return members.serialize(to);
    };
    to.collect_seq(trees.iter().enumerate().map(|(place, &tree)| {
        let first = (place > 0).then(|| trees[0].columns());
        Written { tree, columns: StoredColumns::after(first, tree.columns()) }
    }))
}

/// Reads what [`serialize`] wrote. Trees that have the columns of the first share them.
pub fn deserialize<'de, M: Deserialize<'de> + Any, D: Deserializer<'de>>(
    from: D,
) -> Result<Vec<M>, D::Error> {
    let is = |kind: TypeId| kind == TypeId::of::<M>();
    let trees = |from: D| from.deserialize_seq(Trees).map(Vec::into_iter);
    let members: Box<dyn Any> = if is(TypeId::of::<TreeClassifier>()) {
        Box::new(Vec::from_iter(trees(from)?.map(TreeClassifier)))
    } else if is(TypeId::of::<TreeRegressor>()) {
        Box::new(Vec::from_iter(trees(from)?.map(TreeRegressor)))
    } else {
        return Vec::deserialize(from);
    };
    Ok(*members.downcast().expect("the type was compared"))
}

fn as_tree(member: &dyn Any) -> Option<&Structure> {
    (member.downcast_ref().map(TreeClassifier::structure))
        .or_else(|| member.downcast_ref().map(TreeRegressor::structure))
}

struct Trees;

impl<'de> de::Visitor<'de> for Trees {
    type Value = Vec<Structure>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of trees")
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let mut trees = Vec::new();
        while let Some(tree) = list.next_element::<Unchecked>()? {
            let first = trees.first().map(Structure::columns);
            trees.push(tree.checked(first).map_err(de::Error::custom)?);
        }
        Ok(trees)
    }
}
