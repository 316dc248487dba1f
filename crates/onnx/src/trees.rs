//! Sums over trees, to the last bit.
//!
//! `TreeEnsembleRegressor` compares in double precision, but gives `f32`. Both it and its successor
//! add in an order that depends on the number of threads, which would break tied votes at random. So
//! it only finds the leaves: each tree has outputs of its own, its *slots*, in which a leaf puts the
//! numbers of its terms. Those are looked up and added in order.
//!
//! Every test becomes a comparison, of a cell or of a further column that is computed before.

use std::collections::HashMap;

use learnable_core::program::{TreeNode, TreeTest, Trees};
use learnable_core::{Error, Result};
use ndarray::Array2;

use crate::blocks::by_blocks;
use crate::proto::{Attribute, Data, Element};
use crate::sets::{SetTest, SetTests};
use crate::tensor::Tensor;

/// An `f32` holds the whole numbers up to this one.
const MOST_TERMS: usize = 1 << 24;

/// The sums of the `rows`, which have `n_cells`.
pub(crate) fn sums<'g>(model: &Trees, rows: Tensor<'g>, n_cells: usize) -> Result<Tensor<'g>> {
    let graph = rows.graph;
    let leaves = Leaves::new(model)?;
    if leaves.n_slots == 0 {
        return Ok(graph.row(&model.start).for_rows_of(rows));
    }
    let mut columns = Columns::new(model, n_cells);
    let mut attributes = forks(model, &mut columns);
    attributes.extend(leaves.attributes);
    let widest = columns.width().max(leaves.n_slots).max(model.start.len());
    let sums = by_blocks(rows, [n_cells, model.start.len()], widest, |rows| {
        let terms = graph.ml_node("TreeEnsembleRegressor", columns.of(rows), attributes);
        let terms = terms.cast(Element::Integer);
        let outputs = graph.places(&leaves.outputs).at(terms);
        let values = graph.doubles(&[leaves.values.len()], &leaves.values).at(terms);
        graph.row(&model.start).for_rows_of(rows).add_at(outputs, values)
    });
    Ok(if columns.planes.is_empty() { sums } else { sums.with_gaps_of(rows) })
}

/// What the trees compare: the cells, the answers of the tests of sets, and the products with planes.
struct Columns<'a> {
    n_cells: usize,
    sets: SetTests<'a>,
    planes: Vec<&'a [f64]>,
}

impl<'a> Columns<'a> {
    fn new(model: &'a Trees, n_cells: usize) -> Self {
        let sets = model.trees.iter().flatten().filter_map(|node| match *node {
            TreeNode::Fork(TreeTest::Among { cell, ref codes, gap_passes }, _) => {
                Some(SetTest { cell, codes, gap_passes })
            }
            _ => None,
        });
        Self { n_cells, sets: SetTests::new(sets), planes: Vec::new() }
    }

    fn width(&self) -> usize {
        self.n_cells + self.sets.width() + self.planes.len()
    }

    /// The column that `test` compares, the largest value that passes, and whether a gap does.
    fn comparison(&mut self, test: &'a TreeTest) -> (usize, f64, bool) {
        match *test {
            TreeTest::AtMost { cell, threshold, gap_passes } => (cell, threshold, gap_passes),
            TreeTest::Among { cell, ref codes, gap_passes } => {
                (self.n_cells + self.sets.column(SetTest { cell, codes, gap_passes }), 0.0, false)
            }
            TreeTest::Below { ref weights, threshold } => {
                self.planes.push(weights);
                (self.width() - 1, threshold, false)
            }
        }
    }

    fn of<'g>(&self, rows: Tensor<'g>) -> Tensor<'g> {
        let mut parts = vec![rows];
        if self.sets.width() > 0 {
            parts.push(self.sets.answers(rows, self.n_cells));
        }
        if !self.planes.is_empty() {
            let weight = |(cell, plane): (usize, usize)| self.planes[plane][cell];
            let weights = Array2::from_shape_fn((self.n_cells, self.planes.len()), weight);
            parts.push(rows.times(weights.view(), &[0.0]));
        }
        rows.graph.join(1, &parts)
    }
}

