//! Columns that are carried beside a frame's rows, as they were written.

use std::borrow::Cow;

use crate::Result;

/// A column as its file has it, such as an identifier that is copied to the output. Nothing is
/// made of its cells, so `007`, `NA` and `1.50` stay as they are.
#[derive(Clone, Debug)]
pub struct Kept {
    pub(crate) name: String,
    pub(crate) cells: Copied,
}

#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "read"), expect(dead_code))]
pub(crate) enum Copied {
    Texts(Vec<String>),
    /// The arrays of a typed file, one after the other.
    #[cfg(feature = "arrow")]
    Typed(Vec<arrow_array::ArrayRef>, crate::read::typed::Style),
}

impl Kept {
    /// The column's name in its file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Each row's cell, which is empty where the file has nothing.
    ///
    /// # Errors
    /// If the cells are of a type that has no text, such as lists.
    pub fn texts(&self) -> Result<Cow<'_, [String]>> {
        match &self.cells {
            Copied::Texts(texts) => Ok(texts.into()),
            #[cfg(feature = "arrow")]
            Copied::Typed(arrays, style) => {
                let texts = arrays.iter().map(|array| crate::read::typed::texts(array, *style));
                let name = learnable_core::quoted(&self.name);
                let reason = format!("the column {name} is nested, so only Parquet can hold it");
                let texts =
                    texts.collect::<Option<Vec<_>>>().ok_or(learnable_core::Error::data(reason))?;
                Ok(texts.into_iter().flatten().collect())
            }
        }
    }
}
