//! Trees as an operator of a program.

use std::sync::Arc;

use learnable_core::Result;
use learnable_core::program::{
    Binary, Builder, Engine, Field, Formula, NotFinite, Outcome, Room, Table, TreeNode, TreeTest,
    Trees, Value, misfit,
};

use super::{Grove, LANES};
use crate::structure::{Question, Step};

#[derive(Debug)]
struct Running(Arc<Grove>);

impl Grove {
    /// Writes the outputs for the rows of a table into a program.
    ///
    /// # Errors
    /// If a column is absent, or is categorical on one side and numeric on the other.
    pub fn lower(self: Arc<Self>, builder: &mut Builder, rows: &Table) -> Result<Value> {
        let columns = self.columns.schema().map(|schema| schema.columns());
        let names = columns.map(|all| Vec::from_iter(all.iter().map(|column| column.name())));
        let rows = rows.arranged(names.as_deref(), self.columns.n_features())?;
        let mut cells = Vec::new();
        for (column, field) in builder.spread(&rows).iter().enumerate() {
            cells.push(match (field, self.columns.levels(column)) {
                (Field::Number(cell), None) => *cell,
                (Field::Category(category), Some(levels)) => builder.code(category, levels),
                _ => return Err(misfit()),
            });
        }
        let (total, input) = (self.total, builder.pick(cells));
        let sums = builder.engine(Running(self), input);
        Ok(if total == 1.0 { sums } else { builder.with(Binary::Divide, sums, [total]) })
    }

    /// As [`lower`](Self::lower), if the outputs are both scores and probabilities.
    pub fn lower_shares(self: Arc<Self>, builder: &mut Builder, rows: &Table) -> Result<Outcome> {
        let scores = self.lower(builder, rows)?;
        Ok(Outcome::Classes { scores, probabilities: Some(scores) })
    }

    fn node(&self, place: usize, step: Step) -> TreeNode {
        let (cell, gap_passes) = (step.column(), step.missing_left());
        let test = match self.trees[place].question(step) {
            Some(Question::AtMost(threshold)) => TreeTest::AtMost { cell, threshold, gap_passes },
            Some(Question::Among(listed)) => {
                TreeTest::Among { cell, codes: listed.to_vec(), gap_passes }
            }
            Some(Question::Below(weights, threshold)) => {
                TreeTest::Below { weights: weights.into(), threshold }
            }
            None => {
                let (mut addends, turn) = (Vec::new(), place % self.start.len());
                self.for_each_addend(place, turn, step, |output, it| addends.push((output, it)));
                return TreeNode::Leaf(addends);
            }
        };
        TreeNode::Fork(test, step.left())
    }
}

impl Engine for Running {
    fn n_outputs(&self) -> usize {
        self.0.start.len()
    }

    fn run(&self, inputs: &[f64], outputs: &mut [f64], room: &mut Room) -> Result<(), NotFinite> {
        let (grove, width) = (&self.0, self.0.columns.n_features());
        let has_gaps = inputs.iter().fold(false, |any, cell| any | cell.is_nan());
        if grove.is_oblique {
            NotFinite::among(inputs)?;
        }
        let n_outputs = grove.start.len();
        outputs.chunks_exact_mut(n_outputs).for_each(|sums| sums.copy_from_slice(&grove.start));
        if inputs.len() == width {
            grove.add_block(&[inputs], has_gaps, outputs, room.get());
            return Ok(());
        }
        for (cells, sums) in inputs.chunks(LANES * width).zip(outputs.chunks_mut(LANES * n_outputs))
        {
            grove.add_block(&Vec::from_iter(cells.chunks_exact(width)), has_gaps, sums, room.get());
        }
        Ok(())
    }

    fn formula(&self) -> Formula<'_> {
        let grove = &self.0;
        let nodes = |place: usize| {
            grove.trees[place].all().iter().map(|&step| grove.node(place, step)).collect()
        };
        let trees = (0..grove.trees.len()).map(nodes).collect();
        Formula::Trees(Trees { start: grove.start.clone(), trees })
    }
}
