//! A vote whose members are trees, which are walked together.

use std::any::Any;
use std::sync::Arc;

use learnable_core::prelude::*;
use learnable_core::program::{Binary, Builder, Outcome, Table, Value, no_running_form};
use learnable_tree::internal::{Casting, Columns, Grove, Member, unite};
use learnable_tree::{TreeClassifier, TreeRegressor};

use super::Vote;

impl<M: Classifier> Vote<M> {
    /// The classes' shares of the vote, if the members are trees of the same columns and classes.
    pub(super) fn grove_of_classes(&self) -> Option<&Arc<Grove>> {
        let make = || {
            let (trees, n_classes) = (self.trees::<TreeClassifier>(M::as_tree)?, self.n_classes());
            trees.iter().all(|tree| tree.n_classes() == n_classes).then_some(())?;
            let votes = grove(trees, self.weights.iter().copied(), Casting::Vote, n_classes)?;
            Some(Arc::new(votes.over(self.total_weight())))
        };
        self.grove.get(make).as_ref()
    }
}

impl<M: Regressor> Vote<M> {
    /// The mean, if the members are trees of the same columns.
    pub(super) fn grove_of_numbers(&self) -> Option<&Arc<Grove>> {
        let make = || {
            let trees = self.trees::<TreeRegressor>(M::as_tree)?;
            grove(trees, self.shares(), Casting::Number, 1).map(Arc::new)
        };
        self.grove.get(make).as_ref()
    }
}

impl<M> Vote<M> {
    fn trees<T: Any + Clone>(&self, as_tree: fn(&M) -> Option<&dyn Any>) -> Option<Vec<T>> {
        self.members.iter().map(|member| as_tree(member)?.downcast_ref().cloned()).collect()
    }

    fn shares(&self) -> impl Iterator<Item = f64> {
        let total = self.total_weight();
        self.weights.iter().map(move |weight| weight / total)
    }
}

/// `None` unless the trees differ at most in their levels.
fn grove(
    mut trees: Vec<impl Member>,
    weights: impl Iterator<Item = f64>,
    casting: Casting,
    width: usize,
) -> Option<Grove> {
    let mut columns = trees[0].columns().clone();
    if trees.iter().any(|tree| *tree.columns() != columns) {
        // A tree of an array finds its columns by position, whatever those of a table are called.
        let is_like = |own: &Columns| {
            own.is_like(&columns) && own.schema().is_some() == columns.schema().is_some()
        };
        trees.iter().all(|tree| is_like(tree.columns())).then_some(())?;
        columns = unite(&columns, trees.iter_mut().map(Member::nodes_mut));
    }
    let trees = trees.iter().map(Member::nodes).zip(weights);
    Some(Grove::new(&columns, trees, casting, vec![0.0; width]))
}

/// The sum of `trees` that each read their own columns.
fn lower_apart<'a>(
    trees: impl Iterator<Item = (&'a (impl Member + 'a), f64)>,
    (casting, width): (Casting, usize),
    builder: &mut Builder,
    rows: &Table,
) -> Result<Value> {
    let mut sum = builder.constant([0.0]);
    for (tree, weight) in trees {
        let alone = Grove::new(tree.columns(), [(tree.nodes(), weight)], casting, vec![0.0; width]);
        let addend = Arc::new(alone).lower(builder, rows)?;
        sum = builder.combine(Binary::Add, sum, addend);
    }
    Ok(sum)
}

impl Vote<TreeClassifier> {
    pub(crate) fn lowered(&self, builder: &mut Builder, rows: &Table) -> Result<Outcome> {
        if let Some(grove) = self.grove_of_classes() {
            return Arc::clone(grove).lower_shares(builder, rows);
        }
        if self.members.iter().any(|tree| tree.n_classes() > self.n_classes()) {
            return Err(no_running_form("a vote whose members have different classes"));
        }
        let trees = self.members.iter().zip(self.weights.iter().copied());
        let votes = lower_apart(trees, (Casting::Vote, self.n_classes()), builder, rows)?;
        let scores = builder.with(Binary::Divide, votes, [self.total_weight()]);
        Ok(Outcome::Classes { scores, probabilities: Some(scores) })
    }
}

impl Vote<TreeRegressor> {
    pub(crate) fn lowered(&self, builder: &mut Builder, rows: &Table) -> Result<Outcome> {
        let trees = self.members.iter().zip(self.shares());
        Ok(Outcome::Number(match self.grove_of_numbers() {
            Some(grove) => Arc::clone(grove).lower(builder, rows)?,
            None => lower_apart(trees, (Casting::Number, 1), builder, rows)?,
        }))
    }
}
