//! A table with all that a running form must get right.

use learnable_core::rand::RngExt;
use learnable_data::spell_time;
use learnable_workflow::prelude::*;
use learnable_workflow::{Reader, Time};

pub(crate) const FEATURES: [&str; 8] =
    ["age", "price", "plan", "shop", "clerk", "placed", "size", "unit"];
const TARGETS: [&str; 3] = ["tier", "late", "amount"];

/// The cells of `count` orders. `are_new` adds levels that training lacks, and times far from it.
pub(crate) fn orders(count: usize, are_new: bool) -> Vec<[String; 11]> {
    let mut random = Context::new().seed(are_new.into()).random();
    let mut order = |row: usize| {
        let mut below = |end: u32| random.random_range(0..end);
        let more = if are_new { 2 } else { 0 };
        let (age, cents, plan, shop) =
            (20 + below(50), below(300_000), below(4 + more), below(90 + 5 * more));
        let (day, hour, size) = (18_000 + below(1100), below(24), below(3 + more));
        let day = if are_new && row.is_multiple_of(9) { day - 3000 * below(8) / 2 } else { day };
        let signal = f64::from(age) / 25.0
            + f64::from(cents) / 2e5
            + f64::from(plan % 3 + shop % 4 + size)
            + 3.0 * f64::from(day % 7 < 2)
            + 2.0 * f64::from(day % 365 < 120)
            + 1.5 * f64::from(hour > 15);
        let noise = (f64::from(below(1000)) / 1000.0 - 0.5)
            * (0.2 + 6.0 * f64::from(plan == 1) + f64::from(age - 20) / 9.0);
        let mut or_gap = |cell: String, gap: &str| if below(12) == 0 { gap.into() } else { cell };
        [
            or_gap(age.to_string(), "NA"),
            or_gap(format!("${}.{:02}", cents / 100, cents % 100), ""),
            or_gap(
                ["basic", "Plus", "pro max", "étoile", "trial", "vip"][plan as usize].into(),
                "",
            ),
            or_gap(format!("shop {shop}"), "NA"),
            if row.is_multiple_of(8) {
                format!("temp{row}{are_new}")
            } else {
                format!("clerk{}", shop % 4)
            },
            or_gap(spell_time(f64::from(day) * 86_400.0 + f64::from(hour) * 3600.0 + 90.0), ""),
            ["1", "2.5", "10", "4", "0.5"][size as usize].into(),
            (7 + more * (row as u32 % 2)).to_string(),
            ["low", "middle", "high"]
                [((signal + noise / 2.0 - 5.0) / 2.6).clamp(0.0, 2.0) as usize]
                .into(),
            if signal + noise / 2.0 > 8.5 { "yes" } else { "no" }.into(),
            format!("{:.3}", (signal + noise).max(0.0)),
        ]
    };
    (0..count).map(&mut order).collect()
}

/// Lets `read` have a file of these `rows`.
pub(crate) fn with_file<T>(rows: &[[String; 11]], read: impl FnOnce(&std::path::Path) -> T) -> T {
    let header = [&FEATURES[..], &TARGETS].concat().join(",");
    let lines = Vec::from_iter([header].into_iter().chain(rows.iter().map(|row| row.join(","))));
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("orders.csv"), lines.join("\n")).unwrap();
    read(&folder.path().join("orders.csv"))
}

/// `workflow` fitted to the orders, with this `target` or none.
pub(crate) fn fitted(workflow: Workflow, target: Option<&str>) -> Result<Model> {
    let others = TARGETS.into_iter().filter(|&name| Some(name) != target);
    let workflow = others.fold(workflow, Workflow::drop).categorical("size").time(Time::None);
    let workflow = target.into_iter().fold(workflow, Workflow::target);
    let frame = with_file(&orders(900, false), |path| workflow.read(path, &Reader::new()))?;
    Ok(workflow.fit(&frame)?.model)
}
