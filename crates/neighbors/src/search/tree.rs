//! A k-d tree: rows halved at the median of their widest column, again and again.
//!
//! A node's bound is the distance to the nearest point of its box, summed as any other distance is.
//! Rounding is monotone, so the bound never exceeds what is computed for a row inside.

use std::ops::Range;

use learnable_core::Rows;
use rayon::prelude::*;

use super::best::{Best, Found};
use super::distance::dense;

const LEAF: usize = 24;
const QUERIES_PER_TASK: usize = 64;

pub(crate) struct KdTree {
    width: usize,
    /// The rows' numbers, and their values, in the order of the leaves.
    order: Vec<usize>,
    values: Vec<f64>,
    /// The root comes first.
    nodes: Vec<Node>,
    /// The least and the greatest value of each column, for each node.
    boxes: Vec<[f64; 2]>,
}

struct Node {
    /// Its part of `order`.
    span: Range<usize>,
    /// Lets a search pass over copies of a row, which could only tie.
    lowest_row: usize,
    children: Option<[usize; 2]>,
}

impl KdTree {
    pub(crate) fn new(rows: Rows<'_>) -> Self {
        let (n_rows, width, dense) = (rows.n_rows(), rows.n_features(), rows.to_dense());
        let row = |row: usize| &dense.as_slice().expect("a new array")[row * width..][..width];
        let order = (0..n_rows).collect();
        let mut tree = Self { width, order, values: vec![], nodes: vec![], boxes: vec![] };
        tree.grow(0..n_rows, &row);
        tree.values = tree.order.iter().flat_map(|&index| row(index)).copied().collect();
        tree
    }

    /// Adds the subtree for `span`, and returns its root.
    fn grow<'a>(&mut self, span: Range<usize>, row: &impl Fn(usize) -> &'a [f64]) -> usize {
        let (node, members) = (self.nodes.len(), &mut self.order[span.clone()]);
        self.boxes.resize((node + 1) * self.width, [f64::INFINITY, f64::NEG_INFINITY]);
        let sides = &mut self.boxes[node * self.width..];
        for &member in &*members {
            for ([low, high], &value) in sides.iter_mut().zip(row(member)) {
                (*low, *high) = (low.min(value), high.max(value));
            }
        }
        let lowest_row = members.iter().copied().min().unwrap_or(0);
        self.nodes.push(Node { span: span.clone(), lowest_row, children: None });
        if members.len() > LEAF {
            let extent = |column: &usize| sides[*column][1] - sides[*column][0];
            let widest = (0..self.width).max_by(|a, b| extent(a).total_cmp(&extent(b)));
            let (column, half) = (widest.expect("rows have a column"), members.len() / 2);
            members.select_nth_unstable_by(half, |&a, &b| {
                row(a)[column].total_cmp(&row(b)[column]).then(a.cmp(&b))
            });
            let halves = [span.start..span.start + half, span.start + half..span.end];
            self.nodes[node].children = Some(halves.map(|half| self.grow(half, row)));
        }
        node
    }

    pub(crate) fn search<R: Send>(
        &self,
        queries: Rows<'_>,
        k: usize,
        digest: impl Fn(usize, &[Found]) -> R + Sync,
    ) -> Vec<R> {
        let buffers = || (vec![0.0; self.width], vec![0.0; self.width]);
        let answer = |(query, corner): &mut (Vec<f64>, Vec<f64>), index: usize| {
            query.fill(0.0);
            queries.row(index).add_to(query, 1.0);
            let mut descent = Descent { tree: self, query, corner, best: Best::new(k) };
            descent.visit(0);
            digest(index, &descent.best.into_sorted())
        };
        let indices = (0..queries.n_rows()).into_par_iter().with_min_len(QUERIES_PER_TASK);
        indices.map_init(buffers, answer).collect()
    }
}

/// One query's way through the tree.
struct Descent<'a> {
    tree: &'a KdTree,
    query: &'a [f64],
    /// Room for the point of a box that is nearest to the query.
    corner: &'a mut [f64],
    best: Best,
}

impl Descent<'_> {
    fn visit(&mut self, node: usize) {
        let KdTree { width, order, values, nodes, .. } = self.tree;
        let Node { span, children, .. } = &nodes[node];
        let Some(children) = children else {
            let leaf = values[span.start * width..span.end * width].chunks_exact(*width);
            for (values, &row) in leaf.zip(&order[span.clone()]) {
                self.best.offer(Found::new(dense(self.query, values), row));
            }
            return;
        };
        let [first, second] = children.map(|child| (self.bound(child), child));
        for (bound, child) in if first <= second { [first, second] } else { [second, first] } {
            if bound < self.best.worst() {
                self.visit(child);
            }
        }
    }

    /// No row of `node` comes before this.
    fn bound(&mut self, node: usize) -> Found {
        let sides = &self.tree.boxes[node * self.tree.width..];
        for ((corner, value), &[low, high]) in self.corner.iter_mut().zip(self.query).zip(sides) {
            *corner = value.max(low).min(high);
        }
        Found::new(dense(self.query, self.corner), self.tree.nodes[node].lowest_row)
    }
}
