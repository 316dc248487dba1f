//! The map x ↦ xW + b, in which a one-hot category adds one row of W.

use learnable_core::Result;
use learnable_core::program::{
    Affine, Builder, Engine, Field, Formula, NotFinite, Room, Table, Term, Value, misfit,
};
use ndarray::ArrayView2;
use pulp::Simd;

use crate::dense::narrow::{Factors, Strips, WIDEST, add_dense, add_scaled};

/// The `rows` times `weights`, which have a column for each output, plus the `intercepts`.
///
/// With up to 16 outputs, it equals [`rows_product`](crate::rows_product) plus the intercepts to the
/// last bit. With any number, a row's outputs do not depend on the other rows.
///
/// # Errors
/// If a column is a category that is not one-hot, or the shapes do not match.
pub fn affine(
    builder: &mut Builder,
    rows: &Table,
    weights: ArrayView2<'_, f64>,
    intercepts: impl IntoIterator<Item = f64>,
) -> Result<Value> {
    let intercepts = Vec::from_iter(intercepts);
    if weights.is_empty() || weights.dim() != (rows.width(), intercepts.len()) {
        return Err(misfit());
    }
    let (mut cells, mut terms, mut runs, mut first) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for field in &rows.fields {
        let (cell, term, width) = match field {
            Field::Number(cell) => (cell, Term::Number(first), 1),
            Field::OneHot(cell, places, width) => {
                (cell, Term::Code(places.map(|place| place.map(|at| first + at))), *width)
            }
            Field::Category(_) => return Err(misfit()),
        };
        match (terms.last(), &term, runs.last_mut()) {
            (Some(Term::Number(_)), Term::Number(_), Some((_, length))) => *length += 1,
            _ => runs.push((cells.len(), 1)),
        }
        cells.push(*cell);
        terms.push(term);
        first += width;
    }
    let (strips, weights) = (Strips::of(weights), weights.to_owned());
    let input = builder.pick(cells);
    Ok(builder.engine(Map { formula: Affine { terms, weights, intercepts }, strips, runs }, input))
}

#[derive(Debug)]
struct Map {
    formula: Affine,
    strips: Strips,
    /// The first cell and the length of each run of numbers, and of each code.
    runs: Vec<(usize, usize)>,
}

impl Engine for Map {
    fn n_outputs(&self) -> usize {
        self.formula.intercepts.len()
    }

    fn run(&self, inputs: &[f64], outputs: &mut [f64], _: &mut Room) -> Result<(), NotFinite> {
        self.strips.multiply_by(&Block { map: self, cells: inputs }, self.n_outputs(), outputs);
        let intercepts = self.formula.intercepts.iter().cycle();
        outputs.iter_mut().zip(intercepts).for_each(|(sum, intercept)| *sum += intercept);
        NotFinite::among(outputs)
    }

    fn formula(&self) -> Formula<'_> {
        Formula::Affine(&self.formula)
    }
}

struct Block<'a> {
    map: &'a Map,
    cells: &'a [f64],
}

impl Factors for Block<'_> {
    #[inline(always)]
    fn times<S: Simd, const ROWS: usize, const WIDTH: usize>(
        &self,
        first: usize,
        strip: &[[f64; WIDTH]],
    ) -> [[f64; WIDTH]; ROWS] {
        let (terms, mut sums) = (&self.map.formula.terms, [[0.0; WIDTH]; ROWS]);
        for &(cell, length) in &self.map.runs {
            let mut rows = [self.cells; ROWS];
            for (at, row) in rows.iter_mut().enumerate() {
                *row = &row[(first + at) * terms.len() + cell..];
            }
            match &terms[cell] {
                &Term::Number(start) if WIDTH == WIDEST && self.map.n_outputs() > WIDEST => {
                    sums =
                        add_dense::<S, _, true, ROWS, WIDTH>(sums, rows, &strip[start..][..length]);
                }
                &Term::Number(start) => {
                    sums = add_dense::<S, _, false, ROWS, WIDTH>(
                        sums,
                        rows,
                        &strip[start..][..length],
                    );
                }
                Term::Code(codes) => {
                    for at in 0..ROWS {
                        if let Some(place) = *codes.get(rows[at][0]) {
                            add_scaled(&mut sums[at], 1.0, strip[place]);
                        }
                    }
                }
            }
        }
        sums
    }
}
