//! Reads, computes and writes at the same time.

use std::sync::mpsc::sync_channel;
use std::thread;

use anyhow::Result;

/// Takes `parts` on this thread, while another does the `work` on the part before, and a third is given
/// the results to `write`. No part waits between them, so there are at most three at a time.
///
/// The outcome is that of doing all in turn: what comes before the first error is written.
pub(crate) fn overlapped<P: Send, R: Send>(
    parts: impl Iterator<Item = Result<P>>,
    mut work: impl FnMut(P) -> Result<R> + Send,
    write: impl FnOnce(&mut dyn Iterator<Item = Result<R>>) -> Result<()> + Send,
) -> Result<()> {
    let ((to_worker, waiting), (to_writer, results)) =
        (sync_channel::<Result<P>>(0), sync_channel(0));
    thread::scope(|scope| {
        // Each thread ends once the next one has.
        scope.spawn(move || {
            waiting.iter().all(|part| to_writer.send(part.and_then(&mut work)).is_ok())
        });
        let writer = scope.spawn(move || write(&mut results.into_iter()));
        for part in parts {
            let is_fault = part.is_err();
            if to_worker.send(part).is_err() || is_fault || writer.is_finished() {
                break;
            }
        }
        drop(to_worker);
        writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
