use learnable_bounds::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::registry::valid_cases;

type Inputs = Vec<(&'static str, Value)>;

fn with(inputs: &Inputs, name: &str, number: f64) -> Inputs {
    let replace = |(own, value): &(&'static str, Value)| {
        (*own, if *own == name { number.into() } else { value.clone() })
    };
    inputs.iter().map(replace).collect()
}

fn config(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(0);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

fn rows() -> impl Strategy<Value = f64> {
    (0.0..9.0).prop_map(|power| 10f64.powf(power).round())
}

fn delta() -> impl Strategy<Value = f64> {
    prop_oneof![0.001..0.999, (3.0..300.0).prop_map(|power: f64| 10f64.powf(-power))]
}

proptest! {
    #![proptest_config(config(24))]

    #[test]
    fn more_rows_never_loosen_a_bound(few in rows(), more in rows()) {
        for (bound, inputs) in valid_cases() {
            let Some(name) = bound.rows_input() else { continue };
            if let Ok(before) = bound.evaluate(&with(&inputs, name, few)) {
                let after = bound.evaluate(&with(&inputs, name, few + more))?;
                prop_assert!(after <= before, "{} {inputs:?}: {before}, then {after}", bound.id());
            }
        }
    }

    #[test]
    fn more_confidence_never_tightens_a_bound(a in delta(), b in delta()) {
        let falls = ["auc-lower", "binomial-lower", "hit-rate-lower", "threshold-mistakes", "preferent-interval-lower", "robbins-lower", "vc-crossing"];
        let refuses = ["threshold-mistakes", "vc-crossing"];
        for (bound, inputs) in valid_cases() {
            let at = |delta| bound.evaluate(&with(&inputs, "delta", delta));
            match (at(a.max(b)), at(a.min(b))) {
                (Ok(loose), Ok(strict)) if falls.contains(&bound.id()) => {
                    prop_assert!(strict <= loose, "{} {inputs:?}", bound.id());
                }
                (Ok(loose), Ok(strict)) => prop_assert!(strict >= loose, "{} {inputs:?}", bound.id()),
                _ => prop_assert!(refuses.contains(&bound.id()), "{} {inputs:?}", bound.id()),
            }
        }
    }

    #[test]
    fn each_inverse_gives_the_first_size_that_suffices(size in rows()) {
        for (bound, inputs) in valid_cases() {
            let Some(name) = bound.rows_input() else { continue };
            let at = |rows: u64| bound.evaluate(&with(&inputs, name, rows as f64));
            let Some(eps) = at(size as u64).ok().filter(|&eps| eps > 0.0 && eps < 1.0) else { continue };
            let others: Inputs = inputs.iter().filter(|(own, _)| *own != name).cloned().collect();
            let least = bound.least_rows(&others, eps)?;
            prop_assert!(least <= size as u64 && at(least)? <= eps, "{} {inputs:?}", bound.id());
            prop_assert!(!at(least - 1).is_ok_and(|value| value <= eps), "{} {inputs:?}", bound.id());
        }
    }
}

proptest! {
    #![proptest_config(config(128))]

    #[test]
    fn closed_form_sample_sizes_invert_their_rates(
        rho in 0.1..5.0, norm in 0.1..20.0, eps in 0.01..0.9, share in 0.0..0.9, delta in delta(),
    ) {
        prop_assert_eq!(rlm_samples(rho, norm, eps)?, least_rows(eps, |m| rlm_rate(rho, norm, m))?);

        let (q, m) = (share * eps, smooth_samples(1.0, norm + 1.0, eps)?);
        let lambda = smooth_lambda(norm + 1.0, eps)?;
        prop_assert!(lambda * (norm + 1.0).powi(2) + smooth_stability_sharp(1.0, lambda, m)? <= eps);

        let n = hold_out_samples(q, eps, delta)?;
        prop_assert_eq!(n, least_rows(eps, |n| kl_upper(q, -delta.ln() / n as f64))?);
        prop_assert!(binomial_upper((q * n as f64) as u64, n, delta)? <= eps);
    }

    #[test]
    fn kl_limits_are_roots_rounded_outwards(q in 0.01..0.99, power in -12.0..-1.0) {
        let c = 10f64.powf(power);
        let (low, high) = (kl_lower(q, c)?, kl_upper(q, c)?);
        prop_assert!(kl(q, high)? >= c && kl(q, high.next_down())? <= c);
        prop_assert!(kl(q, low)? >= c && kl(q, low.next_up())? <= c);
    }

    #[test]
    fn binomial_limits_are_roots_and_mirror_each_other(n in rows(), share in 0.0..0.5, delta in 1e-6..0.5) {
        let (k, n) = ((share * (n + 9.0)) as u64, n as u64 + 9);
        let upper = binomial_upper(k, n, delta)?;
        prop_assert!((Binomial::new(n, upper)?.at_most(k) / delta - 1.0).abs() < 1e-8);
        prop_assert!((binomial_lower(n - k, n, delta)? - (1.0 - upper)).abs() < 1e-13);
        prop_assert!(upper <= kl_upper(k as f64 / n as f64, -delta.ln() / n as f64)? * (1.0 + 1e-12));
    }

    #[test]
    fn preferent_roots_solve_the_sums_that_define_them(n in 20..200u64, share in 0.0..0.5, delta in 1e-4..0.9) {
        let k = (share * n as f64) as u64;
        let r = |m: u64, alpha: f64| {
            let choose: f64 = (0..k).map(|i| (m - i) as f64 / (n - i) as f64).product();
            choose * (1.0 - alpha).powi(m as i32 - n as i32)
        };
        let earlier = |alpha| delta / n as f64 * (k..n).map(|m| r(m, alpha)).sum::<f64>();
        let later = |alpha| delta / n as f64 * (n + 1..=4 * n).map(|m| r(m, alpha)).sum::<f64>();
        let both = |alpha| earlier(alpha) / 2.0 + later(alpha) / 6.0;
        prop_assert!((earlier(preferent_upper(k, n, delta)?) - 1.0).abs() < 1e-9);
        prop_assert!((both(preferent_interval_upper(k, n, delta)?) - 1.0).abs() < 1e-9);
        let lower = preferent_interval_lower(k, n, delta)?;
        prop_assert!((both(lower) - 1.0).abs() < 1e-9 || (lower == 0.0 && both(0.0) < 1.0));
    }
}
