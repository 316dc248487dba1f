//! From a frame to a model.

use learnable_workflow::prelude::*;
use learnable_workflow::{Notice, Reader, Refusal, Task, Transfer};

use crate::{assert_refused, classes, read, with_file, workflow};

fn patients() -> String {
    let row = |row: usize| {
        let (dose, site) = (row * 37 % 100, ["01", "1", "2"][row % 3]);
        let (remark, cured) = (if row == 5 { "tbd" } else { "3" }, ["no", "yes"][dose / 50]);
        format!("{},{dose},{site},{remark},{},{cured}\n", 90071992547409900 + row / 2, 1 + row % 2)
    };
    "patient,dose,site,remark,w,cured\n".to_owned() + &String::from_iter((0..80).map(row))
}

#[test]
fn a_workflow_may_be_told_of_the_columns_after_they_were_read() {
    let plain = workflow("logistic").group("patient").weights("w").categorical("site");
    assert_refused(plain.fit(&read(&patients())), "line 7: column `remark` is `tbd`");

    let workflow = plain.drop("remark").certify(HoldOut::new());
    let lean = with_file(&patients(), |path| workflow.read(path, &Reader::new())).unwrap();
    let [whole, lean] = [&read(&patients()), &lean].map(|frame| {
        let model = workflow.fit(frame).unwrap().model;
        (model.to_bytes().unwrap(), model.predict(frame).unwrap().answers, model)
    });
    assert!(whole.0 == lean.0 && whole.1 == lean.1);
    assert_eq!(whole.2.certificate().unwrap().evidence().groups, Some(20));
    assert_eq!(whole.2.inputs().schema().unwrap().columns()[1].levels().unwrap(), ["01", "1", "2"]);
}

#[test]
fn columns_in_memory_give_the_model_that_their_file_does() {
    let file = read("x,k,y\n1.5,u,a\n,v,a\n8,,b\n9,u,b\n4,u,\n");
    let frame = Frame::new([
        Series::numbers("x", [Some(1.5), None, Some(8.0), Some(9.0), Some(4.0)]),
        Series::categories("k", [Some("u"), Some("v"), None, Some("u"), Some("u")]),
        Series::categories("y", ["a", "a", "b", "b", ""]),
    ]);
    let [one, other] = [&file, &frame.unwrap()].map(|rows| workflow("logistic").fit(rows).unwrap());
    let shares = |model: &Model| model.predict_probabilities(&file).unwrap().answers;
    assert_eq!((other.rows, shares(&other.model)), (4, shares(&one.model)));
}

#[test]
fn an_array_is_not_copied_and_takes_its_targets_apart() {
    let array = Features::new(array![[1.0f32], [2.0], [8.0], [9.0]]).unwrap();
    let frame = Frame::from(array.clone());
    assert_refused(workflow("lda").fit(&frame), "the frame has no targets");
    let labelled = frame.clone().with_targets(Series::numbers("y", [0.0, 0.0, 1.0, 1.0])).unwrap();
    let model = workflow("lda").fit(&labelled).unwrap().model;
    assert_eq!(classes(&model.predict(&frame).unwrap().answers), ["0", "0", "1", "1"]);
    assert_refused(model.predict_record([("x", 1.0)]), "inputs are an array");
    let seen = model.inputs().rows(&frame, &mut drop).unwrap().features;
    let start = |features: &Features| match features.cells().row(0) {
        learnable_workflow::learnable_core::Row::F32(row) => row.as_ptr(),
        _ => panic!("the rows have changed their type"),
    };
    assert_eq!(start(&seen), start(&array));
}

#[test]
fn notices_and_refusals_are_values_that_name_no_flag() {
    let rows = String::from_iter((0..40).map(|row| format!("{row},{},{row}.5\n", row % 7)));
    let frame = read(&format!("Trial 7\nid,x,y\n{rows}"));
    let outcome = workflow("tree").fit(&frame).unwrap();
    let [Notice::Reading(_), Notice::Regressing { distinct: 40, .. }, identifier] =
        &outcome.notices[..]
    else {
        panic!("{:?}", outcome.notices)
    };
    assert_eq!(outcome.task, Some(Task::Regress));
    assert!(!identifier.is_warning() && identifier.to_string().ends_with("`kind` overrides that"));
    assert!(
        identifier.worded(|option, _| format!("{option}=")).ends_with("; kind= overrides that")
    );

    let error = workflow("svm").fit(&frame).unwrap_err();
    assert!(matches!(Refusal::of(&error), Some(Refusal::TooManyClasses { distinct: 40, .. })));
    assert_refused::<()>(Err(error), "the option `task` as `classify`");
}

#[test]
fn a_job_keeps_the_seed_that_divided_its_rows() {
    let (frame, seeded) = (read(&patients()), Context::new().seed(7));
    let workflow = workflow("tree").drop("remark").certify(HoldOut::new());
    let job = workflow.prepare(&frame, &seeded, &mut drop).unwrap();
    let [later, at_once, other] =
        [job.fit(&Context::new()), workflow.fit_with(&frame, &seeded), workflow.fit(&frame)]
            .map(|outcome| outcome.unwrap().model.to_bytes().unwrap());
    assert!(later == at_once && later != other);
}

#[test]
fn transfer_needs_other_rows() {
    let (frame, others) = (read(&patients()), read(&patients().replace(",3,", ",4,")));
    let workflow = workflow("tree").drop("remark").certify(Transfer::new());
    assert_refused(workflow.fit(&frame), "transfer needs rows from the option `unlabelled`");
    assert_refused(workflow.clone().unlabelled(frame.clone()).fit(&frame), "must not be those");
    let model = workflow.unlabelled(others).fit(&frame).unwrap().model;
    assert_eq!(model.certificate().unwrap().evidence().unlabelled_rows, Some(80));
}

#[test]
fn the_error_of_a_file_names_its_path() {
    let read = |path: &str| -> Result<Frame> { Ok(Frame::read(path)?) };
    assert_refused(read("no/such.csv"), "no/such.csv: ");
    assert_refused(read("src"), "a folder is read only if");
    let ragged = with_file("x,y\n1,2\n3,4,5\n6,7\n", |path| read(path.to_str().unwrap()));
    assert_refused(ragged, "rows.csv, line 3: ");
}

#[test]
fn a_grid_tells_a_share_of_one_from_a_count_of_one() {
    // Only the last column tells the class, and a stump that draws one column seldom draws that.
    let rows = (0..60).map(|row| format!("{},{},{},{}\n", row % 7, row % 11, row % 2, row % 2));
    let frame = read(&format!("a,b,c,y\n{}", String::from_iter(rows)));
    let loss = |drawn: Grid| {
        let outcome = workflow("tree").tune(drawn.vary("max_depth", [1])).fit(&frame).unwrap();
        outcome.tuning.unwrap().losses[0].mean()
    };
    assert_eq!(loss(Grid::new().vary("max_features", [1.0])), 0.0);
    assert!(loss(Grid::new().vary("max_features", [1])) > 0.0);
}
