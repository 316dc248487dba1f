use learnable_core::prelude::*;
use learnable_tree::{MaxFeatures, Tree, TreeClassifier};
use rstest::rstest;
use serde_json::{Value, json};

use crate::column;

#[rstest]
#[case("/forks/0/1", json!(0))]
#[case("/forks/0/1", json!(2))]
#[case("/forks/0/1", json!(5))]
#[case("/forks/0/1", json!(3))]
#[case("/forks/1/0", json!(0))]
#[case("/forks/0/2/le/0", json!(1))]
#[case("/forks/0/2", json!({"dot": [[1.0, 2.0], 0.0]}))]
#[case("/outputs/1", json!([]))]
#[case("/outputs/1/0/0", json!(3))]
#[case("/rows", json!([3]))]
#[case("/n_outputs", json!(1u64 << 40))]
fn a_damaged_tree_is_refused(#[case] place: &str, #[case] value: Value) {
    let model =
        Tree::new().fit(&Sample::new(column(&[0.0, 1.0, 2.0]), vec![0, 1, 2]).unwrap()).unwrap();
    let mut stored = serde_json::to_value(&model).unwrap();
    assert_eq!(serde_json::from_value::<TreeClassifier>(stored.clone()).unwrap(), model);
    *stored.pointer_mut(place).unwrap() = value;
    assert!(
        serde_json::from_value::<TreeClassifier>(stored)
            .unwrap_err()
            .to_string()
            .contains("damaged")
    );
}

#[rstest]
#[case(json!("sqrt"), MaxFeatures::Sqrt)]
#[case(json!(null), MaxFeatures::All)]
#[case(json!("none"), MaxFeatures::All)]
#[case(json!(1), MaxFeatures::Count(1))]
#[case(json!(1.0), MaxFeatures::Share(1.0))]
fn max_features_is_written_as_in_scikit_learn(#[case] written: Value, #[case] meant: MaxFeatures) {
    let tree: Tree = serde_json::from_value(json!({ "max_features": written })).unwrap();
    assert_eq!(tree, Tree::new().max_features(meant));
}
