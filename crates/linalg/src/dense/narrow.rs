//! Products of single rows with a matrix, a strip of a few columns at a time.
//!
//! A strip's row fits in registers, so each stored value costs one or two vector operations and a
//! sparse row's zeros cost nothing. Sums run in column order, unfused, exactly as in [`Row::dot`].

use std::ops::Range;

use learnable_core::{Row, Rows};
use ndarray::{ArrayView2, ArrayViewMut2, Axis, s};
use pulp::{Simd, WithSimd};

use crate::vector::{Padded, dispatch, mul_add, prefetch};

/// The most columns in one strip.
pub(crate) const WIDEST: usize = 16;

/// A matrix cut into strips of equal width, each row-major. The last is padded with zeros.
///
/// The width is a power of two, so that no vector straddles two cache lines.
#[derive(Debug)]
pub(crate) struct Strips {
    values: Padded,
    height: usize,
    width: usize,
}

impl Strips {
    pub(super) fn zeros((height, columns): (usize, usize)) -> Self {
        let width = match columns.div_ceil(columns.div_ceil(WIDEST).max(1)) {
            0 | 1 => 1,
            even_share => even_share.next_power_of_two().max(4),
        };
        let values = Padded::zeros(height * columns.next_multiple_of(width));
        Self { values, height, width }
    }

    pub(crate) fn of(matrix: ArrayView2<'_, f64>) -> Self {
        let mut strips = Self::zeros(matrix.dim());
        let shape = (strips.height, strips.width);
        let parts = matrix.axis_chunks_iter(Axis(1), strips.width);
        for (strip, part) in strips.values.chunks_mut(shape.0 * shape.1).zip(parts) {
            let mut strip = ArrayViewMut2::from_shape(shape, strip).expect("a whole strip");
            strip.slice_mut(s![.., ..part.ncols()]).assign(&part);
        }
        strips
    }

    /// Adds this matrix to `sum`, which has the shape that it was made with.
    pub(super) fn add_to(&self, mut sum: ArrayViewMut2<'_, f64>) {
        let shape = (self.height, self.width);
        let parts = sum.axis_chunks_iter_mut(Axis(1), self.width);
        for (strip, mut part) in self.values.chunks(shape.0 * shape.1).zip(parts) {
            let strip = ArrayView2::from_shape(shape, strip).expect("a whole strip");
            let columns = part.ncols();
            part += &strip.slice(s![.., ..columns]);
        }
    }

    /// Sets the row-major `out` to the rows in `range` times this matrix.
    pub(super) fn multiply(&self, rows: Rows<'_>, range: Range<usize>, out: &mut [f64]) {
        let columns = out.len() / range.len();
        self.multiply_by(&Stored { rows, first: range.start }, columns, out);
    }

    /// Sets the row-major `out`, which has this matrix's `columns`, to the `factors` times it.
    pub(crate) fn multiply_by(&self, factors: &impl Factors, columns: usize, out: &mut [f64]) {
        run(self.width, Multiply { strips: self, factors, columns, out });
    }

    /// Adds the transpose of the rows in `range`, times the row-major `factors`, to this matrix.
    pub(super) fn accumulate(&mut self, rows: Rows<'_>, range: Range<usize>, factors: &[f64]) {
        run(self.width, Accumulate { strips: self, rows, range, factors });
    }
}

/// A loop that is compiled once for each strip width and instruction set.
trait StripLoop {
    fn run<S: Simd, const WIDTH: usize>(self);
}

fn run(width: usize, work: impl StripLoop) {
    struct Dispatch<L>(usize, L);

    impl<L: StripLoop> WithSimd for Dispatch<L> {
        type Output = ();

        #[inline(always)]
        fn with_simd<S: Simd>(self, _: S) {
            match self.0 {
                1 => self.1.run::<S, 1>(),
                4 => self.1.run::<S, 4>(),
                8 => self.1.run::<S, 8>(),
                _ => self.1.run::<S, WIDEST>(),
            }
        }
    }
    dispatch(Dispatch(width, work));
}

/// The rows on the left of a product.
pub(crate) trait Factors {
    /// The products with a `strip` of the `ROWS` rows from `first` on. It must be `#[inline(always)]`.
    fn times<S: Simd, const ROWS: usize, const WIDTH: usize>(
        &self,
        first: usize,
        strip: &[[f64; WIDTH]],
    ) -> [[f64; WIDTH]; ROWS];
}

struct Stored<'a> {
    rows: Rows<'a>,
    first: usize,
}

impl Factors for Stored<'_> {
    #[inline(always)]
    fn times<S: Simd, const ROWS: usize, const WIDTH: usize>(
        &self,
        first: usize,
        strip: &[[f64; WIDTH]],
    ) -> [[f64; WIDTH]; ROWS] {
        let (mut doubles, mut singles) = ([&[][..]; ROWS], [&[][..]; ROWS]);
        let mut sums = [[0.0; WIDTH]; ROWS];
        for at in 0..ROWS {
            match self.rows.row(self.first + first + at) {
                Row::F64(values) => doubles[at] = values,
                Row::F32(values) => singles[at] = values,
                Row::Sparse { columns, values } => {
                    let mut sum = [0.0; WIDTH];
                    for (&column, &value) in columns.iter().zip(values) {
                        add_scaled(&mut sum, value, strip[column]);
                    }
                    sums[at] = sum;
                }
            }
        }
        match (doubles[0], singles[0]) {
            ([], []) => sums,
            (_, []) => add_dense::<S, _, false, ROWS, WIDTH>([[0.0; WIDTH]; ROWS], doubles, strip),
            _ => add_dense::<S, _, false, ROWS, WIDTH>([[0.0; WIDTH]; ROWS], singles, strip),
        }
    }
}

