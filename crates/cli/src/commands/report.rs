//! `learnable report`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use learnable_workflow::{Notice, Report as Page};
use serde_json::{Map, json};

use crate::files::Kind;
use crate::input::ScoredRows;
use crate::progress::Bar;
use crate::wording::tell;
use crate::{Global, Outcome, files, output, score};

#[derive(Args)]
#[command(after_help = "Example:\n  learnable report churn.model test.csv --out churn.html")]
pub(crate) struct Report {
    /// The page to write
    #[arg(long, value_name = "FILE.html")]
    out: PathBuf,
    #[command(flatten)]
    scored: ScoredRows,
}

impl Report {
    pub(crate) fn run(self, global: &Global) -> Result<Outcome> {
        files::check(&[("--out", Kind::Page, Some(&self.out))], self.scored.paths())?;
        let mut notices = Vec::new();
        let (model, test) = self.scored.read(&mut |notice: Notice| {
            notices.push(notice.clone());
            tell(notice);
        })?;
        let bar = Bar::new("Reporting");
        let notify = &mut |notice| bar.suspend(|| tell(notice));
        let page = Page::with(&model, &test, notices, &global.context(&bar), notify)?;
        drop(bar);
        files::write_text(&self.out, &page.html)?;

        if global.json {
            let importances = page.importances.columns.into_iter();
            let mut summary = serde_json::to_value(&page.score)?;
            summary["importances"] =
                Map::from_iter(importances.map(|(it, rise)| (it, rise.into()))).into();
            summary["worst_segments"] = json!(page.worst_segments);
            output::json(&summary)?;
        } else {
            output::pairs(score::lines(&page.score))?;
        }
        Ok(Outcome::Done)
    }
}
