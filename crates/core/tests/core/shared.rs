use std::sync::Arc;

use learnable_core::prelude::*;
use learnable_core::{Column, Row, Schema, Storage};

use crate::refusal;

fn buffer() -> Arc<[f32]> {
    Arc::new([1.0, 0.0, 3.0, 1.0, 5.0, 0.0])
}

#[test]
fn rows_are_read_where_they_lie() {
    let buffer = buffer();
    let features = Features::shared(Arc::clone(&buffer), (3, 2)).unwrap().select(&[2]).unwrap();
    let Row::F32(row) = features.cells().row(0) else { panic!("the rows were widened") };
    assert!(std::ptr::eq(row, &buffer[4..]));
}

#[test]
fn the_compact_form_lets_go_of_the_buffer() {
    let buffer = buffer();
    let kept = Features::shared(Arc::clone(&buffer), (3, 2)).unwrap().compact();
    assert_eq!((Arc::strong_count(&buffer), kept.storage()), (1, Storage::F32));
    assert_eq!(kept.to_dense().unwrap(), array![[1.0, 0.0], [3.0, 1.0], [5.0, 0.0]]);
}

#[test]
fn a_shared_buffer_is_stored_as_an_array_is() {
    let shared = Features::shared(buffer(), (3, 2)).unwrap();
    let owned = Features::new(array![[1f32, 0.0], [3.0, 1.0], [5.0, 0.0]]).unwrap();
    assert_eq!(serde_json::to_string(&shared).unwrap(), serde_json::to_string(&owned).unwrap());
}

#[test]
fn a_buffer_is_checked_as_an_array_is() {
    for shape in [(2, 2), (4, 2), (usize::MAX, 2), (usize::MAX, 0)] {
        assert!(refusal(Features::shared(buffer(), shape)).contains("has 6 values"));
    }
    assert!(refusal(Features::shared(vec![0.0, f64::NAN], (1, 2))).contains("row 0, column 1"));
}

#[test]
fn a_table_may_be_f32() {
    let schema = |levels: &[&str]| {
        Schema::new(vec![Column::numeric("x"), Column::categorical("shop", levels.to_vec())])
    };
    let table = Features::shared_table(buffer(), (3, 2), schema(&["a", "b"]).unwrap()).unwrap();
    let shops = table.select_columns(&[1]).unwrap();
    assert_eq!((shops.storage(), shops.cells().row(1).get(0)), (Storage::F32, 1.0));
    let message = refusal(Features::shared_table(buffer(), (3, 2), schema(&["a"]).unwrap()));
    assert!(message.contains("row 1, column `shop`"));
}
