//! Rayon's global pool starts once in a process, so this test has one to itself.

use learnable_core::prelude::*;
use learnable_ensemble::{AdaBoost, Bagging, Forest, GradientBoosting, Tree};
use rayon::ThreadPoolBuilder;

#[test]
fn a_few_rows_are_predicted_without_a_pool() {
    let wine = learnable_data::bundled::wine().sample();
    let fit = || -> Result<Vec<Box<dyn Classifier>>> {
        Ok(vec![
            Box::new(Tree::new().fit(&wine)?),
            Box::new(Forest::new().fit(&wine)?),
            Box::new(Bagging::new(Tree::new()).fit(&wine)?),
            Box::new(AdaBoost::new(Tree::stump()).fit(&wine)?),
            Box::new(GradientBoosting::new().fit(&wine)?),
        ])
    };
    for model in ThreadPoolBuilder::new().build().unwrap().install(fit).unwrap() {
        for rows in [0, 1, 100] {
            let rows = wine.features().select(&Vec::from_iter(0..rows)).unwrap();
            assert_eq!(model.predict(&rows).unwrap().len(), rows.n_rows());
        }
    }
    assert!(ThreadPoolBuilder::new().build_global().is_ok(), "a prediction started the pool");
}
