//! Writes a program, operator by operator.

use super::{
    Binary, Category, Cell, Engine, Field, Levels, Operator, Program, Reduction, Table, Unary,
    Value,
};
use crate::{Column, Schema};

/// The places of the two operators that read a row.
pub(super) const NUMBERS: usize = 0;
pub(super) const LEVELS: usize = 1;

/// A program that is being written.
///
/// Its methods panic on values whose widths do not match, so a model checks its table with
/// [`Table::arranged`] first.
#[derive(Debug)]
pub struct Builder(Program);

impl Builder {
    /// One for rows of `width` numbers, and those as a table.
    pub fn of_array(width: usize) -> (Self, Table) {
        let builder = Self::reading(None, width, (0..width).collect());
        let table = Table::of(builder.0.operators[NUMBERS].0);
        (builder, table)
    }

    /// One for rows with the columns of `schema`, whose levels do not matter, and those as a table.
    pub fn of_table(schema: &Schema) -> (Self, Table) {
        let all = schema.columns();
        let bare = |it: &Column| {
            it.levels().map_or(it.clone(), |_| Column::categorical(it.name(), [""; 0]))
        };
        let numeric = (0..all.len()).filter(|&at| all[at].levels().is_none()).collect();
        let builder = Self::reading(Some(all.iter().map(bare).collect()), all.len(), numeric);
        let mut numbers = builder.0.operators[NUMBERS].0.cells();
        let field = |(at, column): (usize, &Column)| match column.levels() {
            None => Field::Number(numbers.next().expect("each numeric column is read")),
            Some(_) => Field::Category(Category::of_column(at)),
        };
        let fields = all.iter().enumerate().map(field).collect();
        (builder, Table { names: Some(all.iter().map(|it| it.name().into()).collect()), fields })
    }

    fn reading(columns: Option<Vec<Column>>, n_columns: usize, number_columns: Vec<usize>) -> Self {
        let (n_numbers, level_columns, operators) = (number_columns.len(), Vec::new(), Vec::new());
        let mut builder =
            Self(Program { columns, n_columns, number_columns, level_columns, operators });
        builder.push(n_numbers, Operator::Numbers);
        builder.push(0, Operator::Levels);
        builder
    }

    /// The program.
    pub fn finish(mut self) -> Program {
        self.0.operators[LEVELS].0.width = self.0.level_columns.len();
        self.0
    }

    pub(super) fn push(&mut self, width: usize, operator: Operator) -> Value {
        let value = Value { step: self.0.operators.len(), width };
        self.0.operators.push((value, operator));
        value
    }

    pub(super) fn read_level(&mut self, column: usize, levels: &[String]) -> Cell {
        let read = &mut self.0.level_columns;
        let known = read.iter().position(|(at, own)| *at == column && own.names() == levels);
        self.0.operators[LEVELS].0.cell(known.unwrap_or_else(|| {
            read.push((column, Levels::new(levels)));
            read.len() - 1
        }))
    }

    /// The same `cells` for every row. To be an output, they must be [picked](Self::pick).
    pub fn constant(&mut self, cells: impl Into<Vec<f64>>) -> Value {
        let cells = cells.into();
        self.push(cells.len(), Operator::Constant(cells))
    }

    fn is_constant(&self, value: Value) -> bool {
        matches!(self.0.operators[value.step].1, Operator::Constant(_))
    }

    /// These `cells`, side by side.
    pub fn pick(&mut self, cells: impl IntoIterator<Item = Cell>) -> Value {
        let mut runs = Vec::<(Value, std::ops::Range<usize>)>::new();
        for Cell { value, place } in cells {
            match runs.last_mut() {
                Some((last, run)) if *last == value && run.end == place => run.end += 1,
                _ => runs.push((value, place..place + 1)),
            }
        }
        match runs[..] {
            [(value, ref run)] if *run == (0..value.width) && !self.is_constant(value) => value,
            _ => self.push(runs.iter().map(|run| run.1.len()).sum(), Operator::Pick(runs)),
        }
    }

    /// `width` cells: those of `value` at these `places`, in turn, and `rest` at all others.
    pub fn scatter(&mut self, value: Value, places: &[usize], width: usize, rest: f64) -> Value {
        let mut cells = vec![self.constant([rest]).cell(0); width];
        places.iter().zip(value.cells()).for_each(|(&place, cell)| cells[place] = cell);
        self.pick(cells)
    }

    /// [`Operator::Map`].
    pub fn map(&mut self, function: Unary, value: Value) -> Value {
        self.push(value.width, Operator::Map(function, value))
    }

    /// [`Operator::Combine`].
    pub fn combine(&mut self, function: Binary, a: Value, b: Value) -> Value {
        self.push(common_width(&[a, b]), Operator::Combine(function, a, b))
    }

    /// [`combine`](Self::combine) with a constant.
    pub fn with(&mut self, function: Binary, a: Value, b: impl Into<Vec<f64>>) -> Value {
        let b = self.constant(b);
        self.combine(function, a, b)
    }

    /// `value`, kept from `least` to `most`.
    pub fn clamp(
        &mut self,
        value: Value,
        least: impl Into<Vec<f64>>,
        most: impl Into<Vec<f64>>,
    ) -> Value {
        let raised = self.with(Binary::Max, value, least);
        self.with(Binary::Min, raised, most)
    }

    /// [`Operator::Choose`].
    pub fn choose(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        let width = common_width(&[condition, then, otherwise]);
        self.push(width, Operator::Choose(condition, then, otherwise))
    }

    /// [`Operator::Reduce`].
    pub fn reduce(&mut self, reduction: Reduction, value: Value) -> Value {
        self.push(1, Operator::Reduce(reduction, value))
    }

    /// [`Operator::Softmax`].
    pub fn softmax(&mut self, value: Value) -> Value {
        self.push(value.width, Operator::Softmax(value))
    }

    /// [`Operator::Engine`].
    pub fn engine(&mut self, engine: impl Engine + 'static, input: Value) -> Value {
        let input = self.pick(input.cells());
        self.push(engine.n_outputs(), Operator::Engine(Box::new(engine), input))
    }
}

fn common_width(values: &[Value]) -> usize {
    let mut widths = values.iter().map(|value| value.width).filter(|&width| width != 1);
    let width = widths.next().unwrap_or(1);
    assert!(widths.all(|other| other == width), "values of different widths are combined");
    width
}
