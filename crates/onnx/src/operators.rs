//! Translates a program, operator by operator.

use std::collections::HashMap;
use std::ops::Range;

use learnable_core::Result;
use learnable_core::program::{Codes, Formula, Operator, Program, Route, Value};

use crate::graph::Graph;
use crate::inputs::Inputs;
use crate::proto::Data;
use crate::tensor::Tensor;
use crate::{affine, coupling, functions, kernel, trees};

/// What has become of each value on a route.
pub(crate) struct Values<'g> {
    graph: &'g Graph,
    inputs: Inputs<'g>,
    by_step: HashMap<usize, Made<'g>>,
}

#[derive(Clone, Copy)]
enum Made<'g> {
    /// A matrix with a row for each row of data.
    Rows(Tensor<'g>),
    /// It is written where it is read, in the shape that is wanted there.
    Constant(&'g [f64]),
    /// Each of its cells is encoded when it is first read.
    Levels,
}

impl<'g> Values<'g> {
    pub(crate) fn of(program: &'g Program, route: &Route, inputs: Inputs<'g>) -> Result<Self> {
        let mut values = Self { graph: inputs.any().graph, inputs, by_step: HashMap::new() };
        for (value, operator) in program.operators(route) {
            let made = values.translate(operator, value.width())?;
            values.by_step.insert(value.step(), made);
        }
        Ok(values)
    }

    /// The cells of `value`, with a row for each row of data. One without cells has a column of zeros,
    /// since many operators fail on a matrix without columns.
    pub(crate) fn rows(&self, value: Value) -> Tensor<'g> {
        match self.by_step[&value.step()] {
            Made::Constant(cells) => self.graph.row(cells).for_rows_of(self.inputs.any()),
            _ => self.operand(value),
        }
    }

    /// The same, but a constant has only one row.
    fn operand(&self, value: Value) -> Tensor<'g> {
        match self.by_step[&value.step()] {
            Made::Rows(rows) => rows,
            Made::Constant(cells) => self.graph.row(cells),
            Made::Levels => unreachable!("levels are only picked"),
        }
    }

    /// Values for an operator that works cell by cell, whose result has a row for each row of data.
    fn operands<const N: usize>(&self, values: [Value; N]) -> [Tensor<'g>; N] {
        let has_rows = values.iter().any(|it| matches!(self.by_step[&it.step()], Made::Rows(_)));
        values.map(|value| if has_rows { self.operand(value) } else { self.rows(value) })
    }

    fn translate(&self, operator: &'g Operator, width: usize) -> Result<Made<'g>> {
        Ok(Made::Rows(match *operator {
            Operator::Levels => return Ok(Made::Levels),
            _ if width == 0 => return Ok(Made::Constant(&[0.0])),
            Operator::Constant(ref cells) => return Ok(Made::Constant(cells)),
            Operator::Numbers => self.inputs.numbers(),
            Operator::Pick(ref runs) => self.pick(runs),
            Operator::Map(function, x) => functions::map(function, self.rows(x)),
            Operator::Combine(function, a, b) => {
                let [a, b] = self.operands([a, b]);
                functions::combine(function, a, b)
            }
            Operator::Choose(condition, then, otherwise) => {
                let [condition, then, otherwise] = self.operands([condition, then, otherwise]);
                condition.with("Equal", 0.0).choose(otherwise, then)
            }
            Operator::Reduce(reduction, x) => functions::reduce(reduction, self.rows(x)),
            Operator::Lookup(code, ref codes) => lookup(self.rows(code), codes),
            Operator::Softmax(x) => self.rows(x).map("Softmax"),
            Operator::Engine(ref engine, x) => {
                let (rows, n_cells) = (self.rows(x), x.width().max(1));
                match engine.formula() {
                    Formula::Map(function) => functions::map(function, rows),
                    Formula::Affine(map) => affine::apply(map, rows),
                    Formula::Trees(model) => trees::sums(&model, rows, n_cells)?,
                    Formula::KernelSums(model) => kernel::sums(model, rows),
                    Formula::Coupling(n_classes) => coupling::probabilities(n_classes, rows),
                }
            }
        }))
    }

    /// Puts all that is read side by side, and takes the cells from that: few nodes for many `runs`.
    fn pick(&self, runs: &[(Value, Range<usize>)]) -> Tensor<'g> {
        let (mut parts, mut starts, mut width, mut places) =
            (Vec::new(), HashMap::new(), 0, Vec::new());
        for (value, cell) in
            runs.iter().flat_map(|(value, run)| run.clone().map(move |it| (*value, it)))
        {
            let is_level = matches!(self.by_step[&value.step()], Made::Levels);
            let start =
                starts.entry((value.step(), is_level.then_some(cell))).or_insert_with(|| {
                    let start = width;
                    parts.push(if is_level { self.inputs.codes(cell) } else { self.rows(value) });
                    width += if is_level { 1 } else { value.width() };
                    start
                });
            places.push(*start + if is_level { 0 } else { cell });
        }
        self.graph.join(1, &parts).columns(width, &places)
    }
}

fn lookup<'g>(code: Tensor<'g>, codes: &Codes<Vec<f64>>) -> Tensor<'g> {
    let cells = codes.listed.iter().chain([&codes.other, &codes.gap]).flatten().copied();
    let table = Data::doubles(&[codes.listed.len() + 2, codes.gap.len()], cells);
    code.graph.constant(table).at(code.code_places(codes.listed.len()))
}
