//! The option `--set`.

use anyhow::{Context, Result};
use learnable_core::setting::{self, Settings};

/// Applies each `NAME=VALUE` to `settings`, which errors call `owner`.
pub(crate) fn apply<S: Settings>(owner: &str, mut settings: S, changes: &[String]) -> Result<S> {
    for change in changes {
        let malformed = || format!("--set takes NAME=VALUE, such as c=10, but got `{change}`");
        let (name, value) = change.split_once('=').with_context(malformed)?;
        setting::change(&mut settings, Some(owner), name, &value.into())?;
    }
    Ok(settings)
}
