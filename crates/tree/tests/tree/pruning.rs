use approx::assert_abs_diff_eq;
use learnable_core::Splitter;
use learnable_core::metrics::{error_rate, mean_squared_error};
use learnable_core::prelude::*;
use learnable_data::bundled::{diabetes, digits};
use learnable_tree::{Node, PruningCost, Tree};

/// The least error + α·leaves of any subtree, by the defining recursion.
fn least_cost(node: Node<'_>, total: f64, alpha: f64) -> f64 {
    let right = node.class_shares().map(|(_, share)| share).fold(0.0, f64::max);
    let as_leaf = node.weight() / total * (1.0 - right) + alpha;
    let below =
        node.children().map(|(l, r)| least_cost(l, total, alpha) + least_cost(r, total, alpha));
    below.map_or(as_leaf, |below| below.min(as_leaf))
}

#[test]
fn each_step_is_the_smallest_optimal_subtree() {
    let sample = digits().sample();
    let model = Tree::new().fit(&sample).unwrap();
    let path = model.pruning_path(PruningCost::Error);
    assert_eq!(path.last().unwrap().n_leaves, 1);
    for (step, next) in path.iter().zip(&path[1..]) {
        assert!(next.alpha > step.alpha && next.n_leaves < step.n_leaves);
        for alpha in [step.alpha, step.alpha.midpoint(next.alpha)] {
            let pruned = model.pruned(alpha, PruningCost::Error).unwrap();
            let error =
                error_rate(sample.targets(), &pruned.predict(sample.features()).unwrap()).unwrap();
            assert_eq!(pruned.structure().n_leaves(), step.n_leaves);
            assert_abs_diff_eq!(error, step.cost, epsilon = 1e-12);
            let least = least_cost(model.structure().root(), sample.n_rows() as f64, alpha);
            assert_abs_diff_eq!(error + alpha * step.n_leaves as f64, least, epsilon = 1e-12);
        }
    }
}

#[test]
fn held_out_rows_choose_the_best_tree_on_the_path() {
    let sample = diabetes().sample();
    let split = Splitter::new(&sample).hold_out(0.3, &Context::new()).unwrap();
    let (train, held_out) = sample.split(&split).unwrap();
    let model = Tree::new().fit(&train).unwrap();
    let error = |tree: learnable_tree::TreeRegressor| {
        mean_squared_error(held_out.targets(), &tree.predict(held_out.features()).unwrap()).unwrap()
    };
    let on_path =
        model.pruning_path().into_iter().map(|step| error(model.pruned(step.alpha).unwrap()));
    assert_eq!(error(model.pruned_on(&held_out).unwrap()), on_path.fold(f64::INFINITY, f64::min));
}
