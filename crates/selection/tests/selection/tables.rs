//! Imputation and one-hot encoding.

use learnable_core::conformance::Battery;
use learnable_core::prelude::*;
use learnable_core::{Column, Schema, Storage};
use learnable_selection::{Imputer, OneHotEncoder, OneHotEncoding, Strategy};
use serde_json::{from_value, json};

const GAP: f64 = f64::NAN;

fn table(cells: Array2<f64>, levels: &[&str]) -> Features {
    let columns = vec![Column::categorical("colour", levels.to_vec()), Column::numeric("size")];
    Features::table(cells, Schema::new(columns).unwrap()).unwrap()
}

#[test]
fn they_pass_the_battery() {
    for strategy in [Strategy::Mean, Strategy::Median, Strategy::MostFrequent] {
        Battery::transform(Imputer::new().strategy(strategy))
            .with_names()
            .with_serde()
            .run()
            .unwrap();
    }
    Battery::transform(OneHotEncoder::new()).with_names().with_serde().run().unwrap();
}

#[test]
fn each_strategy_fills_in_its_figure_under_the_weights() {
    let cells = array![[0., 1.], [1., 2.], [0., 10.], [0., 1e9], [GAP, GAP]];
    let rows = table(cells, &["blue", "red"]);
    let sample = Sample::unlabelled(&rows).unwrap().with_weights(vec![1., 3., 4., 0., 1.]).unwrap();
    let filled = |imputer: Imputer| {
        let model = imputer.fill_value(-1.0).fit_with(&sample, &Context::new()).unwrap();
        model.transform(&rows).unwrap().cells().to_dense().row(4).to_vec()
    };
    let with = |strategy| filled(Imputer::new().strategy(strategy));
    assert!((with(Strategy::Mean)[1] - 47.0 / 8.0).abs() < 1e-12);
    assert_eq!(with(Strategy::Median), [0.0, 6.0]);
    assert_eq!(with(Strategy::MostFrequent), [0.0, 10.0]);
    assert_eq!(with(Strategy::Constant), [0.0, -1.0]);
    assert!(filled(Imputer::new().fill_categories(false))[0].is_nan());
}

#[test]
fn a_column_without_a_known_cell_gets_the_constant() {
    let rows = table(array![[0., GAP]], &["red"]);
    let filled = Imputer::new().fill_value(7.0).fit(&rows).unwrap().transform(&rows).unwrap();
    assert_eq!(filled.cells().to_dense(), array![[0.0, 7.0]]);
}

#[test]
fn levels_are_matched_by_name_in_another_table() {
    let train = table(array![[0., 1.], [1., 2.], [1., 3.]], &["blue", "red"]);
    let new = table(array![[1., 5.], [0., 6.], [GAP, 7.]], &["amber", "blue"]);
    let encoding = OneHotEncoder::new().fit(&train).unwrap();
    let encoded = |rows: &Features| encoding.transform(rows).unwrap().to_dense().unwrap();
    assert_eq!(encoded(&new), array![[1., 0., 5.], [0., 0., 6.], [0., 0., 7.]]);
    let filled = Imputer::new().fit(&train).unwrap().transform(&new).unwrap();
    assert_eq!(encoded(&filled).row(2), array![0., 1., 7.]);
}

#[test]
fn a_level_that_only_held_out_rows_have_gets_no_column() {
    let rows = table(array![[0., 1.], [2., 2.], [1., 3.]], &["a", "b", "c"]);
    let encoding = OneHotEncoder::new().fit(&rows.select(&[0, 1]).unwrap()).unwrap();
    assert_eq!(
        (encoding.levels(0).unwrap(), encoding.n_outputs()),
        (&["a".into(), "c".into()][..], 3)
    );
}

