use learnable_core::prelude::*;
use learnable_ensemble::Filtering;
use learnable_tree::Tree;

use crate::{column, error};

/// On any distribution over three intervals, some stump errs at most ⅓.
#[test]
fn each_level_lowers_the_error_as_schapires_lemma_says() {
    let pieces =
        Sample::new(column((0..90).map(f64::from)), (0..90).map(|row| row / 30 % 2).collect())
            .unwrap();
    let mut promised: f64 = 1.0 / 3.0;
    assert_eq!(error(&Tree::stump().fit(&pieces).unwrap(), &pieces), promised);
    for depth in 1..=3 {
        promised = 3.0 * promised.powi(2) - 2.0 * promised.powi(3);
        let model = Filtering::new(Tree::stump()).depth(depth).fit(&pieces).unwrap();
        assert!(error(&model, &pieces) <= promised);
        assert!(model.members().len() <= 3usize.pow(depth as u32));
    }
}
