//! What the methods ask of their settings and of stored models.

use learnable_core::prelude::*;
use learnable_core::{Summary, setting};

/// Accepts a number of axes that `count` points, which are `what`, can span.
pub(crate) fn spannable(n_components: usize, count: usize, what: &str) -> Result<usize> {
    if setting::at_least("n_components", n_components, 1)? < count {
        return Ok(n_components);
    }
    Err(Error::setting(
        "n_components",
        n_components,
        format!("below the number of {what}, {count}"),
    ))
}

/// For a stored model, whose parts must belong together.
pub(crate) fn intact<P>(parts: P, fit_together: impl FnOnce(&P) -> bool) -> Result<P> {
    if fit_together(&parts) { Ok(parts) } else { Err(Error::damaged("its parts do not match")) }
}

/// What too many pieces do to an embedding by eigenvectors.
pub(crate) const SPENT_AXES: &str = "so the first axes only tell them apart";

/// `summary` warning, with its `effect`, of a neighbour graph in more than `most` pieces.
pub(crate) fn with_pieces(summary: Summary, pieces: usize, most: usize, effect: &str) -> Summary {
    let warning = (pieces > most).then(|| {
        format!("the neighbour graph has {pieces} components, {effect}; raise `n_neighbors`")
    });
    summary.count("connected_components", pieces).warning_of(warning)
}
