//! Files as people have them, on which it is easy to give a wrong answer and say nothing.

mod costs;
mod fits;
mod outputs;
mod rows;
mod values;

use std::fs;
use std::path::Path;

use crate::Folder;

/// A working directory with every file of `inputs`.
fn folder() -> Folder {
    let inputs = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/faults/inputs");
    fs::read_dir(inputs).unwrap().map(Result::unwrap).fold(Folder::new(), |folder, entry| {
        folder.with(entry.file_name().to_str().unwrap(), fs::read(entry.path()).unwrap())
    })
}

impl Folder {
    fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// The share of the rows of `data` that a model of them gets wrong.
    #[track_caller]
    fn training_error(&self, model: &str, data: &str) -> f64 {
        self.json(&format!("fit {model} {data} --test {data}"))["test"]["error"].as_f64().unwrap()
    }
}
