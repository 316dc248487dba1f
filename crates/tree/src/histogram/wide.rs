//! Splits among all levels of a column that has more of them than bins.
//!
//! The best subset of L levels gains about L times the variance of a row even if the column is
//! noise, and would beat every honest split. So it is charged for that. With rᵢ for what row i's
//! gradient exceeds its share of the node's, giving each level a leaf gains Σ (Σrᵢ)²/H over the
//! levels. The squares rᵢ² in it are rows that predict themselves, and make up the charge. What is
//! left is what the rows of a level tell about each other, which for noise is zero on average. Two
//! of its standard deviations under noise are charged as well.
//!
//! A node takes O(n + L log L) time for its n rows and L levels, and O(n) if no subset can win.

use super::newton::LEAST_HESSIAN;
use super::sums::leaving_out;
use crate::ranks::Ranked;
use crate::search::{Cut, Level, Objective, Sizes, best_subset};

/// A code for each row of such a column.
#[derive(Clone, Debug)]
pub(super) struct Wide {
    /// A level's number, or one of the two codes after them: for gaps, and for single rows.
    pub(super) codes: Vec<u32>,
    /// The number of each level.
    pub(super) values: Vec<f64>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    sums: [f64; 2],
    squares: f64,
    rows: usize,
}

impl Wide {
    /// A level of a single row tells nothing about another row, except what rare levels are like.
    /// So those share a code. `None` if fewer than two levels are left.
    pub(super) fn of(column: &Ranked, n_rows: usize) -> Option<Self> {
        let mut codes = Vec::from_iter((0..n_rows as u32).map(|row| column.code(row)));
        let (mut counts, missing) = (vec![0u32; column.n_codes()], column.missing_code());
        codes.iter().for_each(|&code| counts[code as usize] += 1);
        for code in
            codes.iter_mut().filter(|code| **code != missing && counts[**code as usize] == 1)
        {
            *code = missing + 1;
        }
        let repeated = counts[..missing as usize].iter().filter(|&&count| count > 1).count();
        (repeated > 1).then(|| Self { codes, values: column.values.iter().collect() })
    }

    pub(super) fn missing_code(&self) -> u32 {
        self.values.len() as u32
    }

    /// The best split of `rows` with its gain less the charge, if that exceeds `floor`. `slope` is
    /// their gradient over their Hessian. `table` is working memory, all zero between calls.
    pub(super) fn best_cut(
        &self,
        (rows, derivatives): (&[u32], &[[f64; 2]]),
        (objective, slope): (&impl Objective, f64),
        sizes: Sizes,
        floor: f64,
        table: &mut Vec<Tally>,
    ) -> Option<Cut> {
        table.resize(table.len().max(self.values.len() + 2), Tally::default());
        let mut present = Vec::new();
        for &row in rows {
            let ([g, h], code) = (derivatives[row as usize], self.codes[row as usize]);
            let Tally { sums, squares, rows } = &mut table[code as usize];
            if *rows == 0 {
                present.push(code);
            }
            *sums = [sums[0] + g, sums[1] + h];
            *squares += (g - slope * h).powi(2);
            *rows += 1;
        }
        let take = |code: u32| (code, std::mem::take(&mut table[code as usize]));
        let mut tallies = Vec::from_iter(present.into_iter().map(take));

        let (mut most, mut own, mut variance) = (0.0, 0.0, 0.0_f64);
        for (_, Tally { sums: [g, h], squares, .. }) in &tallies {
            most += (g - slope * h).powi(2) / h.max(LEAST_HESSIAN);
            let part = squares / h.max(LEAST_HESSIAN);
            own += part;
            variance += 2.0 * part * part;
        }
        let charge = own + 2.0 * variance.sqrt();
        if most - charge <= floor {
            return None;
        }
        tallies.sort_unstable_by_key(|&(code, _)| code);
        let levels =
            tallies.iter().map(|(code, it)| Level { code: *code, rows: it.rows, sums: &it.sums });
        let levels = Vec::from_iter(levels);
        let cut =
            leaving_out(self.missing_code() + 1, best_subset(objective, sizes, &levels)?, &levels);
        Some(Cut { gain: cut.gain - charge, ..cut }).filter(|cut| cut.gain > floor)
    }
}
