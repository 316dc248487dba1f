//! Model files with every encoding of a column, which each later release must open and use alike.
//!
//! They are never rewritten. `LEARNABLE_STORE=1 cargo test` adds those that are missing.

use std::path::Path;

use learnable_workflow::prelude::*;
use learnable_workflow::{AnyClusterer, Kind};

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
