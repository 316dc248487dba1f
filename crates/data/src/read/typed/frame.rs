//! Turns a typed table's rows into a frame.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use arrow_array::ArrayRef;
use learnable_core::{Column, Features, Schema, Writing};
use rayon::prelude::*;

use super::columns::Family;
use super::growing::{Growing, Infinite, Passing};
use super::matrix::Matrix;
use super::texts::{Style, has_time_of_day};
use super::words::Words;
use super::{Batch, Pick, Typed, least_share, texts};
use crate::cells::{Fault, Finding, WAYS_OUT};
use crate::frame::{Copied, Lines, Origin, Slot};
use crate::read::table::{MOST_SPELLINGS, Records};
use crate::read::{Extent, Needed, Wanted};
use crate::{Error, Frame, Header, Kept, Result, Series};

/// The decimal mark of numbers that are stored as text is judged by so many rows that have a mark.
const MARKED_ROWS: usize = 2000;

/// A column that is decoded, and what it is for.
struct Use {
    column: usize,
    /// Its place among the features.
    place: Option<usize>,
    /// Whether the frame has it as a series.
    is_apart: bool,
    /// Whether it is only [searched](Wanted::searched).
    is_searched: bool,
    growing: Growing,
    /// Its arrays, if it is kept.
    copies: Option<Vec<ArrayRef>>,
}

/// The columns, by index, once all their rows are read.
#[derive(Default)]
struct Grown {
    passed: BTreeMap<usize, Passing>,
    series: BTreeMap<usize, Series>,
}

