//! Inference by its definition.

use learnable_core::{Error, Result};

use super::{Posterior, impossible};
use crate::{Evidence, FactorGraph, log_add};

const MOST_STATES: usize = 1 << 24;

/// The posterior, by a sum over every joint state. It shares nothing with the other methods, and so
/// is a check on them.
///
/// # Errors
/// If the evidence does not suit the graph or is impossible, or leaves over 2²⁴ joint states.
pub fn enumeration(graph: &FactorGraph, evidence: &Evidence) -> Result<Posterior> {
    graph.check(evidence)?;
    let variables = 0..graph.sizes.len();
    let free = Vec::from_iter(variables.clone().filter(|&each| evidence.state(each).is_none()));
    if graph.table_size(&free) > MOST_STATES {
        return Err(Error::unsupported(
            "there are too many joint states to enumerate; use a junction tree",
        ));
    }
    let mut states = Vec::from_iter(variables.map(|each| evidence.state(each).unwrap_or(0)));
    let mut logs = Vec::from_iter(graph.sizes.iter().map(|&size| vec![f64::NEG_INFINITY; size]));
    let mut log_evidence = f64::NEG_INFINITY;
    graph.for_each_state(&free, &mut states, |states| {
        let weight = graph.log_weight(states).expect("the states exist");
        log_evidence = log_add(log_evidence, weight);
        logs.iter_mut()
            .zip(states)
            .for_each(|(logs, &state)| logs[state] = log_add(logs[state], weight));
    });
    if log_evidence == f64::NEG_INFINITY {
        return Err(impossible());
    }
    logs.iter_mut().flatten().for_each(|log| *log = (*log - log_evidence).exp());
    Ok(Posterior { marginals: logs, log_evidence })
}
