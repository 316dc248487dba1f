//! How a certificate is printed.

use anyhow::Result;
use learnable_certify::{Certificate, Method};
use serde::Serialize;
use serde_json::{Value, json};

use crate::output::{self, rounded};

#[derive(Serialize)]
pub(crate) struct Json {
    method: Method,
    bound: f64,
    delta: f64,
    vacuous: bool,
    #[serde(flatten)]
    evidence: Value,
    statement: String,
    assumptions: Vec<String>,
}

impl Json {
    pub(crate) fn of(certificate: &Certificate) -> Self {
        // Counts that the method has no use for are left out.
        let mut evidence = json!(certificate.evidence());
        if let Value::Object(counts) = &mut evidence {
            counts.retain(|_, count| !matches!(count, Value::Null | Value::Bool(false)));
        }
        Self {
            method: certificate.method(),
            bound: certificate.bound(),
            delta: certificate.delta(),
            vacuous: certificate.is_vacuous(),
            evidence,
            statement: certificate.to_string(),
            assumptions: certificate.assumptions(),
        }
    }
}

pub(crate) fn print(certificate: &Certificate) -> Result<()> {
    let evidence = certificate.evidence();
    let counts = [
        ("rows trained on", evidence.training_rows),
        ("rows scored", Some(evidence.scored_rows)),
        ("groups scored", evidence.groups),
        ("mistakes", evidence.mistakes),
        ("candidates", evidence.candidates),
        ("rows depended on", evidence.chosen_rows),
        ("unlabelled rows", evidence.unlabelled_rows),
        ("disagreements", evidence.disagreements),
    ];
    let mut lines = vec![
        ("certificate", certificate.to_string()),
        ("method", certificate.method().name().into()),
    ];
    lines.extend(counts.into_iter().filter_map(|(name, count)| Some((name, count?.to_string()))));
    lines.extend(evidence.alpha.map(|alpha| ("mean miss rate", rounded(alpha))));
    output::line("")?;
    output::pairs(lines)?;
    output::line("\nIt holds if:")?;
    certificate
        .assumptions()
        .iter()
        .try_for_each(|sentence| output::line(format_args!("- {sentence}")))
}
