//! What a prediction needs of a tree, in 16 bytes a node.

use std::hint::select_unpredictable;
use std::iter::{once, successors};

use super::{Node, Split, Unfolded};

/// How much a walk must allow for. The less, the shorter its steps.
pub(crate) mod tests {
    /// Thresholds, and rows without gaps.
    pub(crate) const PLAIN: u8 = 0;
    /// Thresholds.
    pub(crate) const WITH_GAPS: u8 = 1;
    /// Any test of any row.
    pub(crate) const ANY: u8 = 2;
}

/// The kinds of test other than a threshold, in the low bits of a payload. The count of a set's words
/// lies above those, and above that the place where the test starts in its pool.
const SET: u64 = 0;
const LIST: u64 = 1;
const PLANE: u64 = 2;
const KIND_BITS: u32 = 2;
const WORD_BITS: u32 = 26;

/// The payload of a leaf of classes has the heaviest in so many bits. Above those is 0 if there is no
/// other, and else 1 more than the place of its first share.
const CLASS_BITS: u32 = 24;

/// A node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Step {
    /// The bits of the largest cell that goes left, or of a leaf's number, or else as told above.
    payload: u64,
    /// Twice the column, plus 1 if gaps go right. It is 0 where no column is tested.
    column_and_side: u32,
    /// 0 for a leaf. Else the left child, which is odd, plus 1 unless the test is a threshold.
    link: u32,
}

/// The nodes of a tree, by index.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Steps {
    /// There is a root, and each fork's children are here, after it. Walks rely on that.
    all: Vec<Step>,
    /// It exceeds the column of every step. Walks rely on that too.
    width: usize,
    depth: usize,
    /// Levels that go left: a set of bits and then 0, or a count and then a list, whichever is shorter.
    /// It starts with an empty set.
    levels: Vec<u32>,
    /// Each hyperplane's threshold, and then its weights.
    planes: Vec<f64>,
    n_features: usize,
    /// Those of leaves with several classes.
    shares: Vec<Share>,
    /// Whether each leaf has just a number, or equally just class 0.
    has_numbers: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, packed(4))]
struct Share {
    /// Twice the class, plus 1 if the leaf has another.
    class_and_more: u32,
    share: f64,
}

