//! A certificate as JSON, for programs to read.

use serde_json::{Value, json};

use crate::{Certificate, ClassBound, Method, Required};

impl Certificate {
    /// What the command prints of it with `--json`. What does not apply is left out, and so is a bound
    /// that is withheld.
    pub fn to_json(&self) -> Value {
        let (table, backtest, withheld) = (self.table(), self.backtest(), self.withheld());
        let class = |it: &ClassBound| match self.method() {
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
            "method": self.method(),
            "withheld": withheld,
            "bound": withheld.is_none().then(|| self.bound()),
            "of": self.of(),
            "group": self.group(),
            "period": self.period(),
            "delta": self.delta(),
            "vacuous": self.is_vacuous(),
            "required": self.required().map(required),
            "beats_constant": table.beats_constant,
            "auc": table.auc,
            "per_class": Vec::from_iter(table.per_class.iter().map(class)),
            "segments": table.segments,
            "readings": self.readings(),
            "backtest": backtest.map(|it| it.later),
            "backtest_earlier": backtest.map(|it| it.earlier),
            "backtest_of": backtest.map(|it| &it.rate),
        });
        let mut evidence = json!(self.evidence());
        evidence
            .as_object_mut()
            .into_iter()
            .for_each(|counts| counts.retain(|_, count| *count != false));
        filled([
            headline,
            evidence,
            json!({ "statement": self.to_string(), "assumptions": self.assumptions() }),
        ])
    }
}

/// The fields of all `objects` that are neither null nor an empty list.
fn filled<const N: usize>(objects: [Value; N]) -> Value {
    let fields = objects.iter().filter_map(Value::as_object).flatten();
    fields
        .filter(|(_, it)| !it.is_null() && **it != json!([]))
        .map(|(name, it)| (name.clone(), it.clone()))
        .collect()
}
