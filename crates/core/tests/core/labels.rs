use learnable_core::ClassWeight;
use learnable_core::prelude::*;
use rstest::rstest;

use crate::refusal;

#[rstest]
#[case(&["1", "-1", "+1"], &["-1", "1"], &[1, 0, 1])]
#[case(&["10", "6.0000", "6", "-0", "0"], &["0", "6", "10"], &[2, 1, 1, 0, 0])]
#[case(&["10", "9", "nine"], &["10", "9", "nine"], &[0, 1, 2])]
#[case(&["nan", "inf", "1.0"], &["1.0", "inf", "nan"], &[2, 1, 0])]
#[case(&["9007199254740993", "9007199254740992"], &["9007199254740992", "9007199254740993"], &[1, 0])]
fn classes_are_sorted_by_value_if_all_are_numbers(
    #[case] given: &[&str],
    #[case] names: &[&str],
    #[case] labels: &[usize],
) {
    let (classes, encoded) = Classes::encode(given);
    assert_eq!(classes.names(), names);
    assert_eq!(encoded, labels);
    let stored = serde_json::to_string(&classes).unwrap();
    assert_eq!(serde_json::from_str::<Classes>(&stored).unwrap(), classes);
}

#[test]
fn stored_classes_in_another_order_are_refused() {
    assert!(serde_json::from_str::<Classes>(r#"["b", "a"]"#).is_err());
}

#[test]
fn balanced_weights_give_each_present_class_an_equal_share() {
    let sample = Sample::new(Array2::<f64>::zeros((3, 1)), vec![0, 0, 2]).unwrap();
    let sample = sample.with_weights(vec![1.0, 3.0, 2.0]).unwrap();
    assert_eq!(ClassWeight::Balanced.row_weights(&sample).unwrap(), [0.75, 2.25, 3.0]);
    for factors in [vec![1.0, 1.0], vec![1.0, 1.0, -1.0], vec![0.0, 1.0, 0.0]] {
        assert!(
            refusal(ClassWeight::PerClass(factors).row_weights(&sample)).contains("class_weight")
        );
    }
}
