//! The graph's inputs, and the codes of their levels.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashSet};

use learnable_core::program::{Levels, Program};
use learnable_core::{Column, NEW_LEVEL, Schema};

use crate::graph::Graph;
use crate::proto::{Attribute, Element};
use crate::tensor::Tensor;

/// A column with more levels is one of identifiers, which are only found as they were spelt.
const MOST_RESPELT_LEVELS: usize = 10_000;

/// The name of each input. ONNX allows none to be empty, or to be that of one of the `outputs`.
pub(crate) fn names(program: &Program, outputs: &[&str]) -> Vec<String> {
    let own = program.columns().map_or(vec!["x"], |all| all.iter().map(Column::name).collect());
    let mut taken: HashSet<_> = own.iter().chain(outputs).map(|&name| name.to_owned()).collect();
    let free = |own: &&str| {
        let mut name = (*own).to_owned();
        if own.is_empty() || outputs.contains(own) {
            while !taken.insert(name.clone()) {
                name.push('_');
            }
        }
        name
    };
    own.iter().map(free).collect()
}

pub(crate) struct Inputs<'g> {
    program: &'g Program,
    training: Option<&'g Schema>,
    tensors: Vec<Tensor<'g>>,
    /// Of each of the program's level columns that has been read.
    codes: Vec<OnceCell<Tensor<'g>>>,
}

impl<'g> Inputs<'g> {
    pub(crate) fn new(
        graph: &'g Graph,
        program: &'g Program,
        training: Option<&'g Schema>,
        names: &[String],
    ) -> Self {
        let input = |(column, name): (&Column, &String)| {
            graph.input(name, column.levels().map_or(Element::Double, |_| Element::Text), 1)
        };
        let tensors = match program.columns() {
            Some(columns) => columns.iter().zip(names).map(input).collect(),
            None => vec![graph.input(&names[0], Element::Double, program.n_columns())],
        };
        Self {
            program,
            training,
            tensors,
            codes: vec![OnceCell::new(); program.level_columns().len()],
        }
    }

    /// One that tells the number of rows.
    pub(crate) fn any(&self) -> Tensor<'g> {
        self.tensors[0]
    }

    /// The numeric columns, of which there is at least one.
    pub(crate) fn numbers(&self) -> Tensor<'g> {
        if self.program.columns().is_none() {
            return self.any();
        }
        let columns = self.program.number_columns().iter().map(|&column| self.tensors[column]);
        self.any().graph.join(1, &Vec::from_iter(columns))
    }

    /// The codes of the level column at this `place`.
    pub(crate) fn codes(&self, place: usize) -> Tensor<'g> {
        let (column, levels) = &self.program.level_columns()[place];
        let spelt =
            self.training.and_then(|it| it.columns().get(*column)?.levels()).unwrap_or_default();
        *self.codes[place].get_or_init(|| encode(self.tensors[*column], levels, spelt))
    }
}

/// Some of the levels that were `spelt` in training may stand for one of `levels` without being it.
fn encode<'g>(column: Tensor<'g>, levels: &Levels, spelt: &[String]) -> Tensor<'g> {
    const GAP: i64 = -1;
    let mut keys = BTreeSet::from_iter(levels.names().iter().cloned());
    if keys.len() <= MOST_RESPELT_LEVELS {
        keys.extend(levels.names().iter().flat_map(|name| respellings(name)));
    }
    keys.insert(String::new());
    let room = &mut String::new();
    keys.extend(spelt.iter().filter(|it| levels.code(it, room) != NEW_LEVEL).cloned());
    let code = |key: &String| if key.is_empty() { GAP } else { levels.code(key, room).into() };
    let table = [
        Attribute::ints("values_int64s", keys.iter().map(code).collect()),
        Attribute::strings("keys_strings", keys.into_iter().collect()),
        Attribute::int("default_int64", NEW_LEVEL.into()),
    ];
    let codes = column.graph.ml_node("LabelEncoder", column, table).cast(Element::Double);
    codes.with("Equal", GAP as f64).choose(f64::NAN, codes)
}

/// The commonest other ways to write `level`. No operator folds case, blanks and numbers as we do.
fn respellings(level: &str) -> Vec<String> {
    let trimmed = level.trim();
    let (first, rest) = trimmed.split_at(trimmed.chars().next().map_or(0, char::len_utf8));
    let capitalised = first.to_uppercase() + &rest.to_lowercase();
    let mut all = vec![trimmed.into(), trimmed.to_lowercase(), trimmed.to_uppercase(), capitalised];
    if let Some(number) = trimmed.parse::<f64>().ok().filter(|number| number.abs() < 1e16) {
        all.extend([format!("{number}"), format!("{number:?}")]);
    }
    all
}
