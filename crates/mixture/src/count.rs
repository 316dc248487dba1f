//! The `n_clusters` setting.

use std::ops::RangeInclusive;

use learnable_core::prelude::*;
use learnable_core::setting::SettingType;
use serde::{Deserialize, Serialize};

/// How many clusters to find. A setter also takes a plain number, and the serde form is `"auto"` or
/// the number.
///
/// ```
/// # use learnable_core::prelude::*;
/// use learnable_mixture::{ClusterCount, KMeans};
///
/// let rows = Features::new(array![[0.0], [1.0], [10.0], [11.0], [20.0], [21.0]])?;
/// assert_eq!(KMeans::new().n_clusters(ClusterCount::Auto).fit(&rows)?.n_classes(), 3);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, SettingType)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ClusterCount {
    /// The number that suits the rows best, up to [`MOST_TRIED`](Self::MOST_TRIED). Each method says
    /// how it judges that.
    Auto,
    /// This many.
    #[serde(untagged)]
    Exactly(usize),
}

impl ClusterCount {
    /// The most clusters that [`Auto`](Self::Auto) finds.
    pub const MOST_TRIED: usize = 20;

    /// The number, unless it is left to the method.
    pub fn given(self) -> Option<usize> {
        if let Self::Exactly(count) = self { Some(count) } else { None }
    }
}

impl From<usize> for ClusterCount {
    fn from(count: usize) -> Self {
        Self::Exactly(count)
    }
}

/// The search ends once this many counts in a row have done worse than the best.
const PATIENCE: usize = 8;

/// The model of the greatest merit that `fit` gives for one of `counts`. Ties go to the fewest.
///
/// A count that the rows cannot bear, being too few or too alike, ends the search.
pub(crate) fn best_count<M>(
    counts: RangeInclusive<usize>,
    context: &Context,
    fit: impl Fn(usize, &Context) -> Result<(M, f64)>,
) -> Result<M> {
    let (first, last) = counts.into_inner();
    let (mut best, mut best_count) = (fit(first, &context.child(first))?, first);
    for count in first + 1..=last {
        if count > best_count + PATIENCE {
            break;
        }
        context.report("clusters", count - 1, None)?;
        match fit(count, &context.child(count)) {
            Ok(found) if found.1 > best.1 => (best, best_count) = (found, count),
            Ok(_) => {}
            Err(Error::Setting { .. } | Error::Numerical(_)) => break,
            Err(other) => return Err(other),
        }
    }
    Ok(best.0)
}
