//! Features as one byte a cell.

use learnable_core::prelude::*;
use rayon::prelude::*;

use super::wide::Wide;
use crate::columns::Columns;
use crate::ranks::{Code, Ranked, Ranks, with_codes};

/// Columns are stored and summed this many at a time, to share the loads of a row's derivatives.
pub(super) const LANES: usize = 4;

/// The rows of a sample, with each cell replaced by the number of its bin.
///
/// A column with few distinct values gets a bin for each. Otherwise numbers are binned into equal
/// shares of the weight, and the lightest levels share a bin, though each is also kept apart. Missing
/// cells have a bin of their own. Constant columns are left out.
#[derive(Clone, Debug)]
pub struct Binned {
    pub(super) columns: Columns,
    pub(super) bins: Vec<Bins>,
    /// For each block of columns, the bins of each row. The last block is padded with zeros.
    pub(super) blocks: Vec<Vec<[u8; LANES]>>,
    pub(super) n_rows: usize,
}

/// One column's bins. That of missing cells follows them.
#[derive(Clone, Debug)]
pub(super) struct Bins {
    pub(super) column: u32,
    /// Each bin's levels, or its lowest and its highest number.
    pub(super) values: Vec<Vec<f64>>,
    pub(super) is_categorical: bool,
    /// The bin of the lightest levels, if there are more levels than bins.
    pub(super) shared: Option<u32>,
    pub(super) wide: Option<Wide>,
}

/// What is kept of a column's ranks while the other columns are read.
enum Found {
    /// With each row's bin.
    Bins((Bins, Vec<u8>)),
    Identifier(u32, Ranked),
}

impl Binned {
    /// Puts each column into at most `max_bins` bins.
    ///
    /// # Errors
    /// If `max_bins` is not from 2 to 255, or a dense copy of sparse rows exceeds the memory budget.
    pub fn new<T: Sync + Send>(
        sample: &Sample<T>,
        max_bins: usize,
        context: &Context,
    ) -> Result<Self> {
        if !(2..=255).contains(&max_bins) {
            return Err(Error::setting("max_bins", max_bins, "from 2 to 255"));
        }
        let (features, n_rows) = (sample.features(), sample.n_rows());
        let columns = Columns::of(features)?;
        let binned = |place: u32, column: &Ranked, most: usize| {
            let (bins, bin_of_code) = Bins::of(place, column, sample, most);
            let cells = with_codes!(&column.codes, codes => {
                codes.iter().map(|code| bin_of_code[code.index()]).collect()
            });
            (bins, cells)
        };
        // Ranks take up to twelve times the bins' bytes, so each column's are dropped at once.
        let found = Ranks::of_each_column(features, &columns, context, |place, column| {
            if column.identifies(0..n_rows as u32) {
                Some(Found::Identifier(place, column))
            } else {
                // A node reads its totals from the first column, so that one stays.
                (place == 0 || column.varies())
                    .then(|| Found::Bins(binned(place, &column, max_bins)))
            }
        })?;
        // As in `Ranks::identifiers`, they are left whole if there is no other column.
        let are_all = found.iter().all(|it| matches!(it, Some(Found::Identifier(..))));
        let settle = |found| match found {
            Found::Identifier(place, column) => {
                binned(place, &column, if are_all { max_bins } else { 1 })
            }
            Found::Bins(bins) => bins,
        };
        let (bins, mut cells): (_, Vec<Vec<u8>>) = found.into_iter().flatten().map(settle).unzip();
        let blocks =
            cells.par_chunks_mut(LANES).map(|columns| interleaved(columns, n_rows)).collect();
        Ok(Self { columns, bins, blocks, n_rows })
    }

    /// The columns, which rows must be aligned with before a tree is applied to them.
    pub fn columns(&self) -> &Columns {
        &self.columns
    }
}

impl Bins {
    fn of<T>(place: u32, column: &Ranked, sample: &Sample<T>, most: usize) -> (Self, Vec<u8>) {
        let mut weights = vec![0.0; column.n_codes()];
        for row in 0..sample.n_rows() {
            weights[column.code(row as u32) as usize] += sample.weight(row);
        }
        let weights = &weights[..column.values.len()];
        let mut bin_of_code = match column.is_categorical {
            _ if weights.len() <= most => (0..weights.len() as u8).collect(),
            true => by_weight(weights, most),
            false => by_quantile(weights, most),
        };

        let n_bins = bin_of_code.iter().max().map_or(0, |&last| last + 1);
        let mut values = vec![Vec::new(); n_bins.into()];
        for (&bin, value) in bin_of_code.iter().zip(column.values.iter()) {
            let members = &mut values[usize::from(bin)];
            if !column.is_categorical {
                members.truncate(1);
            }
            members.push(value);
        }
        bin_of_code.push(n_bins);
        let is_categorical = column.is_categorical;
        let shared = (is_categorical && weights.len() > most).then(|| u32::from(n_bins) - 1);
        let wide = shared.filter(|_| most > 1).and_then(|_| Wide::of(column, sample.n_rows()));
        (Self { column: place, values, is_categorical, shared, wide }, bin_of_code)
    }

    pub(super) fn missing_bin(&self) -> u32 {
        self.values.len() as u32
    }
}

/// Moves up to [`LANES`] columns side by side.
fn interleaved(columns: &mut [Vec<u8>], n_rows: usize) -> Vec<[u8; LANES]> {
    let mut block = vec![[0; LANES]; n_rows];
    for (lane, column) in columns.iter_mut().map(std::mem::take).enumerate() {
        block.iter_mut().zip(column).for_each(|(cells, bin)| cells[lane] = bin);
    }
    block
}

/// The last bin takes the level that ranks `most` by weight, and all that are no heavier.
fn by_weight(weights: &[f64], most: usize) -> Vec<u8> {
    let bar = *weights.to_vec().select_nth_unstable_by(most - 1, |a, b| b.total_cmp(a)).1;
    let shared = weights.iter().filter(|&&weight| weight > bar).count() as u8;
    let mut own = 0..shared;
    let bin = |&weight: &f64| if weight > bar { own.next().unwrap_or(shared) } else { shared };
    weights.iter().map(bin).collect()
}

/// Each bin aims at an equal share of the weight that is left, so a very common value wastes none.
fn by_quantile(weights: &[f64], most: usize) -> Vec<u8> {
    let (mut bin, mut filled, mut left) = (0, 0.0, weights.iter().sum::<f64>());
    let bins = weights.iter().map(|&weight| {
        let aim = left / (most - bin) as f64;
        if filled > 0.0 && filled + weight / 2.0 > aim && bin + 1 < most {
            (bin, left, filled) = (bin + 1, left - filled, 0.0);
        }
        filled += weight;
        bin as u8
    });
    bins.collect()
}
