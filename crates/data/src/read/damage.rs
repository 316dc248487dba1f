//! Turns whatever a damaged file does to its decoder into a refusal.

use std::cell::Cell;
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::{Error, Result};

thread_local!(static IS_DECODING: Cell<bool> = const { Cell::new(false) });

/// Runs another library's decoder on `file`. Those panic on some damage, so a panic is caught and
/// not printed. Every other panic of the process is left to the hook that it had.
pub(super) fn decoding<T, E: Display>(
    file: &str,
    decode: impl FnOnce() -> Result<T, E>,
) -> Result<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let earlier = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_DECODING.get() {
                earlier(info);
            }
        }));
    });
    let was_decoding = IS_DECODING.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(decode));
    IS_DECODING.set(was_decoding);
    match outcome {
        Ok(decoded) => decoded.map_err(|cause| damaged(file, cause)),
        Err(_) => Err(damaged(file, "its parts do not fit together")),
    }
}

pub(super) fn damaged(file: &str, cause: impl Display) -> Error {
    const LONGEST: usize = 160;
    let cause = String::from_iter(cause.to_string().chars().take(LONGEST));
    Error::in_file(file, format!("the file is damaged or cut short ({cause})"))
}
