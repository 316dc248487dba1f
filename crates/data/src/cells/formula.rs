//! Labels that a spreadsheet would run.

/// `-1` and `+` are no formulas.
fn is_formula(text: &str) -> bool {
    text.trim_start().starts_with(['=', '+', '-', '@'])
        && text.len() > 1
        && !text.parse().is_ok_and(f64::is_finite)
}

/// `text` as a cell that a spreadsheet will not run: `+ve` becomes `'+ve`. As one of some
/// [`Targets`](crate::Targets), that is read as `+ve` again.
pub fn guarded(text: &str) -> String {
    if is_formula(text) { format!("'{text}") } else { text.into() }
}

/// The label that a [`guarded`] cell stands for.
pub(crate) fn unguarded(cell: String) -> String {
    match cell.strip_prefix('\'') {
        Some(label) if is_formula(label) => label.into(),
        _ => cell,
    }
}
