//! An affine map: one product for the numbers, and a row of weights for each code.

use std::collections::BTreeSet;
use std::iter::repeat_n;

use learnable_core::program::{Affine, Codes, Term};
use ndarray::Axis;

use crate::proto::Data;
use crate::tensor::Tensor;

pub(crate) fn apply<'g>(map: &Affine, rows: Tensor<'g>) -> Tensor<'g> {
    let width = map.terms.len();
    let (mut cells, mut weights, mut coded) = (Vec::new(), Vec::new(), Vec::new());
    for (cell, term) in map.terms.iter().enumerate() {
        match term {
            Term::Number(row) => {
                cells.push(cell);
                weights.push(*row);
            }
            Term::Code(codes) => coded.push((cell, codes)),
        }
    }
    let start = if cells.is_empty() {
        rows.graph.row(&map.intercepts).for_rows_of(rows)
    } else {
        rows.columns(width, &cells)
            .times(map.weights.select(Axis(0), &weights).view(), &map.intercepts)
    };
    let add = |sum, (cell, codes)| sum + weights_of(map, codes, rows.columns(width, &[cell]));
    coded.into_iter().fold(start, add)
}

/// Many `codes` may stand for one row of weights, which is then written once.
fn weights_of<'g>(map: &Affine, codes: &Codes<Option<usize>>, code: Tensor<'g>) -> Tensor<'g> {
    let all = codes.listed.iter().chain([&codes.other, &codes.gap]);
    let used = Vec::from_iter(BTreeSet::from_iter(all.clone().flatten().copied()));
    let place =
        |row: &Option<usize>| row.map_or(used.len(), |row| used.partition_point(|&it| it < row));
    let places = code.graph.places(&Vec::from_iter(all.map(place)));

    let n_outputs = map.intercepts.len();
    let cells = used.iter().flat_map(|&row| map.weights.row(row)).copied();
    let table = Data::doubles(&[used.len() + 1, n_outputs], cells.chain(repeat_n(0.0, n_outputs)));
    code.graph.constant(table).at(places.at(code.code_places(codes.listed.len())))
}
