//! The scalers, against figures worked by hand.

use learnable_core::conformance::Battery;
use learnable_core::prelude::*;
use learnable_core::{Column, Schema, Storage};
use learnable_selection::{MaxAbsScaler, MinMaxScaler, Scaling, StandardScaler};

fn scaled(scaler: impl Unsupervised<Model = Scaling>, rows: &Features) -> Array2<f64> {
    scaler.fit(rows).unwrap().transform(rows).unwrap().cells().to_dense()
}

#[test]
fn they_pass_the_battery() {
    Battery::transform(StandardScaler::new()).with_names().with_serde().dense_only().run().unwrap();
    Battery::transform(StandardScaler::new().with_mean(false))
        .with_names()
        .with_serde()
        .run()
        .unwrap();
    Battery::transform(MinMaxScaler::new()).with_names().with_serde().run().unwrap();
    Battery::transform(MinMaxScaler::new().feature_range(-1.0, 1.0)).dense_only().run().unwrap();
    Battery::transform(MaxAbsScaler::new()).with_names().with_serde().run().unwrap();
}

#[test]
fn weights_shape_the_moments() {
    let rows = Sample::unlabelled(array![[0.0], [4.0], [1e300]]).unwrap();
    let rows = rows.with_weights(vec![3.0, 1.0, 0.0]).unwrap();
    let scaling = StandardScaler::new().fit_with(&rows, &Context::new()).unwrap();
    assert_eq!(scaling.shifts(), [1.0]);
    assert!((scaling.scales()[0] - 3f64.sqrt()).abs() < 1e-15);
    assert_eq!(MinMaxScaler::new().fit_with(&rows, &Context::new()).unwrap().scales(), [4.0]);
}

#[test]
fn ranges_are_met() {
    let rows = Features::new(array![[-4.0, 7.0], [0.0, 7.0], [2.0, 7.0]]).unwrap();
    let expected = array![[-1.0, -1.0], [1.0, -1.0], [2.0, -1.0]];
    assert!(
        scaled(MinMaxScaler::new().feature_range(-1.0, 2.0), &rows).abs_diff_eq(&expected, 1e-14)
    );
    assert_eq!(scaled(MaxAbsScaler::new(), &rows), array![[-1.0, 1.0], [0.0, 1.0], [0.5, 1.0]]);
    let error = MinMaxScaler::new().feature_range(1.0, 1.0).fit(&rows).unwrap_err();
    assert!(error.to_string().contains("`feature_range`"));
}

#[test]
fn offsets_and_extreme_units_cost_no_accuracy() {
    let rows =
        Features::new(array![[1e9 - 1.0, -1e300, 1e-300], [1e9 + 1.0, 1e300, 3e-300]]).unwrap();
    let expected = array![[-1.0, -1.0, -1.0], [1.0, 1.0, 1.0]];
    assert!(scaled(StandardScaler::new(), &rows).abs_diff_eq(&expected, 1e-14));

    let tenths = Features::new(Array2::from_elem((7, 1), 0.1)).unwrap();
    assert_eq!(StandardScaler::new().fit(&tenths).unwrap().scales(), [1.0]);

    let vast = Features::new(array![[-1.7e308], [1.7e308]]).unwrap();
    assert!(MinMaxScaler::new().fit(&vast).unwrap_err().to_string().contains("column 0"));
}

#[test]
fn storage_is_kept() {
    let narrow = Features::new(array![[0.0f32, 1.0], [2.0, 0.0]]).unwrap();
    let sparse = Features::new(narrow.cells().to_sparse()).unwrap();
    for (rows, storage) in [(narrow, Storage::F32), (sparse, Storage::Sparse)] {
        let output =
            StandardScaler::new().with_mean(false).fit(&rows).unwrap().transform(&rows).unwrap();
        assert_eq!(output.storage(), storage);
        assert_eq!(output.to_dense().unwrap(), array![[0.0, 2.0], [2.0, 0.0]]);
    }
}

#[test]
fn categories_and_missing_cells_pass_through() {
    let columns =
        vec![Column::numeric("x"), Column::categorical("c", ["a", "b"]), Column::numeric("none")];
    let nan = f64::NAN;
    let cells = array![[1.0, 1.0, nan], [nan, 0.0, nan], [5.0, 1.0, nan]];
    let table = Features::table(cells, Schema::new(columns).unwrap()).unwrap();
    let output =
        scaled(StandardScaler::new(), &table).mapv(|cell| if cell.is_nan() { 9.0 } else { cell });
    assert_eq!(output, array![[-1.0, 1.0, 9.0], [9.0, 0.0, 9.0], [1.0, 1.0, 9.0]]);
}

#[test]
fn a_stored_scaling_is_checked() {
    let load = serde_json::from_str::<Scaling>;
    assert!(load(r#"{"shifts": [1], "scales": [2]}"#).is_ok());
    assert!(load(r#"{"shifts": [1, 2], "scales": [2]}"#).is_err());
    assert!(load(r#"{"shifts": [1], "scales": [0]}"#).is_err());
}

fn each_scaler(train: &Features) -> [Scaling; 3] {
    [
        StandardScaler::new().fit(train),
        MinMaxScaler::new().fit(train),
        MaxAbsScaler::new().fit(train),
    ]
    .map(Result::unwrap)
}

#[test]
fn rounding_is_not_magnified() {
    let narrow = Features::new(array![[0.3f32], [0.3f32.next_up()]]).unwrap();
    let new = Features::new(array![[0.3], [0.31]]).unwrap();
    for train in [Features::new(array![[0.3], [0.1 + 0.2]]).unwrap(), narrow] {
        for scaling in each_scaler(&train) {
            let found = scaling.transform(&new).unwrap().to_dense().unwrap();
            assert!(found[(1, 0)] - found[(0, 0)] < 0.04, "{found}");
        }
    }
    let times = Features::new(array![[1.7e9], [1.7e9 + 2.0]]).unwrap();
    assert!(scaled(StandardScaler::new(), &times).abs_diff_eq(&array![[-1.0], [1.0]], 1e-14));
}

#[test]
fn a_constant_column_of_a_table_stays_constant_in_any_unit() {
    for unit in [1e-8, 1.0, 1e8] {
        let table = |cells: Array2<f64>| {
            Features::table(cells * unit, Schema::new(vec![Column::numeric("x")]).unwrap()).unwrap()
        };
        let new = table(array![[0.3], [0.31], [f64::NAN]]);
        for scaling in each_scaler(&table(array![[0.3], [0.1 + 0.2]])) {
            let found = scaling.transform(&new).unwrap().cells().to_dense();
            assert!(found[(0, 0)] == found[(1, 0)] && found[(2, 0)].is_nan(), "{found}");
        }
    }
}

#[test]
fn rows_too_wide_for_the_budget_are_refused() {
    let rows = learnable_core::sprs::CsMat::new((1, 1 << 26), vec![0, 1], vec![7], vec![1.0]);
    let refusal = MaxAbsScaler::new().fit(&Features::new(rows).unwrap());
    assert!(matches!(refusal, Err(Error::Memory { .. })));
}
