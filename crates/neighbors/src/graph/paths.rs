//! Shortest paths.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::atomic::{AtomicUsize, Ordering};

use learnable_core::prelude::*;
use rayon::prelude::*;

use super::Graph;

/// A graph that is ready for Dijkstra's algorithm, which takes O(edges · log nodes) time from each
/// source. Where there is no path, the distance is infinite.
#[derive(Clone, Debug)]
pub struct Paths {
    /// Each node's place. Places go breadth first, which keeps neighbours near in memory.
    places: Vec<usize>,
    starts: Vec<usize>,
    edges: Vec<(usize, f64)>,
}

impl Graph {
    /// Prepares to find shortest paths, with the edges' values as lengths.
    pub fn paths(&self) -> Paths {
        let (order, mut places) = (self.components().order, vec![0; self.n_nodes()]);
        order.iter().enumerate().for_each(|(place, &node)| places[node] = place);
        let (mut starts, mut edges) = (vec![0], Vec::with_capacity(self.matrix().nnz()));
        for &node in &order {
            edges.extend(self.neighbors(node).map(|(other, length)| (places[other], length)));
            starts.push(edges.len());
        }
        Paths { places, starts, edges }
    }

    /// The distances between all nodes by Floyd's algorithm, in O(n³) time. Unless most pairs are
    /// joined, [`Graph::paths`] is far quicker.
    ///
    /// # Errors
    /// If the table does not fit the memory budget.
    pub fn floyd(&self, context: &Context) -> Result<Array2<f64>> {
        let size = self.n_nodes();
        context.allow_table((size, size), "the table of distances", "search from a few nodes")?;
        let mut table = Array2::from_elem((size, size), f64::INFINITY);
        table.diag_mut().fill(0.0);
        self.matrix().iter().for_each(|(&length, pair)| table[pair] = length);
        for via in 0..size {
            context.report("nodes", via, Some(size))?;
            let onward = table.row(via).to_owned();
            for mut row in table.rows_mut() {
                let so_far = row[via];
                row.zip_mut_with(&onward, |best, rest| *best = best.min(so_far + rest));
            }
        }
        Ok(table)
    }
}

impl Paths {
    /// A row for each of the `sources`, with its distance to every node.
    ///
    /// # Errors
    /// If a source does not exist, or the table does not fit the memory budget.
    pub fn from_nodes(&self, sources: &[usize], context: &Context) -> Result<Array2<f64>> {
        let shape = (sources.len(), self.places.len());
        context.allow_table(shape, "the table of distances", "search from fewer nodes")?;
        let (mut table, done) = (Array2::zeros(shape), AtomicUsize::new(0));
        let rows = table.as_slice_mut().expect("a new array").par_chunks_mut(shape.1.max(1));
        rows.zip(sources).try_for_each(|(row, &source)| {
            row.copy_from_slice(&self.from_point([(source, 0.0)])?);
            context.report("shortest paths", done.fetch_add(1, Ordering::Relaxed), Some(shape.0))
        })?;
        Ok(table)
    }

    /// The distance to every node from a point outside the graph, which has edges of the given
    /// lengths to some nodes.
    ///
    /// # Errors
    /// If a node does not exist, or a length is negative or NaN.
    pub fn from_point(&self, edges: impl IntoIterator<Item = (usize, f64)>) -> Result<Vec<f64>> {
        let mut search =
            Search { best: vec![f64::INFINITY; self.places.len()], queue: BinaryHeap::new() };
        for (node, length) in edges {
            match self.places.get(node) {
                Some(&place) if length >= 0.0 => search.offer(place, length.abs()),
                _ => return Err(Error::data(format!("no path starts {length} from node {node}"))),
            }
        }
        while let Some((place, distance)) = search.settle() {
            for &(other, length) in &self.edges[self.starts[place]..self.starts[place + 1]] {
                search.offer(other, distance + length);
            }
        }
        Ok(self.places.iter().map(|&place| search.best[place]).collect())
    }
}

struct Search {
    best: Vec<f64>,
    /// A distance's bits above its place's, which sort as the pair does, but without a branch.
    queue: BinaryHeap<Reverse<u128>>,
}

impl Search {
    #[inline]
    fn offer(&mut self, place: usize, distance: f64) {
        if distance < self.best[place] {
            self.best[place] = distance;
            self.queue.push(Reverse(u128::from(distance.to_bits()) << 64 | place as u128));
        }
    }

    /// The nearest place in the queue, passing over offers that were bettered.
    #[inline]
    fn settle(&mut self) -> Option<(usize, f64)> {
        let unpack =
            |Reverse(key): Reverse<u128>| (key as usize, f64::from_bits((key >> 64) as u64));
        let mut offers = std::iter::from_fn(|| self.queue.pop()).map(unpack);
        offers.find(|&(place, distance)| distance == self.best[place])
    }
}
