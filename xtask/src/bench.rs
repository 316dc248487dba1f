//! Sets up the peers' Python environment, and starts the race in `bench/`.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use crate::backend::Backend;
use crate::{Result, process};

pub(crate) fn run(backend: Backend, arguments: &[OsString]) -> Result<ExitCode> {
    let bench = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("bench");
    let target = target_folder()?;
    let python = environment(&target.join("bench/venv"), &bench.join("requirements.txt"))?;
    process::require(&mut backend.cargo("build"))?;

    let learnable = target.join("release/learnable").with_extension(env::consts::EXE_EXTENSION);
    let mut race = Command::new(python);
    race.env("PYTHONPATH", bench).args(["-m", "race"]);
    race.arg("--learnable").arg(learnable).arg("--out").arg(target.join("bench"));
    process::hand_over(race.args(arguments))
}

/// Wherever Cargo builds, this program is in a profile's folder there.
fn target_folder() -> Result<PathBuf> {
    let own = env::current_exe().map_err(|cause| cause.to_string())?;
    Ok(own.ancestors().nth(2).ok_or("xtask is not in a target folder")?.to_owned())
}

/// The interpreter of a virtual environment that meets `requirements`.
fn environment(folder: &Path, requirements: &Path) -> Result<PathBuf> {
    process::require(Command::new("python3").args(["-m", "venv"]).arg(folder))?;
    let python = folder.join("bin/python");
    let install = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-r"];
    process::require(Command::new(&python).args(install).arg(requirements))?;
    Ok(python)
}
