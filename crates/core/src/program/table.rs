//! The columns between two steps, while a model is lowered.
//!
//! No operator is made for a category until it is known what the model wants of it. So pooling,
//! filling and one-hot encoding it cost nothing when rows are run, however many levels it has.

use super::{Builder, Codes, Operator, Value};
use crate::{Error, LevelIndex, Result, find_columns};

/// One cell of a [`Value`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    pub(super) value: Value,
    pub(super) place: usize,
}

impl Value {
    /// Its cells, in order.
    pub fn cells(self) -> impl ExactSizeIterator<Item = Cell> + DoubleEndedIterator + Clone {
        (0..self.width).map(move |place| self.cell(place))
    }

    /// The cell at this `place`.
    pub fn cell(self, place: usize) -> Cell {
        Cell { value: self, place }
    }
}

/// What a step is given, or gives.
#[derive(Clone, Debug)]
pub struct Table {
    /// One for each field, unless the rows are an array.
    pub names: Option<Vec<String>>,
    /// The columns.
    pub fields: Vec<Field>,
}

/// One column, or the several that a category has become.
#[derive(Clone, Debug)]
pub enum Field {
    /// A number.
    Number(Cell),
    /// A level.
    Category(Category),
    /// So many columns of 0, but for a 1 in the one that the code in a cell stands for, if any.
    OneHot(Cell, Codes<Option<usize>>, usize),
}

/// A column of levels.
#[derive(Clone, Debug)]
pub struct Category(Origin);

#[derive(Clone, Debug)]
enum Origin {
    /// A column of the program, with the level that fills its gaps.
    Read(usize, Option<String>),
    Coded(Cell, Codes<Option<String>>),
}

impl Category {
    pub(super) fn of_column(column: usize) -> Self {
        Self(Origin::Read(column, None))
    }

    /// The level, or else the gap, that the code in `cell` stands for.
    pub fn coded(cell: Cell, levels: Codes<Option<String>>) -> Self {
        Self(Origin::Coded(cell, levels))
    }

    /// The same, with `level` in its gaps.
    #[must_use]
    pub fn filled(self, level: &str) -> Self {
        let fill = |own: &Option<String>| own.clone().or(Some(level.into()));
        Self(match self.0 {
            Origin::Read(column, gap) => Origin::Read(column, fill(&gap)),
            Origin::Coded(cell, levels) => Origin::Coded(cell, levels.map(fill)),
        })
    }
}

impl Table {
    /// An array of the cells of `value`.
    pub fn of(value: Value) -> Self {
        Self { names: None, fields: value.cells().map(Field::Number).collect() }
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        let width = |field: &Field| if let Field::OneHot(.., width) = field { *width } else { 1 };
        self.fields.iter().map(width).sum()
    }

    /// The columns of training: those with these `names` if both sides have names, and else all.
    ///
    /// # Errors
    /// If one is absent, or they are not `width` many.
    pub fn arranged(&self, names: Option<&[impl AsRef<str>]>, width: usize) -> Result<Self> {
        let arranged = match names.zip(self.names.as_ref()) {
            Some((wanted, own)) => {
                let wanted = Vec::from_iter(wanted.iter().map(AsRef::as_ref));
                let places = find_columns(&wanted, &Vec::from_iter(own.iter().map(|it| &**it)))?;
                let names = Some(places.iter().map(|&at| own[at].clone()).collect());
                Self { names, fields: places.iter().map(|&at| self.fields[at].clone()).collect() }
            }
            None => self.clone(),
        };
        if arranged.width() == width { Ok(arranged) } else { Err(misfit()) }
    }
}

/// The error of a step whose columns are not of the number or the kinds that it was fitted on.
pub fn misfit() -> Error {
    Error::data("a step of the model is given other columns than it was fitted on")
}

