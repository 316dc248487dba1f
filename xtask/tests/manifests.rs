//! A crate without unit tests has `test = false`, which spares compiling it a second time. Cargo
//! would then pass over a unit test in silence.

use std::fs;
use std::path::Path;

fn has_unit_tests(path: &Path) -> bool {
    match fs::read_dir(path) {
        Ok(mut entries) => entries.any(|entry| has_unit_tests(&entry.unwrap().path())),
        Err(_) => fs::read_to_string(path).is_ok_and(|text| text.contains("#[cfg(test)]")),
    }
}

#[test]
fn no_unit_test_is_turned_off() {
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../crates")).unwrap() {
        let folder = entry.unwrap().path();
        let Ok(manifest) = fs::read_to_string(folder.join("Cargo.toml")) else { continue };
        assert!(
            !(manifest.lines().any(|line| line == "test = false")
                && has_unit_tests(&folder.join("src"))),
            "{} has unit tests, so take `test = false` out of its Cargo.toml",
            folder.display()
        );
    }
}
