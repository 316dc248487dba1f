//! The running form of one or more trees. Every prediction of theirs is made here.
//!
//! Deep trees [`walk`] the steps that they were fitted to, so there is nothing to prepare. Small ones
//! are made into a [`sieve`]. However a row is sent, its sums are taken in the order of the trees,
//! and are the same to the last bit.

mod engine;
mod parts;
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code, reason = "only plain loops run"))]
mod sieve;
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code, reason = "only plain loops run"))]
mod vectors;
mod walk;

use std::ops::Range;
use std::sync::Arc;

use learnable_core::prelude::*;
use learnable_core::{Row, Storage};

pub(crate) use parts::for_each_part;
use sieve::{Planes, Sieve};
pub use vectors::Vectors;
use walk::{Cells, LANES};

use crate::Structure;
use crate::columns::{Aligned, Columns};
use crate::structure::{Step, Steps};

/// Fewer rows go down the trees one by one.
const FEW_ROWS: usize = 16;
/// The same for a sieve, whose work on a block does not depend on how full that is.
const FEW_SIEVED_ROWS: usize = LANES / 3;
/// Fewer walks than this are not worth a thread.
const WALKS_PER_TASK: usize = 4096;

/// What a tree adds to the outputs, times its weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Casting {
    /// Its leaf's number, to one output. The trees take the outputs in turn.
    Number,
    /// Each class's share of its leaf.
    Shares,
    /// 1, to the heaviest class of its leaf.
    Vote,
}

/// Trees that are asked together. Each output is its start plus what they add, over a total.
///
/// ```
/// # use learnable_core::prelude::*;
/// use learnable_tree::Tree;
/// use learnable_tree::internal::{Casting, Grove, Member};
///
/// let steps = Sample::new(array![[1.0], [2.0], [3.0]], vec![10.0, 10.0, 30.0])?;
/// let tree = Tree::stump().fit(&steps)?;
/// let twice = [(tree.nodes(), 2.0)];
/// let grove = Grove::new(tree.columns(), twice, Casting::Number, vec![1.0]);
/// assert_eq!(grove.outputs(steps.features())?, [21.0, 21.0, 61.0]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Grove {
    columns: Columns,
    trees: Vec<Arc<Steps>>,
    weights: Vec<f64>,
    casting: Casting,
    start: Vec<f64>,
    total: f64,
    sieve: Option<Sieve>,
    is_oblique: bool,
}

/// Work on the rows of a block, whatever their storage.
trait OnRows {
    fn on<R: Cells>(self, rows: &[R], has_gaps: bool);
}

impl Grove {
    /// These `trees`, each with its weight, whose tests read `columns`. `start` has a number for each
    /// output, and so for each class of theirs.
    pub fn new<'a>(
        columns: &Columns,
        trees: impl IntoIterator<Item = (&'a Structure, f64)>,
        casting: Casting,
        start: Vec<f64>,
    ) -> Self {
        let trees = trees.into_iter().map(|(tree, weight)| (tree.steps().clone(), weight));
        let (trees, weights): (Vec<Arc<Steps>>, _) = trees.unzip();
        Self {
            columns: columns.clone(),
            sieve: None,
            is_oblique: trees.iter().any(|tree| tree.is_oblique()),
            trees,
            weights,
            casting,
            start,
            total: 1.0,
        }
    }

    /// One tree, whose outputs are just what it adds.
    pub(crate) fn of_one(tree: &Structure, casting: Casting) -> Self {
        // Only −0 leaves every number as it is.
        let start =
            if casting == Casting::Number { vec![-0.0] } else { vec![0.0; tree.n_outputs()] };
        Self::new(tree.columns(), [(tree, 1.0)], casting, start)
    }

    /// Prepares a sieve, if the trees add numbers and are small and many enough to gain from one.
    #[must_use]
    pub fn sieved(self, vectors: Vectors) -> Self {
        let adds_numbers = self.casting == Casting::Number;
        let sieve = adds_numbers.then(|| Sieve::new(&self.trees, &self.weights, vectors));
        Self { sieve: sieve.flatten(), ..self }
    }

    /// Whether it has one.
    pub fn is_sieved(&self) -> bool {
        self.sieve.is_some()
    }

    /// Divides the outputs by `total`.
    #[must_use]
    pub fn over(self, total: f64) -> Self {
        Self { total, ..self }
    }

    /// The outputs, row by row.
    ///
    /// # Errors
    /// As [`Structure::leaves`].
    pub fn outputs(&self, features: &Features) -> Result<Vec<f64>> {
        self.answers(features, self.start.len(), |outputs, to| to.copy_from_slice(outputs))
    }

    /// The same, as a table.
    pub fn table(&self, features: &Features) -> Result<Array2<f64>> {
        let shape = (features.n_rows(), self.start.len());
        Array2::from_shape_vec(shape, self.outputs(features)?).map_err(Error::other)
    }

