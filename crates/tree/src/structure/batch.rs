//! Many rows on their way down a tree.
//!
//! One row's walk is a chain of loads and of branches that cannot be predicted. So all rows take
//! one step at a time, without a branch, and the processor overlaps their steps.

use std::ops::Range;

use learnable_core::Row;
use rayon::prelude::*;

use super::{Node, Split, Structure};
use crate::columns::Aligned;

/// Hands `work` up to `rows_per_task` rows at a time, with their part of `table`, which has `width`
/// entries for each row.
///
/// One task is done on this thread, so that a few rows never wait for a busy pool, or start one.
pub fn for_each_part<T: Send>(
    table: &mut [T],
    width: usize,
    rows_per_task: usize,
    work: impl Fn(Range<usize>, &mut [T]) + Sync,
) {
    let run = |(task, part): (usize, &mut [T])| {
        let first = task * rows_per_task;
        work(first..first + part.len() / width, part);
    };
    if table.len() <= rows_per_task * width {
        run((0, table));
    } else {
        table.par_chunks_mut(rows_per_task * width).enumerate().for_each(run);
    }
}

/// A threshold test in 16 bytes. A leaf sends every row to itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Step {
    threshold: f64,
    /// Twice the column, plus 1 if missing cells go right.
    column_and_side: u32,
    left: u32,
}

impl Step {
    /// One for each node, unless some test is not a threshold.
    pub(super) fn of_all(tree: &Structure) -> Option<Box<[Self]>> {
        let mut steps = Vec::with_capacity(tree.nodes().len());
        for node in tree.nodes() {
            steps.push(Self::of(node)?);
        }
        Some(steps.into())
    }

    #[inline]
    fn of(node: Node<'_>) -> Option<Self> {
        match node.split().zip(node.children()) {
            None => {
                Some(Self { threshold: f64::INFINITY, column_and_side: 0, left: node.index as u32 })
            }
            Some((&Split::Threshold { column, threshold, slack, missing_left }, (left, _))) => {
                let column_and_side = column.checked_mul(2)? + u32::from(!missing_left);
                Some(Self {
                    threshold: threshold + slack,
                    column_and_side,
                    left: left.index as u32,
                })
            }
            Some(_) => None,
        }
    }

    #[inline(always)]
    fn next(self, cell: impl Fn(usize) -> f64) -> u32 {
        let value = cell(self.column_and_side as usize / 2);
        let is_missing_right = u32::from(value.is_nan()) & self.column_and_side;
        self.left + (u32::from(value > self.threshold) | is_missing_right)
    }
}

/// Rows that go down trees together, which is several times as fast as one by one.
///
/// ```
/// # use learnable_core::prelude::*;
/// use learnable_tree::internal::{Batch, Member};
/// use learnable_tree::{Node, Tree};
///
/// let steps = Sample::new(array![[1.0], [2.0], [3.0]], vec![10.0, 10.0, 30.0])?;
/// let tree = Tree::stump().fit(&steps)?;
/// let rows = tree.columns().align(steps.features())?;
/// let mut batch = Batch::new(&rows, 1..3);
/// let values: Vec<_> = batch.leaves(tree.structure()).map(Node::value).collect();
/// assert_eq!(values, [10.0, 30.0]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Batch<'a> {
    cells: Cells<'a>,
    /// The node that each row has reached.
    nodes: Vec<u32>,
    /// The rows that may not be at a leaf yet.
    moving: Vec<u32>,
}

/// The storage is told apart once, and not at every step.
#[derive(Clone, Debug)]
enum Cells<'a> {
    F64(Vec<&'a [f64]>),
    F32(Vec<&'a [f32]>),
    Any(Vec<Row<'a>>),
}

impl<'a> Batch<'a> {
    /// A good number of rows: they and a tree stay in cache together.
    pub const ROWS: usize = 1024;

    /// Those of `rows` in `range`. They must be aligned with the trees' columns.
    ///
    /// # Panics
    /// If a row does not exist, as indexing does.
    pub fn new(rows: &'a Aligned, range: Range<usize>) -> Self {
        let rows: Vec<_> = range.map(|index| rows.row(index)).collect();
        let (nodes, moving) = (vec![0; rows.len()], Vec::with_capacity(rows.len()));
        let wide = |row: &Row<'a>| if let Row::F64(cells) = *row { Some(cells) } else { None };
        let narrow = |row: &Row<'a>| if let Row::F32(cells) = *row { Some(cells) } else { None };
        let cells = (rows.iter().map(wide).collect::<Option<_>>().map(Cells::F64))
            .or_else(|| rows.iter().map(narrow).collect::<Option<_>>().map(Cells::F32))
            .unwrap_or(Cells::Any(rows));
        Self { cells, nodes, moving }
    }

    /// The leaf of `tree` that each row reaches.
    ///
    /// # Panics
    /// If a dense row is too short, as indexing does.
    #[inline]
    pub fn leaves<'t>(&mut self, tree: &'t Structure) -> impl Iterator<Item = Node<'t>> {
        self.descend(tree);
        self.nodes.iter().map(|&node| tree.at(node as usize))
    }

    fn descend(&mut self, tree: &Structure) {
        let Self { cells, nodes, moving } = self;
        match cells {
            Cells::F64(rows) => walk(tree, rows, |row, column| row[column], nodes, moving),
            Cells::F32(rows) => walk(tree, rows, |row, column| row[column].into(), nodes, moving),
            Cells::Any(rows) => walk(tree, rows, Row::get, nodes, moving),
        }
    }
}

fn walk<R: Copy>(
    tree: &Structure,
    rows: &[R],
    cell: impl Fn(R, usize) -> f64,
    nodes: &mut [u32],
    moving: &mut Vec<u32>,
) {
    let nodes = &mut nodes[..rows.len()];
    let Some(steps) = tree.steps.as_deref() else {
        for (node, &row) in nodes.iter_mut().zip(rows) {
            *node = tree.root().leaf(|column| cell(row, column)).index as u32;
        }
        return;
    };
    for (node, &row) in nodes.iter_mut().zip(rows) {
        *node = steps[0].next(|column| cell(row, column));
    }
    moving.clear();
    moving.extend(0..rows.len() as u32);
    let mut moving = &mut moving[..];
    while !moving.is_empty() {
        let mut n_moving = 0;
        for at in 0..moving.len() {
            let row = moving[at] as usize;
            let node = nodes[row];
            nodes[row] = steps[node as usize].next(|column| cell(rows[row], column));
            moving[n_moving] = row as u32;
            n_moving += usize::from(nodes[row] != node);
        }
        moving = &mut moving[..n_moving];
    }
}
