//! The model file, whole and damaged.

use std::collections::BTreeSet;
use std::fs;
use std::panic::catch_unwind;

use ciborium::Value;
use learnable_core::ndarray::{ArrayD, Axis};
use learnable_core::prelude::*;
use learnable_core::rand::RngExt;
use learnable_core::{Column, Schema};
use learnable_model::{
    AnyLearner, AnyStep, Chain, FileError, Inputs, Layout, Model, Pipeline, Role,
};

use crate::kinds::kinds;
use crate::stored::{answers, earlier_body, every_file};
use crate::{models, outputs, rows};

const HEADER: usize = 24;

/// A file as the manual describes it.
fn framed(version: u32, body: &[u8]) -> Vec<u8> {
    let length = (body.len() as u64).to_le_bytes();
    let mut bytes = [b"\x89LEARNABLE\r\n", &version.to_le_bytes()[..], &length, body].concat();
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

fn body(model: &Model) -> Vec<u8> {
    let bytes = model.to_bytes().unwrap();
    bytes[HEADER..bytes.len() - 4].to_vec()
}

#[test]
fn every_kind_predicts_identically_after_saving_and_loading() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model");
    for model in models() {
        model.save(&path).unwrap();
        assert_eq!(fs::read(&path).unwrap(), framed(3, &body(&model)));
        let loaded = Model::load(&path).unwrap();
        assert_eq!(outputs(&loaded, &rows()).unwrap(), outputs(&model, &rows()).unwrap());
        assert_eq!((loaded.name(), loaded.summary()), (model.name(), model.summary()));
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn every_cut_and_every_flipped_bit_is_refused() {
    let bytes = models()[0].to_bytes().unwrap();
    for length in 12..bytes.len() {
        assert!(matches!(Model::from_bytes(&bytes[..length]), Err(FileError::Cut)));
    }
    for bit in 0..8 * bytes.len() {
        let mut damaged = bytes.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        let error = Model::from_bytes(&damaged).unwrap_err();
        assert!(matches!(error, FileError::Foreign | FileError::Cut | FileError::Damaged));
    }
    assert!(matches!(Model::from_bytes(&[&bytes[..], b"\n"].concat()), Err(FileError::Damaged)));
}

#[test]
fn other_files_are_told_apart() {
    assert!(matches!(Model::from_bytes(b"x,y\n1,2\n"), Err(FileError::Foreign)));
    let newer = Model::from_bytes(&framed(4, b"anything"));
    assert!(matches!(newer, Err(FileError::Newer { version: 4, .. })));
    assert!(matches!(Model::from_bytes(&framed(1, b"anything")), Err(FileError::Invalid(_))));
}

#[test]
fn errors_name_the_path_once_and_convert_to_the_error_of_the_prelude() {
    let folder = tempfile::tempdir().unwrap();
    let [cut, astray] = ["cut.model", "absent/new.model"].map(|name| folder.path().join(name));
    fs::write(&cut, b"\x89LEARNABLE\r\n").unwrap();
    assert!(matches!(Model::load(&cut).unwrap_err().reason(), FileError::Cut));

    let load = || -> Result<Model> { Ok(Model::load(&cut)?) };
    let expected = format!("cannot load a model from {}: the file is cut short", cut.display());
    assert_eq!(load().unwrap_err().to_string(), expected);
    let unsaved = Error::from(models()[0].save(&astray).unwrap_err());
    assert_eq!(unsaved.to_string().matches("new.model").count(), 1, "{unsaved}");
    assert!(std::error::Error::source(&unsaved).is_none());
}

#[test]
fn each_name_and_level_stands_once() {
    let shops = ["north shop", "south shop", "harbour shop"];
    let columns = vec![Column::categorical("outlet", shops), Column::numeric("turnover")];
    let layout = Layout::new(columns.iter().map(|it| (it.clone(), Role::Feature)), true).unwrap();
    let cells = Array2::from_shape_fn((30, 2), |(row, at)| [row % 3, row % 7][at] as f64);
    let features = Features::table(cells, Schema::new(columns).unwrap()).unwrap();
    let sample = Sample::new(features, Vec::from_iter((0..30).map(|row| row % 3 / 2))).unwrap();
    for (name, steps) in [("forest", ""), ("adaboost", ""), ("logistic", "one-hot standard")] {
        let steps = Chain::new(steps.split_whitespace().map(|it| AnyStep::named(it).unwrap()));
        let fitted = Pipeline::new(steps, AnyLearner::named(name).unwrap()).fit(&sample).unwrap();
        let (inputs, classes) = (Inputs::Table(layout.clone()), Classes::encode(&["a", "b"]).0);
        let bytes = Model::classifier(inputs, fitted, classes).unwrap().to_bytes().unwrap();
        for text in shops.into_iter().chain(["outlet", "turnover"]) {
            // With its head, so that the name of an indicator column does not count.
            let item = [&[0x60 + text.len() as u8], text.as_bytes()].concat();
            let count = bytes.windows(item.len()).filter(|&window| window == item).count();
            assert_eq!(count, 1, "{text} in {name}");
        }
    }
}

#[test]
fn a_reference_to_no_text_or_to_a_long_one_is_refused() {
    let long = [&[0x79, 1, 0][..], &[b'a'; 256]].concat();
    for (first, number) in [(&b"\x63abc"[..], 1), (b"\x43abc", 0), (&long, 0)] {
        let body = [b"\xd9\x01\x00\x82", first, &[0xd8, 25, number]].concat();
        let error = Model::from_bytes(&framed(3, &body)).unwrap_err();
        assert!(error.to_string().contains("not well-formed"), "{error}");
    }
}

#[test]
fn used_indices_that_repeat_or_descend_are_refused() {
    let stored = earlier_body("stored/2", "classify-logistic-hashed").unwrap();
    let stored = serde_json::to_value(stored).unwrap();
    let used = stored["inputs"]["sparse"]["used"].as_array().unwrap();
    for first_two in [[&used[0], &used[0]], [&used[1], &used[0]]] {
        let mut forged = stored.clone();
        let own = forged["inputs"]["sparse"]["used"].as_array_mut().unwrap();
        own.splice(..2, first_two.map(Clone::clone));
        let error = serde_json::from_value::<Model>(forged).unwrap_err();
        assert!(error.to_string().contains("do not ascend"), "{error}");
    }
}

/// If `value` is an array, whole arrays that are longer or shorter along one axis.
fn reshaped(value: &Value) -> Vec<Value> {
    let Ok(array) = value.deserialized::<ArrayD<Value>>() else { return vec![] };
    let mut all = Vec::new();
    for (axis, &length) in array.shape().iter().enumerate().filter(|(_, length)| **length > 0) {
        for new_length in [0, length - 1, length + 1] {
            let kept = Vec::from_iter((0..length).cycle().take(new_length));
            all.push(Value::serialized(&array.select(Axis(axis), &kept)).unwrap());
        }
    }
    all
}

/// The ways to change one number, flag or length in `value`. A long list is changed near its ends.
fn forgeries(value: &Value) -> Vec<Value> {
    fn each_changed<T: Clone>(items: &[T], part: fn(&mut T) -> &mut Value) -> Vec<Vec<T>> {
        let mut all = Vec::new();
        for place in
            (0..items.len()).filter(|&it| items.len() <= 24 || it < 3 || it + 2 >= items.len())
        {
            let mut items = items.to_vec();
            for forged in forgeries(part(&mut items[place])) {
                *part(&mut items[place]) = forged;
                all.push(items.clone());
            }
        }
        all
    }
    match value {
        Value::Integer(_) => [0, 1, 2, 3, 100, 1 << 40, u64::MAX].map(Value::from).into(),
        Value::Float(_) => [0.0, -1.0, 1e308, f64::INFINITY, f64::NAN].map(Value::from).into(),
        Value::Bool(flag) => vec![Value::Bool(!flag)],
        Value::Bytes(bytes) => {
            let places = (0..bytes.len()).filter(|&it| it < 12 || it + 2 >= bytes.len());
            let changed = places.flat_map(|place| {
                [0, 1, 2, 0x7f, 0xff]
                    .map(|new| [&bytes[..place], &[new], &bytes[place + 1..]].concat())
            });
            let shorter = [1, 4, 8].map(|by| bytes[..bytes.len().saturating_sub(by)].to_vec());
            let longer = [1, 4, 8].map(|by| [bytes, &[0; 8][..by]].concat());
            changed.chain(shorter).chain(longer).map(Value::Bytes).collect()
        }
        Value::Array(items) => {
            let resized =
                [vec![], items.iter().skip(1).cloned().collect(), [&items[..]; 2].concat()];
            let changed = each_changed(items, |item| item);
            resized.into_iter().chain(changed).map(Value::Array).collect()
        }
        Value::Map(fields) => {
            let changed = each_changed(fields, |(_, value)| value);
            let changed = changed.into_iter().map(Value::Map);
            changed.chain([Value::Null]).chain(reshaped(value)).collect()
        }
        _ => vec![],
    }
}

#[test]
fn the_forgeries_include_sound_arrays_of_other_shapes() {
    let forged = forgeries(&Value::serialized(&array![[1.0, 2.0], [3.0, 4.0]]).unwrap());
    assert!(forged.contains(&Value::serialized(&array![[1.0], [3.0]]).unwrap()));
}

/// Does with a model what the command does. Errors are fine, and panics are not.
fn put_to_use(model: &Model) {
    let _ = (model.summary(), model.certificate().map(ToString::to_string), answers(model));
    let rows = Features::new(array![[1.0, 0.5], [4.0, 2.0]]).unwrap();
    let _ = model.as_clustering().map(|it| it.probabilities(&rows));
    let _ = model.as_labeller().map(|(it, _)| it.probabilities(&rows));
}

#[test]
fn a_changed_model_with_a_correct_checksum_is_refused_or_safe_to_use() {
    let mut unsafe_kinds = BTreeSet::new();
    // These members of a blend are large, and are forged as the models that they are on their own.
    let is_large = |name: &str| {
        ["boosting", "trees", "network", "blend"]
            .iter()
            .any(|it| name.ends_with(&format!("auto-{it}")))
    };
    for (name, model) in kinds().into_iter().filter(|(name, _)| !is_large(name)) {
        let mut refused = 0;
        // In the plain lists of format 2, each number and each shape can be changed on its own.
        let bodies = [Some(Value::serialized(&model).unwrap()), earlier_body("stored/2", &name)];
        for forged in bodies.iter().flatten().flat_map(forgeries) {
            let mut body = Vec::new();
            ciborium::into_writer(&forged, &mut body).unwrap();
            match catch_unwind(|| Model::from_bytes(&framed(3, &body)).map(|it| put_to_use(&it))) {
                Ok(loaded) => refused += usize::from(loaded.is_err()),
                Err(_) => drop(unsafe_kinds.insert(name.clone())),
            }
        }
        assert!(refused > 0, "{name}");
    }
    assert!(unsafe_kinds.is_empty(), "{unsafe_kinds:?}");
}

/// `LEARNABLE_FUZZ` sets how many files are tried, for a longer run.
#[test]
fn no_mutation_of_a_stored_body_makes_its_loading_or_its_use_panic() {
    let count = std::env::var("LEARNABLE_FUZZ").map_or(10_000, |count| count.parse().unwrap());
    let files = Vec::from_iter(every_file().map(|path| (fs::read(&path).unwrap(), path)));
    let (mut random, mut loaded) = (Context::new().random(), 0);
    for (round, (file, path)) in files.iter().cycle().take(count).enumerate() {
        let mut body = file[HEADER..file.len() - 4].to_vec();
        for _ in 0..random.random_range(1..3) {
            let [at, from] = [(); 2].map(|()| random.random_range(0..body.len()));
            match random.random_range(0..5) {
                0 => body[at] = random.random(),
                1 => body[at] = body[from],
                2 => body[at] ^= 1 << random.random_range(0..8),
                3 => body.truncate(at + 1),
                // The same kind of item, with a value or a length of 2^40.
                _ => drop(body.splice(at..=at, [body[at] & 0xe0 | 27, 0, 0, 1, 0, 0, 0, 0, 0])),
            }
        }
        let outcome = catch_unwind(|| {
            let model = Model::from_bytes(&framed(3, &body)).ok()?;
            put_to_use(&model);
            Some((model.to_onnx().is_ok(), model.to_bytes().is_ok()))
        });
        let used = outcome.unwrap_or_else(|_| panic!("round {round}, {}", path.display()));
        loaded += usize::from(used.is_some());
    }
    assert!((count / 20..count / 2).contains(&loaded), "{loaded} of {count} were loaded");
}

#[test]
fn every_task_answers_identically_after_saving_and_loading() {
    for (name, model) in kinds() {
        let loaded = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
        assert_eq!(answers(&loaded).unwrap(), answers(&model).unwrap(), "{name}");
    }
}

#[cfg(unix)]
#[test]
fn saving_replaces_the_file_whole_and_keeps_its_link_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let [path, link, old] = ["model", "link", "old"].map(|name| folder.path().join(name));
    fs::write(&path, "before").unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&path, &link).unwrap();
    fs::hard_link(&path, &old).unwrap();

    models()[0].save(&link).unwrap();
    // Writing in place would show through the second name.
    assert_eq!(fs::read(&old).unwrap(), b"before");
    assert!(link.is_symlink() && Model::load(&path).is_ok());
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o640);
}

