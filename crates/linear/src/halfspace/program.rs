//! The separating linear program, in floating point.

use learnable_core::prelude::*;
use learnable_core::{Row, Rows};
use microlp::{ComparisonOp, LinearExpr, OptimizationDirection, Problem};

use super::exact::IntegerPoints;
use crate::weighted::spans;

/// Up to this many rows times squared columns, exact arithmetic takes moments.
const EXACT_WORK: usize = 1 << 14;

/// Weights, then an intercept, whose least margin is 1; or `None` if the sides cannot be parted.
///
/// The program overlooks gaps below its tolerance, so a small problem that it fails on is decided
/// exactly.
pub(super) fn separator(
    rows: Rows<'_>,
    sides: &[f64],
    has_intercept: bool,
) -> Result<Option<Vec<f64>>> {
    let is_small = (rows.n_features() + 1).saturating_pow(2) <= EXACT_WORK / rows.n_rows();
    match shortest(rows, sides, has_intercept) {
        Ok(None) | Err(_) if is_small => {
            let labels: Vec<_> = sides.iter().map(|&side| side > 0.0).collect();
            let plane = IntegerPoints::new(rows, has_intercept).separator(&labels)?;
            plane.map(|plane| with_unit_margin(&plane, rows, sides)).transpose()
        }
        outcome => outcome,
    }
}

/// The separator of least 1-norm, in units where each column spans about 1. That objective keeps
/// the simplex method away from huge solutions.
fn shortest(rows: Rows<'_>, sides: &[f64], has_intercept: bool) -> Result<Option<Vec<f64>>> {
    let d = rows.n_features();
    let units = column_units(rows, has_intercept);
    let mut program = Problem::new(OptimizationDirection::Minimize);
    // Each weight is the difference of two parts that are not negative.
    let parts: Vec<_> =
        (0..=d).map(|_| [(); 2].map(|()| program.add_var(1.0, (0.0, f64::INFINITY)))).collect();
    let shifted = units.iter().enumerate().filter(|(_, unit)| unit.origin != 0.0);
    let (columns, values): (Vec<_>, Vec<_>) = shifted.map(|(j, unit)| (j, unit.origin)).unzip();
    let origin = Row::Sparse { columns: &columns, values: &values };
    for (row, y) in rows.iter().zip(sides) {
        let scaled =
            row.zip(origin).map(|(j, value, origin)| (j, (value - origin) / units[j].size));
        let mut margin = LinearExpr::empty();
        for (j, value) in scaled.chain([(d, f64::from(has_intercept))]).filter(|e| e.1 != 0.0) {
            margin.add(parts[j][0], y * value);
            margin.add(parts[j][1], -y * value);
        }
        program.add_constraint(margin, ComparisonOp::Ge, 1.0);
    }
    let solution = match program.solve() {
        Ok(solution) => solution,
        Err(microlp::Error::Infeasible) => return Ok(None),
        Err(_) => return Err(too_close()),
    };

    let mut plane: Vec<_> = parts.iter().map(|&[up, down]| solution[up] - solution[down]).collect();
    for (j, unit) in units.iter().enumerate() {
        plane[j] /= unit.size;
        plane[d] -= plane[j] * unit.origin;
    }
    with_unit_margin(&plane, rows, sides).map(Some)
}

fn with_unit_margin(plane: &[f64], rows: Rows<'_>, sides: &[f64]) -> Result<Vec<f64>> {
    let intercept = plane[rows.n_features()];
    let margins = rows.iter().zip(sides).map(|(row, y)| y * (row.dot(plane) + intercept));
    let least = margins.fold(f64::INFINITY, f64::min);
    if least <= 0.0 || least.is_infinite() {
        return Err(too_close());
    }
    Ok(plane.iter().map(|weight| weight / least).collect())
}

struct Unit {
    origin: f64,
    size: f64,
}

/// A column is measured from its least value, unless it is mostly zeros, so that sparse rows stay
/// sparse. Beside an intercept, a constant column has no use, and an infinite unit leaves it out.
fn column_units(rows: Rows<'_>, may_shift: bool) -> Vec<Unit> {
    let mut non_zero = vec![0; rows.n_features()];
    for (j, value) in rows.iter().flat_map(Row::entries) {
        non_zero[j] += usize::from(value != 0.0);
    }
    let unit = |((low, high), non_zero): ((f64, f64), usize)| {
        let origin = if may_shift && 4 * non_zero > rows.n_rows() { low } else { 0.0 };
        let size = (high - origin).max(origin - low).min(f64::MAX);
        let is_idle = size == 0.0 || (may_shift && rows.is_constant(low, high));
        Unit { origin, size: if is_idle { f64::INFINITY } else { size } }
    };
    spans(rows.iter(), rows.n_features()).into_iter().zip(non_zero).map(unit).collect()
}

fn too_close() -> Error {
    Error::numerical("the classes lie too close for the linear program to tell whether they part")
}