impl Builder {
    /// A cell, and for each of its codes the [code](LevelIndex::code) of `category` among `levels`.
    fn recoded(&mut self, category: &Category, levels: &[String]) -> (Cell, Codes<Option<u32>>) {
        let index = LevelIndex::new(levels);
        let code = |level: &Option<String>| level.as_ref().map(|level| index.code(level));
        match &category.0 {
            Origin::Read(column, gap) => {
                let listed = (0..levels.len() as u32).map(Some).collect();
                let other = Some(crate::features::levels::NEW_LEVEL);
                (self.read_level(*column, levels), Codes { listed, other, gap: code(gap) })
            }
            Origin::Coded(cell, names) => (*cell, names.map(code)),
        }
    }

    /// A cell, and what each of its codes stands for. `known` has that for each of `levels`, for any
    /// other level of `category`, and for a gap.
    pub fn find<T: Clone>(
        &mut self,
        category: &Category,
        levels: &[String],
        known: &Codes<T>,
    ) -> (Cell, Codes<T>) {
        let (cell, codes) = self.recoded(category, levels);
        (cell, codes.map(|code| known.get(code.map_or(f64::NAN, f64::from)).clone()))
    }

    /// A cell with the [code](LevelIndex::code) of `category` among `levels`.
    pub fn code(&mut self, category: &Category, levels: &[String]) -> Cell {
        let (cell, codes) = self.recoded(category, levels);
        let number = |code: &Option<u32>| code.map_or(f64::NAN, f64::from);
        match category.0 {
            Origin::Read(_, None) => cell,
            Origin::Read(..) => {
                let read = self.pick([cell]);
                self.with(super::Binary::Fill, read, [number(&codes.gap)]).cell(0)
            }
            Origin::Coded(..) => self.lookup(cell, codes.map(|code| vec![number(code)])).cell(0),
        }
    }

    /// `category` with only these `levels`, and with `pool` for all others.
    pub fn pooled(
        &mut self,
        category: &Category,
        levels: &[String],
        pool: Option<&str>,
    ) -> Category {
        let listed = levels.iter().cloned().map(Some).collect();
        let names = Codes { listed, other: pool.map(String::from), gap: None };
        let (cell, names) = self.find(category, levels, &names);
        Category::coded(cell, names)
    }

    /// The cells that the code in `cell` stands for.
    pub fn lookup(&mut self, cell: Cell, codes: Codes<Vec<f64>>) -> Value {
        let code = self.pick([cell]);
        self.push(codes.gap.len(), Operator::Lookup(code, codes))
    }

    /// The fields of `table`, with a field for each column of those that are one-hot.
    pub fn spread(&mut self, table: &Table) -> Vec<Field> {
        let mut fields = Vec::new();
        for field in &table.fields {
            let Field::OneHot(cell, places, width) = field else {
                fields.push(field.clone());
                continue;
            };
            if *width > 0 {
                let place = |place: &Option<usize>| vec![place.map_or(-1.0, |it| it as f64)];
                let place = self.lookup(*cell, places.map(place));
                let all = Vec::from_iter((0..*width).map(|it| it as f64));
                fields.extend(Table::of(self.with(super::Binary::Equals, place, all)).fields);
            }
        }
        fields
    }

    /// Replaces the numbers at these `places` among `fields` by what `change` makes of them all at once.
    ///
    /// # Errors
    /// If one is no number.
    pub fn change(
        &mut self,
        fields: &mut [Field],
        places: &[usize],
        change: impl FnOnce(&mut Self, Value) -> Value,
    ) -> Result<()> {
        if !places.is_empty() {
            let chosen = places.iter().map(|&at| fields[at].clone()).collect();
            let old = self.numbers(&Table { names: None, fields: chosen })?;
            let new = change(self, old).cells();
            places.iter().zip(new).for_each(|(&at, cell)| fields[at] = Field::Number(cell));
        }
        Ok(())
    }

    /// All columns of `table`, side by side.
    ///
    /// # Errors
    /// If one is a category.
    pub fn numbers(&mut self, table: &Table) -> Result<Value> {
        let cell = |field| if let Field::Number(cell) = field { Ok(cell) } else { Err(misfit()) };
        let cells = self.spread(table).into_iter().map(cell).collect::<Result<Vec<_>>>()?;
        Ok(self.pick(cells))
    }
}
