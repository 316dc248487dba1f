//! The progress bar.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressState, ProgressStyle};
use learnable_core::Progress;

const COUNTED: &str = "{prefix} [{bar:30}] {human_pos}/{human_len} {msg}, {eta} left";
const OPEN_ENDED: &str = "{prefix} {spinner} {elapsed} {count}{msg}";

/// A line on standard error that follows the outermost task reported. It appears only on a
/// terminal, and goes when it is dropped.
pub(crate) struct Bar {
    bar: ProgressBar,
    shown: Arc<Mutex<Option<Task>>>,
}

struct Task {
    name: String,
    depth: usize,
    total: Option<u64>,
    last_heard: Instant,
}

impl Bar {
    /// A bar for the work called `label`, such as "Fitting svm".
    pub(crate) fn new(label: impl Into<String>) -> Self {
        let bar = ProgressBar::with_draw_target(None, ProgressDrawTarget::stderr_with_hz(10))
            .with_style(style(OPEN_ENDED))
            .with_prefix(label.into())
            .with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(200));
        }
        Self { bar, shown: Arc::default() }
    }

    /// The observer that moves this bar.
    pub(crate) fn observer(&self) -> impl Fn(Progress<'_>) + Send + Sync + use<> {
        let (bar, shown) = (self.bar.clone(), Arc::clone(&self.shown));
        let is_hidden = bar.is_hidden();
        move |progress: Progress<'_>| {
            if !is_hidden {
                show(&bar, &mut shown.lock().unwrap_or_else(PoisonError::into_inner), progress);
            }
        }
    }

    /// Takes the bar off the screen while `print` runs.
    pub(crate) fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

fn show(bar: &ProgressBar, shown: &mut Option<Task>, progress: Progress<'_>) {
    let Progress { task, done, total, depth, .. } = progress;
    let is_running = |shown: &Task| shown.total.is_none_or(|total| bar.position() < total);
    match shown {
        Some(shown) if depth > shown.depth && is_running(shown) => {}
        Some(shown) if (shown.name.as_str(), shown.depth, shown.total) == (task, depth, total) => {
            // Parallel workers may report out of order, but only just after one another.
            let is_late = done < bar.position() && shown.last_heard.elapsed().as_millis() < 100;
            if !is_late {
                shown.last_heard = Instant::now();
                bar.set_position(done);
            }
        }
        _ => {
            *shown = Some(Task { name: task.into(), depth, total, last_heard: Instant::now() });
            bar.set_style(style(if total.is_some() { COUNTED } else { OPEN_ENDED }));
            bar.set_length(total.unwrap_or(u64::MAX));
            bar.set_position(done);
            bar.set_message(task.to_owned());
            bar.reset_eta();
        }
    }
}

fn style(template: &str) -> ProgressStyle {
    let count = |state: &ProgressState, out: &mut dyn std::fmt::Write| {
        if state.pos() > 0 {
            let _ = write!(out, "{} ", state.pos());
        }
    };
    let style = ProgressStyle::with_template(template).expect("the templates are well-formed");
    style.with_key("count", count).progress_chars("=> ")
}
