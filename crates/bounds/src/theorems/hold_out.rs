//! Bounds from rows that the model has never seen. They are the tightest, and suit any model.

use crate::define::theorems;
use crate::error::{at_most, require};
use crate::numerics::binomial::{lower_limit, upper_limit};
use crate::numerics::{divergence, ln_over};

theorems! {
    topic = "Hold-out";

    /// L ≤ U(k,n,δ), the error rate at which k mistakes or fewer in n have probability δ.
    #[bound("binomial-upper", Probability, "Clopper and Pearson 1934")]
    #[assumes("Nothing about the model, its preprocessing or its settings depends on the n rows. Cross-validated and out-of-bag errors are not binomial.")]
    #[certifies(Model)]
    #[falls_with(n)]
    pub fn binomial_upper(
        k: Count = "the number of mistakes, at most n",
        n: Trials = "the number of unseen rows",
        delta: Fraction = "the chance δ of failure",
    ) -> f64 {
        at_most(("k", k), ("n", n))?;
        upper_limit(k, n, delta.ln())
    }

    /// L is at least the error rate at which k mistakes or more in n have probability δ.
    #[bound("binomial-lower", Probability, "Clopper and Pearson 1934")]
    #[assumes("Nothing about the model depends on the n rows. Used with `binomial-upper`, each side spends its own δ.")]
    pub fn binomial_lower(
        k: Count = "the number of mistakes, at most n",
        n: Trials = "the number of unseen rows",
        delta: Fraction = "the chance δ of failure",
    ) -> f64 {
        at_most(("k", k), ("n", n))?;
        lower_limit(k, n, delta.ln())
    }

    /// L ≤ U(k,n,δ/G) for whichever of G models is chosen, with U from `binomial-upper`.
    #[bound("grid-union", Probability, "the union bound")]
    #[assumes("All G models are fixed without the n rows, which may then pick among them.")]
    #[certifies(Model)]
    #[falls_with(n)]
    pub fn grid_union(
        k: Count = "the chosen model's mistakes, at most n",
        n: Trials = "the number of unseen rows",
        G: Size = "the number of models that were scored",
        delta: Fraction = "the chance δ of failure",
    ) -> f64 {
        at_most(("k", k), ("n", n))?;
        upper_limit(k, n, -ln_over(G as f64, delta))
    }

    /// A model refitted on all rows has L ≤ U(k,n,δ/2) + U(j,u,δ/2), with U from `binomial-upper`.
    #[bound("disagreement-transfer", Probability, "the triangle inequality and the union bound")]
    #[assumes("The hold-out model never saw the n rows, and neither model saw the u rows, which need no labels.")]
    #[certifies(Model)]
    pub fn disagreement_transfer(
        k: Count = "the hold-out model's mistakes, at most n",
        n: Trials = "the number of held-out rows",
        j: Count = "the number of fresh rows on which the two models differ, at most u",
        u: Trials = "the number of fresh rows",
        delta: Fraction = "the chance δ of failure",
    ) -> f64 {
        at_most(("k", k), ("n", n))?;
        at_most(("j", j), ("u", u))?;
        let ln_half = -ln_over(2.0, delta);
        upper_limit(k, n, ln_half) + upper_limit(j, u, ln_half)
    }

    /// The relative entropy of two coins, kl(q,p) = q·ln(q/p) + (1−q)·ln((1−q)/(1−p)).
    #[bound("kl", Identity, "Kullback and Leibler 1951")]
    pub fn kl(q: Share = "the observed rate", p: Share = "the true rate") -> f64 {
        let is_finite = p == q || (p > 0.0 && p < 1.0);
        require(is_finite, "p", p, "strictly between 0 and 1 or equal to `q`, for a finite value")?;
        divergence::kl(q, p)
    }

    /// kl⁺(q,c), the largest p with kl(q,p) ≤ c. With c = ln(1/δ)/n it bounds the true mean of a
    /// loss whose mean on n unseen rows is q.
    #[bound("kl-upper", Probability, "Hoeffding 1963")]
    #[assumes("Losses lie from 0 to 1, and nothing about the model depends on the n rows.")]
    #[certifies(Model)]
    pub fn kl_upper(q: Share = "the mean loss observed", c: NonNegative = "the budget") -> f64 {
        divergence::largest_within(q, c)
    }

    /// kl⁻(q,c), the least p with kl(q,p) ≤ c. With c = ln(1/δ)/n it bounds from below the true
    /// mean of a loss whose mean on n unseen rows is q.
    #[bound("kl-lower", Probability, "Hoeffding 1963")]
    #[assumes("Losses lie from 0 to 1, and nothing about the model depends on the n rows.")]
    pub fn kl_lower(q: Share = "the mean loss observed", c: NonNegative = "the budget") -> f64 {
        divergence::least_within(q, c)
    }

    /// ⌈ln(1/δ)/kl(q,ε)⌉ unseen rows suffice to certify L ≤ ε, if the mean loss on them turns
    /// out to be q or less.
    #[bound("hold-out-samples", Probability, "the inverse of `kl-upper`")]
    #[assumes("Losses lie from 0 to 1. For the 0-1 loss, `binomial-upper` then certifies ε or better.")]
    pub fn hold_out_samples(
        q: Share = "the mean loss that is hoped for, below ε",
        eps: Fraction = "the bound ε to reach",
        delta: Fraction = "the chance δ of failure",
    ) -> u64 {
        require(q < eps, "q", q, format_args!("below `eps`, which is {eps}"))?;
        (-delta.ln() / divergence::kl(q, eps)).ceil()
    }

    /// With r = ⌈(n+1)(1−α)⌉, the labels that score at most the r-th least calibration score miss
    /// the true one at a mean rate of at most α. If r = n + 1, keep every label.
    #[bound("conformal-rank", Expectation, "Vovk, Gammerman and Shafer 2005")]
    #[assumes("The score is fixed without the calibration rows. The rate is over all rows, not for each class. α is the exact double: 0.3 lies just below 3/10, which can add 1 to r.")]
    pub fn conformal_rank(
        n: Trials = "the number of calibration rows",
        alpha: Fraction = "the miss rate α",
    ) -> u64 {
        let places = n as f64 + 1.0;
        let dropped = (places * alpha).floor();
        // The product may have been rounded up to a whole number.
        places - dropped + f64::from(places.mul_add(alpha, -dropped) < 0.0)
    }

    /// The label sets of `conformal-rank` miss at a rate of at most U(n−r,n,δ), with U from
    /// `binomial-upper`, or 0 if they keep every label.
    #[bound("conformal-conditional", Probability, "Vovk 2012")]
    #[assumes("The score is fixed without the calibration rows. The rate is over all rows, not for each class.")]
    #[certifies(LabelSet)]
    pub fn conformal_conditional(
        n: Trials = "the number of calibration rows",
        alpha: Fraction = "the miss rate α that set the rank",
        delta: Fraction = "the chance δ of failure",
    ) -> f64 {
        let above = n.checked_sub(conformal_rank(n, alpha)?);
        above.map_or(0.0, |above| upper_limit(above, n, delta.ln()))
    }
}
