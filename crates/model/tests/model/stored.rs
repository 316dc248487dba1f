//! Files that earlier releases wrote, which every later one must open and use alike.
//!
//! `stored/` has a file of each kind in format 1, and `stored/2/` in format 2. Beside them,
//! `answers.json` has what each said when it was written. They are never rewritten.
//! `LEARNABLE_STORE=1 cargo test` adds the kinds that the newest format lacks.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use learnable_core::prelude::*;
use learnable_model::{Inputs, Model, Role};

use crate::kinds::{Form, SYMBOLS, kinds};

/// What `model` says about a few rows, or about a sequence.
pub(crate) fn answers(model: &Model) -> Result<Vec<f64>> {
    let numbers = |labels: Vec<usize>| Vec::from_iter(labels.into_iter().map(|it| it as f64));
    if let Some((hmm, _)) = model.as_hmm() {
        let (states, log_chance) = hmm.viterbi(&SYMBOLS)?;
        return Ok([numbers(states), vec![log_chance, hmm.log_likelihood(&SYMBOLS)?]].concat());
    }
    let rows = Form::of(model.inputs()).map_or_else(crate::rows, Form::rows);
    let rows = rows.select(&[0, 3, 5, rows.n_rows() / 2, rows.n_rows() - 1])?;
    let labels = |labeller: &dyn Classifier| {
        let labels = labeller.predict(&rows)?;
        assert!(labels.iter().all(|&label| label < labeller.n_classes()));
        Ok::<_, Error>(numbers(labels))
    };
    let mut answers = match (model.as_clustering(), model.as_embedding(), model.as_propagation()) {
        (Some(clustering), ..) => labels(clustering)?,
        (_, Some(embedding), _) => embedding.transform(&rows)?.to_dense()?.into_iter().collect(),
        (.., Some((labeller, _))) => labels(labeller)?,
        _ => crate::outputs(model, &rows)?,
    };
    answers.extend(model.certificate().map(|certificate| certificate.bound()));
    answers.extend(model.conformal_reach());
    if let Some((classifier, _)) = model.as_classifier() {
        answers.extend(classifier.scores(&rows)?);
    }
    if let Inputs::Table(layout) = model.inputs() {
        let target = layout.roles().iter().position(|&role| role == Role::Target);
        answers.extend(target.map(|column| column as f64));
    }
    Ok(answers)
}

/// The files of one format.
struct Stored {
    folder: PathBuf,
    answers: BTreeMap<String, Vec<f64>>,
}

impl Stored {
    fn of_each_format() -> [Self; 2] {
        ["stored", "stored/2"].map(|folder| {
            let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/model").join(folder);
            let answers = serde_json::from_slice(&fs::read(folder.join("answers.json")).unwrap());
            Self { folder, answers: answers.unwrap() }
        })
    }

    fn file(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{name}.model"))
    }

    fn add(&mut self, name: &str, model: &Model) {
        let is_asked = std::env::var_os("LEARNABLE_STORE").is_some();
        assert!(is_asked, "store the new kind {name} with LEARNABLE_STORE=1");
        model.save(self.file(name)).unwrap();
        self.answers.insert(name.into(), answers(model).unwrap());
        let list = serde_json::to_string_pretty(&self.answers).unwrap() + "\n";
        fs::write(self.folder.join("answers.json"), list).unwrap();
    }
}

#[test]
fn a_stored_file_of_every_kind_opens_and_answers_as_it_did() {
    let mut formats = Stored::of_each_format();
    let [.., newest] = &mut formats;
    for (name, model) in kinds() {
        if !newest.answers.contains_key(&name) {
            newest.add(&name, &model);
        }
    }
    for stored in &formats {
        for (name, expected) in &stored.answers {
            let found = answers(&Model::load(stored.file(name)).unwrap()).unwrap();
            let is_near = |(a, b): (&f64, &f64)| (a - b).abs() < 1e-9;
            let is_same = found.len() == expected.len() && found.iter().zip(expected).all(is_near);
            assert!(is_same, "{}", stored.file(name).display());
        }
    }
}

#[test]
fn a_model_of_format_1_finds_its_columns_by_name() {
    let [first, ..] = Stored::of_each_format();
    let rows = Form::Table.rows();
    for name in ["classify-steps", "classify-pca", "regress-tree-levels"] {
        let model = Model::load(first.file(name)).unwrap();
        let swapped = crate::outputs(&model, &rows.select_columns(&[1, 0]).unwrap());
        assert_eq!(swapped.unwrap(), crate::outputs(&model, &rows).unwrap(), "{name}");
    }
}
