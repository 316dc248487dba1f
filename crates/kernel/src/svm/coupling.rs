//! Class probabilities from pairwise ones: the second method of Wu, Lin and Weng (2004).

use learnable_core::ndarray::aview1;
use learnable_core::program::{Engine, Formula, NotFinite, Room};

const MOST_SWEEPS: usize = 1000;
const TOLERANCE: f64 = 1e-10;

/// `later_wins` has, for each pair a < b in order, the probability of b given a or b, strictly
/// between 0 and 1. It sets the `p` that minimises Σ (P(b | a, b) pₐ − P(a | a, b) p_b)² and sums to 1.
/// `room` is working memory.
pub(super) fn couple(later_wins: &[f64], p: &mut [f64], room: &mut Vec<f64>) {
    let n_classes = p.len();
    room.clear();
    room.resize(n_classes * (n_classes + 1), 0.0);
    let (slopes, form) = room.split_at_mut(n_classes);
    let at = |a: usize, b: usize| a * n_classes + b;
    let pairs = (0..n_classes).flat_map(|a| (a + 1..n_classes).map(move |b| (a, b)));
    for ((a, b), win) in pairs.zip(later_wins) {
        form[at(a, a)] += win * win;
        form[at(b, b)] += (1.0 - win) * (1.0 - win);
        form[at(a, b)] = -win * (1.0 - win);
        form[at(b, a)] = form[at(a, b)];
    }
    // At the minimum every entry of form·p equals p·form·p. Each step meets that for one class.
    p.fill(1.0 / n_classes as f64);
    for _ in 0..MOST_SWEEPS {
        slopes.iter_mut().zip(form.chunks(n_classes)).for_each(|(slope, row)| *slope = dot(row, p));
        let level = dot(slopes, p);
        if slopes.iter().all(|slope| (slope - level).abs() <= TOLERANCE) {
            break;
        }
        for (class, row) in form.chunks(n_classes).enumerate() {
            let step = ((dot(slopes, p) - slopes[class]) / row[class]).max(-p[class]);
            p[class] += step;
            let total = sum(p);
            for ((p, slope), entry) in p.iter_mut().zip(&mut *slopes).zip(row) {
                (*p, *slope) = (*p / total, (*slope + step * entry) / total);
            }
        }
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    aview1(a).dot(&aview1(b))
}

fn sum(terms: &[f64]) -> f64 {
    aview1(terms).sum()
}

/// [`couple`] for so many classes, in a program.
#[derive(Debug)]
pub(super) struct Coupling(pub(super) usize);

impl Engine for Coupling {
    fn n_outputs(&self) -> usize {
        self.0
    }

    fn run(&self, inputs: &[f64], outputs: &mut [f64], room: &mut Room) -> Result<(), NotFinite> {
        let rows = inputs.chunks(self.0 * (self.0 - 1) / 2).zip(outputs.chunks_mut(self.0));
        rows.for_each(|(later_wins, p)| couple(later_wins, p, room.get()));
        Ok(())
    }

    fn formula(&self) -> Formula<'_> {
        Formula::Coupling(self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::couple;

    #[test]
    fn consistent_pairs_give_back_their_probabilities() {
        for p in [&[0.3, 0.7][..], &[0.5, 0.1, 0.15, 0.25], &[1e-6, 0.999, 0.000999], &[1.0]] {
            let pairs =
                (0..p.len()).flat_map(|a| (a + 1..p.len()).map(move |b| p[b] / (p[a] + p[b])));
            let mut found = vec![0.0; p.len()];
            couple(&Vec::from_iter(pairs), &mut found, &mut Vec::new());
            assert!(found.iter().zip(p).all(|(a, b)| (a - b).abs() < 1e-7), "{found:?}");
        }
    }
}
