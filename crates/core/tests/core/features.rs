use learnable_core::ndarray::s;
use learnable_core::prelude::*;
use learnable_core::sprs::CsMat;
use learnable_core::{Column, Row, Schema};
use rstest::rstest;

use crate::refusal;

fn grid() -> Array2<f64> {
    array![[1.0, 0.0, 2.0], [0.0, 0.0, 0.0], [3.0, 4.0, 0.5]]
}

fn every_form() -> Vec<Features> {
    let (x, transposed) = (grid(), grid().t().as_standard_layout().into_owned());
    let reversed = x.slice(s![..;-1, ..;-1]).as_standard_layout().into_owned();
    let forms = [
        Features::new(&x),
        Features::new(transposed.reversed_axes()),
        Features::new(reversed.slice(s![..;-1, ..;-1])),
        Features::new(x.mapv(|value| value as f32)),
        Features::new(CsMat::csr_from_dense(x.view(), 0.0)),
        Features::new(CsMat::csc_from_dense(x.view(), 0.0)),
    ];
    forms.into_iter().map(Result::unwrap).collect()
}

#[test]
fn every_layout_and_storage_holds_the_same_rows() {
    for features in every_form() {
        assert_eq!(features.to_dense().unwrap(), grid());
        let twice = features.select(&[2, 0, 2]).unwrap().select(&[1, 2]).unwrap();
        for subset in [twice.compact(), twice] {
            assert_eq!(subset.storage(), features.storage());
            assert_eq!(subset.to_dense().unwrap(), array![[1.0, 0.0, 2.0], [3.0, 4.0, 0.5]]);
        }
    }
}

#[test]
fn a_subset_shares_its_rows_and_stores_only_them() {
    let all = Features::new(Array2::<f64>::ones((1000, 2))).unwrap();
    let one = all.select(&[7]).unwrap();
    let (Row::F64(original), Row::F64(shown)) = (all.cells().row(7), one.cells().row(0)) else {
        panic!("dense rows");
    };
    assert!(std::ptr::eq(original, shown));
    assert!(serde_json::to_string(&one).unwrap().len() < 200);
}

#[rstest]
fn a_value_that_is_not_finite_is_named(#[values(f64::NAN, f64::NEG_INFINITY)] value: f64) {
    let mut x = grid();
    x[(2, 1)] = value;
    let sparse = CsMat::new((3, 3), vec![0, 0, 0, 1], vec![1], vec![value]);
    for outcome in [Features::new(&x), Features::new(x.mapv(|v| v as f32)), Features::new(sparse)] {
        assert!(refusal(outcome).starts_with("row 2, column 1"));
    }
}

#[test]
fn loading_checks_the_values_afresh() {
    let gram = serde_json::to_string(&Features::gram(grid()).unwrap()).unwrap();
    assert!(serde_json::from_str::<Features>(&gram).unwrap().is_gram());
    let reshaped = serde_json::from_str::<Features>(&gram.replace("[3,3]", "[1,9]"));
    assert!(reshaped.unwrap_err().to_string().contains("must be square"));
}

fn table(cells: Array2<f64>, second: Column) -> Result<Features> {
    Features::table(cells, Schema::new(vec![Column::numeric("age"), second])?)
}

#[test]
fn numeric_access_names_the_column_and_the_step_that_helps() {
    let coloured = table(array![[30.0, 1.0]], Column::categorical("eyes", ["blue", "brown"]));
    let message = refusal(coloured.unwrap().rows());
    assert!(message.contains("`eyes`") && message.contains("one-hot"), "{message}");

    let holed = table(array![[30.0, 1.8], [40.0, f64::NAN]], Column::numeric("height")).unwrap();
    let message = refusal(holed.rows());
    assert!(message.contains("row 1, column `height`") && message.contains("impute"), "{message}");
    let whole = holed.select(&[0]).unwrap();
    assert!(whole.rows().is_ok() && whole.schema() == holed.schema());
}

#[rstest]
fn a_categorical_cell_must_name_a_level(#[values(-1.0, 0.5, 2.0)] cell: f64) {
    let outcome = table(array![[30.0, cell]], Column::categorical("eyes", ["blue", "brown"]));
    assert!(refusal(outcome).contains("one of its 2 levels"));
}

#[test]
fn names_must_be_distinct() {
    assert!(refusal(table(array![[1.0, 2.0]], Column::numeric("age"))).contains("`age`"));
    assert!(refusal(Schema::new(vec![Column::categorical("a", ["x", "x"])])).contains("`x`"));
}

#[test]
fn stored_sparse_features_must_be_rows() {
    let mut stored =
        serde_json::to_value(Features::new(CsMat::<f64>::eye_csc(2)).unwrap()).unwrap();
    assert!(serde_json::from_value::<Features>(stored.clone()).is_ok());
    stored["values"]["sparse"]["nrows"] = u64::MAX.into();
    let refusal = serde_json::from_value::<Features>(stored.clone()).unwrap_err();
    assert!(refusal.to_string().contains("do not fit"));
    stored["values"]["sparse"]["storage"] = "CSC".into();
    stored["values"]["sparse"]["nrows"] = (1u64 << 60).into();
    assert!(
        serde_json::from_value::<Features>(stored).unwrap_err().to_string().contains("columns")
    );
}

#[test]
fn a_walk_over_two_rows_visits_what_either_stores() {
    use learnable_core::Row;
    let u = Row::Sparse { columns: &[0, 2], values: &[1.0, 2.0] };
    let v = Row::Sparse { columns: &[2, 3], values: &[5.0, 6.0] };
    assert_eq!(Vec::from_iter(u.zip(v)), [(0, 1.0, 0.0), (2, 2.0, 5.0), (3, 0.0, 6.0)]);
    let walk = Vec::from_iter(Row::F32(&[7.0, 8.0, 0.0, 0.0]).zip(u));
    assert_eq!(walk, [(0, 7.0, 1.0), (1, 8.0, 0.0), (2, 0.0, 2.0), (3, 0.0, 0.0)]);
}
