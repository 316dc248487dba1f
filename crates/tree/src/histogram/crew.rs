//! Tasks of some microseconds, side by side.
//!
//! Threads meet several times for each split. Rayon's fall asleep in between, and to wake one takes
//! longer than most of these tasks. So here both those who wait and those who have helped stay awake
//! a little. Nobody waits for a task that has not begun, so a busy pool only costs the help.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use rayon::Yield;

/// How long a thread with nothing to do stays awake.
const PATIENCE: Duration = Duration::from_micros(200);

/// The results of `work` on all `items`, in order. If that `is_shared`, other threads may take any
/// but the first, whose data therefore stays in the caller's cache from one call to the next.
pub fn together<T: Send, R: Send>(
    is_shared: bool,
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    if !is_shared {
        return items.into_iter().map(work).collect();
    }
    let (work, items) = (&work, Vec::from_iter(items));
    let mut results = Vec::from_iter(items.iter().map(|_| None));
    let mut tasks = items.into_iter().zip(&mut results);
    let Some((first, of_first)) = tasks.next() else { return Vec::new() };
    let (caller, unfinished) = (rayon::current_thread_index(), &AtomicUsize::new(tasks.len()));
    rayon::in_place_scope(|scope| {
        for (item, result) in tasks {
            scope.spawn(move |_| {
                *result = Some(work(item));
                look_out_for_more(caller);
                unfinished.fetch_sub(1, Ordering::Relaxed);
            });
        }
        *of_first = Some(work(first));
        let is_done = || unfinished.load(Ordering::Relaxed) == 0;
        while !is_done() && rayon::yield_local() == Some(Yield::Executed) {}
        // This only saves time: it is the end of the scope that waits for the tasks.
        stay_awake(is_done);
    });
    results.into_iter().flatten().collect()
}

/// Makes it this thread's next job to wait for any other, unless it is the `caller`.
fn look_out_for_more(caller: Option<usize>) {
    let is_caller = move || rayon::current_thread_index() == caller;
    if !is_caller() {
        let has_worked = || rayon::yield_now() == Some(Yield::Executed);
        rayon::spawn(move || stay_awake(|| is_caller() || has_worked()));
    }
}

fn stay_awake(until: impl Fn() -> bool) {
    let start = Instant::now();
    while !until() && start.elapsed() < PATIENCE {
        std::hint::spin_loop();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use rayon::ThreadPoolBuilder;

    use super::together;

    #[test]
    fn results_come_in_order_when_every_thread_has_tasks_of_its_own() {
        for threads in [1, 2, 5] {
            let pool = ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let row = |a: usize| together(true, 0..a, |b| a * b);
            for table in pool.broadcast(|_| together(true, 0..40, row)) {
                assert!(
                    table
                        .into_iter()
                        .flatten()
                        .eq((0..40).flat_map(|a| (0..a).map(move |b| a * b)))
                );
            }
        }
    }

    #[test]
    #[should_panic(expected = "the helper's")]
    fn a_panic_on_another_thread_reaches_the_caller() {
        let (pool, both) =
            (ThreadPoolBuilder::new().num_threads(2).build().unwrap(), Barrier::new(2));
        let work = |number: usize| {
            both.wait();
            assert!(number == 0, "the helper's");
        };
        pool.install(|| together(true, 0..2, work));
    }
}
