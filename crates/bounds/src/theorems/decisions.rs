//! Bounds on what people decide by: classes, segments, rankings, thresholds and comparisons.

use crate::define::theorems;
use crate::domain::MOST_TRIALS;
use crate::error::{at_most, require};
use crate::numerics::binomial::{lower_limit, upper_limit};
use crate::numerics::{divergence, first_true, ln_over};
use crate::{Binomial, conformal_rank};

theorems! {
    topic = "Decisions";

    /// A class's recall or precision is at least the rate at which h hits or more in n have
    /// probability δ/m. All m such statements hold together.
    #[bound("hit-rate-lower", Probability, "Clopper and Pearson 1934, and the union bound")]
    #[assumes("Nothing about the model or m depends on the rows. Recall survives another mix of classes, and precision does not.")]
    #[certifies(Class)]
    pub fn hit_rate_lower(
        h: Count = "the rows of the class that are predicted as it, at most n",
        n: Count = "the unseen rows of the class for recall, or predicted as it for precision",
        m: Size = "the number of statements that share δ",
        delta: Fraction = "the chance δ of failure",
    ) -> f64 {
        at_most(("h", h), ("n", n))?;
        at_most(("n", n), ("2⁴⁰", MOST_TRIALS))?;
        lower_limit(h, n, -ln_over(m as f64, delta))
    }

    /// The error in each of S segments is at most U(k,n,δ/S), with U from `binomial-upper`, or 1 if
    /// the segment has no row.
    #[bound("segment-upper", Probability, "Clopper and Pearson 1934, and the union bound")]
    #[assumes("The segments, which may overlap, and the model are fixed without the rows.")]
    #[certifies(Model)]
    pub fn segment_upper(
        k: Count = "the mistakes in the segment, at most n",
        n: Count = "the unseen rows in the segment",
        S: Size = "the number of segments that share δ",
        delta: Fraction = "the chance δ of failure",
    ) -> f64 {
        at_most(("k", k), ("n", n))?;
        at_most(("n", n), ("2⁴⁰", MOST_TRIALS))?;
        if n == 0 { 1.0 } else { upper_limit(k, n, -ln_over(S as f64, delta)) }
    }

    /// AUC ≥ kl⁻(A, ln(1/δ)/min(n₊,n₋)), with kl⁻ from `kl-lower`, or 0 if a class is absent.
    #[bound("auc-lower", Probability, "Hoeffding 1963")]
    #[assumes("Nothing about the scores depends on the rows.")]
    #[certifies(Ranking)]
    pub fn auc_lower(
        A: Share = "the share of pairs that are ranked rightly, with a tie as half",
        positives: Count = "the unseen rows of the one class, n₊",
        negatives: Count = "the unseen rows of the other, n₋",
        delta: Fraction = "the chance δ of failure",
    ) -> f64 {
        match positives.min(negatives) {
            0 => 0.0,
            pairs => divergence::least_within(A, -delta.ln() / pairs as f64),
        }
    }

    /// A threshold that gets k of a class's n rows wrong errs on at most a share α of that class,
    /// for k up to the largest with U(k,n,δ) ≤ α.
    #[bound("threshold-mistakes", Probability, "Tong, Feng and Li 2018")]
    #[assumes("Nothing about the scores depends on the rows. A row that ties with the threshold gets its own class.")]
    pub fn threshold_mistakes(
        n: Trials = "the unseen rows of the class, at least `threshold-samples`",
        alpha: Fraction = "the share α that may be wrong",
        delta: Fraction = "the chance δ of failure",
    ) -> u64 {
        let is_too_many = |k| Binomial { n, p: alpha }.ln_at_most(k) > delta.ln();
        require(!is_too_many(0), "n", n, format_args!("at least {}", threshold_samples(alpha, delta)?))?;
        (first_true(0, n, is_too_many) - 1) as f64
    }

    /// No rate α can be guaranteed from fewer than ⌈ln δ/ln(1−α)⌉ unseen rows, all of them right.
    #[bound("threshold-samples", Identity, "the inverse of `binomial-upper`")]
    pub fn threshold_samples(
        alpha: Fraction = "the share α that may be wrong",
        delta: Fraction = "the chance δ of failure",
    ) -> u64 {
        (delta.ln() / (-alpha).ln_1p()).ceil()
    }

    /// The p-value F(k;n,α) against a threshold erring on more than α of the rows that it accepts.
    /// A walk from strict to lax thresholds may keep each while that is at most δ.
    #[bound("learn-then-test", Probability, "Angelopoulos, Bates, Candès, Jordan and Lei 2021")]
    #[assumes("The scores and the start of the walk are fixed without the rows. Walks from J starts each get δ/J.")]
    pub fn learn_then_test(
        k: Count = "the accepted rows that are wrong, at most n",
        n: Count = "the unseen rows that the threshold accepts",
        alpha: Fraction = "the share α that may be wrong",
    ) -> f64 {
        at_most(("k", k), ("n", n))?;
        if n == 0 { 1.0 } else { Binomial::new(n, alpha)?.at_most(k) }
    }

    /// The exact p-value F(c;b+c,½) against a new model erring at least as often as an old one.
    #[bound("mcnemar", Probability, "McNemar 1947")]
    #[assumes("Neither model depends on the rows. If the direction was not fixed beforehand, compare it with δ/2.")]
    pub fn mcnemar(
        b: Count = "the unseen rows on which only the old model errs",
        c: Count = "those on which only the new model errs",
    ) -> f64 {
        if b + c == 0 { 1.0 } else { Binomial::new(b + c, 0.5)?.at_most(c) }
    }

    /// Sets that are calibrated on each of C classes apart miss each at a rate of at most
    /// U(n−r,n,δ/C), with r from `conformal-rank`, or 0 if they always keep the class.
    #[bound("conformal-class", Probability, "Vovk 2012")]
    #[assumes("The score is fixed without the calibration rows. It holds under any mix of the classes.")]
    #[certifies(LabelSet)]
    pub fn conformal_class(
        n: Count = "the calibration rows of the class",
        alpha: Fraction = "the miss rate α that set the rank",
        C: Size = "the number of classes that share δ",
        delta: Fraction = "the chance δ of failure",
    ) -> f64 {
        let above = if n == 0 { None } else { n.checked_sub(conformal_rank(n, alpha)?) };
        above.map_or(0.0, |above| upper_limit(above, n, -ln_over(C as f64, delta)))
    }
}
