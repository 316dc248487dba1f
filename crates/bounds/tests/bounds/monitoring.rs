//! Statements that may be read after every row. `vectors.json` has their exact values.

use learnable_bounds::*;

#[test]
fn robbins_s_interval_for_50_mistakes_in_1000() {
    let ends =
        [robbins_lower, robbins_upper].map(|end| format!("{:.6}", end(50, 1000, 0.05).unwrap()));
    assert_eq!(ends, ["0.028235", "0.080171"]);
}

#[test]
fn alarms_come_at_the_fourth_mistake_and_at_the_ninth_small_p_value() {
    let first =
        |evidence: &dyn Fn(usize) -> Result<f64>| (1..20).find(|&t| evidence(t).unwrap() >= 20.0);
    assert_eq!(first(&|t| error_alarm(&vec![1.0; t], 0.05)), Some(4));
    assert_eq!(first(&|t| shift_alarm(&vec![0.01; t])), Some(9));
    assert_eq!(first(&|t| loss_alarm(&vec![0.99; t])), None);
}

#[test]
fn a_long_alarm_stays_finite() {
    assert!(error_alarm(&vec![1.0; 10_000], 0.01).is_ok_and(|evidence| evidence > 1e299));
}
