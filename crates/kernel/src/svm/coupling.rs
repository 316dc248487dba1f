//! Class probabilities from pairwise ones: the second method of Wu, Lin and Weng (2004).

use learnable_core::ndarray::{Array1, Array2};

const MOST_SWEEPS: usize = 1000;
const TOLERANCE: f64 = 1e-10;

/// `later_wins` gives, for each pair a < b in order, the probability of b given a or b, strictly
/// between 0 and 1. The result minimises Σ (P(b | a, b) pₐ − P(a | a, b) p_b)² and sums to 1.
pub(super) fn couple(n_classes: usize, later_wins: impl Iterator<Item = f64>) -> Array1<f64> {
    let mut form = Array2::<f64>::zeros((n_classes, n_classes));
    let pairs = (0..n_classes).flat_map(|a| (a + 1..n_classes).map(move |b| (a, b)));
    for ((a, b), win) in pairs.zip(later_wins) {
        form[(a, a)] += win * win;
        form[(b, b)] += (1.0 - win) * (1.0 - win);
        form[(a, b)] = -win * (1.0 - win);
        form[(b, a)] = form[(a, b)];
    }
    // At the minimum every entry of form·p equals p·form·p. Each step meets that for one class.
    let mut p = Array1::from_elem(n_classes, 1.0 / n_classes as f64);
    for _ in 0..MOST_SWEEPS {
        let mut slopes = form.dot(&p);
        let level = slopes.dot(&p);
        if slopes.iter().all(|slope| (slope - level).abs() <= TOLERANCE) {
            break;
        }
        for class in 0..n_classes {
            let step = ((slopes.dot(&p) - slopes[class]) / form[(class, class)]).max(-p[class]);
            p[class] += step;
            slopes.scaled_add(step, &form.row(class));
            let total = p.sum();
            p /= total;
            slopes /= total;
        }
    }
    p
}

#[cfg(test)]
mod tests {
    use super::couple;

    #[test]
    fn consistent_pairs_give_back_their_probabilities() {
        for p in [&[0.3, 0.7][..], &[0.5, 0.1, 0.15, 0.25], &[1e-6, 0.999, 0.000999], &[1.0]] {
            let pairs =
                (0..p.len()).flat_map(|a| (a + 1..p.len()).map(move |b| p[b] / (p[a] + p[b])));
            let found = couple(p.len(), pairs);
            assert!(found.iter().zip(p).all(|(a, b)| (a - b).abs() < 1e-7), "{found}");
        }
    }
}
