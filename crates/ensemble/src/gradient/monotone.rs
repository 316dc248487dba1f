//! Constraints on the direction in which a prediction moves with a column.

use learnable_core::prelude::*;
use learnable_core::setting::{Kind, SettingType, Value};
use learnable_core::{Column, quoted, spelling};
use learnable_tree::internal::Slope;
use serde::{Deserialize, Serialize};

const SETTING: &str = "monotonic_cst";

/// The columns that a prediction must rise with (1) or fall with (−1), all others staying the same.
///
/// ```
/// use learnable_ensemble::GradientBoosting;
///
/// let by_name = GradientBoosting::new().monotonic_cst([("income", 1), ("debt", -1)]);
/// let by_position = GradientBoosting::new().monotonic_cst(vec![1, 0, -1]);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Monotone(Vec<(Option<String>, i8)>);

impl From<Vec<i8>> for Monotone {
    fn from(signs: Vec<i8>) -> Self {
        Self(signs.into_iter().map(|sign| (None, sign)).collect())
    }
}

impl<const N: usize> From<[(&str, i8); N]> for Monotone {
    fn from(named: [(&str, i8); N]) -> Self {
        Self(named.into_iter().map(|(name, sign)| (Some(name.into()), sign)).collect())
    }
}

impl SettingType for Monotone {
    fn kind() -> Kind {
        let by_name = Kind::Json("columns' names with 1 or -1");
        Kind::one_of([Kind::None, by_name, Kind::List(Kind::Number.into())])
    }

    fn to_value(&self) -> Value {
        let named =
            |(name, sign): &(Option<String>, i8)| Some(format!("\"{}\":{sign}", name.as_ref()?));
        match self.0.iter().map(named).collect::<Option<Vec<_>>>() {
            _ if self.0.is_empty() => Value::None,
            Some(named) => Value::Text(format!("{{{}}}", named.join(","))),
            None => Value::List(self.0.iter().map(|it| Value::Number(it.1.into())).collect()),
        }
    }

    fn from_value(value: &Value) -> Option<Self> {
        let sign = |number: f64| [-1, 0, 1].into_iter().find(|&sign| f64::from(sign) == number);
        let entries: Option<_> = match value {
            Value::None => Some(Vec::new()),
            Value::List(items) => {
                items.iter().map(|item| Some((None, sign(f64::from_value(item)?)?))).collect()
            }
            // A shell takes the quotes away, so they are not needed.
            Value::Text(text) => {
                let entry = |entry: &str| {
                    let (name, number) = entry.rsplit_once(':')?;
                    let name = name.trim().trim_matches(['"', '\'']);
                    Some((Some(name.into()), sign(number.trim().parse().ok()?)?))
                };
                let inside = text.strip_prefix('{')?.strip_suffix('}')?.trim();
                inside.split_terminator(',').map(entry).collect()
            }
            _ => None,
        };
        entries.map(Self)
    }
}

impl Monotone {
    /// One for each column of `features`, or none if all are free.
    pub(super) fn slopes(&self, features: &Features, n_outputs: usize) -> Result<Vec<Slope>> {
        let refusal = |expected: String| Error::setting(SETTING, self.to_value(), expected);
        let width = features.n_features();
        if self.0.is_empty() {
            return Ok(Vec::new());
        } else if n_outputs > 1 {
            return Err(refusal("left out for three or more classes".into()));
        } else if self.0.iter().any(|it| it.0.is_none()) && self.0.len() != width {
            return Err(refusal(format!("as long as there are columns, {width}, or name them")));
        }
        let columns = features.schema().map_or(&[][..], |schema| schema.columns());
        let mut slopes = vec![Slope::Free; width];
        for (position, (name, sign)) in self.0.iter().enumerate() {
            let at = name.as_ref().map_or(Ok(position), |name| find(name, columns))?;
            slopes[at] = match (sign, columns.get(at).filter(|it| it.levels().is_some())) {
                (0, _) => Slope::Free,
                (_, Some(column)) => {
                    return Err(refusal(format!(
                        "for numbers, and {} has levels",
                        quoted(column.name())
                    )));
                }
                (1, _) => Slope::Rising,
                (-1, _) => Slope::Falling,
                _ => return Err(refusal("1, 0 or -1 for each column".into())),
            };
        }
        Ok(slopes)
    }
}

/// A setting that was typed has lost its capitals.
fn find(name: &str, columns: &[Column]) -> Result<usize> {
    let names = Vec::from_iter(columns.iter().map(Column::name));
    let alike = (0..names.len()).filter(|&at| names[at].to_lowercase() == name.to_lowercase());
    let problem = match Vec::from_iter(alike)[..] {
        [only] => return Ok(only),
        _ if names.is_empty() => "these columns have no names; give a list of 1, 0 or -1",
        [] => {
            let unknown = |error| Error::data(format!("in `{SETTING}`, {error}"));
            return spelling::find_name("column", name, &names).map_err(unknown);
        }
        _ => "several columns differ from it only by capitals; rename one",
    };
    Err(Error::data(format!("`{SETTING}` names {}, but {problem}", quoted(name))))
}
