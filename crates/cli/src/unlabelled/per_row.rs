//! What a model without targets says about each row, as CSV and as a picture.

use std::io::{self, Write};

use anyhow::Result;
use learnable_core::ndarray::{Axis, concatenate, s};
use learnable_core::prelude::{Array2, Classes, Classifier, Features, Probabilities, Transform};
use learnable_model::Model;

use crate::output;
use crate::picture::{Colours, Picture};

/// What is printed for each row.
pub(crate) enum PerRow {
    /// With each cluster's probability, if asked for.
    Clusters(Vec<usize>, Option<Array2<f64>>),
    Coordinates(Array2<f64>),
    /// A row that no label reached has none.
    Labels(Vec<Option<usize>>, Classes),
    States(Vec<usize>),
}

impl PerRow {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Clusters(numbers, _) | Self::States(numbers) => numbers.len(),
            Self::Coordinates(table) => table.nrows(),
            Self::Labels(labels, _) => labels.len(),
        }
    }

    /// Adds what `model` says of a row without any value, at each of the ascending `places`.
    pub(super) fn with_empty_rows(self, places: &[usize], model: &Model) -> Result<Self> {
        let Some(schema) = model.inputs().schema().filter(|_| !places.is_empty()) else {
            return Ok(self);
        };
        let empty =
            Features::table(Array2::from_elem((1, schema.columns().len()), f64::NAN), schema)?;
        // The empty row's answer goes after the others, and is picked from there.
        let (last, mut own) = (self.len(), 0..);
        let order = (0..last + places.len()).map(|row| match places.binary_search(&row) {
            Ok(_) => last,
            Err(_) => own.next().unwrap_or(last),
        });
        let order = Vec::from_iter(order);
        let spread = |table: Array2<f64>, extra: Array2<f64>| {
            anyhow::Ok(concatenate(Axis(0), &[table.view(), extra.view()])?.select(Axis(0), &order))
        };
        fn picked<T: Copy>(all: &[T], extra: T, order: &[usize]) -> Vec<T> {
            order.iter().map(|&row| all.get(row).copied().unwrap_or(extra)).collect()
        }
        Ok(match (self, model.as_clustering(), model.as_embedding(), model.as_labeller()) {
            (Self::Clusters(clusters, shares), Some(it), ..) => {
                let shares = shares.map(|shares| spread(shares, it.probabilities(&empty)?));
                Self::Clusters(
                    picked(&clusters, it.predict(&empty)?[0], &order),
                    shares.transpose()?,
                )
            }
            (Self::Coordinates(table), _, Some(it), _) => {
                Self::Coordinates(spread(table, it.transform(&empty)?.to_dense()?)?)
            }
            (Self::Labels(labels, classes), .., Some((it, _))) => {
                Self::Labels(picked(&labels, Some(it.predict(&empty)?[0]), &order), classes)
            }
            (rows, ..) => rows,
        })
    }

    /// `rows` are those that were fitted on. `by_target` overrides what they were found to be.
    pub(super) fn picture(&self, rows: &Features, by_target: Option<Colours>) -> Result<Picture> {
        let (points, found) = match self {
            Self::Coordinates(table) => {
                (Features::new(table.slice(s![.., ..table.ncols().min(2)]))?, Colours::Plain)
            }
            Self::Clusters(numbers, _) | Self::States(numbers) => {
                (rows.clone(), Colours::by_number("cluster", numbers))
            }
            Self::Labels(labels, classes) => (rows.clone(), Colours::by_label(labels, classes)),
        };
        Ok(Picture { points, colours: by_target.unwrap_or(found) })
    }

    pub(super) fn save(&self, is_terminal: bool, out: impl Write) -> io::Result<()> {
        let mut csv = output::Csv::new(out, is_terminal);
        self.write(&mut csv)?;
        csv.finish()
    }

    pub(crate) fn write(&self, csv: &mut output::Csv<impl Write>) -> io::Result<()> {
        let (labels, table) = match self {
            Self::Clusters(clusters, shares) => (Some(("cluster", clusters)), shares.as_ref()),
            Self::States(states) => (Some(("state", states)), None),
            Self::Coordinates(table) => (None, Some(table)),
            Self::Labels(labels, classes) => {
                csv.header(["prediction"])?;
                let name =
                    |label: &Option<usize>| label.and_then(|it| classes.name(it)).unwrap_or("");
                return labels.iter().try_for_each(|label| csv.row([name(label)], []));
            }
        };
        let heading = |column| {
            if labels.is_some() { format!("p_{column}") } else { format!("x{}", column + 1) }
        };
        let headings = (0..table.map_or(0, |table| table.ncols())).map(heading);
        csv.header(labels.iter().map(|labels| labels.0.into()).chain(headings))?;
        for row in 0..self.len() {
            let numbers = table.iter().flat_map(|table| table.row(row)).copied();
            csv.row(labels.map(|labels| labels.1[row].to_string()), numbers)?;
        }
        Ok(())
    }
}
