//! The page. Its template escapes everything but the plots, which escape their own text.

use askama::Template;

use crate::{Claim, Report, Verdict};

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    report: &'a Report,
}

pub(crate) fn page(report: &Report) -> String {
    Page { report }.to_string().chars().map(crate::text::allowed).collect()
}

fn style(claim: &Claim) -> &'static str {
    match claim.verdict() {
        _ if claim.failure().is_some() => "bad",
        Verdict::Reproduced => "good",
        Verdict::NotReproduced => "refuted",
        Verdict::Reported | Verdict::Skipped => "plain",
    }
}

fn or_dash(text: &str) -> &str {
    if text.is_empty() { "–" } else { text }
}
