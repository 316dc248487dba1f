//! Tests of the public API. How often the bounds fail is measured by `learnable verify`.

mod conformal;
mod copies;
mod hold_out;
mod picking;
mod questions;
mod readings;
mod separators;
mod voting;

use std::sync::Mutex;

use learnable_core::prelude::*;
use learnable_core::rand::RngExt;

/// Row i has the one feature i, and the label that `label` gives it.
fn numbered(rows: usize, label: impl Fn(usize) -> usize) -> Sample<usize> {
    let features = Array2::from_shape_fn((rows, 1), |(row, _)| row as f64);
    Sample::new(features, (0..rows).map(label).collect()).unwrap().with_n_classes(2).unwrap()
}

/// Rows × columns of numbers from 0 to 1.
fn uniform(rows: usize, columns: usize, seed: u64) -> Array2<f64> {
    let mut random = Context::new().seed(seed).random();
    Array2::from_shape_simple_fn((rows, columns), || random.random())
}

fn numbers(features: &Features) -> Vec<usize> {
    features.cells().iter().map(|row| row.get(0) as usize).collect()
}

/// Knows the rows that it has seen, says class 0 for the others, and logs the rows of every fit.
#[derive(Default)]
struct Rote(Mutex<Vec<Vec<usize>>>);

struct Memory(Vec<usize>);

impl Learner<usize> for Rote {
    type Model = Memory;

    fn fit_with(&self, sample: &Sample<usize>, _: &Context) -> Result<Memory> {
        let rows = numbers(sample.features());
        self.0.lock().unwrap().push(rows.clone());
        let ones = rows.into_iter().zip(sample.targets()).filter(|(_, label)| **label == 1);
        Ok(Memory(ones.map(|(row, _)| row).collect()))
    }
}

impl Rote {
    fn fits(&self) -> Vec<Vec<usize>> {
        self.0.lock().unwrap().clone()
    }
}

impl Classifier for Memory {
    fn n_classes(&self) -> usize {
        2
    }

    fn predict(&self, features: &Features) -> Result<Vec<usize>> {
        Ok(numbers(features).iter().map(|row| usize::from(self.0.contains(row))).collect())
    }
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T>, words: &str) {
    let message = outcome.err().expect("it is refused").to_string();
    assert!(message.contains(words), "{message}");
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected}");
}
