use std::collections::{BTreeMap, BTreeSet};

use learnable_ensemble::Vote;
use learnable_tree::Tree;

use crate::fixtures::two_classes;
use crate::frame::prelude::*;

pub(super) const EXPERIMENT: Experiment = Experiment {
    id: "vote-capacity",
    title: "The VC dimension of a vote",
    source: "Shalev-Shwartz and Ben-David, 10.3 and exercise 10.4",
    summary: "Votes of T voters from a class of VC dimension d can express more than the class, but \
        not much more: their dimension lies between d and about Td·ln(Td).",
    protocol: "The class is every stump that the library fits to some labelling of ten points in the \
        plane. A weighted vote of three is one voter or their majority, so all votes can be listed, and \
        both dimensions are found by trying every subset of the points.",
    checks: &["boost-vc", "boost-vc-lower"],
    measure,
};

const POINTS: usize = 10;
const VOTERS: u64 = 3;

/// A model's answers on the points, as bits.
fn pattern(model: &impl Classifier, points: &Features) -> Result<usize> {
    Ok(model.predict(points)?.iter().rev().fold(0, |bits, label| bits << 1 | label))
}

fn vc_dimension(patterns: &BTreeSet<usize>) -> u64 {
    let is_shattered = |subset: &usize| {
        BTreeSet::from_iter(patterns.iter().map(|pattern| pattern & subset)).len()
            == 1 << subset.count_ones()
    };
    (0..1 << POINTS)
        .filter(is_shattered)
        .map(|subset| subset.count_ones().into())
        .max()
        .unwrap_or(0)
}

fn measure(run: &Run) -> Result<Findings> {
    let lattice = Array2::from_shape_fn((POINTS, 2), |(i, axis)| [i, 3 * i % POINTS][axis] as f64);
    let points = Features::new(lattice)?;
    let mut stumps = BTreeMap::new();
    for labelling in 0..1usize << POINTS {
        let labels = (0..POINTS).map(|point| labelling >> point & 1).collect();
        let stump = Tree::stump().fit_with(&two_classes(&points, labels)?, &run.context)?;
        stumps.insert(pattern(&stump, &points)?, stump);
    }
    let mut patterns = BTreeSet::from_iter(stumps.keys().copied());
    let d = vc_dimension(&patterns);

    let stumps = Vec::from_iter(stumps.into_values());
    for (a, b, c) in
        (0..stumps.len()).flat_map(|a| (0..a).flat_map(move |b| (0..b).map(move |c| (a, b, c))))
    {
        patterns
            .insert(pattern(&Vote::new([a, b, c].map(|at| stumps[at].clone()).into())?, &points)?);
    }
    let found = vc_dimension(&patterns) as f64;
    let (lower, upper) = (bounds::boost_vc_lower(d)? as f64, bounds::boost_vc(d, VOTERS)?);
    Ok(Findings::new()
        .check(
            Check::new(
                "boost-vc",
                "VC ≤ T(d+1)(3ln(T(d+1)) + 2)",
                judge::at_most(&[(found, upper)]),
            )
            .control("VC ≤ d", judge::at_most(&[(found, lower)])),
        )
        .check(
            Check::new("boost-vc-lower", "VC ≥ d", judge::at_least(&[(found, lower)]))
                .control("VC ≥ Td", judge::at_least(&[(found, VOTERS as f64 * lower)])),
        ))
}