impl Typed<'_> {
    /// The next rows, if any are left, with the columns that are `wanted`.
    pub(in crate::read) fn frame(
        &mut self,
        wanted: &Wanted,
        extent: Extent,
    ) -> Result<Option<Frame>> {
        let Wanted { features, others, searched, categorical, kept } = wanted;
        [features, others, searched, kept]
            .into_iter()
            .try_for_each(|it| self.header.require_columns(it))?;
        let mut header = self.header.clone();
        header.declared.extend(categorical);
        let mut origin = self.origin();
        self.require_usable(features, &origin)?;
        let mut uses = self.uses(wanted, &header);
        let mut matrix =
            Matrix::new(features.len(), self.announced(extent)).ok_or_else(|| no_room(&origin))?;
        let n_rows = self.read(&mut uses, &mut matrix, extent, &origin)?;
        if n_rows == 0 {
            return Ok(None);
        }

        let kept = kept.iter().map(|&column| self.kept(column, &uses)).collect::<Result<_>>()?;
        let mut slots = vec![Slot::Unread; header.names.len()];
        features.iter().enumerate().for_each(|(place, &at)| slots[at] = Slot::Matrix(place));
        let apart = Vec::from_iter(uses.iter().filter(|it| it.is_apart).map(|it| it.column));
        let mut grown = self.finish(uses, n_rows, &header, &mut origin)?;
        let matrix = (!features.is_empty())
            .then(|| grown.features(features, matrix, &header, &mut origin))
            .transpose()?;
        for column in apart {
            slots[column] =
                grown.series.remove(&column).map_or(Slot::Unread, |it| Slot::Own(it.into()));
        }
        for (&column, fault) in
            others.iter().filter_map(|at| Some((at, self.columns[*at].fault()?)))
        {
            slots[column] = Slot::Unusable(fault);
        }
        Ok(Some(Frame { columns: slots, matrix, kept, ..Frame::bare(header, n_rows, origin) }))
    }

    /// As [`Table::frame_as`](crate::read::Table::frame_as), of the next rows if any are left.
    pub(in crate::read) fn frame_as(
        &mut self,
        needed: &Needed,
        schema: Option<&Schema>,
        extent: Extent,
    ) -> Result<Option<Frame>> {
        let Needed { features, target, kept } = needed;
        let known = features.iter().zip(schema.map_or(&[][..], Schema::columns));
        let wanted = Wanted {
            features: Vec::new(),
            others: features.iter().chain(target).copied().collect(),
            searched: Vec::new(),
            categorical: known.filter(|(_, it)| it.levels().is_some()).map(|(&at, _)| at).collect(),
            kept: kept.clone(),
        };
        self.header.require_columns(features)?;
        self.require_usable(features, &self.origin())?;
        let Some(all) = self.frame(&wanted, extent)? else { return Ok(None) };
        let targets = target.map(|column| all.targets_in(column)).transpose()?;
        let frame = match schema {
            Some(schema) => {
                let names = schema.columns().iter().map(|column| column.name().into()).collect();
                let header = Header::new(all.source(), names, true);
                let columns = features.iter().map(|&at| all.columns[at].clone()).collect();
                Frame { header, columns, ..all.clone() }
            }
            None => {
                let in_file = |error| Error::in_file(all.source(), error);
                let cells = all.features(features)?.rows().map_err(in_file)?.to_dense();
                Frame::of_matrix(Features::new(cells)?, Origin::clone(&all.origin))
            }
        };
        Ok(Some(Frame { targets, kept: all.kept, ..frame }))
    }

    /// That of the next rows.
    fn origin(&self) -> Origin {
        let mut writing = Writing::default();
        writing.has_header = true;
        writing.missing = self.options.missing_words();
        writing.day_first = self.options.day_first;
        Origin {
            lines: Some(Lines { first_row: Some(self.rows_read + 1), ..Lines::default() }.into()),
            writing: writing.into(),
            gaps: self.options.gaps().into(),
            training: self.options.known.as_ref().map(|known| known.writing.clone()),
            ..Origin::typed(self.header.source())
        }
    }

    fn require_usable(&self, columns: &[usize], origin: &Origin) -> Result<()> {
        let fault = |&at: &usize| {
            Some(origin.fault(None, &self.header.names[at], &self.columns[at].fault()?))
        };
        columns.iter().find_map(fault).map_or(Ok(()), Err)
    }

    fn uses(&self, wanted: &Wanted, header: &Header) -> Vec<Use> {
        let places = BTreeMap::from_iter(wanted.features.iter().copied().zip(0..));
        let is_usable = |&at: &usize| self.columns[at].fault().is_none();
        let apart = wanted.others.iter().chain(&wanted.searched);
        let apart = BTreeSet::from_iter(apart.copied().filter(is_usable));
        let all = BTreeSet::from_iter(places.keys().chain(&apart).chain(&wanted.kept));
        let use_of = |&column: &usize| {
            let (place, is_apart) = (places.get(&column).copied(), apart.contains(&column));
            let family = Family::of(&self.columns[column].kind);
            let growing = match is_apart || place.is_some() {
                true => Growing::new(family, header.is_declared_categorical(column), is_apart),
                false => Growing::Unused,
            };
            Use {
                column,
                place,
                is_apart,
                is_searched: is_apart && place.is_none() && !wanted.others.contains(&column),
                growing,
                copies: wanted.kept.contains(&column).then(Vec::new),
            }
        };
        all.into_iter().map(use_of).collect()
    }

    /// Gives the number of rows.
    fn read(
        &mut self,
        uses: &mut [Use],
        matrix: &mut Matrix,
        extent: Extent,
        origin: &Origin,
    ) -> Result<usize> {
        let picks = Vec::from_iter(
            uses.iter().map(|it| Pick { field: it.column, is_kept: it.copies.is_some() }),
        );
        let (announced, style, mut done) = (self.announced(extent), self.style, 0);
        let changed = || super::damaged(&origin.source, "it changed while it was read");
        while let Some(Batch { n_rows, arrays }) = self.next_batch(&picks)? {
            if announced.is_some_and(|all| done + n_rows > all) {
                return Err(changed());
            }
            matrix.hold(done + n_rows).ok_or_else(|| no_room(origin))?;
            let share = least_share(n_rows * arrays.len());
            let columns =
                uses.par_iter_mut().zip(&arrays).with_min_len(share).map(|(it, array)| {
                    it.copies.iter_mut().for_each(|copies| copies.push(array.clone()));
                    let taken = it.growing.take(array, &origin.gaps, style);
                    if it.is_searched && !it.growing.may_identify(done) {
                        it.growing = Growing::Unused;
                    }
                    taken
                });
            let (columns, mut passing) = (Vec::from_par_iter(columns), Vec::new());
            for (it, cells) in uses.iter().zip(&columns) {
                let cells = cells.as_ref().map_err(|Infinite(row, cell)| {
                    let fault = Fault::NotANumber.describe(&cell.to_string(), WAYS_OUT);
                    origin.fault(Some(done + row), &self.header.names[it.column], &fault)
                })?;
                passing.extend(it.place.zip(cells.as_deref()));
            }
            matrix.fill(done, &passing);
            done += n_rows;
            if extent == Extent::Part {
                break;
            }
        }
        if announced.is_some_and(|all| done < all) { Err(changed()) } else { Ok(done) }
    }

    /// The number of rows that will be read, if that is known.
    fn announced(&self, extent: Extent) -> Option<usize> {
        self.n_rows.filter(|_| extent == Extent::Rest).map(|all| all.saturating_sub(self.rows_read))
    }

    fn kept(&mut self, column: usize, uses: &[Use]) -> Result<Kept> {
        let own = &uses[uses.partition_point(|it| it.column < column)];
        let arrays = own.copies.clone().unwrap_or_default();
        self.columns[column].has_time_of_day |= arrays.iter().any(|array| has_time_of_day(array));
        let style = Style { shows_midnight: self.columns[column].has_time_of_day, ..self.style };
        let name = self.header.names[column].clone();
        if self.columns[column].is_uniform {
            return Ok(Kept { name, cells: Copied::Typed(arrays, style) });
        }
        let all = arrays.iter().map(|array| texts(array, style)).collect::<Option<Vec<_>>>();
        let fault = || self.origin().fault(None, &name, "is nested, and differs between the files");
        Ok(Kept { cells: Copied::Texts(all.ok_or_else(fault)?.concat()), name })
    }

    fn finish(
        &mut self,
        uses: Vec<Use>,
        n_rows: usize,
        header: &Header,
        origin: &mut Origin,
    ) -> Result<Grown> {
        let (mut grown, mut coders) = (Grown::default(), Vec::new());
        let searched = Vec::from_iter(uses.iter().filter(|it| it.is_searched).map(|it| it.column));
        for Use { column, growing, .. } in uses {
            match growing {
                Growing::Feature(passing) => drop(grown.passed.insert(column, passing)),
                Growing::Measures(it) => {
                    drop(grown.series.insert(column, it.finish(&header.names[column])))
                }
                Growing::Texts(coder) => coders.push((column, coder)),
                Growing::Unused => {}
            }
        }
        let (share, notation) = (least_share(n_rows * coders.len()), origin.notation());
        let (levels, numerals): (Vec<_>, Vec<_>) =
            coders.into_par_iter().with_min_len(share).partition_map(|(column, coder)| {
                let words = coder.finish();
                match header.is_declared_categorical(column) || words.are_levels(&notation) {
                    true => rayon::iter::Either::Left((
                        column,
                        words.into_levels(&header.names[column], notation.gaps),
                    )),
                    false => rayon::iter::Either::Right((column, words)),
                }
            });
        grown.series.extend(levels);
        let (searched, mut numerals): (Vec<_>, Vec<_>) =
            numerals.into_iter().partition(|(column, _)| searched.contains(column));
        self.learn_decimal_mark(&numerals, n_rows)?;
        numerals.extend(searched);
        // An assumption would cast doubt on the typed numbers too.
        origin.finding = self.finding.mark().map_or(Finding::Open, Finding::Shown);
        let (notation, most) = (origin.notation(), MOST_SPELLINGS / numerals.len().max(1));
        for (column, words) in numerals {
            grown.series.insert(column, words.into_numbers(&header.names[column], &notation, most));
        }
        Ok(grown)
    }

    /// From the last `n_rows` of the columns of numbers that are stored as text.
    fn learn_decimal_mark(&mut self, numerals: &[(usize, Words)], n_rows: usize) -> Result<()> {
        let Some(&(last, _)) = numerals.last() else { return Ok(()) };
        let (mut records, mut cells, mut marked) = (Records::default(), vec![""; last + 1], 0);
        for row in 0..n_rows {
            numerals.iter().for_each(|(column, words)| cells[*column] = words.get(row));
            let has_mark = numerals.iter().any(|(column, _)| cells[*column].contains(['.', ',']));
            if has_mark || row < MARKED_ROWS {
                records.push(self.rows_read - n_rows + row + 1, cells.iter().copied());
            }
            marked += usize::from(has_mark);
            if marked == MARKED_ROWS {
                break;
            }
        }
        let found = self.finding.after_texts(&records, &self.options, self.header.source());
        self.finding = found.map_err(|error| match error {
            Error::Content { file, line: Some(row), reason } => {
                Error::in_file(format!("{file}, row {row}"), reason)
            }
            other => other,
        })?;
        Ok(())
    }
}

