//! What a tree knows beyond its [`Steps`], in a few bytes a node.
//!
//! It is a run of numbers, each of which starts with a 0 bit for each further byte that it has, and then
//! a 1. As in a file, the figures of inner nodes are corrections to what follows from their children.

use std::sync::Arc;

use super::steps::{Question, Steps};
use super::stored::figures::{Figure, climb, corrected, correction};
use super::{Split, Summary, Unfolded};

/// The bytes of a number that has more than 56 bits: 0, and then all 64.
const LONGEST: usize = 9;

/// Writes all that [`unfold`] needs beside the steps.
pub(super) fn fold(mut tree: Unfolded) -> Arc<[u8]> {
    // At worst a count takes 5 bytes, and a figure 10. A node has two of each, a fork two more figures,
    // and each output one of each.
    let mut bytes = vec![0; 40 * tree.forks.len() + 15 * tree.outputs.len() + 8];
    let mut to = Writer { bytes: &mut bytes, count: 0 };
    for node in tree.nodes() {
        to.number(node.n_rows() as u64);
        let Some(test) = node.split() else { continue };
        if let Split::Threshold { threshold, slack, .. } = *test {
            to.figure(None, slack);
            to.figure(Some(threshold + slack - slack), threshold);
        }
        to.number(node.outputs().len() as u64);
        if tree.n_outputs > 1 {
            for &(class, _) in node.outputs() {
                to.number(class.into());
            }
        }
    }
    climb(
        &mut tree,
        #[inline(always)]
        |figure, guess, &mut number| {
            if !is_in_steps(figure, guess) {
                to.figure(guess, number);
            }
            Some(())
        },
    );
    // The last number too is read as eight bytes.
    to.bytes[..to.count + 8].into()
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

struct Writer<'a> {
    bytes: &'a mut [u8],
    count: usize,
}

impl Writer<'_> {
    #[inline(always)]
    fn number(&mut self, number: u64) {
        if number < 1 << 7 {
            self.bytes[self.count] = (number << 1 | 1) as u8;
            self.count += 1;
            return;
        }
        if number >> 56 != 0 {
            self.bytes[self.count] = 0;
            self.bytes[self.count + 1..][..8].copy_from_slice(&number.to_le_bytes());
            self.count += LONGEST;
            return;
        }
        let further = number.ilog2() / 7;
        let word = (number << 1 | 1) << further;
        self.bytes[self.count..][..8].copy_from_slice(&word.to_le_bytes());
        self.count += 1 + further as usize;
    }

    #[inline(always)]
    fn figure(&mut self, guess: Option<f64>, figure: f64) {
        let code = guess.map(|guess| correction(guess, figure));
        if let Some(code) = code {
            self.number(code);
        }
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
        let word =
            |at: usize| u64::from_le_bytes(*self.0[at..].first_chunk().expect("it was written"));
        let (number, count) = match self.0[0].trailing_zeros() + 1 {
            count @ ..=8 => (word(0) >> count & ((1 << (7 * count)) - 1), count as usize),
            _ => (word(1), LONGEST),
        };
        self.0 = &self.0[count..];
        number
    }

    #[inline]
    fn figure(&mut self, guess: Option<f64>) -> f64 {
        let guessed = guess.and_then(|guess| corrected(guess, self.number()));
        guessed.unwrap_or_else(|| f64::from_bits(self.number().swap_bytes()))
    }
}
