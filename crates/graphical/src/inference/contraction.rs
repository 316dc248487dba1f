//! Multiplies tables, and adds the product up onto others, without ever storing it.
//!
//! The joint states are walked in blocks, over the last few variables. A table's place is the
//! block's start in it, which moves by strides, plus an offset that is the same in every block.
//! States drop out of a block as soon as their product is zero, and those that the first table leaves
//! are listed only when its start moves.

use super::semiring::Semiring;
use crate::{FactorGraph, best_place};

/// The most states in a block, unless one variable has more.
const BLOCK: usize = 512;

/// How to walk the joint states of some variables, in step with some tables over them.
#[derive(Clone, Debug)]
pub(super) struct Contraction {
    outer_sizes: Vec<usize>,
    block: usize,
    walks: Vec<TableWalk>,
}

#[derive(Clone, Debug)]
struct TableWalk {
    outer_strides: Vec<usize>,
    /// Empty if the table has none of the block's variables.
    offsets: Vec<usize>,
}

/// A table, after its number among the scopes of a [`Contraction`].
pub(super) type Input<'a> = (usize, &'a [f64]);
pub(super) type Output<'a> = (usize, &'a mut [f64]);

impl Contraction {
    /// Every variable of the `scopes` that has several states must be among the `variables`.
    pub(super) fn new<'a>(
        graph: &FactorGraph,
        variables: &[usize],
        scopes: impl Iterator<Item = &'a [usize]>,
    ) -> Self {
        let (outer, inner) = split_off_block(graph, variables);
        let walk = |scope: &[usize]| {
            let stride = |variable: &usize| {
                let place = scope.iter().position(|own| own == variable);
                place.map_or(0, |place| graph.table_size(&scope[place + 1..]))
            };
            let widen = |offsets: Vec<usize>, variable: &usize| {
                let (size, stride) = (graph.sizes[*variable], stride(variable));
                offsets
                    .iter()
                    .flat_map(|offset| (0..size).map(move |s| offset + s * stride))
                    .collect()
            };
            let is_inside = inner.iter().any(|variable| scope.contains(variable));
            TableWalk {
                outer_strides: outer.iter().map(stride).collect(),
                offsets: if is_inside { inner.iter().fold(vec![0], widen) } else { Vec::new() },
            }
        };
        let outer_sizes = outer.iter().map(|&variable| graph.sizes[variable]).collect();
        Self { outer_sizes, block: graph.table_size(inner), walks: scopes.map(walk).collect() }
    }

    /// Adds the product of the `inputs` onto each of the `outputs`.
    pub(super) fn run<S: Semiring>(&self, inputs: &[Input<'_>], outputs: &mut [Output<'_>]) {
        let (mut digits, mut starts) = (vec![0; self.outer_sizes.len()], vec![0; self.walks.len()]);
        let (constant, mut varying): (Vec<_>, Vec<_>) =
            inputs.iter().copied().partition(|input| self.walks[input.0].offsets.is_empty());
        let first = (!varying.is_empty()).then(|| varying.remove(0));
        let mut listed = Vec::from_iter((0..self.block).map(|state| (state, S::ONE)));
        let (mut live, mut listed_at, mut n_listed) = (listed.clone(), None, self.block);
        loop {
            let constants = constant.iter().map(|(table, values)| values[starts[*table]]);
            let (common, mut count) = (constants.fold(S::ONE, S::multiply), 0);
            if common > S::ZERO {
                if let Some((table, values)) = first
                    && listed_at.replace(starts[table]) != Some(starts[table])
                {
                    n_listed = self.list::<S>((table, &values[starts[table]..]), &mut listed);
                }
                for (live, &(state, value)) in live.iter_mut().zip(&listed[..n_listed]) {
                    *live = (state, S::multiply(common, value));
                }
                count = varying.iter().fold(n_listed, |count, &(table, values)| {
                    self.multiply::<S>((table, &values[starts[table]..]), &mut live[..count])
                });
            }
            for (table, values) in outputs.iter_mut() {
                let (offsets, values) =
                    (&self.walks[*table].offsets, &mut values[starts[*table]..]);
                if offsets.is_empty() {
                    values[0] =
                        live[..count].iter().fold(values[0], |sum, state| S::add(sum, state.1));
                    continue;
                }
                for &(state, product) in &live[..count] {
                    let sum = &mut values[offsets[state]];
                    *sum = S::add(*sum, product);
                }
            }
            if !self.advance(&mut digits, &mut starts) {
                return;
            }
        }
    }

    /// Lists the block's states whose values are not zero, with those, and returns their count.
    fn list<S: Semiring>(&self, (table, values): Input<'_>, live: &mut [(usize, f64)]) -> usize {
        // Writing every state and advancing past only some avoids an unpredictable branch.
        self.walks[table].offsets.iter().enumerate().fold(0, |kept, (state, &offset)| {
            live[kept] = (state, values[offset]);
            kept + usize::from(values[offset] > S::ZERO)
        })
    }

    /// Multiplies a table in, moves the states that are left to the front, and returns their count.
    fn multiply<S: Semiring>(
        &self,
        (table, values): Input<'_>,
        live: &mut [(usize, f64)],
    ) -> usize {
        let offsets = &self.walks[table].offsets[..];
        (0..live.len()).fold(0, |kept, at| {
            let (state, product) = live[at];
            let value = values[offsets[state]];
            live[kept] = (state, S::multiply(product, value));
            kept + usize::from(value > S::ZERO)
        })
    }

    /// Moves to the next block, if there is one.
    fn advance(&self, digits: &mut [usize], starts: &mut [usize]) -> bool {
        (0..digits.len()).rev().any(|axis| {
            let before = digits[axis];
            digits[axis] = (before + 1) % self.outer_sizes[axis];
            for (start, walk) in starts.iter_mut().zip(&self.walks) {
                let stride = walk.outer_strides[axis];
                *start = *start - before * stride + digits[axis] * stride;
            }
            digits[axis] > 0
        })
    }
}

fn split_off_block<'a>(graph: &FactorGraph, variables: &'a [usize]) -> (&'a [usize], &'a [usize]) {
    let fits = |&split: &usize| graph.table_size(&variables[split..]) <= BLOCK;
    variables.split_at((0..variables.len()).find(fits).unwrap_or(variables.len().saturating_sub(1)))
}

/// Orders `variables` so that a walk reads a table over `scope` just once, from front to back.
pub(super) fn follow(graph: &FactorGraph, scope: &[usize], variables: &mut Vec<usize>) {
    variables.retain(|variable| !scope.contains(variable));
    let (outer, inner) = split_off_block(graph, scope);
    *variables = [outer, variables, inner].concat();
}

/// Sets the `free` variables of `states` so that the sum of some tables of logarithms is largest.
pub(super) fn choose_best(
    graph: &FactorGraph,
    tables: &[(&[usize], &[f64])],
    free: &[usize],
    states: &mut [usize],
) {
    let mut scores = Vec::new();
    graph.for_each_state(free, states, |states| {
        scores.push(tables.iter().map(|(scope, logs)| logs[graph.place(scope, states)]).sum());
    });
    let mut best = best_place(scores);
    for &variable in free.iter().rev() {
        (states[variable], best) = (best % graph.sizes[variable], best / graph.sizes[variable]);
    }
}
