use learnable_core::prelude::*;
use learnable_core::sprs::CsMat;
use learnable_core::{Column, ColumnNames, LevelIndex, Schema, levels_to_keep, place_columns};

use crate::refusal;

fn table(names: &[&str]) -> Features {
    let cells = Array2::from_shape_fn((1, names.len()), |(_, column)| column as f64);
    let schema = Schema::new(names.iter().copied().map(Column::numeric).collect()).unwrap();
    Features::table(cells, schema).unwrap()
}

#[test]
fn named_columns_are_found_by_name_or_refused() {
    let names = ColumnNames::of(&table(&["age", "spend"]));
    let arranged = |given: &[&str]| names.arrange(&table(given), 2)?.to_dense();
    assert_eq!(arranged(&["id", "SPEND", "age"]).unwrap(), array![[2.0, 1.0]]);
    assert_eq!(
        refusal(arranged(&["age", "cost"])),
        "the model needs `spend`, but the columns are `age`, `cost`"
    );
    let unnamed = Features::new(array![[1.0, 2.0]]).unwrap();
    assert!(names.arrange(&unnamed, 2).is_ok() && names.arrange(&unnamed, 3).is_err());
}

#[test]
fn another_case_will_do_only_where_one_column_can_be_meant() {
    assert_eq!(place_columns(&["a", "A"], &["A"]), [None, Some(0)]);
    assert_eq!(place_columns(&["ab", "Ab"], &["AB"]), [None, None]);
    assert_eq!(place_columns(&["ab"], &["AB", "Ab"]), [None]);
}

#[test]
fn chosen_columns_keep_their_storage() {
    let dense = array![[1.0, 0.0, 3.0], [0.0, 5.0, 6.0]];
    let sparse = CsMat::csr_from_dense(dense.view(), 0.0);
    let narrow = dense.mapv(|value| value as f32);
    for all in [Features::new(dense), Features::new(sparse), Features::new(narrow)] {
        let all = all.unwrap().select(&[1, 0]).unwrap();
        let chosen = all.select_columns(&[2, 0]).unwrap();
        assert_eq!(chosen.to_dense().unwrap(), array![[6.0, 0.0], [3.0, 1.0]]);
        assert_eq!(chosen.storage(), all.storage());
        assert!(all.select_columns(&[0, 0]).is_err() && all.select_columns(&[3]).is_err());
    }
}

#[test]
fn dropping_the_levels_that_are_not_kept_changes_no_match() {
    let all = ["1", "1.0", "Oslo", "OSLO", "new york", "Rome"].map(String::from);
    let is_tested = |place: usize| [0, 2, 4].contains(&place);
    let kept =
        Vec::from_iter(levels_to_keep(&all, is_tested).into_iter().map(|at| all[at].clone()));
    assert_eq!(kept, all[..5]);
    for value in ["1", "1.0", "01", "oslo", "OSLO", "Oslo", "NewYork", "rome", "Rome"] {
        let found = |levels| LevelIndex::new(levels).find(value).filter(|&at| is_tested(at));
        assert_eq!(found(&kept), found(&all), "{value}");
    }
}

#[test]
fn codes_stay_as_written() {
    let classes = Classes::as_written(&["250.10", "038.9", "250.1", "1000"]);
    assert_eq!(classes.names(), ["038.9", "250.1", "250.10", "1000"]);
    assert_eq!(classes.labels(&["250.10", "38.9", "250.100"]), [Some(2), Some(0), None]);
    let stored = serde_json::to_string(&classes).unwrap();
    assert_eq!(serde_json::from_str::<Classes>(&stored).unwrap(), classes);
}
