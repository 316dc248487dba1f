use learnable_core::metrics::*;

#[test]
fn errors_on_classes_count_rows() {
    let (truth, predicted) = ([0, 1, 2, 1], [0, 2, 2, 1]);
    assert_eq!(mistakes(&truth, &predicted).unwrap(), 1);
    assert_eq!(error_rate(&truth, &predicted).unwrap(), 0.25);
    assert_eq!(accuracy(&truth, &predicted).unwrap(), 0.75);
}

#[test]
fn errors_on_numbers_match_a_worked_example() {
    let (truth, predicted) = ([0.0, 4.0, 8.0, 12.0], [0.0, 4.0, 12.0, 12.0]);
    assert_eq!(mean_squared_error(&truth, &predicted).unwrap(), 4.0);
    assert_eq!(root_mean_squared_error(&truth, &predicted).unwrap(), 2.0);
    assert_eq!(mean_absolute_error(&truth, &predicted).unwrap(), 1.0);
    assert_eq!(r_squared(&truth, &predicted).unwrap(), 0.8);
}

#[test]
fn what_has_no_value_is_an_error_and_not_nan() {
    assert!(error_rate(&[], &[]).is_err() && error_rate(&[0], &[0, 1]).is_err());
    assert!(r_squared(&[0.1; 3], &[0.1; 3]).is_err());
}