/// The test of a [`Step`].
pub(crate) enum Question<'a> {
    AtMost(f64),
    Among(Listed<'a>),
    Below(&'a [f64], f64),
}

/// The levels that go left.
#[derive(Clone, Copy)]
pub(crate) enum Listed<'a> {
    Set(&'a [u32]),
    List(&'a [u32]),
}

impl Listed<'_> {
    /// Shows them to `visit`, ascending.
    #[inline]
    pub(crate) fn for_each(self, mut visit: impl FnMut(u32)) {
        match self {
            Self::List(levels) => levels.iter().copied().for_each(visit),
            Self::Set(words) => {
                for (at, mut word) in (0..).zip(words.iter().copied()) {
                    while word != 0 {
                        visit(32 * at + word.trailing_zeros());
                        word &= word - 1;
                    }
                }
            }
        }
    }

    pub(crate) fn to_vec(self) -> Vec<u32> {
        let mut levels = Vec::new();
        self.for_each(|level| levels.push(level));
        levels
    }
}

impl Step {
    #[inline(always)]
    pub(crate) fn is_fork(self) -> bool {
        self.link != 0
    }

    /// Of a fork. The right child follows it.
    #[inline(always)]
    pub(crate) fn left(self) -> usize {
        (self.link.wrapping_sub(1) | 1) as usize
    }

    #[inline(always)]
    pub(crate) fn column(self) -> usize {
        self.column_and_side as usize / 2
    }

    #[inline(always)]
    pub(crate) fn missing_left(self) -> bool {
        self.column_and_side.is_multiple_of(2)
    }
}

impl Steps {
    pub(super) fn of(tree: &Unfolded) -> Self {
        let is_number = |node: Node<'_>| matches!(node.outputs(), [(0, _)]);
        let mut steps = Self {
            all: Vec::with_capacity(tree.forks.len()),
            levels: vec![0],
            n_features: tree.columns.n_features(),
            has_numbers: tree.nodes().all(|node| node.split().is_some() || is_number(node)),
            width: 1,
            depth: 0,
            planes: Vec::new(),
            shares: Vec::new(),
        };
        assert!(tree.forks.len() % 2 == 1, "children come in pairs after the root");
        let mut depths = vec![0_u32; tree.forks.len()];
        for (node, fork) in tree.nodes().zip(&tree.forks) {
            let step = match fork {
                Some(fork) => {
                    assert!(fork.left % 2 == 1, "a left child is odd");
                    assert!(fork.left as usize > node.index(), "a child follows its parent");
                    let below = depths[node.index()] + 1;
                    depths[fork.left as usize..][..2].fill(below);
                    steps.fork(&fork.test, fork.left)
                }
                None => Step { payload: steps.leaf(node), column_and_side: 0, link: 0 },
            };
            steps.width = steps.width.max(step.column() + 1);
            steps.all.push(step);
        }
        steps.depth = depths.into_iter().max().unwrap_or(0) as usize;
        steps.levels.shrink_to_fit();
        steps.planes.shrink_to_fit();
        steps.shares.shrink_to_fit();
        steps
    }

    fn fork(&mut self, test: &Split, left: u32) -> Step {
        let (payload, column, missing_left, link) = match *test {
            Split::Threshold { column, threshold, slack, missing_left } => {
                ((threshold + slack).to_bits(), column, missing_left, left)
            }
            Split::Levels { column, ref levels, missing_left } => {
                (self.list(levels), column, missing_left, left + 1)
            }
            Split::Hyperplane { ref weights, threshold } => {
                let payload = payload(PLANE, 0, self.planes.len());
                self.planes.extend(once(&threshold).chain(weights));
                (payload, 0, true, left + 1)
            }
        };
        Step { payload, column_and_side: 2 * column + u32::from(!missing_left), link }
    }

    fn list(&mut self, levels: &[u32]) -> u64 {
        let start = self.levels.len();
        let n_words = levels.last().map_or(0, |&last| last as usize / 32 + 1);
        // A set is sooner asked, which is worth a few more words.
        if n_words > levels.len() + 4 || n_words >= 1 << WORD_BITS {
            self.levels.push(levels.len() as u32);
            self.levels.extend(levels);
            return payload(LIST, 0, start);
        }
        self.levels.resize(start + n_words + 1, 0);
        levels.iter().for_each(|&it| self.levels[start + it as usize / 32] |= 1 << (it % 32));
        payload(SET, n_words, start)
    }

    fn leaf(&mut self, leaf: Node<'_>) -> u64 {
        match *leaf.outputs() {
            [(_, number)] if self.has_numbers => number.to_bits(),
            [(class, 1.0)] => class.into(),
            ref outputs => {
                let start = self.shares.len() as u64;
                self.shares.extend(outputs.iter().zip(1..).map(|(&(class, share), count)| Share {
                    class_and_more: 2 * class + u32::from(count < outputs.len()),
                    share,
                }));
                (start + 1) << CLASS_BITS | leaf.class() as u64
            }
        }
    }

    /// The same tree, in which each test of levels lists those that `new` makes of its column and them.
    pub(super) fn relisted(&self, new: impl Fn(usize, Listed<'_>) -> Vec<u32>) -> Self {
        let (all, planes, shares) = (self.all.clone(), self.planes.clone(), self.shares.clone());
        let mut steps = Self { all, levels: vec![0], planes, shares, ..*self };
        for (node, step, listed) in self.listed() {
            steps.all[node].payload = steps.list(&new(step.column(), listed));
        }
        steps.levels.shrink_to_fit();
        steps
    }

    #[inline(always)]
    pub(crate) fn all(&self) -> &[Step] {
        &self.all
    }

    /// The cells that a row needs.
    pub(crate) fn width(&self) -> usize {
        self.width
    }

    /// The most tests on the way to any leaf.
    pub(crate) fn depth(&self) -> usize {
        self.depth
    }

    /// Each test against a threshold, as its column and the largest cell that goes left.
    pub(crate) fn thresholds(&self) -> impl Iterator<Item = (usize, f64)> {
        let tests = self.all.iter().filter(|step| step.link % 2 == 1);
        tests.map(|step| (step.column(), f64::from_bits(step.payload)))
    }

    /// Each test of levels, with its node and those that go left.
    pub(crate) fn listed(&self) -> impl Iterator<Item = (usize, Step, Listed<'_>)> {
        self.all.iter().enumerate().filter_map(|(node, &step)| match self.question(step)? {
            Question::Among(listed) => Some((node, step, listed)),
            _ => None,
        })
    }

    pub(crate) fn n_leaves(&self) -> usize {
        self.all.len().div_ceil(2)
    }

    pub(crate) fn has_levels(&self) -> bool {
        self.levels.len() > 1
    }

    /// Whether each leaf has one class, with a share of 1.
    pub(crate) fn is_pure(&self) -> bool {
        !self.has_numbers && self.shares.is_empty()
    }

    pub(crate) fn is_oblique(&self) -> bool {
        !self.planes.is_empty()
    }

    /// The test of `step`, unless it is a leaf.
    #[inline]
    pub(crate) fn question(&self, step: Step) -> Option<Question<'_>> {
        if step.link % 2 == 1 {
            return Some(Question::AtMost(f64::from_bits(step.payload)));
        }
        step.is_fork().then(|| match parts(step.payload) {
            (SET, n_words, start) => Question::Among(Listed::Set(&self.levels[start..][..n_words])),
            (LIST, _, start) => {
                let count = self.levels[start] as usize;
                Question::Among(Listed::List(&self.levels[start + 1..][..count]))
            }
            (_, _, start) => {
                Question::Below(&self.planes[start + 1..][..self.n_features], self.planes[start])
            }
        })
    }

    /// The child of `step` for a row that has `value` in its column, and whose other cells `cell` gives.
    /// For a leaf it is 0 or 1, and walks rely on that.
    #[inline(always)]
    pub(crate) fn child<const TESTS: u8>(
        &self,
        step: Step,
        value: f64,
        cell: impl Fn(usize) -> f64,
    ) -> u32 {
        let threshold = f64::from_bits(step.payload);
        if TESTS == tests::PLAIN {
            #[expect(clippy::neg_cmp_op_on_partial_ord, reason = "one addition with carry")]
            return step.link + u32::from(!(value <= threshold));
        }
        let (mut left, mut goes_right) = (step.link, value > threshold);
        if TESTS == tests::ANY {
            // Thresholds and sets are mixed at random, so both are asked.
            let is_other = step.link.is_multiple_of(2) & step.is_fork();
            let (kind, n_words, start) = parts(select_unpredictable(is_other, step.payload, 0));
            let is_listed = if kind == SET {
                let level = value as u32;
                self.levels[start + n_words.min(level as usize / 32)] >> (level % 32) & 1 == 1
            } else {
                self.passes_slowly(step, cell)
            };
            goes_right = select_unpredictable(is_other, !is_listed & !value.is_nan(), goes_right);
            left -= u32::from(is_other);
        }
        left + u32::from(goes_right | value.is_nan() & !step.missing_left())
    }

    #[inline(never)]
    fn passes_slowly(&self, step: Step, cell: impl Fn(usize) -> f64) -> bool {
        match self.question(step) {
            Some(Question::Among(Listed::List(levels))) => {
                levels.binary_search(&(cell(step.column()) as u32)).is_ok()
            }
            Some(Question::Below(weights, threshold)) => is_below(weights, threshold, cell),
            _ => unreachable!("the other tests are quick"),
        }
    }

    /// As [`Node::value`].
    #[inline(always)]
    pub(crate) fn value(&self, leaf: Step) -> f64 {
        match self.has_numbers {
            true => f64::from_bits(leaf.payload),
            false => self.listed_shares(leaf).next().map_or(1.0, |(_, share)| share),
        }
    }

    /// As [`Node::class`].
    #[inline(always)]
    pub(crate) fn class(&self, leaf: Step) -> usize {
        if self.has_numbers { 0 } else { leaf.payload as usize % (1 << CLASS_BITS) }
    }

    /// Shows `visit` the [`Node::class_shares`].
    #[inline(always)]
    pub(crate) fn for_each_share(&self, leaf: Step, mut visit: impl FnMut(usize, f64)) {
        if self.has_numbers {
            visit(0, f64::from_bits(leaf.payload));
        } else if leaf.payload >> CLASS_BITS == 0 {
            visit(leaf.payload as usize, 1.0);
        } else {
            self.listed_shares(leaf).for_each(|(class, share)| visit(class, share));
        }
    }

    #[inline(always)]
    fn listed_shares(&self, leaf: Step) -> impl Iterator<Item = (usize, f64)> {
        let first = ((leaf.payload >> CLASS_BITS) as usize).checked_sub(1);
        let next = |&at: &usize| (self.shares[at].class_and_more % 2 == 1).then_some(at + 1);
        let shares = successors(first, next).map(|at| self.shares[at]);
        shares.map(|it| (it.class_and_more as usize / 2, it.share))
    }
}

/// Whether the row whose cells `cell` gives lies on or below a hyperplane.
pub(super) fn is_below(weights: &[f64], threshold: f64, cell: impl Fn(usize) -> f64) -> bool {
    weights.iter().enumerate().map(|(j, w)| w * cell(j)).sum::<f64>() <= threshold
}

fn payload(kind: u64, n_words: usize, start: usize) -> u64 {
    ((start as u64) << WORD_BITS | n_words as u64) << KIND_BITS | kind
}

/// What [`payload`] was given.
#[inline(always)]
fn parts(payload: u64) -> (u64, usize, usize) {
    let rest = payload >> KIND_BITS;
    (payload % (1 << KIND_BITS), (rest % (1 << WORD_BITS)) as usize, (rest >> WORD_BITS) as usize)
}
