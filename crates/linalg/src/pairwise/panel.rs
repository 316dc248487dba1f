//! A tile of rows, ready to be paired with any others.

use pulp::{Simd, WithSimd};

use super::products::{TOGETHER, Transposed};
use super::{Points, Shape, Strip, TILE};
use crate::vector::{Real, dispatch, mul_add};

/// Products are finished in batches that are still in the first-level cache.
const BATCH: usize = 2 * TOGETHER;

/// Up to [`TILE`] rows, transposed. Making one costs about as much as streaming 20 rows past it.
#[derive(Clone, Debug)]
pub struct Panel<'a, T: Real> {
    points: &'a Points<'a, T>,
    rows: &'a [usize],
    tile: Tile<T>,
}

/// What a panel keeps of its rows.
#[derive(Clone, Debug)]
pub(super) struct Tile<T> {
    pub(super) transposed: Transposed<T>,
    norms: Strip<T>,
    largest_norm: T,
    n_rows: usize,
}

impl<'a, T: Real> Panel<'a, T> {
    /// Transposes the given `rows` of `points`.
    ///
    /// # Panics
    /// If there are more than [`TILE`], or one does not exist.
    pub fn new(points: &'a Points<'a, T>, rows: &'a [usize]) -> Self {
        assert!(rows.len() <= TILE, "a panel holds at most {TILE} rows");
        Self { points, rows, tile: Tile::new(points, rows) }
    }

    /// Sets `out[j][i]` to `shape` of the panel's row `i` and row `rows[j]` of `other`.
    ///
    /// # Panics
    /// If the widths differ, `out` and `rows` differ in length, or a row does not exist.
    pub fn pair(&self, shape: Shape, other: &Points<'_, T>, rows: &[usize], out: &mut [Strip<T>]) {
        assert_eq!(self.points.n_features(), other.n_features(), "the widths differ");
        assert_eq!(rows.len(), out.len(), "each row needs one strip");
        dispatch(Pairing { panel: self, shape, other, rows, out });
    }

    /// [`Panel::pair`] with [`Shape::Product`].
    pub fn products(&self, other: &Points<'_, T>, rows: &[usize], out: &mut [Strip<T>]) {
        self.pair(Shape::Product, other, rows, out);
    }

    /// [`Panel::pair`] with [`Shape::SquaredDistance`].
    pub fn squared_distances(&self, other: &Points<'_, T>, rows: &[usize], out: &mut [Strip<T>]) {
        self.pair(Shape::SquaredDistance, other, rows, out);
    }
}

impl<T: Real> Tile<T> {
    pub(super) fn new(points: &Points<'_, T>, rows: &[usize]) -> Self {
        let mut norms = Strip::default();
        norms.iter_mut().zip(rows).for_each(|(norm, &row)| *norm = points.squared_norms()[row]);
        let largest_norm = norms.iter().fold(T::default(), |a, &b| if b > a { b } else { a });
        Self { transposed: Transposed::new(points, rows), norms, largest_norm, n_rows: rows.len() }
    }

    /// Turns the products with a row of this squared `norm` into their `shape`. `distance` gives the
    /// squared distance to the tile's row in some lane, summed from the differences.
    #[inline(always)]
    pub(super) fn finish<S: Simd>(
        &self,
        shape: Shape,
        (norm, distance): (T, impl Fn(usize) -> T),
        strip: &mut Strip<T>,
    ) {
        match shape {
            Shape::Product => {}
            Shape::SquaredDistance => self.expand::<S>((norm, distance), T::default(), strip),
            Shape::Polynomial { degree, gamma, coef0 } => {
                affine::<S, T>(strip, gamma, coef0);
                raise(strip, degree);
            }
            Shape::Gaussian { gamma } => {
                // The exponent needs only a small absolute error, which short rows have.
                let harmless = T::nearest(1.0 / (gamma * T::CANCELLATION));
                self.expand::<S>((norm, distance), harmless, strip);
                for value in strip.iter_mut() {
                    *value = (T::nearest(-gamma) * *value).decay::<S>();
                }
            }
            Shape::Tanh { gamma, coef0 } => {
                affine::<S, T>(strip, gamma, coef0);
                strip.iter_mut().for_each(|x| *x = T::nearest((*x).into().tanh()));
            }
        }
    }

    /// Turns products into ‖u‖² + ‖v‖² − 2u·v. Where that cancels or overflows, and
    /// ‖u‖² + ‖v‖² is above `harmless`, the distance is summed from the differences instead.
    #[inline(always)]
    fn expand<S: Simd>(
        &self,
        (norm, summed): (T, impl Fn(usize) -> T),
        harmless: T,
        strip: &mut Strip<T>,
    ) {
        let zero = T::default();
        for (value, &own) in strip.iter_mut().zip(self.norms.iter()) {
            let distance = mul_add::<S, T>(T::nearest(-2.0), *value, own + norm);
            *value = if distance > zero { distance } else { zero };
        }
        if self.largest_norm + norm <= harmless {
            return;
        }
        let share = T::nearest(T::CANCELLATION);
        let is_suspect =
            |distance: T, own: T| (own + norm > harmless) & (distance <= share * (own + norm));
        let mut suspects = 0u32;
        for (&distance, &own) in strip.iter().zip(self.norms.iter()) {
            suspects = suspects.wrapping_add(is_suspect(distance, own).into());
        }
        if suspects > 0 {
            for ((value, &own), lane) in strip.iter_mut().zip(self.norms.iter()).zip(0..self.n_rows)
            {
                if is_suspect(*value, own) {
                    *value = summed(lane);
                }
            }
        }
    }
}

struct Pairing<'a, T: Real> {
    panel: &'a Panel<'a, T>,
    shape: Shape,
    other: &'a Points<'a, T>,
    rows: &'a [usize],
    out: &'a mut [Strip<T>],
}

impl<T: Real> WithSimd for Pairing<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { panel, shape, other, rows, out } = self;
        for (rows, out) in rows.chunks(BATCH).zip(out.chunks_mut(BATCH)) {
            panel.tile.transposed.multiply(simd, &other.form, rows, out);
            for (&row, strip) in rows.iter().zip(out) {
                let distance =
                    |lane: usize| panel.points.squared_distance(panel.rows[lane], other, row);
                panel.tile.finish::<S>(shape, (other.squared_norms()[row], distance), strip);
            }
        }
    }
}

#[inline(always)]
fn affine<S: Simd, T: Real>(strip: &mut Strip<T>, scale: f64, offset: f64) {
    for value in strip.iter_mut() {
        *value = mul_add::<S, T>(T::nearest(scale), *value, T::nearest(offset));
    }
}

/// Squares and multiplies, from the highest bit of `degree` down.
#[inline(always)]
fn raise<T: Real>(strip: &mut Strip<T>, degree: u32) {
    let Some(highest) = degree.checked_ilog2() else { return strip.fill(T::nearest(1.0)) };
    let bases = *strip;
    for bit in (0..highest).rev() {
        let is_set = degree >> bit & 1 == 1;
        for (value, &base) in strip.iter_mut().zip(bases.iter()) {
            *value = if is_set { *value * *value * base } else { *value * *value };
        }
    }
}
