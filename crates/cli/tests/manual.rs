//! The commands of the manual, run as they are written.

#![cfg(unix)]

use std::path::Path;
use std::process::Command;

use rstest::rstest;
use tempfile::TempDir;

/// The folder in which the shell blocks of a `page` have run.
fn run(page: &str) -> TempDir {
    let manual = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs").join(page);
    let manual = std::fs::read_to_string(manual).unwrap();
    let blocks = manual.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
    let script = format!("learnable() {{ \"$0\" \"$@\"; }}\n{}", String::from_iter(blocks));
    let (folder, mut shell) = (tempfile::tempdir().unwrap(), Command::new("sh"));
    shell.args(["-ec", &script, env!("CARGO_BIN_EXE_learnable")]).current_dir(&folder);
    let output = shell.output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && !output.stdout.is_empty(), "{errors}");
    folder
}

#[test]
fn every_shell_block_of_the_walk_through_runs() {
    let predicted = std::fs::read(run("cli.md").path().join("predicted.csv")).unwrap();
    assert_eq!(predicted, b"prediction\nyes\nno\n");
}

#[rstest]
fn those_of_the_other_pages_run(
    #[values(
        "auto.md",
        "boosting.md",
        "certificates.md",
        "clusters.md",
        "graphical.md",
        "kernels.md",
        "linear.md",
        "manifolds.md",
        "monitoring.md",
        "neural.md",
        "trees.md"
    )]
    page: &str,
) {
    run(page);
}
