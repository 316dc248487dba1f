//! Runs a program on a block of rows, which may be one.

use super::arithmetic::{Block, combine, map, reduce};
use super::builder::{LEVELS, NUMBERS};
use super::{NotFinite, Operator, Program, Room, Value};
use crate::softmax;

/// The operators that some values need.
#[derive(Clone, Debug)]
pub struct Route(Vec<usize>);

impl Route {
    pub(super) fn steps(&self) -> &[usize] {
        &self.0
    }
}

/// The working memory of one thread, for one program.
#[derive(Debug)]
pub struct Scratch {
    /// Of each operator, row by row.
    cells: Vec<Vec<f64>>,
    rooms: Vec<Room>,
    word: String,
}

impl Scratch {
    /// The rows of [`Operator::Numbers`], for the caller to fill.
    #[inline]
    pub fn numbers(&mut self) -> &mut [f64] {
        &mut self.cells[NUMBERS]
    }

    /// The same of [`Operator::Levels`], and room for [`Levels::code`](super::Levels::code).
    #[inline]
    pub fn levels(&mut self) -> (&mut [f64], &mut String) {
        (&mut self.cells[LEVELS], &mut self.word)
    }

    /// The rows of a `value` that the last run made.
    #[inline]
    pub fn cells(&self, value: Value) -> &[f64] {
        &self.cells[value.step]
    }
}

impl Program {
    /// The operators that `outputs` need.
    pub fn route(&self, outputs: &[Value]) -> Route {
        let mut is_needed = vec![false; self.operators.len()];
        outputs.iter().for_each(|output| is_needed[output.step] = true);
        for (step, (_, operator)) in self.operators.iter().enumerate().rev() {
            if is_needed[step] {
                operator.inputs().iter().for_each(|input| is_needed[input.step] = true);
            }
        }
        Route((0..is_needed.len()).filter(|&step| is_needed[step]).collect())
    }

    /// Working memory for `n_rows` at a time, on this `route`.
    pub fn scratch(&self, route: &Route, n_rows: usize) -> Scratch {
        let room = self.level_columns.iter().map(|(_, levels)| levels.room()).max();
        let mut scratch = Scratch {
            cells: vec![Vec::new(); self.operators.len()],
            rooms: self.operators.iter().map(|_| Room::default()).collect(),
            word: String::with_capacity(room.unwrap_or(0)),
        };
        self.resize(&mut scratch, route, n_rows);
        scratch
    }

    pub(super) fn resize(&self, scratch: &mut Scratch, route: &Route, n_rows: usize) {
        for &step in [NUMBERS, LEVELS].iter().chain(&route.0) {
            let width = self.operators[step].0.width;
            if !matches!(self.operators[step].1, Operator::Constant(_)) {
                scratch.cells[step].resize(n_rows * width, 0.0);
            }
        }
    }

    /// Runs the rows that the caller has put in `scratch`, which was made for this `route`.
    pub fn run(&self, route: &Route, scratch: &mut Scratch) -> Result<(), NotFinite> {
        for &step in &route.0 {
            let (Value { width, .. }, ref operator) = self.operators[step];
            let (earlier, later) = scratch.cells.split_at_mut(step);
            let block = |value: &Value| match &self.operators[value.step] {
                (_, Operator::Constant(cells)) => Block { cells, width: cells.len(), stride: 0 },
                &(Value { width, .. }, _) => {
                    Block { cells: &earlier[value.step], width, stride: width }
                }
            };
            let output = &mut later[0][..];
            if output.is_empty() {
                continue;
            }
            match operator {
                Operator::Numbers | Operator::Levels | Operator::Constant(_) => {}
                Operator::Pick(runs) => {
                    let mut start = 0;
                    for (value, run) in runs {
                        let input = block(value);
                        for (row, output) in output.chunks_exact_mut(width).enumerate() {
                            copy(&input.row(row)[run.clone()], &mut output[start..]);
                        }
                        start += run.len();
                    }
                }
                Operator::Map(function, input) => map(*function, block(input), output),
                Operator::Combine(function, a, b) => {
                    combine(*function, [block(a), block(b)], width, output);
                }
                Operator::Choose(condition, then, otherwise) => {
                    let [condition, then, otherwise] = [condition, then, otherwise].map(block);
                    for (row, output) in output.chunks_exact_mut(width).enumerate() {
                        for (at, cell) in output.iter_mut().enumerate() {
                            let chosen =
                                if condition.get(row, at) == 0.0 { otherwise } else { then };
                            *cell = chosen.get(row, at);
                        }
                    }
                }
                Operator::Reduce(reduction, input) => {
                    let input = block(input);
                    for (row, cell) in output.iter_mut().enumerate() {
                        *cell = reduce(*reduction, input.row(row));
                    }
                }
                Operator::Lookup(code, codes) => {
                    let code = block(code);
                    for (row, output) in output.chunks_exact_mut(width).enumerate() {
                        copy(codes.get(code.get(row, 0)), output);
                    }
                }
                Operator::Softmax(input) => {
                    let input = block(input);
                    for (row, output) in output.chunks_exact_mut(width).enumerate() {
                        copy(input.row(row), output);
                        softmax(output);
                    }
                }
                Operator::Engine(engine, input) => {
                    engine.run(block(input).cells, output, &mut scratch.rooms[step])?;
                }
            }
        }
        Ok(())
    }
}

/// Many runs are a single cell, which is not worth a call.
#[inline]
fn copy(from: &[f64], to: &mut [f64]) {
    match *from {
        [cell] => to[0] = cell,
        _ => to[..from.len()].copy_from_slice(from),
    }
}