    /// The place of each row's first largest output.
    pub fn classes(&self, features: &Features) -> Result<Vec<usize>> {
        self.answers(features, 1, |outputs, class| class[0] = first_largest(outputs))
    }

    /// `width` entries for each row, which `answer` sets from its outputs.
    pub fn answers<T: Clone + Default + Send>(
        &self,
        features: &Features,
        width: usize,
        answer: impl Fn(&[f64], &mut [T]) + Sync,
    ) -> Result<Vec<T>> {
        let rows = self.align(features)?;
        let mut answers = vec![T::default(); rows.n_rows() * width];
        for_each_part(&mut answers, width, self.rows_per_task(), |part, answers| {
            let outputs = self.outputs_of(&rows, part);
            let each = outputs.chunks_exact(self.start.len()).zip(answers.chunks_exact_mut(width));
            each.for_each(|(outputs, to)| answer(outputs, to));
        });
        Ok(answers)
    }

    /// For each row, what those trees add for which `counts` holds, given the tree's place and the row's.
    pub fn sums_where(
        &self,
        features: &Features,
        counts: &(dyn Fn(usize, usize) -> bool + Sync),
    ) -> Result<Array2<f64>> {
        let (rows, width) = (self.align(features)?, self.start.len());
        let mut sums = vec![0.0; rows.n_rows() * width];
        for_each_part(&mut sums, width, LANES, |part, sums| {
            for (place, tree) in self.trees.iter().enumerate() {
                let chosen = Vec::from_iter(part.clone().filter(|&row| counts(place, row)));
                for (row, leaf) in chosen.iter().zip(leaves(tree, &rows, chosen.iter().copied())) {
                    let sums = &mut sums[(row - part.start) * width..][..width];
                    self.cast(place, place % width, tree.all()[leaf as usize], sums);
                }
            }
        });
        Array2::from_shape_vec((rows.n_rows(), width), sums).map_err(Error::other)
    }

    /// Adds what the trees add for `rows` to their `sums`, which are row by row.
    pub fn add(&self, rows: &Aligned, sums: &mut [f64]) {
        for_each_part(sums, self.start.len(), self.rows_per_task(), |part, sums| {
            self.add_part(rows, part, sums);
        });
    }

    fn align(&self, features: &Features) -> Result<Aligned> {
        let rows = self.columns.align(features)?;
        if self.is_oblique {
            rows.require_numbers()?;
        }
        Ok(rows)
    }

    fn rows_per_task(&self) -> usize {
        (WALKS_PER_TASK / self.trees.len().max(1)).max(1).next_multiple_of(LANES)
    }

    fn outputs_of(&self, rows: &Aligned, part: Range<usize>) -> Vec<f64> {
        let mut sums = self.start.repeat(part.len());
        self.add_part(rows, part, &mut sums);
        if self.total != 1.0 {
            sums.iter_mut().for_each(|sum| *sum /= self.total);
        }
        sums
    }