/// Adds the products of `rows` with a `strip` to their `sums`, which then do not wait for each other.
#[inline(always)]
pub(crate) fn add_dense<
    S: Simd,
    T: Copy + Into<f64>,
    const FUSED: bool,
    const ROWS: usize,
    const WIDTH: usize,
>(
    mut sums: [[f64; WIDTH]; ROWS],
    mut rows: [&[T]; ROWS],
    strip: &[[f64; WIDTH]],
) -> [[f64; WIDTH]; ROWS] {
    // Proving the lengths here spares the loop its bounds checks.
    for row in &mut rows {
        *row = &row[..strip.len()];
    }
    for (column, &terms) in strip.iter().enumerate() {
        for at in 0..ROWS {
            let scale = rows[at][column].into();
            for (sum, term) in sums[at].iter_mut().zip(terms) {
                *sum =
                    if FUSED { mul_add::<S, f64>(scale, term, *sum) } else { *sum + scale * term };
            }
        }
    }
    sums
}

struct Multiply<'a, F> {
    strips: &'a Strips,
    factors: &'a F,
    columns: usize,
    out: &'a mut [f64],
}

impl<F: Factors> StripLoop for Multiply<'_, F> {
    #[inline(always)]
    fn run<S: Simd, const WIDTH: usize>(mut self) {
        // The sums must fit in registers.
        let done = match S::REGISTER_COUNT >= 32 || WIDTH < WIDEST {
            true => self.groups::<S, 4, WIDTH>(0),
            false => self.groups::<S, 2, WIDTH>(0),
        };
        self.groups::<S, 1, WIDTH>(done);
    }
}

impl<F: Factors> Multiply<'_, F> {
    /// Does the whole groups of `ROWS` from row `first` on, and gives the row after them.
    #[inline(always)]
    fn groups<S: Simd, const ROWS: usize, const WIDTH: usize>(
        &mut self,
        mut first: usize,
    ) -> usize {
        let (all, height) = (self.strips.values.as_chunks::<WIDTH>().0, self.strips.height);
        while (first + ROWS) * self.columns <= self.out.len() {
            let (mut number, mut start) = (0, 0);
            while start < self.columns {
                let strip = &all[number * height..][..height];
                let sums = self.factors.times::<S, ROWS, WIDTH>(first, strip);
                // A known count spares each row a call.
                let count = if WIDTH == 1 { 1 } else { WIDTH.min(self.columns - start) };
                for (row, sum) in (first..).zip(&sums) {
                    self.out[row * self.columns + start..][..count].copy_from_slice(&sum[..count]);
                }
                (number, start) = (number + 1, start + WIDTH);
            }
            first += ROWS;
        }
        first
    }
}

struct Accumulate<'a> {
    strips: &'a mut Strips,
    rows: Rows<'a>,
    range: Range<usize>,
    factors: &'a [f64],
}

impl StripLoop for Accumulate<'_> {
    #[inline(always)]
    fn run<S: Simd, const WIDTH: usize>(self) {
        let columns = self.factors.len() / self.range.len();
        let (strips, height) = (self.strips.values.as_chunks_mut::<WIDTH>().0, self.strips.height);
        if WIDTH == 1 {
            return add_multiples(strips.as_flattened_mut(), self.rows, self.range, self.factors);
        }
        for (index, factors) in self.range.zip(self.factors.chunks(columns)) {
            for (strip, factors) in strips.chunks_mut(height).zip(factors.chunks(WIDTH)) {
                let mut padded = [0.0; WIDTH];
                padded[..factors.len()].copy_from_slice(factors);
                for_each_entry(
                    self.rows.row(index),
                    #[inline(always)]
                    |column, value| add_scaled(&mut strip[column], value, padded),
                );
            }
        }
    }
}

/// Adds each row in `range`, times its one of the `factors`, to the `sums`.
#[inline(always)]
fn add_multiples(sums: &mut [f64], rows: Rows<'_>, range: Range<usize>, factors: &[f64]) {
    #[inline(always)]
    fn add<T: Copy + Into<f64>>(sums: &mut [f64], values: &[T], factor: f64) {
        for (sum, &value) in sums.iter_mut().zip(values) {
            *sum += value.into() * factor;
        }
    }
    for (index, &factor) in range.zip(factors) {
        // These rows are in cache from their scores, so the next tile's can come meanwhile.
        match Some(index + factors.len())
            .filter(|&next| next < rows.n_rows())
            .map(|it| rows.row(it))
        {
            Some(Row::F64(values)) => prefetch(values),
            Some(Row::F32(values)) => prefetch(values),
            _ => {}
        }
        match rows.row(index) {
            Row::F64(values) => add(sums, values, factor),
            Row::F32(values) => add(sums, values, factor),
            sparse => for_each_entry(sparse, |column, value| sums[column] += value * factor),
        }
    }
}

/// Plain loops, since an iterator's `fold` need not be inlined into the vectorised caller.
#[inline(always)]
fn for_each_entry(row: Row<'_>, mut visit: impl FnMut(usize, f64)) {
    match row {
        Row::F64(values) => {
            for (column, &value) in values.iter().enumerate() {
                visit(column, value);
            }
        }
        Row::F32(values) => {
            for (column, &value) in values.iter().enumerate() {
                visit(column, value.into());
            }
        }
        Row::Sparse { columns, values } => {
            for (&column, &value) in columns.iter().zip(values) {
                visit(column, value);
            }
        }
    }
}

#[inline(always)]
pub(crate) fn add_scaled<const WIDTH: usize>(
    sum: &mut [f64; WIDTH],
    scale: f64,
    terms: [f64; WIDTH],
) {
    for lane in 0..WIDTH {
        sum[lane] += scale * terms[lane];
    }
}