/// Stored models know their training rows by these numbers.
#[test]
fn a_rows_digest_follows_its_definition_in_any_storage_and_among_any_number_of_rows() {
    use learnable_model::internal::digest::mix;
    assert_eq!(mix(0), 0xe220_a839_7b1d_cdaf, "SplitMix64's first number from the seed 0");
    let cell = |(row, column): (usize, usize)| ((row * 7 + column * 3) % 11) as f64 / 3.0 - 1.0;
    let cells = Array2::from_shape_fn((30_000, 5), cell);
    let of_cell = |(column, &cell): (u64, &f64)| match cell {
        0.0 => 0,
        _ => mix(mix(column) ^ u64::from((cell as f32).to_bits())),
    };
    let sums = cells.outer_iter().map(|row| (0..).zip(row).map(of_cell).fold(0, u64::wrapping_add));
    let expected = Vec::from_iter(sums.map(mix));

    let wide = Features::new(&cells).unwrap();
    let few = Sample::new(wide.select(&[0, 1]).unwrap(), vec![0.0, 1.0]).unwrap();
    let steps = Chain::new([AnyStep::named("standard").unwrap()]);
    let fitted = Pipeline::new(steps, AnyLearner::named("tree").unwrap()).fit(&few);
    let model = Model::regressor(Inputs::array(5), fitted.unwrap()).unwrap();
    assert_eq!(model.row_digests(few.features()).unwrap(), expected[..2]);
    let narrow = Features::new(cells.mapv(|it| it as f32)).unwrap();
    for rows in [Features::new(wide.cells().to_sparse()).unwrap(), narrow, wide] {
        assert!(model.row_digests(&rows).unwrap() == expected, "{:?}", rows.storage());
    }
}