impl Grown {
    /// Completes the `matrix` of these `columns` with those that were series first.
    fn features(
        &self,
        columns: &[usize],
        mut matrix: Matrix,
        header: &Header,
        origin: &mut Origin,
    ) -> Result<Features> {
        let (mut writing, mut kinds, mut late) =
            (Writing::clone(&origin.writing), Vec::new(), Vec::new());
        let n_cells = self.series.values().map(|series| series.cells.len()).sum();
        let checked = columns.par_iter().with_min_len(least_share(n_cells)).map(|column| {
            let series = self.series.get(column)?;
            Some((series, series.as_feature(origin, header.is_declared_categorical(*column))))
        });
        for ((place, column), series) in columns.iter().enumerate().zip(Vec::from_par_iter(checked))
        {
            let name = &header.names[*column];
            kinds.push(match series {
                Some((series, feature)) => {
                    let (kind, cells) = feature?;
                    series.describe(&mut writing);
                    late.push((place, cells));
                    kind
                }
                None => {
                    self.passed[column].describe(name, &mut writing);
                    Column::numeric(name)
                }
            });
        }
        matrix.fill(0, &Vec::from_iter(late.iter().map(|(place, cells)| (*place, &**cells))));
        origin.writing = Arc::new(writing);
        let features = Schema::new(kinds).and_then(|schema| matrix.into_features(schema));
        features.map_err(|error| Error::in_file(header.source(), error))
    }
}

fn no_room(origin: &Origin) -> Error {
    Error::in_file(&origin.source, "it needs more memory than there is")
}
