//! The Laplacians of a weighted graph, and their lowest eigenvectors.

use std::cmp::Reverse;

use learnable_core::prelude::*;
use learnable_core::setting::SettingType;
use learnable_core::sprs::CsMat;
use learnable_linalg::{Lanczos, PartialEigen, fix_signs};
use ndarray::{Axis, concatenate};
use serde::{Deserialize, Serialize};

use super::Graph;

/// A Laplacian of the weights W, whose row sums are the diagonal of D (von Luxburg, 2007).
///
/// A node without edges has a row of zeros in all three.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, SettingType)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Laplacian {
    /// L = D − W.
    Unnormalized,
    /// D^−½ L D^−½.
    Symmetric,
    /// D⁻¹L, whose eigenvectors solve Lu = λDu.
    RandomWalk,
}

impl Graph {
    /// The Laplacian, as compressed rows.
    pub fn laplacian(&self, kind: Laplacian) -> CsMat<f64> {
        let (degrees, roots) = (self.degrees(), self.root_degrees());
        let most = self.matrix().nnz() + degrees.len();
        let (mut starts, mut columns, mut values) =
            (vec![0], Vec::with_capacity(most), Vec::with_capacity(most));
        for (node, &degree) in degrees.iter().enumerate() {
            let edges = self.neighbors(node).map(|(other, weight)| (other, -weight));
            let before = edges.clone().filter(|edge| edge.0 < node);
            let row = before.chain([(node, degree)]).chain(edges.filter(|edge| edge.0 > node));
            for (column, value) in row.filter(|entry| entry.1 != 0.0) {
                columns.push(column);
                values.push(match kind {
                    Laplacian::Unnormalized => value,
                    _ if column == node => 1.0,
                    Laplacian::Symmetric => value / (roots[node] * roots[column]),
                    Laplacian::RandomWalk => value / degree,
                });
            }
            starts.push(columns.len());
        }
        CsMat::new((degrees.len(), degrees.len()), starts, columns, values)
    }

    /// The `count` smallest eigenvalues of a Laplacian, ascending, with their eigenvectors.
    ///
    /// Each component gives an eigenvalue of exactly 0 and a vector that is 0 outside it, larger
    /// components first. The random walk's vectors are orthonormal under D, and the others' plainly.
    ///
    /// # Errors
    /// If `count` exceeds the number of nodes, or as [`Lanczos::smallest`].
    pub fn spectrum(
        &self,
        kind: Laplacian,
        count: usize,
        context: &Context,
    ) -> Result<PartialEigen> {
        context.install(|| {
            let size = self.n_nodes();
            if count > size {
                return Err(Error::setting("count", count, format!("at most the {size} nodes")));
            }
            context.allow_table((size, count), "the eigenvectors", "ask for fewer")?;
            let (solved, scales) = match kind {
                Laplacian::Unnormalized => (kind, Array1::ones(size)),
                _ => (Laplacian::Symmetric, self.root_degrees()),
            };
            let (null, laplacian) =
                rayon::join(|| self.null_vectors(&scales, count), || self.laplacian(solved));
            let solver = Lanczos::new(count - null.ncols()).excluding(null.clone());
            let mut found = solver.smallest(laplacian.view(), context)?;
            found.values = concatenate![Axis(0), Array1::zeros(null.ncols()), found.values];
            found.vectors = concatenate![Axis(1), null, found.vectors];
            if kind == Laplacian::RandomWalk {
                found.vectors /= &scales.insert_axis(Axis(1));
                fix_signs(&mut found.vectors);
            }
            Ok(found)
        })
    }

    /// √degree, or 1 for a node without edges.
    fn root_degrees(&self) -> Array1<f64> {
        self.degrees()
            .iter()
            .map(|&degree| if degree > 0.0 { degree.sqrt() } else { 1.0 })
            .collect()
    }

    /// `scales` within each of the largest components, at unit length.
    fn null_vectors(&self, scales: &Array1<f64>, most: usize) -> Array2<f64> {
        let components = self.weighted_components();
        let mut largest: Vec<_> = (0..components.count()).collect();
        largest.sort_by_key(|&component| Reverse(components.sizes()[component]));
        largest.truncate(most);
        let mut vectors = Array2::from_shape_fn((scales.len(), largest.len()), |(node, column)| {
            if components.labels()[node] == largest[column] { scales[node] } else { 0.0 }
        });
        for mut vector in vectors.columns_mut() {
            let length = vector.dot(&vector).sqrt();
            vector /= length;
        }
        vectors
    }
}
