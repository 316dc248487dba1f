//! The model file, whole and damaged.

use std::fs;

use ciborium::Value;
use learnable_model::{FileError, Model};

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
        assert_eq!(fs::read(&path).unwrap(), framed(1, &body(&model)));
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
    let newer = Model::from_bytes(&framed(2, b"anything"));
    assert!(matches!(newer, Err(FileError::Newer { version: 2, .. })));
    assert!(matches!(Model::from_bytes(&framed(1, b"anything")), Err(FileError::Invalid(_))));
}

/// Every way to change one number, flag or length in `value`.
fn forgeries(value: &Value) -> Vec<Value> {
    fn each_changed<T: Clone>(items: &[T], part: fn(&mut T) -> &mut Value) -> Vec<Vec<T>> {
        let mut all = Vec::new();
        for place in 0..items.len() {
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
        Value::Array(items) => {
            let resized =
                [vec![], items.iter().skip(1).cloned().collect(), [&items[..]; 2].concat()];
            let changed = each_changed(items, |item| item);
            resized.into_iter().chain(changed).map(Value::Array).collect()
        }
        Value::Map(fields) => {
            let changed = each_changed(fields, |(_, value)| value);
            changed.into_iter().map(Value::Map).chain([Value::Null]).collect()
        }
        _ => vec![],
    }
}

#[test]
fn a_changed_model_with_a_correct_checksum_is_refused_or_safe_to_use() {
    // The forgeries grow with the square of a model's size.
    for model in crate::models_with_members("2") {
        let mut refused = 0;
        for forged in forgeries(&ciborium::from_reader(&body(&model)[..]).unwrap()) {
            let mut body = Vec::new();
            ciborium::into_writer(&forged, &mut body).unwrap();
            let Ok(loaded) = Model::from_bytes(&framed(1, &body)) else {
                refused += 1;
                continue;
            };
            loaded.summary();
            if let (Ok(found), Some((_, classes))) =
                (outputs(&loaded, &rows()), loaded.as_classifier())
            {
                assert!(found[..8].iter().all(|&label| classes.name(label as usize).is_some()));
            }
        }
        assert!(refused > 0, "{}", model.name());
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
