//! What a tree knows beyond its [`Steps`], in a few bytes a node.
//!
//! It is a run of numbers of seven bits to a byte. As in a file, the figures of inner nodes are
//! corrections to what follows from their children.

use super::steps::{Question, Steps};
use super::stored::figures::{Figure, climb, corrected, correction};
use super::{Split, Summary, Unfolded};

/// Writes all that [`unfold`] needs beside the steps.
pub(super) fn fold(mut tree: Unfolded) -> Vec<u8> {
    let mut to = Writer(Vec::with_capacity(16 * tree.forks.len()));
    for node in tree.nodes() {
        to.number(node.n_rows() as u64);
        let Some(test) = node.split() else { continue };
        if let Split::Threshold { threshold, slack, .. } = *test {
            to.figure(None, slack);
            to.figure(Some(threshold + slack - slack), threshold);
        }
        to.number(node.outputs().len() as u64);
        if tree.n_outputs > 1 {
            node.outputs().iter().for_each(|&(class, _)| to.number(class.into()));
        }
    }
    climb(&mut tree, |figure, guess, &mut number| {
        if !is_in_steps(figure, guess) {
            to.figure(guess, number);
        }
        Some(())
    });
    to.0
}

/// Puts the nodes into `tree`, which has none.
pub(super) fn unfold(steps: &Steps, folded: &[u8], mut tree: Unfolded) -> Unfolded {
    let (mut from, mut rows, mut outputs) = (Reader(folded), Vec::new(), Vec::new());
    tree.reserve(steps.all().len());
    for (node, &step) in steps.all().iter().enumerate() {
        rows.push(from.number() as u32);
        let (column, missing_left) = (step.column() as u32, step.missing_left());
        let test = steps.question(step).map(|question| match question {
            Question::AtMost(most) => {
                let slack = from.figure(None);
                let threshold = from.figure(Some(most - slack));
                Split::Threshold { column, threshold, slack, missing_left }
            }
            Question::Among(listed) => {
                Split::Levels { column, levels: listed.to_vec().into(), missing_left }
            }
            Question::Below(weights, threshold) => {
                Split::Hyperplane { weights: weights.into(), threshold }
            }
        });
        if test.is_some() {
            for _ in 0..from.number() {
                outputs.push((if tree.n_outputs > 1 { from.number() as u32 } else { 0 }, 0.0));
            }
        } else {
            steps.for_each_share(step, |class, share| outputs.push((class as u32, share)));
        }
        tree.push(Summary::default(), outputs.drain(..));
        if let Some(test) = test {
            tree.fork(node, test, step.left());
        }
    }
    climb(&mut tree, |figure, guess, number| {
        if !is_in_steps(figure, guess) {
            *number = from.figure(guess);
        }
        Some(())
    });
    tree.summaries.iter_mut().zip(rows).for_each(|(summary, rows)| summary.rows = rows);
    tree
}

/// The values of leaves are.
fn is_in_steps(figure: Figure, guess: Option<f64>) -> bool {
    matches!((figure, guess), (Figure::Value, None))
}

struct Writer(Vec<u8>);

impl Writer {
    #[inline]
    fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
    }

    #[inline]
    fn figure(&mut self, guess: Option<f64>, figure: f64) {
        let code = guess.map(|guess| correction(guess, figure));
        code.into_iter().for_each(|code| self.number(code));
        if let None | Some(0) = code {
            // Counts and powers of two end in zeros.
            self.number(figure.to_bits().swap_bytes());
        }
    }
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    #[inline]
    fn number(&mut self) -> u64 {
        let (mut number, mut shift) = (0, 0);
        while let Some(&byte) = self.0.split_off_first() {
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                break;
            }
            shift += 7;
        }
        number
    }

    #[inline]
    fn figure(&mut self, guess: Option<f64>) -> f64 {
        let guessed = guess.and_then(|guess| corrected(guess, self.number()));
        guessed.unwrap_or_else(|| f64::from_bits(self.number().swap_bytes()))
    }
}
