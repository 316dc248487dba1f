//! Compares what a program and its ONNX file make of the same rows.

use learnable_core::program::{Builder, Program, Value};
use learnable_core::{Features, Random, Storage};
use learnable_onnx::{Form, Output, write};
use ndarray::Array2;
use rand::{RngExt, SeedableRng};

use crate::judge::{Case, Tensor, judge};

pub(crate) fn random(seed: u64) -> Random {
    Random::seed_from_u64(seed)
}

/// Cells between −1 and 1.
pub(crate) fn uniform(n_rows: usize, width: usize, seed: u64) -> Array2<f64> {
    let mut random = random(seed);
    Array2::from_shape_simple_fn((n_rows, width), || random.random_range(-1.0..1.0))
}

/// How far a cell may be from the program's.
#[derive(Clone, Copy)]
pub(crate) enum Within {
    Exact,
    Relative(f64),
    Absolute(f64),
}

impl Within {
    fn holds(self, found: f64, expected: f64) -> bool {
        let most = match self {
            Self::Exact => 0.0,
            Self::Relative(share) => share * expected.abs(),
            Self::Absolute(most) => most,
        };
        found == expected
            || (found.is_nan() && expected.is_nan())
            || (expected.is_finite() && (found - expected).abs() <= most)
    }
}

/// Cases to be judged together, each with the matrices that it should give.
#[derive(Default)]
pub(crate) struct Trial {
    cases: Vec<Case>,
    expected: Vec<(Vec<Array2<f64>>, Within)>,
}

impl Trial {
    /// Adds a program of arrays, whose outputs `build` makes from the row. Any cell may be in `rows`.
    pub(crate) fn add(
        &mut self,
        name: &str,
        rows: &Array2<f64>,
        within: Within,
        build: impl FnOnce(&mut Builder, Value) -> Vec<Value>,
    ) {
        let (mut builder, table) = Builder::of_array(rows.ncols());
        let row = builder.numbers(&table).unwrap();
        let values = build(&mut builder, row);
        let program = builder.finish();

        let route = program.route(&values);
        let mut scratch = program.scratch(&route, rows.nrows());
        scratch.numbers().iter_mut().zip(rows).for_each(|(to, cell)| *to = *cell);
        program.run(&route, &mut scratch).unwrap();
        let matrix = |&value: &Value| {
            Array2::from_shape_vec((rows.nrows(), value.width()), scratch.cells(value).into())
                .unwrap()
        };
        self.expected.push((values.iter().map(matrix).collect(), within));
        let input = Tensor::of_numbers(rows.ncols(), rows.iter().copied());
        self.push(name, &program, &values, vec![("x".into(), input)]);
    }

    /// Adds a program of tables, which must give exactly its `values` for the `rows`.
    pub(crate) fn add_table(
        &mut self,
        name: &str,
        program: &Program,
        values: &[Value],
        rows: &Features,
    ) {
        assert_eq!(rows.storage(), Storage::F64);
        self.expected.push((program.apply(rows, values).unwrap(), Within::Exact));
        let columns = rows.schema().unwrap().columns().iter().enumerate();
        let inputs = columns.map(|(place, column)| {
            let cells = (0..rows.n_rows()).map(|row| rows.cells().row(row).get(place));
            let tensor = match column.levels() {
                None => Tensor::of_numbers(1, cells),
                Some(levels) => Tensor::of_texts(
                    cells.map(|it| if it.is_nan() { "" } else { &levels[it as usize] }),
                ),
            };
            (column.name().to_owned(), tensor)
        });
        self.push(name, program, values, inputs.collect());
    }

    fn push(
        &mut self,
        name: &str,
        program: &Program,
        values: &[Value],
        inputs: Vec<(String, Tensor)>,
    ) {
        let names = Vec::from_iter((0..values.len()).map(|place| format!("output {place}")));
        let outputs = names.iter().zip(values).map(|(name, &value)| Output {
            name,
            value,
            form: Form::Numbers,
        });
        let model = write(program, None, name, &Vec::from_iter(outputs), &[]).unwrap();
        self.cases.push(Case { name: name.into(), model, inputs });
    }

    /// The bytes of the file that was added last.
    pub(crate) fn last_size(&self) -> usize {
        self.cases.last().unwrap().model.len()
    }

    pub(crate) fn judge(self) {
        let Some(verdicts) = judge(&self.cases) else { return };
        let mut faults = Vec::new();
        for ((case, verdict), (matrices, within)) in
            self.cases.iter().zip(verdicts).zip(self.expected)
        {
            for (place, expected) in matrices.iter().enumerate() {
                let found = &verdict.outputs[&format!("output {place}")];
                assert_eq!(found.shape, expected.shape(), "{}, output {place}", case.name);
                let mut pairs = expected.indexed_iter().zip(found.numbers());
                if let Some(((at, expected), found)) =
                    pairs.find(|it| !within.holds(*it.1, *it.0.1))
                {
                    let name = &case.name;
                    faults.push(format!(
                        "{name}, output {place} at {at:?}: {found:?}, not {expected:?}"
                    ));
                }
            }
        }
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }
}
