//! Files that earlier releases wrote, which every later one must open and use alike.
//!
//! `stored/` has a file of each kind in format 1, and `stored/N/` in format N. Beside them,
//! `answers.json` has what each said when it was written. They are never rewritten.
//! `LEARNABLE_STORE=1 cargo test` adds the kinds that the newest format lacks.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use ciborium::Value;
use learnable_core::prelude::*;
use learnable_model::{Inputs, Model, Role};
use serde_json::Value as Json;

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
        _ => match model.as_detection() {
            Some(detection) => detection.transform(&rows)?.to_dense()?.into_iter().collect(),
            None => crate::outputs(model, &rows)?,
        },
    };
    answers.extend(model.certificate().map(|certificate| certificate.bound()));
    answers.extend(model.conformal_reach());
    if let Some(pipeline) = model.as_regressor() {
        answers
            .extend(pipeline.model().deviations(&model.behind_steps(&rows)?).into_iter().flatten());
    }
    if let Some((classifier, _)) = model.as_classifier() {
        answers.extend(classifier.scores(&rows)?);
    }
    if let Inputs::Table(layout) = model.inputs() {
        let target = layout.roles().iter().position(|&role| role == Role::Target);
        answers.extend(target.map(|column| column as f64));
    }
    Ok(answers)
}

fn folder_named(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/model").join(name)
}

fn body_of(file: &Path) -> Option<Value> {
    Some(ciborium::from_reader(&fs::read(file).ok()?[24..]).unwrap())
}

/// The body of a file of format 1 or 2, if there is one of this kind.
pub(crate) fn earlier_body(folder: &str, kind: &str) -> Option<Value> {
    body_of(&folder_named(folder).join(format!("{kind}.model")))
}

/// Those of every kind in every format.
pub(crate) fn every_file() -> impl Iterator<Item = PathBuf> {
    let files = |it: Stored| Vec::from_iter(it.answers.keys().map(|name| it.file(name)));
    Stored::of_each_format().into_iter().flat_map(files)
}

/// The files of one format.
struct Stored {
    folder: PathBuf,
    answers: BTreeMap<String, Vec<f64>>,
}

impl Stored {
    fn of_each_format() -> [Self; 3] {
        ["stored", "stored/2", "stored/3"].map(|folder| {
            let folder = folder_named(folder);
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

/// Every format has kept the sizes of the nodes, so the base is the mean over the training rows.
#[test]
fn the_trees_of_every_format_have_shares_that_add_up() {
    let mut bases = BTreeMap::<_, Vec<f64>>::new();
    for stored in Stored::of_each_format() {
        for name in stored.answers.keys() {
            let model = Model::load(stored.file(name)).unwrap();
            let (Some(trees), Some(regressor)) = (model.as_shapley(), model.as_regressor()) else {
                continue;
            };
            let rows = Form::of(model.inputs()).map_or_else(crate::rows, Form::rows);
            let (behind, sources) = (model.behind_steps(&rows).unwrap(), model.lineage().unwrap());
            let shares = trees.shares(&behind, 0, &sources, rows.n_features()).unwrap();
            let predicted = Array1::from(regressor.predict(&rows).unwrap());
            let totals = shares.columns.outer_iter().map(|row| shares.base + row.sum());
            assert!(
                totals.zip(&predicted).all(|(total, own)| (total - own).abs() < 1e-9),
                "{name}"
            );
            bases.entry(name.clone()).or_default().push(shares.base - predicted.mean().unwrap());
        }
    }
    for name in ["regress-tree-levels", "regress-gradient-boosting-levels"] {
        assert!(
            bases[name].len() == 3 && bases[name].iter().all(|off| off.abs() < 1e-9),
            "{bases:?}"
        );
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

/// Where `new` lacks or differs from something in `old`. It may have further fields.
fn first_loss(old: &Json, new: &Json) -> Option<String> {
    let within = |place: &dyn Display, old, new| Some(format!("/{place}{}", first_loss(old, new)?));
    match (old, new) {
        // The members of an ensemble now share one table of columns.
        (Json::Object(_), Json::String(name)) if name == "as-first" => None,
        (Json::Object(old), Json::Object(_)) => old.iter().find_map(|(key, value)| {
            within(key, value, &new[if key == "first" { "table" } else { key }])
        }),
        (Json::Array(old), Json::Array(new)) if old.len() == new.len() => {
            (0..).zip(old.iter().zip(new)).find_map(|(at, (old, new))| within(&at, old, new))
        }
        _ => (old != new).then(|| format!(": {old} became {new}")),
    }
}

#[test]
fn a_file_of_an_earlier_format_loses_nothing_when_it_is_saved_again() {
    let folders =
        ["stored", "stored/2", "levels"].map(|it| fs::read_dir(folder_named(it)).unwrap());
    let files = folders.into_iter().flatten().map(|entry| entry.unwrap().path());
    let (mut tried, mut read_as_json) = (0, 0);
    for file in files.filter(|file| file.extension().is_some_and(|ending| ending == "model")) {
        let old = serde_json::to_value(body_of(&file).unwrap()).unwrap();
        let again = Model::from_bytes(&Model::load(&file).unwrap().to_bytes().unwrap()).unwrap();
        let new = serde_json::to_value(&again).unwrap();
        for part in ["task", "proof"].into_iter().filter(|&part| old.get(part).is_some()) {
            assert_eq!(first_loss(&old[part], &new[part]), None, "{}", file.display());
        }
        tried += 1;

        // `old` is also the JSON that a program wrote at the time, unless it lost an infinity.
        if !has_unwritable_number(&body_of(&file).unwrap()) {
            let read: Model = serde_json::from_str(&old.to_string()).unwrap();
            assert_eq!(serde_json::to_value(read).unwrap(), new, "{}", file.display());
            read_as_json += 1;
        }
    }
    assert!(tried > 200 && read_as_json > 180, "{read_as_json} of {tried}");
}

fn has_unwritable_number(value: &Value) -> bool {
    match value {
        Value::Float(number) => !number.is_finite(),
        Value::Array(items) => items.iter().any(has_unwritable_number),
        Value::Map(fields) => fields.iter().any(|(_, value)| has_unwritable_number(value)),
        _ => false,
    }
}
