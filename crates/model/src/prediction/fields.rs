//! The names and values of one record, kept in memory that serves the next one too.

use learnable_data::Cell;

/// Room for most names and levels, so that a longer one than before seldom allocates.
pub(super) const USUAL_TEXT: usize = 64;

#[derive(Debug, Default)]
pub(super) struct Fields {
    /// Those past `count` are spare.
    all: Vec<Field>,
    count: usize,
}

#[derive(Debug)]
struct Field {
    name: String,
    text: String,
    /// NaN for a gap, and `None` for text.
    number: Option<f64>,
}

impl Fields {
    /// Takes the `fields` of a record, and tells whether their names are those of the last, in order.
    pub(super) fn take<'a>(
        &mut self,
        fields: impl IntoIterator<Item = (impl AsRef<str>, impl Into<Cell<'a>>)>,
    ) -> bool {
        let (before, mut are_the_same) = (std::mem::take(&mut self.count), true);
        for (name, value) in fields {
            if self.count == self.all.len() {
                let [name, text] = [USUAL_TEXT; 2].map(String::with_capacity);
                self.all.push(Field { name, text, number: None });
            }
            let field = &mut self.all[self.count];
            if field.name != name.as_ref() {
                name.as_ref().clone_into(&mut field.name);
                are_the_same = false;
            }
            field.number = match value.into() {
                Cell::Number(number) => Some(number),
                Cell::Text(text) => {
                    (*text).clone_into(&mut field.text);
                    None
                }
                _ => Some(f64::NAN),
            };
            self.count += 1;
        }
        are_the_same && self.count == before
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&str, Cell<'_>)> + Clone {
        (0..self.count).map(|at| (&*self.all[at].name, self.value(at)))
    }

    #[inline]
    pub(super) fn value(&self, at: usize) -> Cell<'_> {
        self.all[at].number.map_or_else(|| Cell::from(&self.all[at].text), Cell::Number)
    }
}
