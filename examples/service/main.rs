//! Runs the programs of the manual's page on services.
#![expect(clippy::print_stdout, clippy::print_stderr)]

use learnable_ensemble::GradientBoosting;
use learnable_workflow::prelude::*;

macro_rules! program {
    ($name:ident, $file:literal) => {
        mod $name {
            include!($file);

            pub(crate) fn run() {
                let page = include_str!("../../docs/service.md");
                assert!(
                    page.contains(include_str!($file)),
                    "the page must have {} as it is",
                    $file
                );
                main().unwrap();
            }
        }
    };
}

program!(train, "train.rs");
program!(predict, "predict.rs");

/// The young leave, unless they have the best plan.
fn churn() -> String {
    let row = |row: usize| {
        let (age, plan) = (18 + row * 7 % 50, ["basic", "plus", "gold"][row % 3]);
        format!("{age},{plan},{}\n", if age < 30 && plan != "gold" { "yes" } else { "no" })
    };
    "age,plan,churn\n".to_owned() + &String::from_iter((0..600).map(row))
}

/// The only test here, since it changes the working directory.
#[test]
fn a_model_is_trained_certified_saved_loaded_and_asked() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    std::env::set_current_dir(&folder).unwrap();
    std::fs::write("churn.csv", churn()).unwrap();
    train::run();
    predict::run();
    let saved = std::fs::read("churn.model").unwrap();

    let frame = Frame::read("churn.csv")?;
    let model = Workflow::new(GradientBoosting::new())
        .target("churn")
        .certify(HoldOut::new())
        .fit(&frame)?
        .model;
    model.save("churn.model")?;
    assert_eq!(std::fs::read("churn.model").unwrap(), saved);

    let model = Model::load("churn.model")?;
    assert!(model.certificate().is_some_and(|it| it.bound() < 0.05));
    let answer = model.predict_record([("age", "45"), ("plan", "plus")])?;
    assert_eq!(answer.class.as_deref(), Some("no"));
    assert!(answer.probability > Some(0.9) && answer.unseen.is_empty());
    let answer = model.predict_record([("plan", "trial"), ("age", "23")])?;
    assert_eq!(answer.unseen, [("plan".into(), "trial".into())]);
    Ok(())
}
