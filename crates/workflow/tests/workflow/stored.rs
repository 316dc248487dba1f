//! Model files with every encoding of a column and every kind of answer, which each later release must open and use alike.
//!
//! They are never rewritten. `LEARNABLE_STORE=1 cargo test` adds those that are missing.

use std::path::Path;

use learnable_workflow::prelude::*;
use learnable_workflow::{Answer, AnyClusterer, Certificate, Kind};

use crate::{read, workflow};

fn bookings(rows: std::ops::Range<usize>) -> Frame {
    let row = |row: usize| {
        let (day, month, agent, noise) =
            (1 + row % 28, 1 + row / 28 % 12, row * 7 % 113, row * row % 83);
        let (wish, extra) =
            [("a quiet room please", 0), ("sea view if possible", 30), ("no view needed", 5)]
                [row % 3];
        let price = 2 * month + extra + 25 * (agent % 2) + row * row * row * 31 % 101;
        let remark = if row.is_multiple_of(4) { wish.into() } else { format!("{wish} guest{row}") };
        format!(
            "B{row},{day}/{month}/{} {}:30,{remark},a{agent},n{noise},{price}.5\n",
            2020 + row / 336,
            row * 5 % 24
        )
    };
    read(
        &("booking,arrival,remark,agent,noise,price\n".to_owned()
            + &String::from_iter(rows.map(row))),
    )
}

#[test]
fn stored_encodings_answer_as_they_did() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/workflow/stored");
    let boosting = Workflow::new(learnable_ensemble::GradientBoosting::new().n_estimators(5));
    let mixture = AnyClusterer::named("gmm")
        .unwrap()
        .set("n_components", 2)
        .unwrap()
        .set("covariance_type", "diag")
        .unwrap();
    for (name, workflow) in
        [("ridge", workflow("ridge")), ("boosting", boosting), ("gmm", Workflow::cluster(mixture))]
    {
        let (file, answers) =
            (folder.join(format!("{name}.model")), folder.join(format!("{name}.json")));
        let answer = |model: &Model| {
            let answers = model.predict(&bookings(700..712)).unwrap().answers;
            Vec::from_iter(
                answers.iter().filter_map(|it| it.number.or(it.cluster.map(|it| it as f64))),
            )
        };
        if !file.exists() && std::env::var_os("LEARNABLE_STORE").is_some() {
            let model = workflow.target("price").fit(&bookings(0..700)).unwrap().model;
            model.save(&file).unwrap();
            std::fs::write(&answers, serde_json::to_string(&answer(&model)).unwrap() + "\n")
                .unwrap();
        }
        let model = Model::load(&file).unwrap();
        let kinds = Vec::from_iter(model.treatments().iter().map(|it| it.kind));
        assert_eq!(kinds[..3], [Kind::Identifier, Kind::Time, Kind::Text]);
        let expected: Vec<f64> = serde_json::from_slice(&std::fs::read(answers).unwrap()).unwrap();
        let found = answer(&model);
        assert!(
            found.len() == 12 && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9),
            "{name}"
        );
    }
}

/// Each answer in a line, with numbers to single precision.
fn said(model: &Model, frame: &Frame) -> Vec<String> {
    let answers = model.predict(frame).unwrap().answers;
    let line = |it: Answer| {
        let ends = it.interval.map(|(low, high)| [low as f32, high as f32]);
        format!("{:?} {:?} {ends:?}", it.class, it.set)
    };
    answers.iter().map(line).collect()
}

fn orders(rows: std::ops::Range<usize>) -> Frame {
    let row = |row: usize| {
        let (size, noise) = ((row * 37 % 101) as f64, (row * row * 31 % 997) as f64 / 997.0);
        let (shop, risk) = [("web", 0.2), ("phone", 1.0), ("store", 5.0)][row % 3];
        let late = if 2.0 * noise < (size / 100.0).powi(3) * 1.9 { "yes" } else { "no" };
        format!("{size},{shop},{late},{:.2}\n", size * (1.0 + risk * noise))
    };
    read(&("size,shop,late,cost\n".to_owned() + &String::from_iter(rows.map(row))))
}

#[test]
fn stored_thresholds_sets_and_spreads_answer_as_they_did() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/workflow/stored");
    let late = || workflow("logistic").target("late").drop("cost").by("shop");
    let requiring = |rate: &str| late().certify(HoldOut::new()).require(rate.parse().unwrap());
    let kinds = [
        ("recall", requiring("recall=0.9")),
        ("abstaining", requiring("error=0.1")),
        ("sets", late().certify(Conformal::new())),
        ("spread", workflow("ridge").drop("late").certify(Conformal::new())),
    ];
    for (name, workflow) in kinds {
        let [file, answers] = ["model", "json"].map(|end| folder.join(format!("{name}.{end}")));
        let new = orders(3000..3020);
        if !file.exists() && std::env::var_os("LEARNABLE_STORE").is_some() {
            let model = workflow.fit(&orders(0..3000)).unwrap().model;
            model.save(&file).unwrap();
            let expected = (said(&model, &new), model.certificate());
            std::fs::write(&answers, serde_json::to_string(&expected).unwrap() + "\n").unwrap();
        }
        let model = Model::load(&file).unwrap();
        let (lines, certificate): (Vec<String>, Certificate) =
            serde_json::from_slice(&std::fs::read(answers).unwrap()).unwrap();
        assert_eq!(
            (said(&model, &new), model.certificate()),
            (lines, Some(&certificate)),
            "{name}"
        );
        assert_eq!(model.rule().is_some(), ["recall", "abstaining"].contains(&name));
        assert_eq!(
            model.spread().is_some_and(|it| it.columns().any(|name| name == "shop")),
            name == "spread"
        );
    }
}
