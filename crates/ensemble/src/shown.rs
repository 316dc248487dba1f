//! What the ensembles of trees show of themselves.

use std::iter::repeat;

use learnable_core::prelude::*;
use learnable_core::program::{Builder, Outcome, Table};
use learnable_core::{Learned, Schema, Shapley, Summary};
use learnable_tree::internal::importance_shares;
use learnable_tree::{Structure, TreeClassifier, TreeRegressor};

use crate::shapley::have_shares;
use crate::{Bagged, ForestClassifier, ForestRegressor, Vote};

pub(crate) const STOPPED: &str = "the fit was stopped, and has only the members that were finished";

/// Each column's share of the trees' shares, each tree counting by its weight.
pub(crate) fn importances<'a>(trees: impl Iterator<Item = (&'a Structure, f64)>) -> Vec<f64> {
    let each = trees.map(|(tree, weight)| Array1::from(tree.feature_importances()) * weight);
    let sums = each.reduce(|sums, more| sums + more).unwrap_or_default();
    importance_shares(sums.to_vec())
}

/// `None` also for trees that were fitted apart, and keep different levels.
fn shared_schema<'a>(mut trees: impl Iterator<Item = &'a Structure>) -> Option<&'a Schema> {
    let first = trees.next()?.schema()?;
    let is_first = |own: &Schema| std::ptr::eq(own, first) || own == first;
    trees.all(|tree| tree.schema().is_some_and(is_first)).then_some(first)
}

macro_rules! fitted_trees {
    ($($model:ty $(: $has:ident)?, |$it:ident| $trees:expr, $weights:expr, $error:literal = $oob:expr, $stopped:expr, $lower:expr;)*) => {$(
        impl Fitted for $model {
            fn summary(&self) -> Summary {
                let $it = self;
                let mut summary = Summary::direct().count("trees", $trees.len()).real($error, $oob);
                summary.converged = !$stopped;
                summary.advising(STOPPED)
            }

            fn learned(&self) -> Option<Learned> {
                let $it = self;
                let trees = $trees.iter().map(|tree| tree.structure());
                Some(Learned::Importances(importances(trees.zip($weights))))
            }

            fn as_shapley(&self) -> Option<&dyn Shapley> {
                let $it = self;
                have_shares($trees).then_some(self)
            }

            fn tested_columns(&self) -> Option<&Schema> {
                let $it = self;
                shared_schema($trees.iter().map(|tree| tree.structure()))
            }

            fn lower(&self, builder: &mut Builder, rows: &Table) -> Result<Outcome> {
                let $it = self;
                $lower(builder, rows)
            }

            $(fn as_probabilities(&self) -> Option<&dyn $has> {
                Some(self)
            })?
        }
    )*};
}

fitted_trees! {
    ForestClassifier: Probabilities,
        |it| it.trees(), repeat(1.0), "oob_error" = it.oob_error(), it.was_stopped(),
        |builder, rows| it.grove().clone().lower_shares(builder, rows);
    ForestRegressor,
        |it| it.trees(), repeat(1.0), "oob_rmse" = it.oob_error().map(f64::sqrt), it.was_stopped(),
        |builder, rows| it.grove().clone().lower(builder, rows).map(Outcome::Number);
    Vote<TreeClassifier>: Probabilities,
        |it| it.members(), it.weights().iter().copied(), "oob_error" = None, false,
        |builder, rows| it.lowered(builder, rows);
    Bagged<TreeClassifier>: Probabilities,
        |it| it.vote().members(), repeat(1.0), "oob_error" = it.oob_error(), it.was_stopped(),
        |builder, rows| it.vote().lowered(builder, rows);
    Bagged<TreeRegressor>,
        |it| it.vote().members(), repeat(1.0), "oob_rmse" = it.oob_error().map(f64::sqrt),
        it.was_stopped(), |builder, rows| it.vote().lowered(builder, rows);
}