/// The attributes that lead a row to its leaves.
fn forks<'a>(model: &'a Trees, columns: &mut Columns<'a>) -> Vec<Attribute> {
    const NAMES: [&str; 6] = [
        "nodes_treeids",
        "nodes_nodeids",
        "nodes_featureids",
        "nodes_missing_value_tracks_true",
        "nodes_truenodeids",
        "nodes_falsenodeids",
    ];
    let (mut lists, mut modes, mut thresholds) =
        (NAMES.map(|_| Vec::new()), Vec::new(), Vec::new());
    for (tree, nodes) in model.trees.iter().enumerate() {
        for (place, node) in nodes.iter().enumerate() {
            let (mode, (column, threshold, gap_passes), [left, right]) = match node {
                TreeNode::Leaf(_) => ("LEAF", (0, 0.0, false), [0, 0]),
                TreeNode::Fork(test, left) => {
                    ("BRANCH_LEQ", columns.comparison(test), [*left, left + 1])
                }
            };
            let entries = [tree, place, column, gap_passes.into(), left, right];
            lists.iter_mut().zip(entries).for_each(|(list, entry)| list.push(entry as i64));
            modes.push(mode.to_owned());
            thresholds.push(threshold);
        }
    }
    let thresholds = Data::doubles(&[thresholds.len()], thresholds);
    let rest = [
        Attribute::strings("nodes_modes", modes),
        Attribute::tensor("nodes_values_as_tensor", thresholds),
    ];
    NAMES
        .into_iter()
        .zip(lists)
        .map(|(name, list)| Attribute::ints(name, list))
        .chain(rest)
        .collect()
}

/// The distinct terms of all leaves. The first adds nothing, and is what an unused slot holds.
struct Leaves {
    outputs: Vec<usize>,
    values: Vec<f64>,
    n_slots: usize,
    /// Those that put the numbers of a leaf's terms in the slots of its tree.
    attributes: Vec<Attribute>,
}

impl Leaves {
    fn new(model: &Trees) -> Result<Self> {
        const NAMES: [&str; 3] = ["target_treeids", "target_nodeids", "target_ids"];
        let (mut outputs, mut values, mut known) = (vec![0], vec![0.0], HashMap::new());
        let (mut lists, mut numbers, mut n_slots) = (NAMES.map(|_| Vec::new()), Vec::new(), 0);
        for (tree, nodes) in model.trees.iter().enumerate() {
            let first_slot = n_slots;
            for (place, node) in nodes.iter().enumerate() {
                let TreeNode::Leaf(terms) = node else { continue };
                for (&(output, value), slot) in
                    terms.iter().filter(|it| it.1 != 0.0).zip(first_slot..)
                {
                    let number = known.entry((output, value.to_bits())).or_insert_with(|| {
                        outputs.push(output);
                        values.push(value);
                        values.len() - 1
                    });
                    numbers.push(*number as f32);
                    let entries = [tree, place, slot];
                    lists.iter_mut().zip(entries).for_each(|(list, it)| list.push(it as i64));
                    n_slots = n_slots.max(slot + 1);
                }
            }
            if known.len() > MOST_TERMS {
                return Err(Error::unsupported(format!(
                    "the model's leaves hold more than {MOST_TERMS} distinct values, which is too \
                     many for an ONNX file; fit fewer or smaller trees"
                )));
            }
        }
        let rest = [
            Attribute::floats("target_weights", numbers),
            Attribute::int("n_targets", n_slots as i64),
        ];
        let lists = NAMES.into_iter().zip(lists).map(|(name, list)| Attribute::ints(name, list));
        Ok(Self { outputs, values, n_slots, attributes: lists.chain(rest).collect() })
    }
}
