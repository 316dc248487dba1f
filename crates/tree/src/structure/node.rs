//! A view of one node.

use std::fmt;

use super::{Split, Test, Unfolded};

/// A node of a fitted tree, with what the training rows that reached it add up to.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub(super) tree: &'a Unfolded,
    pub(super) index: usize,
}

impl<'a> Node<'a> {
    /// The node's number. The root is 0, and children come after their parent.
    pub fn index(self) -> usize {
        self.index
    }

    /// The test, unless this is a leaf.
    #[inline]
    pub fn test(self) -> Option<Test<'a>> {
        self.split().map(Test)
    }

    /// The left and the right child, unless this is a leaf.
    pub fn children(self) -> Option<(Self, Self)> {
        let left = self.tree.forks[self.index].as_ref()?.left as usize;
        Some((self.tree.at(left), self.tree.at(left + 1)))
    }

    /// The child that a row goes to, unless this is a leaf. `cell` gives its cells by column,
    /// with NaN for a missing one, and for a level its number in the tree's [schema](crate::Structure::schema).
    #[inline]
    pub fn child(self, cell: impl Fn(usize) -> f64) -> Option<Self> {
        let fork = self.tree.forks[self.index].as_ref()?;
        Some(self.tree.at(fork.left as usize + usize::from(!fork.test.sends_left(cell))))
    }

    /// The leaf that a row reaches from here, with `cell` as for [`Node::child`].
    #[inline]
    pub fn leaf(mut self, cell: impl Fn(usize) -> f64) -> Self {
        while let Some(child) = self.child(&cell) {
            self = child;
        }
        self
    }

    /// The number of training rows of positive weight.
    pub fn n_rows(self) -> usize {
        self.tree.summaries[self.index].rows as usize
    }

    /// Their total weight.
    pub fn weight(self) -> f64 {
        self.tree.summaries[self.index].weight
    }

    /// Their Gini impurity, entropy or variance, as the criterion has it.
    pub fn impurity(self) -> f64 {
        self.tree.summaries[self.index].impurity
    }

    /// In classification, the classes that are present with their shares of the weight, in no order.
    #[inline]
    pub fn class_shares(self) -> impl Iterator<Item = (usize, f64)> + 'a {
        self.outputs().iter().map(|&(class, share)| (class as usize, share))
    }

    /// In classification, the heaviest class. Ties go to the lowest.
    #[inline]
    pub fn class(self) -> usize {
        let heaviest = self.class_shares().max_by(|a, b| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0)));
        heaviest.map_or(0, |(class, _)| class)
    }

    /// In regression, the mean target.
    #[inline]
    pub fn value(self) -> f64 {
        self.outputs()[0].1
    }

    pub(crate) fn tree(self) -> &'a Unfolded {
        self.tree
    }

    #[inline]
    pub(crate) fn split(self) -> Option<&'a Split> {
        self.tree.forks[self.index].as_ref().map(|fork| &fork.test)
    }

    #[inline]
    pub(super) fn outputs(self) -> &'a [(u32, f64)] {
        let starts = &self.tree.output_starts;
        &self.tree.outputs[starts[self.index]..starts[self.index + 1]]
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Node")
            .field("index", &self.index)
            .field("test", &self.test())
            .finish_non_exhaustive()
    }
}
