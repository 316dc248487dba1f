//! Answers all of an ensemble's tests of sets at once, as further columns for its trees to compare.
//!
//! `TreeEnsemble` can test sets itself, but takes eight bytes for each member, and ONNX Runtime has
//! unrolled such tests into chains with a copy of the subtree for each member. Here a code looks up
//! a row of bits, one for each test.

use std::collections::{BTreeMap, BTreeSet};

use crate::proto::{Attribute, Data, Element};
use crate::tensor::Tensor;

/// The most tests of one table. It has rows only for the codes that they name, so that the size of
/// all tables is linear in that of the sets.
const GROUP: usize = 512;

/// A [`TreeTest::Among`](learnable_core::program::TreeTest::Among).
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SetTest<'a> {
    pub(crate) cell: usize,
    pub(crate) codes: &'a [u32],
    pub(crate) gap_passes: bool,
}

/// Distinct tests, in groups that read one cell.
pub(crate) struct SetTests<'a> {
    groups: Vec<Vec<SetTest<'a>>>,
    columns: BTreeMap<SetTest<'a>, usize>,
    width: usize,
}

impl<'a> SetTests<'a> {
    pub(crate) fn new(tests: impl Iterator<Item = SetTest<'a>>) -> Self {
        let distinct = Vec::from_iter(BTreeSet::from_iter(tests));
        let groups = distinct.chunk_by(|a, b| a.cell == b.cell).flat_map(|all| all.chunks(GROUP));
        let (mut columns, mut width) = (BTreeMap::new(), 0);
        for group in groups.clone() {
            columns.extend(group.iter().copied().zip(width..));
            width += group.len().next_multiple_of(8);
        }
        Self { groups: groups.map(Vec::from).collect(), columns, width }
    }

    /// The number of columns of the [`answers`](Self::answers).
    pub(crate) fn width(&self) -> usize {
        self.width
    }

    /// The column that answers `test`.
    pub(crate) fn column(&self, test: SetTest<'a>) -> usize {
        self.columns[&test]
    }

    /// 0 where one of the `rows` of `n_cells` passes a test, and else 1. There must be a test.
    pub(crate) fn answers<'g>(&self, rows: Tensor<'g>, n_cells: usize) -> Tensor<'g> {
        let graph = rows.graph;
        let mut bytes = Vec::new();
        for groups in self.groups.chunk_by(|a, b| a[0].cell == b[0].cell) {
            let codes = rows.columns(n_cells, &[groups[0][0].cell]);
            let codes = codes.filled(GAP as f64).cast(Element::Integer).flat();
            bytes.extend(groups.iter().map(|group| passed(group, codes)));
        }
        let bits = (0..256).flat_map(|byte| (0..8).map(move |bit| f64::from(byte >> bit & 1 == 0)));
        let unpacked = graph.constant(Data::doubles(&[256, 8], bits));
        unpacked.at(graph.join(1, &bytes).cast(Element::Integer)).reshape(&[0, self.width as i64])
    }
}

/// What stands for a gap among whole codes.
const GAP: i64 = -1;

/// For each of the `codes`, bytes with a bit for each of the `tests` that it passes.
fn passed<'g>(tests: &[SetTest<'_>], codes: Tensor<'g>) -> Tensor<'g> {
    let n_bytes = tests.len().div_ceil(8);
    let mut rows = BTreeMap::from([(GAP, vec![0_u8; n_bytes])]);
    for (bit, test) in tests.iter().enumerate() {
        for code in test.codes.iter().map(|&code| code.into()).chain(test.gap_passes.then_some(GAP))
        {
            rows.entry(code).or_insert_with(|| vec![0; n_bytes])[bit / 8] |= 1 << (bit % 8);
        }
    }
    // The last row is for the codes that no test names.
    let n_named = rows.len();
    let encoding = [
        Attribute::ints("keys_int64s", rows.keys().copied().collect()),
        Attribute::ints("values_int64s", (0..n_named as i64).collect()),
        Attribute::int("default_int64", n_named as i64),
    ];
    let cells = rows.into_values().chain([vec![0; n_bytes]]).flatten().collect();
    let table = codes.graph.constant(Data::bytes(&[n_named + 1, n_bytes], cells));
    table.at(codes.graph.ml_node("LabelEncoder", codes, encoding))
}
