//! One row at a time.

use std::collections::HashMap;

use learnable_workflow::prelude::*;
use rstest::rstest;
use serde_json::json;

use crate::{assert_refused, read, tree, workflow};

const PLANS: &str = "age,plan,y\n20,basic,a\n60,basic,b\n20,café,c\n60,café,c\n,basic,d\n";

#[rstest]
#[case(Cell::from("61"), "basic", "b")]
#[case(Cell::from(" 19 "), "BASIC", "a")]
#[case(Cell::from(19), " cafe\u{301}", "c")]
#[case(Cell::from("NA"), "basic", "d")]
#[case(Cell::from(""), "basic", "d")]
#[case(Cell::from(None::<f64>), "basic", "d")]
#[case(Cell::from(f64::NAN), "basic", "d")]
fn a_value_is_read_as_a_cell_of_a_file(#[case] age: Cell, #[case] plan: &str, #[case] class: &str) {
    let answer =
        tree(PLANS).predict_record([("Plan", plan.into()), ("age", age), ("id", 7.into())]);
    let answer = answer.unwrap();
    assert_eq!((answer.class.as_deref(), answer.probability), (Some(class), Some(1.0)));
    assert!(answer.unseen.is_empty());
}

#[rstest]
#[case(&[("agee", "20"), ("plan", "basic")], "the record: the model needs `age`, but the columns are")]
#[case(&[("age", "old"), ("plan", "basic")], "the record: column `age` is `old`")]
#[case(&[("age", "5%"), ("plan", "basic")], "the numbers in training have no unit")]
#[case(&[("age", "1"), ("age", "2"), ("plan", "basic")], "two columns are named `age`")]
#[case(&[], "there is no column")]
fn a_mistake_is_no_gap(#[case] fields: &[(&str, &str)], #[case] message: &str) {
    assert_refused(tree(PLANS).predict_record(fields.iter().copied()), message);
}

#[test]
fn a_number_that_can_be_read_in_two_ways_is_refused() {
    let model = workflow("least-squares").fit(&read("x;y\n1,5;1,5\n8,5;8,5\n")).unwrap().model;
    let ask = |cell: Cell| model.predict_record([("x", cell)]).map(|it| it.number.unwrap());
    for (cell, expected) in [("1,234".into(), 1.234), ("1.25".into(), 1.25), (1.234.into(), 1.234)]
    {
        assert!((ask(cell).unwrap() - expected).abs() < 1e-9);
    }
    assert_refused(ask("1.234".into()), "give it as a number");
    assert_refused(ask(f64::INFINITY.into()), "is infinite");
}

#[test]
fn fields_are_never_matched_by_their_order() {
    let model = tree("1.5,7.5,0\n8.5,7.5,1\n1.5,8.5,0\n");
    let fields = HashMap::from([("2".to_owned(), 1.0), ("1".to_owned(), 9.0)]);
    assert_eq!(model.predict_record(fields).unwrap().class.as_deref(), Some("1"));
    assert_refused(model.predict_record([("a", 9.0), ("b", 1.0)]), "the model needs `1`, `2`");
}

#[test]
fn an_answer_has_only_what_its_model_gives() {
    let svm = workflow("svm").fit(&read("x,k,y\n1,u,a\n2,v,a\n8,u,b\n9,v,b\n")).unwrap().model;
    let answer = svm.predict_record([("x", "9"), ("k", "w")]).unwrap();
    assert_eq!(json!(answer), json!({ "class": "b", "unseen": [["k", "w"]] }));

    let rows = String::from_iter((0..60).map(|row| format!("{row},{}.5\n", row + row % 3)));
    let ridge = workflow("ridge").certify(Conformal::new()).fit(&read(&format!("x,y\n{rows}")));
    let answer = ridge.unwrap().model.predict_record([("x", 30)]).unwrap();
    let (number, (least, most)) = (answer.number.unwrap(), answer.interval.unwrap());
    assert!(least < 31.5 && 31.5 < most && (least + most - 2.0 * number).abs() < 1e-9);
}

/// A straight line through `dose`, so that a misread number shows in the answer.
fn line(text: &str, drop: &[&str]) -> Model {
    let dropped = drop.iter().fold(crate::workflow("least-squares"), |it, name| it.drop(*name));
    dropped.fit(&crate::read(text)).unwrap().model
}

fn first_number(model: &Model, frame: Result<Frame, impl Into<Error>>) -> Result<f64> {
    Ok((model.predict(&frame.map_err(Into::into)?)?.answers.iter().next().unwrap().number.unwrap()
        * 1e6)
        .round()
        / 1e6)
}

#[test]
fn only_the_model_s_own_numbers_settle_the_decimal_mark() {
    let model = line("version;dose;y\n1.5;1,5;1,5\n2.25;2,5;2,5\n3.5;4,25;4,25\n", &["version"]);
    let by_model = |text| first_number(&model, crate::with_file(text, |path| model.read(path)));
    assert_eq!(by_model("version;dose\n1.5;2,5\n").unwrap(), 2.5);
    assert_eq!(by_model("version;dose\n1,5;2.5\n").unwrap(), 2.5);
    let contested = "version;dose\n2.25;2,125\n";
    assert_refused(by_model(contested), "may have a decimal mark or a thousands mark");
    assert_refused(model.predict(&crate::read(contested)), "another decimal mark");
}

#[test]
fn text_is_held_to_the_marks_of_training() {
    let model = line("dose,count,y\n0.5,100,0.5\n1.5,20000,1.5\n2.25,7,2.25\n3.5,50,3.5\n", &[]);
    let predicted = |dose, count| model.predict_record([("dose", dose), ("count", count)]);
    assert!(predicted("2.5", "12,000").is_ok());
    assert_refused(predicted("2,5", "1,125"), "`2,5`");
    for count in ["12.000", "12.001"] {
        assert_refused(predicted("2.5", count), "thousands");
        let text = format!("dose,count\n2,{count}\n");
        assert_refused(
            first_number(&model, crate::with_file(&text, |path| model.read(path))),
            "thousands",
        );
        assert_refused(model.predict(&crate::read(&text)), "thousands");
    }
}

#[test]
fn a_column_that_training_wrote_with_three_zeros_is_read_so_again() {
    let model = line("dose,y\n1.000,0.5\n2.000,1.0\n12.000,6.0\n", &[]);
    assert_eq!(first_number(&model, Frame::record([("dose", "4.000")])).unwrap(), 2.0);
}

#[test]
fn numbered_columns_in_memory_are_found_by_their_numbers() {
    let model = line("1,5,1.5\n2,3,2.5\n4,9,4.5\n7,1,7.5\n", &[]);
    assert_eq!(first_number(&model, Frame::record([("2", 1000), ("1", 5)])).unwrap(), 5.5);
}

#[test]
fn a_borrowed_map_is_a_record_and_needless_fields_do_not_count() {
    let model = line("dose,y\n1,1.5\n2,2.5\n4,4.5\n", &[]);
    let fields = std::collections::HashMap::from([("dose", 3.0), ("ratio", f64::INFINITY)]);
    assert!((model.predict_record(&fields).unwrap().number.unwrap() - 3.5).abs() < 1e-9);
    assert!(model.predict_record([("dose", 3_i64), ("tag", 1), ("tag", 2)]).is_ok());
}
