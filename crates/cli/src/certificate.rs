//! How a certificate is printed.

use anyhow::Result;
use learnable_certify::{Certificate, ClassBound, Method, Required};
use serde_json::{Value, json};

use crate::output;
use crate::score::MOST_SHOWN;

/// What does not apply is left out, and so is a bound that is withheld.
pub(crate) fn json(certificate: &Certificate) -> Value {
    let (table, backtest, withheld) =
        (certificate.table(), certificate.backtest(), certificate.withheld());
    let class = |it: &ClassBound| match certificate.method() {
        Method::Conformal => json!({ "name": it.name, "rows": it.rows, "coverage": it.recall }),
        _ => {
            json!({ "name": it.name, "rows": it.rows, "recall": it.recall, "precision": it.precision })
        }
    };
    let required = |it: &Required| {
        let level = withheld.is_none().then_some(it.level);
        filled([
            json!({ it.rate.name(): level, "threshold": it.threshold, "class": it.class, "answered": it.answered }),
        ])
    };
    let headline = json!({
        "method": certificate.method(),
        "withheld": withheld,
        "bound": withheld.is_none().then(|| certificate.bound()),
        "of": certificate.of(),
        "group": certificate.group(),
        "period": certificate.period(),
        "delta": certificate.delta(),
        "vacuous": certificate.is_vacuous(),
        "required": certificate.required().map(required),
        "beats_constant": table.beats_constant,
        "auc": table.auc,
        "per_class": Vec::from_iter(table.per_class.iter().map(class)),
        "segments": table.segments,
        "readings": certificate.readings(),
        "backtest": backtest.map(|it| it.later),
        "backtest_earlier": backtest.map(|it| it.earlier),
        "backtest_of": backtest.map(|it| &it.rate),
    });
    let mut evidence = json!(certificate.evidence());
    evidence
        .as_object_mut()
        .into_iter()
        .for_each(|counts| counts.retain(|_, count| *count != false));
    filled([
        headline,
        evidence,
        json!({ "statement": certificate.to_string(), "assumptions": certificate.assumptions() }),
    ])
}

/// The fields of all `objects` that are neither null nor an empty list.
fn filled<const N: usize>(objects: [Value; N]) -> Value {
    let fields = objects.iter().filter_map(Value::as_object).flatten();
    fields
        .filter(|(_, it)| !it.is_null() && **it != json!([]))
        .map(|(name, it)| (name.clone(), it.clone()))
        .collect()
}

pub(crate) fn print(certificate: &Certificate) -> Result<()> {
    output::line("")?;
    output::pairs(
        [("certificate", certificate.to_string())].into_iter().chain(certificate.facts()),
    )?;
    for mut table in certificate.tables() {
        let more = table.split_off(table.len().min(1 + 2 * MOST_SHOWN)).len();
        table.iter_mut().flatten().for_each(|cell| *cell = output::shortened(cell));
        output::line("")?;
        output::table(&table)?;
        if more > 0 {
            output::line(format_args!("and {more} more; see --json"))?;
        }
    }
    for (place, sentence) in certificate.assumptions().iter().enumerate() {
        output::line(format_args!(
            "{}- {sentence}",
            if place == 0 { "\nIt holds if:\n" } else { "" }
        ))?;
    }
    Ok(())
}
