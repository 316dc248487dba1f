//! Strict separability, decided without rounding.
//!
//! By Gordan's theorem, some w has ⟨w, aᵢ⟩ > 0 for all the signed points aᵢ = yᵢxᵢ unless a convex
//! combination of them is zero. The first phase of the simplex method looks for one. Every `f64` is
//! an integer times a power of two, and Edmonds's pivoting keeps the whole tableau in integers.

use learnable_core::Rows;
use learnable_core::prelude::*;
use num_bigint::{BigInt, Sign};

/// Bland's rule cannot cycle, but may in theory take exponentially many pivots.
const MOST_PIVOTS: usize = 100_000;

/// Points with each coordinate scaled, by its own power of two, to whole numbers.
pub(super) struct IntegerPoints {
    /// One list for each coordinate, with a value for each point.
    coordinates: Vec<Vec<BigInt>>,
    /// For each of those, its column and the power of two that it was multiplied by.
    origins: Vec<(usize, i32)>,
    n_features: usize,
}

impl IntegerPoints {
    pub(super) fn new(rows: Rows<'_>, has_intercept: bool) -> Self {
        let coordinate = |j| {
            let parts: Vec<_> = rows.iter().map(|row| split(row.get(j))).collect();
            let least = parts.iter().flatten().map(|&(_, power)| power).min()?;
            let whole = |(odd, power): (i64, u32)| BigInt::from(odd) << (power - least);
            let values = parts.into_iter().map(|part| part.map_or(BigInt::ZERO, whole)).collect();
            Some((values, (j, 1075 - least as i32)))
        };
        let n_features = rows.n_features();
        let constant =
            has_intercept.then(|| (vec![BigInt::from(1); rows.n_rows()], (n_features, 0)));
        let (coordinates, origins) = (0..n_features).filter_map(coordinate).chain(constant).unzip();
        Self { coordinates, origins, n_features }
    }

    /// Whether a hyperplane has the first `labels.len()` points strictly on the sides they name.
    pub(super) fn separable(&self, labels: &[bool]) -> Result<bool> {
        Ok(self.final_cost(labels, false)?.is_some())
    }

    /// The weights and the intercept of such a hyperplane, rounded to `f64`.
    pub(super) fn separator(&self, labels: &[bool]) -> Result<Option<Vec<f64>>> {
        let Some(cost) = self.final_cost(labels, true)? else { return Ok(None) };
        // The cost combines the equations by multipliers π, so Σ πⱼaᵢⱼ + π_last ≤ 0 for every point.
        let (margin, multipliers) = (rounded(&cost[labels.len()]), &cost[labels.len() + 1..]);
        let mut plane = vec![0.0; self.n_features + 1];
        for (&(column, power), multiplier) in
            self.origins.iter().zip(multipliers.iter().map(rounded))
        {
            let exponent = f64::from(multiplier.1 - margin.1 + power);
            plane[column] = -multiplier.0 / margin.0 * exponent.exp2();
        }
        Ok(Some(plane))
    }

    /// The simplex method's last cost row, unless it reaches zero. `with_multipliers` appends how
    /// much of each equation the row holds.
    fn final_cost(&self, labels: &[bool], with_multipliers: bool) -> Result<Option<Vec<BigInt>>> {
        let n = labels.len();
        // Σ λᵢaᵢ = 0 and Σ λᵢ = 1, each with its right-hand side last.
        let equation = |values: &Vec<BigInt>| {
            let signed = values.iter().zip(labels).map(|(x, &up)| if up { x.clone() } else { -x });
            signed.chain([BigInt::ZERO]).collect()
        };
        let mut tableau: Vec<Vec<BigInt>> = self.coordinates.iter().map(equation).collect();
        tableau.push(vec![BigInt::from(1); n + 1]);
        let tracked = if with_multipliers { tableau.len() } else { 0 };
        for (e, equation) in tableau.iter_mut().enumerate() {
            equation.extend((0..tracked).map(|f| BigInt::from(e == f)));
        }
        // Each equation starts with an artificial variable, `None`; their sum is to reach zero.
        let mut basis = vec![None; tableau.len()];
        let mut cost: Vec<BigInt> =
            (0..=n + tracked).map(|i| tableau.iter().map(|e| &e[i]).sum()).collect();
        let mut divisor = BigInt::from(1);

        for _ in 0..MOST_PIVOTS {
            if cost[n].sign() == Sign::NoSign {
                return Ok(None);
            }
            let Some(entering) = cost[..n].iter().position(|gain| gain.sign() == Sign::Plus) else {
                return Ok(Some(cost));
            };
            let leaving = (0..tableau.len())
                .filter(|&e| tableau[e][entering].sign() == Sign::Plus)
                .min_by(|&e, &f| {
                    let cross = |e: usize, f: usize| &tableau[e][n] * &tableau[f][entering];
                    cross(e, f).cmp(&cross(f, e)).then(basis[e].cmp(&basis[f]))
                })
                .expect("the cost sums some equations, so one of them is positive here too");

            let pivot_row = std::mem::take(&mut tableau[leaving]);
            for row in tableau.iter_mut().filter(|row| !row.is_empty()).chain([&mut cost]) {
                let factor = row[entering].clone();
                for (entry, above) in row.iter_mut().zip(&pivot_row) {
                    *entry = (&*entry * &pivot_row[entering] - &factor * above) / &divisor;
                }
            }
            divisor = pivot_row[entering].clone();
            (tableau[leaving], basis[leaving]) = (pivot_row, Some(entering));
        }
        Err(Error::numerical(format!(
            "the exact test needs over {MOST_PIVOTS} pivots for {n} points; fit a `Halfspace` instead"
        )))
    }
}

/// An m and an e with value ≈ m·2^e, however large the value is.
fn rounded(value: &BigInt) -> (f64, i32) {
    let excess = value.bits().saturating_sub(62);
    (i64::try_from(value >> excess).expect("62 bits fit") as f64, excess as i32)
}

/// An odd m and an e with value = m·2^(e − 1075), unless the value is zero.
fn split(value: f64) -> Option<(i64, u32)> {
    let bits = value.to_bits();
    let (exponent, fraction) = ((bits >> 52) as u32 & 0x7ff, (bits & ((1 << 52) - 1)) as i64);
    let mantissa = if exponent == 0 { fraction } else { fraction | 1 << 52 };
    let zeros = (mantissa != 0).then(|| mantissa.trailing_zeros())?;
    Some(((mantissa >> zeros) * value.signum() as i64, exponent.max(1) + zeros))
}
