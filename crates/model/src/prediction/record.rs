//! From the fields of one record to the inputs of a model's program.

use std::collections::HashMap;

use learnable_core::program::{Levels, Program, Scratch};
use learnable_data::{Cell, Frame, NumberColumn, RecordReader};

use super::fields::Fields;
use super::matching;
use crate::{Inputs, Role};

/// How a model reads each of its columns from a record.
#[derive(Debug)]
pub(super) struct RecordForm {
    reader: RecordReader,
    /// The number of each column.
    columns: HashMap<String, usize>,
    /// In the order of the program's.
    numbers: Vec<NumberColumn>,
    categories: Vec<Category>,
}

#[derive(Debug)]
struct Category {
    column: usize,
    name: String,
    /// Those of training.
    known: Levels,
    /// Whether a level that is not among those is surely new.
    are_all_known: bool,
    /// Each of the program's level columns that reads this one, with its code for each known level. So a
    /// value is looked up once, however many members of a blend read it.
    readers: Vec<(usize, Vec<u32>)>,
}

/// What a value is among the levels of training.
enum Level {
    Known(usize),
    Gap,
    New,
}

impl RecordForm {
    pub(super) fn new(inputs: &Inputs, program: &Program) -> Option<Self> {
        let Inputs::Table(layout) = inputs else { return None };
        let (reader, features) =
            (RecordReader::like(layout.writing()), Vec::from_iter(layout.with_role(Role::Feature)));
        let number = |&column: &usize| reader.number_column(features[column].name());
        let category = |column: usize| {
            let (name, levels, word) =
                (features[column].name(), features[column].levels()?, &mut String::new());
            let readers = program.level_columns().iter().enumerate().filter(|it| it.1.0 == column);
            let readers = readers
                .map(|(at, (_, own))| (at, levels.iter().map(|it| own.code(it, word)).collect()));
            let (known, are_all_known) = (Levels::new(levels), layout.has_all_levels(name));
            Some(Category {
                column,
                name: name.into(),
                known,
                are_all_known,
                readers: readers.collect(),
            })
        };
        Some(Self {
            columns: features.iter().map(|it| it.name().into()).zip(0..).collect(),
            numbers: program.number_columns().iter().map(number).collect(),
            categories: (0..features.len()).filter_map(category).collect(),
            reader,
        })
    }

    pub(super) fn n_categories(&self) -> usize {
        self.categories.len()
    }

    /// The bytes of working memory that a level may need.
    pub(super) fn room(&self) -> usize {
        self.categories.iter().map(|it| it.known.room()).max().unwrap_or(0)
    }

    /// Sets `places` to that of each column among the `fields`, unless one is absent or repeated.
    pub(super) fn place(
        &self,
        inputs: &Inputs,
        fields: &Fields,
        places: &mut Vec<usize>,
    ) -> Option<()> {
        places.clear();
        places.resize(self.columns.len(), usize::MAX);
        for (at, (name, _)) in fields.iter().enumerate() {
            if let Some(&column) = self.columns.get(name.trim()) {
                (std::mem::replace(&mut places[column], at) == usize::MAX).then_some(())?;
            }
        }
        if let (true, Inputs::Table(layout)) = (places.contains(&usize::MAX), inputs) {
            let respelt = Frame::record(fields.iter().map(|(name, _)| (name, Cell::Gap))).ok()?;
            *places = matching::by_name(respelt.header(), layout).ok()?.features;
        }
        Some(())
    }

    /// Puts the `value` of each column in `scratch`, unless one is faulty, and shows `unseen` each column
    /// with a new level, and that level. `rooms` are working memory.
    pub(super) fn read<'a>(
        &self,
        (program, scratch): (&Program, &mut Scratch),
        value: impl Fn(usize) -> Cell<'a>,
        rooms: &mut [String; 3],
        mut unseen: impl FnMut(&str, &str),
    ) -> Option<()> {
        let [text, others @ ..] = rooms;
        let numbers = program.number_columns().iter().zip(&self.numbers);
        for ((&column, own), number) in numbers.zip(scratch.numbers()) {
            *number = self.reader.number(own, &value(column), text)?;
        }
        let (codes, word) = scratch.levels();
        for category in &self.categories {
            let value = value(category.column);
            let text = self.reader.level(&value, text)?;
            let level = self.level(&category.known, &text, others);
            for (at, known) in &category.readers {
                codes[*at] = match level {
                    Level::Known(place) => known[place].into(),
                    Level::Gap => f64::NAN,
                    Level::New => program.level_columns()[*at].1.code(&text, word).into(),
                };
            }
            if matches!(level, Level::New) && category.are_all_known {
                unseen(&category.name, &text);
            }
        }
        Some(())
    }

    /// A level of training is never a gap, though its lookalike may be.
    #[inline]
    fn level(&self, known: &Levels, text: &str, [word, number]: &mut [String; 2]) -> Level {
        let mut find = |text: &str| {
            Some(known.code(text, word) as usize).filter(|&it| it < known.names().len())
        };
        match (find(text), self.reader.is_gap(text)) {
            (Some(place), is_gap) if !is_gap || known.names()[place] == text => Level::Known(place),
            (_, true) => Level::Gap,
            _ => self
                .reader
                .without_comma(text, number)
                .and_then(find)
                .map_or(Level::New, Level::Known),
        }
    }
}
