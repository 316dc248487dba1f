//! The option `--set`.

use anyhow::{Context, Result};

/// Applies each `NAME=VALUE` to `settings` by `set`.
pub(crate) fn apply<S>(
    settings: S,
    changes: &[String],
    set: impl Fn(S, &str, &str) -> learnable_core::Result<S>,
) -> Result<S> {
    changes.iter().try_fold(settings, |settings, change| {
        let malformed = || format!("--set takes NAME=VALUE, such as c=10, but got `{change}`");
        let (name, value) = change.split_once('=').with_context(malformed)?;
        Ok(set(settings, name, value)?)
    })
}
