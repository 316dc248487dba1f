//! What `reruns` and `verify` share: their options, and how verdicts are printed.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use learnable_data::DataFolder;
use learnable_report::{Report, Section, Skip};

use crate::progress::Bar;
use crate::{Global, Outcome, output};

#[derive(Args)]
pub(super) struct Options {
    /// Also runs what takes longest
    #[arg(long)]
    pub(super) slow: bool,
    /// The folder of large data sets [default: $LEARNABLE_DATA, or data]
    #[arg(long, value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// Fails, instead of skipping, where a large data set is missing
    #[arg(long)]
    pub(super) require_data: bool,
    /// First fetches the large data sets that are needed and missing
    #[arg(long)]
    pub(super) download: bool,
}

impl Options {
    pub(super) fn data(&self) -> DataFolder {
        self.data_dir.as_ref().map_or_else(DataFolder::from_env, DataFolder::new)
    }
}

/// Lets `run` make a report, prints each section that it hands over, and writes the files to `out`.
pub(super) fn gather(
    label: &str,
    out: &Path,
    global: &Global,
    run: impl FnOnce(&learnable_core::Context, &mut dyn FnMut(&Section)) -> Result<Report>,
) -> Result<Outcome> {
    ensure!(out != Path::new("-"), "--out names the report's folder, so it cannot be `-`");
    // Minutes of work should not be lost to a mistyped folder.
    fs::create_dir_all(out).with_context(|| format!("cannot make the folder {}", out.display()))?;
    let (bar, mut printed) = (Bar::new(label), Ok(()));
    let report = run(&global.context(&bar), &mut |section| {
        if !global.json && printed.is_ok() {
            printed = bar.suspend(|| output::line(verdict_line(section)));
        }
    })?;
    drop(bar);
    let page = report.write(out)?;
    printed?;

    skips(&report).into_iter().for_each(output::note);
    report.failures().into_iter().for_each(output::error);
    if global.json {
        output::line(report.json().trim_end())?;
    } else {
        let word = if report.passed() { "Passed" } else { "Failed" };
        output::line(format_args!("\n{word}: {}.\nReport: {}", report.tally(), page.display()))?;
    }
    Ok(if report.passed() { Outcome::Done } else { Outcome::Failed })
}

fn verdict_line(section: &Section) -> String {
    let time = section.seconds().map_or_else(String::new, |seconds| format!("{seconds:.1} s"));
    format!("{:28} {time:>8}  {}", section.id(), section.tally())
}

/// Each reason for a skip, once.
fn skips(report: &Report) -> Vec<&Skip> {
    let mut skips = Vec::new();
    for skip in report.sections().flat_map(Section::skips) {
        if !skips.contains(&skip) {
            skips.push(skip);
        }
    }
    skips
}