    fn add_part(&self, rows: &Aligned, part: Range<usize>, sums: &mut [f64]) {
        struct Add<'a>(&'a Grove, &'a mut [f64]);
        impl OnRows for Add<'_> {
            fn on<R: Cells>(self, rows: &[R], has_gaps: bool) {
                self.0.add_block(rows, has_gaps, self.1, &mut Planes::default());
            }
        }
        let blocks = sums.chunks_mut(LANES * self.start.len());
        for (first, sums) in part.clone().step_by(LANES).zip(blocks) {
            on_rows(rows, first..part.end.min(first + LANES), Add(self, sums));
        }
    }

    /// There are at most [`LANES`] rows, and at least one.
    fn add_block<R: Cells>(
        &self,
        rows: &[R],
        has_gaps: bool,
        sums: &mut [f64],
        planes: &mut Planes,
    ) {
        // A sparse row would be searched for every column, and not just for those on its paths.
        let sieve = self.sieve.as_ref().filter(|_| !R::IS_SPARSE);
        let each = rows.iter().zip(sums.chunks_exact_mut(self.start.len()));
        match sieve {
            Some(sieve) if rows.len() < FEW_SIEVED_ROWS && sieve.takes_a_row() => {
                each.for_each(|(&row, sums)| sieve.add_row(row, sums, planes));
            }
            Some(sieve) if rows.len() >= FEW_ROWS => sieve.add_block(rows, sums, planes),
            _ if rows.len() < FEW_ROWS.min(self.trees.len()) => {
                each.for_each(|(&row, sums)| self.walk_row(row, has_gaps, sums));
            }
            _ => self.walk_block(rows, has_gaps, sums),
        }
    }

    fn walk_block<R: Cells>(&self, rows: &[R], has_gaps: bool, sums: &mut [f64]) {
        for (place, tree) in self.trees.iter().enumerate() {
            self.cast_all(place, &walk::of_rows(tree, rows, has_gaps)[..rows.len()], sums);
        }
    }

    fn walk_row<R: Cells>(&self, row: R, has_gaps: bool, sums: &mut [f64]) {
        let mut places = (0..).zip((0..sums.len()).cycle());
        for trees in self.trees.chunks(LANES) {
            let leaves = walk::of_trees(trees, row, has_gaps);
            for ((tree, &leaf), (place, turn)) in trees.iter().zip(&leaves).zip(&mut places) {
                self.cast(place, turn, tree.all()[leaf as usize], sums);
            }
        }
    }

    /// Adds the `leaves` of the tree at this `place` to the sums of their rows.
    fn cast_all(&self, place: usize, leaves: &[u32], sums: &mut [f64]) {
        let (tree, weight, width) = (&*self.trees[place], self.weights[place], self.start.len());
        let (rows, turn) = (sums.chunks_exact_mut(width), place % width);
        let leaves = leaves.iter().map(|&leaf| tree.all()[leaf as usize]);
        if self.casting == Casting::Number {
            rows.zip(leaves).for_each(|(sums, leaf)| sums[turn] += weight * tree.value(leaf));
        } else if self.casting == Casting::Vote || tree.is_pure() {
            // The places of all stores are known before the first, so that no load waits for them.
            let mut classes = [0; LANES];
            classes.iter_mut().zip(leaves).for_each(|(class, leaf)| *class = tree.class(leaf));
            rows.zip(classes).for_each(|(sums, class)| sums[class] += weight);
        } else {
            rows.zip(leaves).for_each(|(sums, leaf)| self.cast(place, turn, leaf, sums));
        }
    }

    /// Adds a `leaf` of the tree at this `place`, which has its `turn` at that output.
    #[inline(always)]
    fn cast(&self, place: usize, turn: usize, leaf: Step, sums: &mut [f64]) {
        self.for_each_addend(place, turn, leaf, |output, addend| sums[output] += addend);
    }

    #[inline(always)]
    fn for_each_addend(
        &self,
        place: usize,
        turn: usize,
        leaf: Step,
        mut visit: impl FnMut(usize, f64),
    ) {
        let (tree, weight) = (&self.trees[place], self.weights[place]);
        match self.casting {
            Casting::Number => visit(turn, weight * tree.value(leaf)),
            Casting::Shares => tree.for_each_share(leaf, |class, it| visit(class, weight * it)),
            Casting::Vote => visit(tree.class(leaf), weight),
        }
    }
}

/// What `answer` makes of the index of the leaf of `tree` that each row reaches.
pub(crate) fn map_leaves<T: Clone + Default + Send>(
    tree: &Steps,
    rows: &Aligned,
    answer: impl Fn(usize) -> T + Sync,
) -> Vec<T> {
    let mut answers = vec![T::default(); rows.n_rows()];
    for_each_part(&mut answers, 1, WALKS_PER_TASK, |part, answers| {
        for (first, answers) in part.step_by(LANES).zip(answers.chunks_mut(LANES)) {
            let leaves = leaves(tree, rows, first..first + answers.len());
            answers.iter_mut().zip(leaves).for_each(|(to, leaf)| *to = answer(leaf as usize));
        }
    });
    answers
}

/// The leaf of `tree` that each of the `chosen` rows reaches, which are at most [`LANES`].
fn leaves(tree: &Steps, rows: &Aligned, chosen: impl Iterator<Item = usize>) -> [u32; LANES] {
    struct Find<'a>(&'a Steps, &'a mut [u32; LANES]);
    impl OnRows for Find<'_> {
        fn on<R: Cells>(self, rows: &[R], has_gaps: bool) {
            *self.1 = walk::of_rows(self.0, rows, has_gaps);
        }
    }
    let mut leaves = [0; LANES];
    on_rows(rows, chosen, Find(tree, &mut leaves));
    leaves
}

/// Tells the storage apart once, and not at every step.
fn on_rows(rows: &Aligned, chosen: impl Iterator<Item = usize>, work: impl OnRows) {
    let (chosen, has_gaps) = (chosen.map(|row| rows.row(row)), rows.may_have_gaps());
    match rows.storage() {
        Storage::F64 => {
            let wide = chosen.map(|row| if let Row::F64(cells) = row { cells } else { &[][..] });
            work.on(&Vec::from_iter(wide), has_gaps);
        }
        Storage::F32 => {
            let narrow = chosen.map(|row| if let Row::F32(cells) = row { cells } else { &[][..] });
            work.on(&Vec::from_iter(narrow), has_gaps);
        }
        _ => work.on(&Vec::from_iter(chosen), has_gaps),
    }
}

/// The place of the first largest of `numbers`.
#[inline]
pub fn first_largest(numbers: &[f64]) -> usize {
    let better = |best: (usize, f64), (at, &it): (usize, &f64)| {
        if it > best.1 { (at, it) } else { best }
    };
    numbers.iter().enumerate().fold((0, f64::NEG_INFINITY), better).0
}
