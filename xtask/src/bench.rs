//! Builds all contestants, sets up the peers' Python environment, and starts the race in `bench/`.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use crate::backend::Backend;
use crate::{Result, process};

/// Beside the command, the examples that time what it has no subcommand for.
const ALSO_RACED: &str = "--bin learnable --package learnable-data --example read_table \
                          --package learnable-evolutionary --example cma_evaluations \
                          --package learnable-workflow --example time_records";

pub(crate) fn run(backend: Backend, arguments: &[OsString]) -> Result<ExitCode> {
    let bench = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("bench");
    let target = target_folder()?;
    // lleaves and the peers that use Numba need different versions of llvmlite.
    let set = if has_mode(arguments, "compiled") { "compiled" } else { "usual" };
    let requirements = bench.join(format!("requirements/{set}.txt"));
    let python = environment(&target.join("bench/venv").join(set), &requirements)?;
    process::require(backend.cargo("build").args(ALSO_RACED.split(' ')))?;
    // The package takes minutes to build, and only this mode races it.
    if has_mode(arguments, "python") {
        process::require(pip_install(&python).arg(bench.with_file_name("")))?;
    }
    let peers = build_peers(&bench.join("peers/Cargo.toml"), &target.join("bench/peers"))?;

    let learnable = target.join("release/learnable").with_extension(env::consts::EXE_EXTENSION);
    let mut race = Command::new(python);
    race.env("PYTHONPATH", bench).args(["-m", "race"]);
    race.arg("--learnable").arg(learnable).arg("--rust-peers").arg(peers);
    race.arg("--out").arg(target.join("bench"));
    process::hand_over(race.args(arguments))
}

fn has_mode(arguments: &[OsString], mode: &str) -> bool {
    arguments.iter().any(|word| word.to_string_lossy().trim_start_matches("--mode=") == mode)
}

/// The program that runs linfa and smartcore.
fn build_peers(manifest: &Path, folder: &Path) -> Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "--locked", "--manifest-path"]).arg(manifest);
    process::require(cargo.arg("--target-dir").arg(folder))?;
    Ok(folder.join("release/peers").with_extension(env::consts::EXE_EXTENSION))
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
    process::require(pip_install(&python).arg("-r").arg(requirements))?;
    Ok(python)
}

fn pip_install(python: &Path) -> Command {
    let mut pip = Command::new(python);
    pip.args(["-m", "pip", "install", "--quiet", "--disable-pip-version-check"]);
    pip
}
