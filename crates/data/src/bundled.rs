//! Small classic data sets that are compiled into the crate. Their features are dense `f64`.

use learnable_core::Features;

use crate::read::{Reader, Table};
use crate::{Dataset, Result};

const SETS: [(&str, &str); 5] = [
    ("diabetes", include_str!("../sets/diabetes.csv")),
    ("digits", include_str!("../sets/digits.csv")),
    ("iris", include_str!("../sets/iris.csv")),
    ("wdbc", include_str!("../sets/wdbc.csv")),
    ("wine", include_str!("../sets/wine.csv")),
];

const WELL_FORMED: &str = "the bundled files are well-formed";

/// 1,797 handwritten digits as 8 × 8 counts from 0 to 16, by E. Alpaydin.
pub fn digits() -> Dataset<usize> {
    classification("digits").expect(WELL_FORMED)
}

/// 30 measurements of 569 breast tumours, `benign` or `malignant`, by W. H. Wolberg, W. N. Street
/// and O. L. Mangasarian.
pub fn wdbc() -> Dataset<usize> {
    classification("wdbc").expect(WELL_FORMED)
}

/// 4 measurements of 150 flowers of 3 species, as in R. A. Fisher's paper.
pub fn iris() -> Dataset<usize> {
    classification("iris").expect(WELL_FORMED)
}

/// 13 chemical measurements of 178 wines of 3 cultivars, by M. Forina et al.
pub fn wine() -> Dataset<usize> {
    classification("wine").expect(WELL_FORMED)
}

/// 10 unscaled measurements of 442 patients, and their disease's progress a year later, from
/// B. Efron, T. Hastie, I. Johnstone and R. Tibshirani (2004).
pub fn diabetes() -> Dataset<f64> {
    regression("diabetes").expect(WELL_FORMED)
}

/// The names of the sets, in alphabetical order.
pub fn names() -> impl Iterator<Item = &'static str> {
    SETS.iter().map(|(name, _)| *name)
}

/// The set called `name` as a table whose last column is the target, if there is such a set.
pub fn table(name: &str) -> Option<Table> {
    Some(Reader::new().table(text(name)?.as_bytes(), name).expect(WELL_FORMED))
}

/// The set called `name` as the text of a CSV file, if there is such a set.
pub fn text(name: &str) -> Option<&'static str> {
    SETS.iter().find(|(known, _)| *known == name).map(|(_, text)| *text)
}

fn classification(name: &str) -> Result<Dataset<usize>> {
    let (table, features, names) = parts(name)?;
    Ok(Dataset::labelled(features, &table.labels(names.len())?)?.named(names))
}

fn regression(name: &str) -> Result<Dataset<f64>> {
    let (table, features, names) = parts(name)?;
    Ok(Dataset::measured(features, table.numbers(names.len())?)?.named(names))
}

fn parts(name: &str) -> Result<(Table, Features, Vec<String>)> {
    let table = table(name).expect("the set is listed");
    let columns: Vec<_> = (0..table.names().len() - 1).collect();
    let features = Features::new(table.matrix(&columns)?)?;
    let names = table.names()[..columns.len()].to_vec();
    Ok((table, features, names))
}
