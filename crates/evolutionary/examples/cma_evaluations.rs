//! How many evaluations and seconds CMA-ES needs to reach 1e-8 on a test function, as JSON.
//!
//! `cargo run --release -p learnable-evolutionary --example cma_evaluations rosenbrock 40 1`
#![expect(clippy::print_stdout)]

use std::time::Instant;

use learnable_core::Context;
use learnable_evolutionary::{Budget, CmaEs, Optimizer};

fn sphere(x: &[f64]) -> f64 {
    x.iter().map(|x| x * x).sum()
}

fn ellipsoid(x: &[f64]) -> f64 {
    x.iter().enumerate().map(|(i, xi)| 1e6f64.powf(i as f64 / (x.len() - 1) as f64) * xi * xi).sum()
}

fn rosenbrock(x: &[f64]) -> f64 {
    x.array_windows().map(|[a, b]| 100.0 * (b - a * a).powi(2) + (1.0 - a).powi(2)).sum()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let usage = "give sphere, ellipsoid or rosenbrock, then the dimension, then the seed";
    let [name, dimension, seed] = &arguments[..] else { return Err(usage.into()) };
    let (function, start): (fn(&[f64]) -> f64, _) = match name.as_str() {
        "sphere" => (sphere, 1.0),
        "ellipsoid" => (ellipsoid, 1.0),
        "rosenbrock" => (rosenbrock, 0.0),
        _ => return Err(usage.into()),
    };
    let (cma, clock) = (CmaEs::new(vec![start; dimension.parse()?], 0.5), Instant::now());
    let mut run = cma
        .start(Budget::evaluations(1_000_000).target(1e-8), &Context::new().seed(seed.parse()?))?;
    // These functions take nanoseconds, which is too little to share among threads.
    while run.stop().is_none() {
        run.tell(&run.ask().iter().map(|x| function(x)).collect::<Vec<_>>())?;
    }
    let (seconds, value) = (clock.elapsed().as_secs_f64(), run.best().map(|best| best.1));
    println!(
        "{}",
        serde_json::json!({ "evaluations": run.evaluations(), "value": value, "seconds": seconds })
    );
    Ok(())
}
