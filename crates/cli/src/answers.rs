//! What a model says of each row, as CSV.

use std::io::{self, Write};

use anyhow::{Context, Result};
use learnable_core::ndarray::Array2;
use learnable_data::read::Sequences;
use learnable_graphical::{Categorical, Hmm};
use learnable_workflow::Answers;

use crate::output::Csv;

/// What is printed for each row, or for each symbol.
pub(crate) enum PerRow {
    Answers(Answers),
    States(Vec<usize>),
}

/// The states on the most probable paths, one path after the other.
pub(crate) fn states(hmm: &Hmm<Categorical>, sequences: &Sequences) -> Result<Vec<usize>> {
    let mut states = Vec::new();
    for (sequence, line) in sequences.numbers.iter().zip(&sequences.lines) {
        states.extend(hmm.viterbi(sequence).with_context(|| format!("line {line}"))?.0);
    }
    Ok(states)
}

impl PerRow {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Answers(answers) => answers.n_rows(),
            Self::States(states) => states.len(),
        }
    }

    pub(crate) fn save(&self, is_terminal: bool, out: impl Write) -> io::Result<()> {
        let mut csv = Csv::new(out, is_terminal);
        self.write(&mut csv)?;
        csv.finish()
    }

    pub(crate) fn write(&self, csv: &mut Csv<impl Write>) -> io::Result<()> {
        match self {
            Self::States(states) => write_numbered(csv, "state", states, None),
            Self::Answers(Answers::Clusters { clusters, probabilities }) => {
                write_numbered(csv, "cluster", clusters, probabilities.as_ref())
            }
            Self::Answers(Answers::Coordinates(table)) => {
                csv.header((1..=table.ncols()).map(|column| format!("x{column}")))?;
                table.rows().into_iter().try_for_each(|row| csv.row([""; 0], row.iter().copied()))
            }
            Self::Answers(Answers::Numbers { numbers, reach }) => {
                let ends = reach.iter().flat_map(|_| ["lower", "upper"]);
                csv.header(["prediction"].into_iter().chain(ends))?;
                numbers.iter().try_for_each(|&number| {
                    let ends = reach.iter().flat_map(|reach| [number - reach, number + reach]);
                    csv.row([""; 0], [number].into_iter().chain(ends))
                })
            }
            Self::Answers(Answers::Classes { classes, labels, probabilities, sets }) => {
                let shown = probabilities.iter().flat_map(|_| classes.names());
                let columns =
                    sets.iter().map(|_| "set".into()).chain(shown.map(|name| format!("p_{name}")));
                csv.header(["prediction".into()].into_iter().chain(columns))?;
                let spell = |labels: &[usize]| {
                    Vec::from_iter(labels.iter().flat_map(|&it| classes.name(it))).join("|")
                };
                labels.iter().enumerate().try_for_each(|(row, label)| {
                    let set = sets.iter().map(|sets| spell(&sets[row]));
                    let shares = probabilities.iter().flat_map(|table| table.row(row));
                    csv.row([spell(label.as_slice())].into_iter().chain(set), shares.copied())
                })
            }
        }
    }
}

fn write_numbered(
    csv: &mut Csv<impl Write>,
    heading: &str,
    numbers: &[usize],
    probabilities: Option<&Array2<f64>>,
) -> io::Result<()> {
    let columns = (0..probabilities.map_or(0, Array2::ncols)).map(|column| format!("p_{column}"));
    csv.header([heading.into()].into_iter().chain(columns))?;
    numbers.iter().enumerate().try_for_each(|(row, number)| {
        let shares = probabilities.iter().flat_map(|table| table.row(row));
        csv.row([number.to_string()], shares.copied())
    })
}