#[test]
fn many_levels_give_sparse_rows() {
    let names: Vec<_> = (0..100).map(|level| level.to_string()).collect();
    let cells = Array2::from_shape_fn((100, 2), |(row, _)| row as f64);
    let rows = table(cells, &names.iter().map(String::as_str).collect::<Vec<_>>());
    let encoded = OneHotEncoder::new().fit(&rows).unwrap().transform(&rows).unwrap();
    assert_eq!((encoded.storage(), encoded.n_features()), (Storage::Sparse, 101));
    let (sample, context) = (Sample::unlabelled(&rows).unwrap(), Context::new().memory_budget(999));
    let dense = OneHotEncoder::new().sparse_output(false).fit_with(&sample, &context);
    assert!(matches!(dense, Err(Error::Memory { .. })));
}

#[test]
fn the_encoder_names_what_it_cannot_take() {
    let encoding = OneHotEncoder::new().fit(&table(array![[0., 1.]], &["red"])).unwrap();
    let refusal = |rows: Features| encoding.transform(&rows).unwrap_err().to_string();
    assert!(refusal(table(array![[0., GAP]], &["red"])).contains("column `size` is missing"));
    let numbers = Schema::new(vec![Column::numeric("colour"), Column::numeric("size")]).unwrap();
    let numbers = Features::table(array![[0., 1.]], numbers).unwrap();
    assert!(refusal(numbers).contains("`colour` is numeric here"));
}

#[test]
fn stored_levels_must_ascend() {
    let load = |levels| from_value::<OneHotEncoding>(json!({"levels": levels, "is_sparse": false}));
    assert_eq!(load(json!([null, ["a", "b"]])).unwrap().n_outputs(), 3);
    for levels in [json!([]), json!([["b", "a"]]), json!([["a", "a"]])] {
        assert!(load(levels).unwrap_err().to_string().contains("damaged"));
    }
}

#[test]
fn a_strategy_may_be_spelled_as_in_scikit_learn() {
    assert_eq!(from_value::<Strategy>(json!("most_frequent")).unwrap(), Strategy::MostFrequent);
}

#[test]
fn a_gap_has_a_column_that_a_new_level_does_not_share() {
    let train = table(array![[0., 1.], [GAP, 2.], [1., 3.]], &["blue", "red"]);
    let new = table(array![[GAP, 5.], [0., 6.], [1., 7.]], &["amber", "RED "]);
    let encoding = OneHotEncoder::new().fit(&train).unwrap();
    assert!(encoding.marks_gaps(0) && !encoding.marks_gaps(1));
    let expected = array![[0., 0., 1., 5.], [0., 0., 0., 6.], [0., 1., 0., 7.]];
    assert_eq!(encoding.transform(&new).unwrap().to_dense().unwrap(), expected);
}

#[test]
fn an_encoding_of_format_1_has_no_column_for_gaps() {
    let stored = json!({"levels": [["blue", "red"], null], "is_sparse": false});
    let encoding = from_value::<OneHotEncoding>(stored).unwrap();
    let encoded = encoding.transform(&table(array![[GAP, 5.]], &["red"])).unwrap();
    assert_eq!(encoded.to_dense().unwrap(), array![[0., 0., 5.]]);
}

#[test]
fn the_imputer_fills_a_gap_but_not_a_new_level() {
    // The two levels are equally common, and the first name wins.
    let train = table(array![[0., 1.], [1., 2.]], &["red", "blue"]);
    let new = table(array![[GAP, 5.], [0., 6.]], &["amber", "red", "blue"]);
    let filled = Imputer::new().fit(&train).unwrap().transform(&new).unwrap();
    assert_eq!(filled.cells().to_dense(), array![[2., 5.], [0., 6.]]);
}

#[test]
fn a_table_of_f32_is_filled_and_scaled_in_f32() {
    let schema = Schema::new(vec![Column::numeric("age")]).unwrap();
    let table = Features::table(array![[20f32], [f32::NAN], [40.0]], schema).unwrap();
    let steps = learnable_selection::Pipeline::new(
        Imputer::new(),
        learnable_selection::MinMaxScaler::new(),
    );
    let prepared = steps.fit(&table).unwrap().transform(&table).unwrap();
    assert_eq!(prepared.storage(), learnable_core::Storage::F32);
    assert_eq!(prepared.to_dense().unwrap(), array![[0.0], [0.5], [1.0]]);
}
