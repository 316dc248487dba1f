//! What the model is, what it does to each column, and what is proven of it.

use std::collections::BTreeMap;

use learnable_certify::Certificate;
use learnable_core::Figure;
use learnable_model::{AnyLearner, Inputs, Model, Notice, Treatment};
use learnable_report::shown;

use super::page::{Block, Cell, Section, Table};
use super::words::{count, counted, joined, name, number, percent};
use crate::{Quality, Score};

pub(super) fn model(model: &Model) -> Section {
    const MOST_CLASSES: usize = 8;
    let what = AnyLearner::named(model.name()).map_or(model.name(), |learner| learner.about());
    let target = model.inputs().target().map_or("the target".into(), |it| name(it.name()));
    let answer = match model.as_labeller().map(|(_, classes)| classes.names()) {
        Some(names) if names.len() > MOST_CLASSES => {
            format!("one of {} classes", count(names.len()))
        }
        Some([first, second]) => format!("{} or {}", name(first), name(second)),
        Some(names) => format!("one of {}", joined(names.iter().map(|it| name(it)))),
        None => "a number".into(),
    };
    let noun = match model.inputs() {
        Inputs::Table(_) => "column",
        Inputs::Sparse { .. } => "sparse feature",
        _ => "unnamed column",
    };
    let inputs = counted(model.inputs().n_features(), noun);
    let summary = model.summary();
    let mut facts = vec![
        ("model".into(), model.name().into()),
        ("converged".into(), if summary.converged { "yes" } else { "no" }.into()),
    ];
    facts.extend(summary.details.iter().filter_map(|&(label, figure)| {
        let value = match figure {
            Figure::Count(it) => count(it),
            Figure::Real(it) => number(it),
            _ => return None,
        };
        Some((label.replace('_', " "), value))
    }));
    facts.extend(
        (summary.kept_rows > 0).then(|| ("training rows held".into(), count(summary.kept_rows))),
    );
    let steps = Vec::from_iter(model.steps().iter().map(|step| step.name()));
    facts.extend((!steps.is_empty()).then(|| ("steps".into(), steps.join(", "))));

    let mut blocks = vec![
        Block::Paragraph(format!("{what}. From {inputs} it predicts {target}, which is {answer}.")),
        Block::Facts(facts),
    ];
    #[cfg(feature = "auto")]
    blocks.extend(model.leaderboard().into_iter().flat_map(leaderboard));
    blocks.extend(columns(model.treatments()));
    Section { id: "model", title: "The model", blocks }
}

#[cfg(feature = "auto")]
fn leaderboard(board: &crate::Leaderboard) -> [Block; 3] {
    let row = |entry: &crate::Entry| {
        vec![
            Cell::word(&entry.name),
            Cell::maybe(entry.loss.map(number)),
            Cell::maybe((entry.weight > 0.0).then(|| percent(entry.weight))),
            Cell::text(shown(&entry.fate.to_string(), 400)),
        ]
    };
    let error = board.standard_error.map_or(String::new(), |it| format!(" ± {}", number(it)));
    [
        Block::Heading("What was tried".into()),
        Block::Paragraph(format!(
            "In training, its {} was estimated at {}{error}, from {}. Each member's is that of the \
             member alone.",
            board.metric_name(),
            number(board.estimate),
            board.method()
        )),
        Block::Table(Table::new(
            ["Member", "Loss", "Weight", "Remark"],
            board.entries.iter().map(row),
        )),
    ]
}

/// Columns that are treated alike share a row. The unusual come first.
fn columns(treatments: Vec<Treatment>) -> Vec<Block> {
    const MOST_NAMED: usize = 100;
    if treatments.is_empty() {
        return Vec::new();
    }
    let mut alike = BTreeMap::<_, Vec<_>>::new();
    for it in &treatments {
        alike.entry((it.used, it.kind.name(), &it.treatment)).or_default().push(&it.name);
    }
    let mut alike = Vec::from_iter(alike);
    alike.sort_by_key(|((used, ..), names)| (*used, names.len()));
    let rows = alike.into_iter().map(|((_, kind, treatment), names)| {
        let more =
            (names.len() > MOST_NAMED).then(|| format!("{} more", count(names.len() - MOST_NAMED)));
        let names = joined(names.into_iter().take(MOST_NAMED).map(|it| name(it)).chain(more));
        vec![Cell::text(names), Cell::word(kind), Cell::phrase(shown(treatment, 400))]
    });
    let mut blocks = Table::folded(&["Columns", "Kind", "Treatment"], rows, 30);
    blocks.insert(0, Block::Heading("What is done to each column".into()));
    blocks
}

pub(super) fn certificate(model: &Model, score: &Score) -> Section {
    let blocks = match model.certificate() {
        None => vec![Block::Paragraph(
            "This model has no certificate. Certifying it as it is fitted would prove a bound on its \
             error for new rows.".into(),
        )],
        Some(certificate) => {
            let facts = certificate.facts().into_iter().map(|(label, value)| (label.into(), value));
            let mut blocks = vec![Block::Paragraph(promise(certificate, score)), Block::Facts(facts.collect())];
            for table in certificate.tables() {
                let headings = Vec::from_iter(table[0].iter().map(String::as_str));
                let rows = table[1..].iter().map(|row| row.iter().cloned().map(Cell::text).collect());
                blocks.extend(Table::folded(&headings, rows, 12));
            }
            if certificate.withheld().is_none() {
                blocks.extend([Block::Heading("It holds if".into()), Block::List(certificate.assumptions())]);
            }
            blocks
        }
    };
    Section { id: "certificate", title: "Certificate", blocks }
}

/// What is proven, and whether these rows speak against it.
pub(super) fn promise(certificate: &Certificate, score: &Score) -> String {
    let (Quality::Classes { coverage, .. } | Quality::Numbers { coverage, .. }) = &score.quality;
    let against = score.contradictions.iter().filter_map(|notice| match *notice {
        Notice::Contradicted { measure, found, .. } => {
            Some(format!("their {measure} is {}", percent(found)))
        }
        _ => None,
    });
    let doubt = match score.contradicts_certificate {
        Some(true) => format!(
            " These rows contradict it: {}. They may not be drawn as its training rows were.",
            joined(against)
        ),
        Some(false) if score.training_share.is_none() => " These rows do not contradict it.".into(),
        _ => String::new(),
    };
    let answers = match (coverage, &score.quality) {
        (None, _) => String::new(),
        (Some(_), Quality::Classes { .. }) => "It also gives each row a set of classes. ".into(),
        (Some(it), _) => {
            format!("It also gives intervals, of mean width {}. ", number(it.mean_size))
        }
    };
    format!("{answers}Its certificate for new rows: {certificate}.{doubt}")
}
