//! How two-sided functions decide among several classes.

use learnable_core::program::{Binary, Builder, Reduction, Value};
use learnable_core::setting::SettingType;
use learnable_core::{Result, Sample};
use serde::{Deserialize, Serialize};

use crate::expansion::require;

/// How more than two classes are split into problems of two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, SettingType)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Multiclass {
    /// One against one: a machine for each pair of classes, and the most votes win.
    #[default]
    Ovo,
    /// One against the rest: a machine for each class, and the largest output wins.
    Ovr,
}

/// The classes that one machine tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sides {
    /// The class where f(x) < 0. `None` stands for all other classes.
    pub negative: Option<usize>,
    /// The class where f(x) > 0.
    pub positive: usize,
}

impl Sides {
    /// +1 or −1, if the class takes part.
    pub(crate) fn side(self, class: usize) -> Option<f64> {
        if class == self.positive {
            return Some(1.0);
        }
        self.negative.is_none_or(|negative| negative == class).then_some(-1.0)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Contests {
    pub(crate) n_classes: usize,
    /// The classes that had any weight in training, ascending.
    pub(crate) present: Vec<usize>,
    multiclass: Multiclass,
}

impl Contests {
    pub(crate) fn new(sample: &Sample<usize>, weights: &[f64], multiclass: Multiclass) -> Self {
        let counted = sample.targets().iter().zip(weights).filter(|&(_, &weight)| weight > 0.0);
        let mut present: Vec<_> = counted.map(|(&class, _)| class).collect();
        present.sort_unstable();
        present.dedup();
        Self { n_classes: sample.n_classes(), present, multiclass }
    }

    /// Two classes always make one pair, and one class none.
    pub(crate) fn is_pairwise(&self) -> bool {
        self.multiclass == Multiclass::Ovo || self.present.len() <= 2
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Sides> {
        self.present.iter().enumerate().flat_map(move |(at, &class)| {
            let rivals = if self.is_pairwise() { &self.present[at + 1..] } else { &[] };
            let pairs =
                rivals.iter().map(move |&positive| Sides { negative: Some(class), positive });
            let alone = Sides { negative: None, positive: class };
            pairs.chain((!self.is_pairwise()).then_some(alone))
        })
    }

    /// Turns the functions' `values` for one row into a score for each class.
    pub(crate) fn score(&self, values: &[f64], scores: &mut [f64]) {
        scores.fill(f64::NEG_INFINITY);
        self.present.iter().for_each(|&class| scores[class] = 0.0);
        let mut values = values.iter().copied();
        self.iter().for_each(|Sides { negative, positive }| {
            let value = values.next().unwrap_or_default();
            match negative {
                None => scores[positive] = value,
                Some(negative) if self.present.len() == 2 => {
                    (scores[negative], scores[positive]) = (-value, value);
                }
                Some(negative) => scores[if value > 0.0 { positive } else { negative }] += 1.0,
            }
        });
    }

    /// [`score`](Self::score), in a program.
    pub(crate) fn lower(&self, builder: &mut Builder, values: Value) -> Value {
        let scores = match self.present.len() {
            _ if !self.is_pairwise() => values,
            2 => builder.with(Binary::Multiply, values, [-1.0, 1.0]),
            1 => builder.constant([0.0]),
            count => {
                let won = builder.with(Binary::Exceeds, values, [0.0]);
                let lost = builder.with(Binary::Equals, won, [0.0]);
                let mut ballots = vec![Vec::new(); count];
                let pairs = (0..count).flat_map(|a| (a + 1..count).map(move |b| (a, b)));
                for (machine, (negative, positive)) in pairs.enumerate() {
                    ballots[negative].push(lost.cell(machine));
                    ballots[positive].push(won.cell(machine));
                }
                let votes = Vec::from_iter(ballots.into_iter().map(|ballots| {
                    let ballots = builder.pick(ballots);
                    builder.reduce(Reduction::Sum, ballots).cell(0)
                }));
                // An exported model cannot refuse a row with a gap, and must not give it a class.
                let (votes, first) = (builder.pick(votes), builder.pick([values.cell(0)]));
                let nothing_or_gap = builder.combine(Binary::Subtract, first, first);
                builder.combine(Binary::Add, votes, nothing_or_gap)
            }
        };
        builder.scatter(scores, &self.present, self.n_classes, f64::NEG_INFINITY)
    }

    /// For a stored model with `n_functions`.
    pub(crate) fn check(&self, n_functions: usize) -> Result<()> {
        let sound = self.present.is_sorted_by(|a, b| a < b)
            && self.present.last().is_some_and(|&last| last < self.n_classes)
            && self.n_classes <= learnable_core::MOST_CLASSES
            && self.iter().take(n_functions + 1).count() == n_functions;
        require(sound, "classes")
    }
}
