//! Shortest paths.

mod sweeps;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::atomic::{AtomicUsize, Ordering};

use learnable_core::prelude::*;
use rayon::prelude::*;

use super::Graph;
use sweeps::Sweeps;

/// A graph that is ready for Dijkstra's algorithm, which takes O(edges · log nodes) time from each
/// source. Many sources share most of that work. Where there is no path, the distance is infinite.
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
        context.install(|| {
            let size = self.n_nodes();
            context.allow_table(
                (size, size),
                "the table of distances",
                "search from a few nodes",
            )?;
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
        })
    }
}

impl Paths {
    /// A row for each of the `sources`, with its distance to every node.
    ///
    /// # Errors
    /// If a source does not exist, or the table does not fit the memory budget.
    pub fn from_nodes(&self, sources: &[usize], context: &Context) -> Result<Array2<f64>> {
        context.install(|| {
            let shape = (sources.len(), self.places.len());
            context.allow_table(shape, "the table of distances", "search from fewer nodes")?;
            let sources =
                sources.iter().map(|&node| self.place(node, 0.0)).collect::<Result<Vec<_>>>()?;
            let (mut table, done) = (Array2::zeros(shape), AtomicUsize::new(0));
            let rows = table.as_slice_mut().expect("a new array").chunks_mut(shape.1.max(1));
            let mut rows = Vec::from_iter(rows);
            let with_rows = |batch: Vec<usize>| -> (Vec<_>, Vec<_>) {
                batch.iter().map(|&at| (sources[at], std::mem::take(&mut rows[at]))).unzip()
            };
            let batches = Vec::from_iter(self.batches(&sources).into_iter().map(with_rows));
            batches.into_par_iter().try_for_each_init(
                Sweeps::default,
                |sweeps, (places, mut rows)| {
                    if sweeps.run(self, &places) {
                        sweeps.copy_to(self, &mut rows);
                    } else {
                        rows.into_par_iter().zip(&places).for_each(|(row, &place)| {
                            row.copy_from_slice(&self.by_node(&self.search([(place, 0.0)], drop)));
                        });
                    }
                    let done = done.fetch_add(places.len(), Ordering::Relaxed);
                    context.report("shortest paths", done, Some(shape.0))
                },
            )?;
            Ok(table)
        })
    }

    /// The distance to every node from a point outside the graph, which has edges of the given
    /// lengths to some nodes.
    ///
    /// # Errors
    /// If a node does not exist, or a length is negative or NaN.
    pub fn from_point(&self, edges: impl IntoIterator<Item = (usize, f64)>) -> Result<Vec<f64>> {
        let start = |(node, length): (usize, f64)| Ok((self.place(node, length)?, length.abs()));
        let starts = edges.into_iter().map(start).collect::<Result<Vec<_>>>()?;
        Ok(self.by_node(&self.search(starts, drop)))
    }

    /// The place of a node that a path reaches after `length`.
    fn place(&self, node: usize, length: f64) -> Result<usize> {
        let place = self.places.get(node).copied().filter(|_| length >= 0.0);
        place.ok_or_else(|| Error::data(format!("no path starts {length} from node {node}")))
    }

    /// Dijkstra's algorithm, all by place. `settled` is told the places, nearest first.
    fn search(
        &self,
        starts: impl IntoIterator<Item = (usize, f64)>,
        mut settled: impl FnMut(usize),
    ) -> Vec<f64> {
        let mut search =
            Search { best: vec![f64::INFINITY; self.places.len()], queue: BinaryHeap::new() };
        starts.into_iter().for_each(|(place, length)| search.offer(place, length));
        while let Some((place, distance)) = search.settle() {
            settled(place);
            for &(other, length) in self.edges_of(place) {
                search.offer(other, distance + length);
            }
        }
        search.best
    }

    fn by_node(&self, by_place: &[f64]) -> Vec<f64> {
        self.places.iter().map(|&place| by_place[place]).collect()
    }

    #[inline(always)]
    fn edges_of(&self, place: usize) -> &[(usize, f64)] {
        &self.edges[self.starts[place]..self.starts[place + 1]]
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
