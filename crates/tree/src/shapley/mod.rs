//! Exact Shapley values of a sum of trees: path-dependent TreeSHAP (Lundberg, Erion and Lee, 2018).
//!
//! When only some columns of a row are known, a test of another column sends it both ways, in the
//! shares in which the training rows went. So a leaf of value v counts v Πⱼ (oⱼ if column j is known,
//! or else zⱼ). Here oⱼ is 1 if the row passes the path's tests of column j and 0 if not, and zⱼ is
//! the product of the shares at those tests. Shapley's weights are Beta integrals, which makes the
//! leaf's part of the value of column i
//!
//! ```text
//! v (oᵢ − zᵢ) ∫₀¹ Π_{j≠i} (zⱼ (1 − t) + oⱼ t) dt.
//! ```
//!
//! With m columns on the path the integrand is a polynomial of degree m − 1, so Gauss–Legendre
//! quadrature with m / 2 points is exact. Its factors lie in [0, 1] and its weights are positive,
//! which keeps deep trees accurate. As in Linear TreeSHAP (Yu et al., 2022), the products are passed
//! down the tree and the leaves' sums are passed up. A row thus costs O(leaves × m), in place of
//! O(leaves × depth²).

mod quadrature;
mod route;
mod walk;

use std::collections::BTreeMap;

use learnable_core::prelude::*;
use learnable_core::{Row, ScoreKind, Shapley, Shares};
use rayon::prelude::*;

use crate::columns::Aligned;
use crate::grove::for_each_part;
use crate::{Node, Structure, TreeClassifier, TreeRegressor};
use quadrature::gauss_legendre;
use route::Route;
use walk::{BLOCK, Walk};

/// The trees' routes take more room than the trees, so only those of this many are held at a time.
const TREES_AT_ONCE: usize = 16;

/// A tree's part in a score.
#[derive(Clone, Copy, Debug)]
pub struct Term<'a> {
    /// The tree.
    pub tree: &'a Structure,
    /// What is read from the leaf that a row reaches.
    pub reading: Reading,
    /// The factor on that.
    pub weight: f64,
    /// What divides a row between two children, when its cell is unknown.
    pub cover: Cover,
}

/// What a leaf says.
#[derive(Clone, Copy, Debug)]
pub enum Reading {
    /// Its number.
    Value,
    /// This class's share of its weight.
    Share(usize),
    /// 1 if this is its heaviest class, or else 0.
    Vote(usize),
}

/// How the size of a node is measured.
#[derive(Clone, Copy, Debug)]
pub enum Cover {
    /// By the weight of its training rows.
    Weight,
    /// By their number, where the weights are boosting's own.
    Rows,
}

impl Term<'_> {
    fn value(&self, leaf: Node<'_>) -> f64 {
        self.weight
            * match self.reading {
                Reading::Value => leaf.value(),
                Reading::Share(class) => {
                    leaf.class_shares().find(|it| it.0 == class).map_or(0.0, |it| it.1)
                }
                Reading::Vote(class) => f64::from(leaf.class() == class),
            }
    }

    fn check(&self, sources: &[usize], n_columns: usize) -> Result<()> {
        let (width, n_classes) = (self.tree.n_features(), self.tree.n_outputs());
        if sources.len() != width || sources.iter().any(|&column| column >= n_columns) {
            return Err(Error::data(format!(
                "each of the {width} features needs one of the {n_columns} columns"
            )));
        }
        match self.reading {
            _ if self.tree.is_oblique() => {
                Err(Error::unsupported("a tree with hyperplanes has no exact Shapley values"))
            }
            Reading::Share(class) | Reading::Vote(class) if class >= n_classes => {
                Err(Error::data(format!("there is no class {class} among {n_classes}")))
            }
            _ => Ok(()),
        }
    }
}

/// The Shapley values of the sum of `terms`, with the other arguments as in [`Shapley::shares`].
///
/// # Errors
/// If a feature has no column, a class does not exist, or a tree has hyperplanes.
pub fn tree_shares(
    terms: &[Term<'_>],
    rows: &Aligned,
    sources: &[usize],
    n_columns: usize,
) -> Result<Shares> {
    terms.iter().try_for_each(|term| term.check(sources, n_columns))?;
    let (mut base, mut rules) = (0.0, BTreeMap::<usize, _>::new());
    let mut blocks: Vec<[f64; BLOCK]> =
        vec![[0.0; BLOCK]; rows.n_rows().div_ceil(BLOCK) * n_columns];
    for terms in terms.chunks(TREES_AT_ONCE) {
        // A clone forgets its unfolded nodes again.
        let trees = Vec::from_iter(terms.iter().map(|term| term.tree.clone()));
        let terms =
            Vec::from_iter(terms.iter().zip(&trees).map(|(term, tree)| Term { tree, ..*term }));
        let routes: Vec<_> = match rows.n_rows() > BLOCK {
            true => terms.par_iter().map(|term| Route::new(term, sources)).collect(),
            false => terms.iter().map(|term| Route::new(term, sources)).collect(),
        };
        for route in &routes {
            base += route.mean;
            rules.entry(n_points(route)).or_insert_with_key(|&count| gauss_legendre(count));
        }
        if blocks.is_empty() {
            continue;
        }
        for_each_part(&mut blocks, n_columns, 1, |block, shares| {
            let span = block.start * BLOCK..rows.n_rows().min(block.end * BLOCK);
            let block = Vec::from_iter(span.map(|row| rows.row(row)));
            add_routes(&routes, &rules, &block, shares);
        });
    }
    let share =
        |(row, column): (usize, usize)| blocks[row / BLOCK * n_columns + column][row % BLOCK];
    Ok(Shares { base, columns: Array2::from_shape_fn((rows.n_rows(), n_columns), share) })
}

/// Even, since the processor takes two at a time.
fn n_points(route: &Route<'_>) -> usize {
    route.most_columns.div_ceil(2).next_multiple_of(2)
}

fn add_routes(
    routes: &[Route<'_>],
    rules: &BTreeMap<usize, Vec<(f64, f64)>>,
    rows: &[Row<'_>],
    shares: &mut [[f64; BLOCK]],
) {
    let (mut two, mut four) = (Walk::<2>::new(), Walk::<4>::new());
    let (mut six, mut eight) = (Walk::<6>::new(), Walk::<8>::new());
    for route in routes {
        let (eights, rest) = rules[&n_points(route)].as_chunks();
        eights.iter().for_each(|points| eight.add(route, points, rows, shares));
        if let Some(points) = rest.first_chunk() {
            six.add(route, points, rows, shares);
        } else if let Some(points) = rest.first_chunk() {
            four.add(route, points, rows, shares);
        } else if let Some(points) = rest.first_chunk() {
            two.add(route, points, rows, shares);
        }
    }
}

macro_rules! shapley {
    ($($tree:ty: $kind:ident, $reading:expr;)*) => {$(
        impl Shapley for $tree {
            fn score_kind(&self) -> ScoreKind {
                ScoreKind::$kind
            }

            fn shares(
                &self,
                features: &Features,
                class: usize,
                sources: &[usize],
                n_columns: usize,
            ) -> Result<Shares> {
                let (tree, reading) = (self.structure(), $reading(class));
                let term = Term { tree, reading, weight: 1.0, cover: Cover::Weight };
                tree_shares(&[term], &tree.columns().align(features)?, sources, n_columns)
            }
        }
    )*};
}

shapley! {
    TreeClassifier: Probability, Reading::Share;
    TreeRegressor: Number, |_| Reading::Value;
}
