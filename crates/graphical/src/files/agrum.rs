//! UAI files as aGrUM and pyAgrum write them, whose tables are in another order than the format's.
//!
//! They are known by their comments. Each function takes the text that follows some token.

/// After the number of variables, only aGrUM's Markov files say this.
pub(super) fn counts_nodes(rest: &str) -> bool {
    rest.trim_start().starts_with("# nbr Nodes")
}

/// After each scope of a Bayesian file, aGrUM names the child, always three spaces away.
pub(super) fn names_child(rest: &str) -> bool {
    rest.starts_with("   # ")
}

/// After a table's size, aGrUM starts a new line and indents it by two spaces.
pub(super) fn indents_table(rest: &str) -> bool {
    let next_line = rest.trim_start_matches([' ', '\t']).strip_prefix("\n  ");
    next_line.is_some_and(|row| !row.starts_with(' '))
}

/// In a Markov file the scope is in no order, and a comment such as `# {2, 0}` after the table's size
/// lists its variables from the fastest. Gives them from the slowest, if they are those of `scope`.
pub(super) fn table_order(rest: &str, scope: &[usize]) -> Option<Vec<usize>> {
    let (listed, _) = rest.trim_start().strip_prefix("# {")?.split_once('}')?;
    let order: Vec<_> =
        listed.rsplit(',').map(|it| it.trim().parse().ok()).collect::<Option<_>>()?;
    let [mut found, mut wanted] = [order.clone(), scope.to_vec()];
    found.sort_unstable();
    wanted.sort_unstable();
    (found == wanted).then_some(order)
}
