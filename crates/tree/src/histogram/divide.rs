//! Parting row numbers, eight at a time where the processor can.

#![allow(unsafe_code)]

use crate::grow::partition;

/// Does what [`partition`] does. `fetch` may be told of some rows a while before their turn.
#[inline]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub(super) fn divide(
    rows: &mut [u32],
    spare: &mut Vec<u32>,
    goes_left: impl Fn(usize) -> bool,
    fetch: impl Fn(usize),
) -> usize {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt") {
        spare.resize(spare.len().max(rows.len()), 0);
        // SAFETY: this processor has both features.
        return unsafe { avx2::divide(rows, spare, goes_left, fetch) };
    }
    partition(rows, spare, |&row| goes_left(row as usize))
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::{__m256i, _mm256_permutevar8x32_epi32};
    use std::mem::transmute;

    /// How many rows ahead one is fetched.
    const AHEAD: usize = 256;

    /// For each byte, the positions of its set bits.
    static SET_BITS: [[u32; 8]; 256] = {
        let (mut all, mut byte) = ([[0; 8]; 256], 0);
        while byte < 256 {
            let (mut rest, mut count) = (byte, 0);
            while rest != 0 {
                all[byte][count] = rest.trailing_zeros();
                (rest, count) = (rest & (rest - 1), count + 1);
            }
            byte += 1;
        }
        all
    };

    /// Those of the `rows` whose bits are set in `chosen`, and then any.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn pack(rows: [u32; 8], chosen: u8) -> [u32; 8] {
        // SAFETY: both types are 32 bytes, of which any are valid.
        unsafe {
            let [rows, order] =
                transmute::<[[u32; 8]; 2], [__m256i; 2]>([rows, SET_BITS[usize::from(chosen)]]);
            transmute(_mm256_permutevar8x32_epi32(rows, order))
        }
    }

    #[target_feature(enable = "avx2,popcnt")]
    pub(super) fn divide(
        rows: &mut [u32],
        spare: &mut [u32],
        goes_left: impl Fn(usize) -> bool,
        fetch: impl Fn(usize),
    ) -> usize {
        let (mut at, mut n_left) = (0, 0);
        while let Some(eight) = rows[at..].first_chunk::<8>() {
            if let Some(&later) = rows.get(at + AHEAD) {
                fetch(later as usize);
            }
            let mut left = 0;
            for &row in eight.iter().rev() {
                left = 2 * left + u32::from(goes_left(row as usize));
            }
            let sides = [pack(*eight, left as u8), pack(*eight, !left as u8)];
            rows[n_left..n_left + 8].copy_from_slice(&sides[0]);
            spare[at - n_left..][..8].copy_from_slice(&sides[1]);
            (at, n_left) = (at + 8, n_left + left.count_ones() as usize);
        }
        for at in at..rows.len() {
            let row = rows[at];
            (rows[n_left], spare[at - n_left]) = (row, row);
            n_left += usize::from(goes_left(row as usize));
        }
        let right = &mut rows[n_left..];
        right.copy_from_slice(&spare[..right.len()]);
        n_left
    }
}

#[cfg(test)]
mod tests {
    use super::super::draw;
    use super::divide;

    #[test]
    fn both_sides_keep_their_order_at_every_length() {
        for length in (0..40).chain([20_000]) {
            let goes_left = |row: usize| draw(length.into(), row).is_multiple_of(2);
            let mut rows = Vec::from_iter(0..length);
            let (left, right): (Vec<u32>, _) = rows.iter().partition(|&&it| goes_left(it as usize));
            assert_eq!(divide(&mut rows, &mut Vec::new(), goes_left, drop), left.len());
            assert_eq!(rows, [left, right].concat());
        }
    }
}
