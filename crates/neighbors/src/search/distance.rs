//! The squared distance that decides every answer.
//!
//! Column j adds to partial sum j mod 8, and the partial sums are then added in order. That
//! vectorises, and a zero adds nothing, so every storage gives the same bits.

use learnable_core::Row;

const SUMS: usize = 8;

pub(super) fn squared_distance(a: Row<'_>, b: Row<'_>) -> f64 {
    match (a, b) {
        (Row::F64(a), Row::F64(b)) => dense(a, b),
        (Row::F32(a), Row::F32(b)) => dense(a, b),
        (Row::F64(a), Row::F32(b)) | (Row::F32(b), Row::F64(a)) => dense(a, b),
        _ => merged(a, b),
    }
}

#[inline]
pub(super) fn dense<A: Copy + Into<f64>, B: Copy + Into<f64>>(a: &[A], b: &[B]) -> f64 {
    let square = |(&a, &b): (&A, &B)| (a.into() - b.into()) * (a.into() - b.into());
    if a.len() <= SUMS {
        return a.iter().zip(b).map(square).sum();
    }
    let mut sums = [0.0; SUMS];
    let mut add = |a: &[A], b: &[B]| {
        sums.iter_mut().zip(a.iter().zip(b)).for_each(|(sum, pair)| *sum += square(pair));
    };
    let ((a_groups, a_rest), (b_groups, b_rest)) = (a.as_chunks::<SUMS>(), b.as_chunks::<SUMS>());
    a_groups.iter().zip(b_groups).for_each(|(a, b)| add(a, b));
    add(a_rest, b_rest);
    sums.into_iter().sum()
}

fn merged(a: Row<'_>, b: Row<'_>) -> f64 {
    let mut sums = [0.0; SUMS];
    let mut add = |(column, difference): (usize, f64)| {
        sums[column % SUMS] += difference * difference;
    };
    let mut others = b.entries().peekable();
    a.entries().for_each(|(column, value)| {
        while let Some(earlier) = others.next_if(|other| other.0 < column) {
            add(earlier);
        }
        let other = others.next_if(|other| other.0 == column).map_or(0.0, |other| other.1);
        add((column, value - other));
    });
    others.for_each(add);
    sums.into_iter().sum()
}
