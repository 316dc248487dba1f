//! A certificate in plain words.

use std::fmt;

use crate::{Certificate, Method};

impl fmt::Display for Certificate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let subject = match (self.method(), self.evidence().groups) {
            (Method::Conformal, None) => "miss rate",
            (Method::Conformal, Some(_)) => "mean miss rate within a group",
            (_, None) => "error",
            (_, Some(_)) => "mean error within a group",
        };
        if self.is_vacuous() {
            return write!(f, "vacuous: the {subject} may be anything up to 100%");
        }
        let (bound, confidence) = (percent_up(self.bound()), confidence(self.delta()));
        write!(f, "{subject} at most {bound}, with {confidence}")
    }
}

impl Certificate {
    /// The method and the figures that it has a use for, each under its name in plain words.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let evidence = self.evidence();
        let counts = [
            ("rows trained on", evidence.training_rows),
            ("rows scored", Some(evidence.scored_rows)),
            ("groups scored", evidence.groups),
            ("mistakes", evidence.mistakes),
            ("candidates", evidence.candidates),
            ("rows depended on", evidence.chosen_rows),
            ("unlabelled rows", evidence.unlabelled_rows),
            ("disagreements", evidence.disagreements),
        ];
        let counts = counts.into_iter().filter_map(|(name, it)| Some((name, it?.to_string())));
        let alpha = evidence.alpha.map(|alpha| ("mean miss rate", alpha.to_string()));
        [("method", self.method().name().into())].into_iter().chain(counts).chain(alpha).collect()
    }

    /// What must be true for the bound to hold and no program can check, in sentences.
    pub fn assumptions(&self) -> Vec<String> {
        let evidence = self.evidence();
        let mut all = vec![match evidence.groups {
            None => {
                "The rows were drawn independently. Copies, augmented versions and rows of one \
                 person or source must be marked as a group."
            }
            Some(_) => "The groups were drawn independently. Each counts once, whatever its size.",
        }];
        all.push(
            "New rows are drawn as these were. Another time, place or mix of classes voids the \
             bound, and so do rows that were balanced or filtered by their labels.",
        );
        all.push(match evidence.training_rows {
            None => "Nothing about the model was fitted, tuned or chosen with the scored rows.",
            Some(_) => {
                "No feature was scaled or selected with these rows outside the learner, and no \
                 setting was chosen with them."
            }
        });
        all.push(
            "This is the only attempt. To keep the best of several seeds, settings or methods, \
             divide δ by their number.",
        );
        all.push("The model is used as it is. One that is refitted has no certificate.");
        all.extend(match self.method() {
            Method::Transfer => {
                Some("The unlabelled rows are drawn alike, and none of them is a training row.")
            }
            Method::PickToLearn => Some("The learner depends only on its rows and its seed."),
            Method::Conformal => Some("The rate is over all rows, not for each row or class."),
            _ => None,
        });
        if evidence.weighted {
            all.push("Weights shaped the model, but the bound counts each row once.");
        }
        let copies = evidence.copies.filter(|&copies| copies > 0).map(|copies| {
            format!(
                "The held-out rows that equal a training row, {copies} of {}, do so by chance, \
                 and not because rows were duplicated.",
                evidence.scored_rows
            )
        });
        all.into_iter().map(String::from).chain(copies).collect()
    }
}

/// Three significant digits, never below `share`.
fn percent_up(share: f64) -> String {
    let decimals = (2.0 - (100.0 * share).log10().floor()).clamp(0.0, 12.0);
    let unit = 10f64.powf(decimals);
    format!("{}%", (100.0 * share * unit).ceil() / unit)
}

fn confidence(delta: f64) -> String {
    let percent = (1e8 * (1.0 - delta)).round() / 1e6;
    match ((100.0 - percent) / 100.0 - delta).abs() < 1e-6 * delta {
        true => format!("{percent}% confidence"),
        false => format!("confidence 1 − {delta:e}"),
    }
}
