//! How a certificate is printed.

use anyhow::Result;
use learnable_certify::{Certificate, Method};
use serde::Serialize;
use serde_json::{Value, json};

use crate::output;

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
    output::line("")?;
    output::pairs(
        [("certificate", certificate.to_string())].into_iter().chain(certificate.facts()),
    )?;
    output::line("\nIt holds if:")?;
    certificate
        .assumptions()
        .iter()
        .try_for_each(|sentence| output::line(format_args!("- {sentence}")))
}
