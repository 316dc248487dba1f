//! Finds the columns of a frame that hold dates or times, and reads them.

use learnable_core::TimeForm;

use super::{Frame, Kind, Meaning, Origin, Series, Slot};
use crate::Result;
use crate::cells::WAYS_OUT;
use crate::cells::time::{self, read_time, shown_order, told_order};

impl Frame {
    /// Whether `column` holds dates or times, by its type or by the look of most cells in these `rows`.
    ///
    /// # Panics
    /// If a row does not exist.
    pub fn has_times(&self, column: usize, rows: impl Iterator<Item = usize>) -> bool {
        let looks_so = |levels: Option<&[String]>, cell: &dyn Fn(usize) -> f64| {
            let Some(levels) = levels else { return time::are_digit_dates(rows.map(cell)) };
            let mut is_used = vec![false; levels.len()];
            rows.map(cell).filter(|it| !it.is_nan()).for_each(|it| is_used[it as usize] = true);
            let used = levels.iter().zip(is_used).filter(|it| it.1).map(|it| &**it.0);
            time::are_times(&Vec::from_iter(used), &self.origin.gaps)
        };
        match (self.columns.get(column), self.in_matrix(column).zip(self.matrix.as_ref())) {
            _ if self.header.is_declared_categorical(column) => false,
            (Some(Slot::Own(series)), _) => {
                series.kind() == Kind::Time || looks_so(series.levels(), &|row| series.cells[row])
            }
            (_, Some(((place, kind), matrix))) => {
                self.origin.writing.times.contains_key(kind.name())
                    || looks_so(kind.levels(), &|row| matrix.cells().row(row).get(place))
            }
            _ => false,
        }
    }

    /// Makes `column` one of times. Numbers are taken for dates such as 20241231 if all are, and
    /// otherwise by their size for a spreadsheet's days, or for seconds or milliseconds since 1970.
    ///
    /// # Errors
    /// If there is no such column, a cell is neither a time nor missing, or neither the cells nor the
    /// reader's option `day_first` tell whether the day or the month comes first.
    pub fn set_times(&mut self, column: usize) -> Result<()> {
        let series = self.series(column)?;
        let form = match &series.meaning {
            Meaning::Times(_) => return Ok(()),
            Meaning::Levels(levels) => {
                let told = told_order(self.origin.writing.day_first);
                let form = told.or_else(|| shown_order(levels.iter())).unwrap_or(TimeForm::Plain);
                if let Some(doubt) = time::doubt_of_years(levels, form, told.is_some()) {
                    return Err(self.origin.fault(None, series.name(), doubt));
                }
                form
            }
            _ => time::form_of_numbers(&series.cells),
        };
        let seconds = series.as_times(form, &self.origin, WAYS_OUT)?;
        let times = Series::new(series.name(), Meaning::Times(form), seconds);
        self.columns[column] = Slot::Own(times.into());
        self.header.declared.remove(&column);
        Ok(())
    }
}

impl Series {
    /// Each row's seconds since 1970, with each distinct cell read once.
    pub(super) fn as_times(
        &self,
        form: TimeForm,
        origin: &Origin,
        way_out: &str,
    ) -> Result<Vec<f64>> {
        if let Meaning::Times(_) = self.meaning {
            return Ok(self.cells.clone());
        }
        let decimal = crate::cells::Decimal::Point;
        let mut of_level = vec![None; self.levels().map_or(0, <[_]>::len)];
        let read = |(row, &cell): (usize, &f64)| {
            let known = of_level.get_mut(cell as usize).filter(|_| !cell.is_nan());
            if let Some(Some(seconds)) = known {
                return Ok(*seconds);
            }
            let text = self.text(row, decimal);
            let seconds = read_time(&text, form, &origin.gaps)
                .map_err(|fault| self.fault(origin, row, &fault.describe(&text, way_out)))?;
            Ok(known.map_or(seconds, |known| *known.insert(seconds)))
        };
        self.cells.iter().enumerate().map(read).collect()
    }
}
