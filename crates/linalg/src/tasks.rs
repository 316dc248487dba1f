//! Parallel loops that stay on the caller's thread when they are short.
//!
//! Any loop of rayon's starts its global pool, and one that is split waits behind whatever the pool
//! is doing. A prediction of a few rows must do neither.

use rayon::iter::plumbing::{Consumer, Folder, Producer, ProducerCallback, UnindexedConsumer};
use rayon::prelude::*;

/// Adds [`in_tasks_of`](Self::in_tasks_of) to rayon's iterators.
pub trait InTasks: IndexedParallelIterator {
    /// As `with_min_len(least)`, but items too few for two tasks never touch the pool.
    ///
    /// It must follow any `zip` or `enumerate`, since those would ask the pool themselves.
    fn in_tasks_of(self, least: usize) -> impl ParallelIterator<Item = Self::Item> {
        Tasks { items: self, least }
    }
}

impl<I: IndexedParallelIterator> InTasks for I {}

struct Tasks<I> {
    items: I,
    least: usize,
}

impl<I: IndexedParallelIterator> ParallelIterator for Tasks<I> {
    type Item = I::Item;

    fn drive_unindexed<C: UnindexedConsumer<I::Item>>(self, consumer: C) -> C::Result {
        if self.items.len() / 2 < self.least.max(1) {
            self.items.with_producer(InOrder(consumer))
        } else {
            self.items.with_min_len(self.least).drive(consumer)
        }
    }

    fn opt_len(&self) -> Option<usize> {
        Some(self.items.len())
    }
}

/// Feeds a consumer on this thread.
struct InOrder<C>(C);

impl<T, C: Consumer<T>> ProducerCallback<T> for InOrder<C> {
    type Output = C::Result;

    fn callback<P: Producer<Item = T>>(self, producer: P) -> C::Result {
        producer.fold_with(self.0.into_folder()).complete()
    }
}
