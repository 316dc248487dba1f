//! The figures of inner nodes, as they follow from those of their children.
//!
//! If the children have the shares a and b of the weight and the outputs l and r, their parent has
//! the outputs a·l + b·r. Its variance, or its Gini impurity, is the same mean of theirs plus
//! a·b·‖l − r‖². Only rounding error is left, so a file keeps how many doubles lie between that
//! guess and the figure: one byte as a rule, in place of eight, and nothing is lost.
//!
//! The guesses are part of the format, down to the order of their operations. They use only
//! `+ − × ÷`, which every machine rounds alike.

use crate::structure::Unfolded;

/// A longer correction would take more room than the figure.
const MOST_CORRECTION: u64 = 1 << 49;

#[derive(Clone, Copy)]
pub(crate) enum Figure {
    Weight,
    Impurity,
    Value,
}

/// Lets `settle` read or set every figure of `tree`, from the last node to the root, until it gives
/// `None`. For an inner node it gets a guess too, and the node gets the rows of its children.
#[inline(always)]
pub(crate) fn climb(
    tree: &mut Unfolded,
    mut settle: impl FnMut(Figure, Option<f64>, &mut f64) -> Option<()>,
) -> Option<()> {
    let Unfolded { forks, summaries, outputs, output_starts, n_outputs, .. } = tree;
    let span = |node: usize| output_starts[node]..output_starts[node + 1];
    let mut of_children = vec![[0.0; 2]; *n_outputs];
    for (node, fork) in forks.iter().enumerate().rev() {
        let Some(fork) = fork else {
            for (_, value) in &mut outputs[span(node)] {
                settle(Figure::Value, None, value)?;
            }
            settle(Figure::Weight, None, &mut summaries[node].weight)?;
            settle(Figure::Impurity, None, &mut summaries[node].impurity)?;
            continue;
        };
        let children = [fork.left as usize, fork.left as usize + 1];
        for (side, child) in children.into_iter().enumerate() {
            for &(class, value) in &outputs[span(child)] {
                of_children[class as usize][side] = value;
            }
        }
        let (left, right) = (summaries[children[0]], summaries[children[1]]);
        let weight = left.weight + right.weight;
        let (a, b, mut distance) = (left.weight / weight, right.weight / weight, 0.0);
        for (class, value) in &mut outputs[span(node)] {
            let [l, r] = std::mem::take(&mut of_children[*class as usize]);
            distance += (l - r) * (l - r);
            settle(Figure::Value, Some(a * l + b * r), value)?;
        }
        let (own, within) = (&mut summaries[node], a * left.impurity + b * right.impurity);
        own.rows = left.rows.saturating_add(right.rows);
        settle(Figure::Weight, Some(weight), &mut own.weight)?;
        settle(Figure::Impurity, Some(within + a * b * distance), &mut own.impurity)?;
    }
    Some(())
}

/// 1, 2, 3, 4, … if the bits of `figure` exceed those of `guess` by 0, −1, 1, −2, …, and 0 if the
/// guess is of no use, as it is for an entropy.
pub(crate) fn correction(guess: f64, figure: f64) -> u64 {
    let steps = figure.to_bits().wrapping_sub(guess.to_bits()).cast_signed();
    let folded = (steps << 1 ^ steps >> 63).cast_unsigned();
    // Machines differ in the bits of a NaN.
    if guess.is_finite() && folded < MOST_CORRECTION { folded + 1 } else { 0 }
}

/// The figure that had this [`correction`], unless that is 0.
#[inline]
pub(crate) fn corrected(guess: f64, correction: u64) -> Option<f64> {
    let folded = correction.checked_sub(1)?;
    let steps = folded >> 1 ^ (folded & 1).wrapping_neg();
    Some(f64::from_bits(guess.to_bits().wrapping_add(steps)))
}
