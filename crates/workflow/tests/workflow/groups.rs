//! Which column, if any, a certificate finds to group the rows.

use learnable_core::Random;
use learnable_core::rand::RngExt;
use learnable_core::rand::seq::SliceRandom;
use learnable_workflow::prelude::*;
use learnable_workflow::{Group, Notice, Reader};
use rstest::rstest;

use crate::{read, with_file, workflow};

fn random() -> Random {
    Context::new().random()
}

fn text(header: &str, mut lines: Vec<String>, is_shuffled: bool) -> String {
    if is_shuffled {
        lines.shuffle(&mut random());
    }
    format!("{header}\n{}\n", lines.join("\n"))
}

/// So many orders of each customer, whose first three measures never change and who has a whim.
fn orders(sizes: impl Iterator<Item = usize>, id: impl Fn(usize) -> String) -> Vec<String> {
    let (mut random, mut lines) = (random(), Vec::new());
    for (customer, size) in sizes.enumerate() {
        let [a, b, c, whim]: [f64; 4] = random.random();
        for _ in 0..size {
            let x: f64 = random.random();
            let y = if a + x + 2.0 * whim > 2.0 { "yes" } else { "no" };
            lines.push(format!("{},{a:.4},{b:.4},{c:.4},{x:.4},{y}", id(customer)));
        }
    }
    lines
}

fn customers(name: &str) -> String {
    text(&format!("{name},a,b,c,x,y"), orders([8; 150].into_iter(), |it| format!("C{it}")), false)
}

fn certified() -> Workflow {
    workflow("tree").certify(HoldOut::new())
}

/// The column that is found, and its number of groups.
fn found(workflow: &Workflow, text: &str) -> Option<(String, usize)> {
    let frame = with_file(text, |path| workflow.read(path, &Reader::new())).unwrap();
    workflow.fit(&frame).unwrap().notices.into_iter().find_map(|notice| match notice {
        Notice::Grouped { column, groups } => Some((column, groups)),
        _ => None,
    })
}

#[rstest]
fn customers_are_found_whatever_their_column_is_called(
    #[values(false, true)] has_words: bool,
    #[values(false, true)] is_shuffled: bool,
) {
    let id = |it: usize| if has_words { format!("C{it}") } else { (it * 7919 % 9973).to_string() };
    let uneven = Vec::from_iter((1..=600_usize).map(|it| 1 + it.trailing_zeros() as usize));
    for sizes in [vec![8; 150], vec![2; 500], uneven] {
        let text = text("k,a,b,c,x,y", orders(sizes.iter().copied(), id), is_shuffled);
        assert_eq!(found(&certified(), &text), Some(("k".into(), sizes.len())));
    }
}

#[rstest]
#[case("Subject", true, true)]
#[case("k", false, true)]
#[case("k", true, false)]
#[case("region", false, false)]
fn a_few_large_levels_need_a_name_or_adjacent_rows(
    #[case] name: &str,
    #[case] is_shuffled: bool,
    #[case] is_group: bool,
) {
    let lines = orders((0..30).map(|it| 60 + 2 * it), |it| format!("S{it}"));
    let text = text(&format!("{name},a,b,c,x,y"), lines, is_shuffled);
    assert_eq!(found(&certified(), &text), is_group.then(|| (name.into(), 30)));
}

#[test]
fn a_found_column_is_as_one_that_was_named() {
    let frame = read(&customers("k"));
    let [by_itself, named] =
        [certified(), certified().group("k")].map(|it| it.fit(&frame).unwrap());
    assert_eq!(by_itself.model.certificate().unwrap().group(), Some("k"));
    assert_eq!(by_itself.model.certificate(), named.model.certificate());
    let row = [("a", 0.5), ("b", 0.5), ("c", 0.5), ("x", 0.5)];
    assert!(by_itself.model.predict_record(row).is_ok());
}

#[test]
fn only_a_certificate_looks_and_the_user_may_forbid_it() {
    assert_eq!(found(&workflow("tree"), &customers("customer_id")), None);
    assert_eq!(found(&certified().group(Group::None), &customers("customer_id")), None);
}

#[test]
fn a_dropped_column_is_found_and_a_gap_is_a_group_of_its_own() {
    let text = customers("k").replace("\nC7,", "\n,");
    assert_eq!(found(&certified().drop("k"), &text), Some(("k".into(), 149 + 8)));
}

#[test]
fn dropped_columns_never_fail_and_useless_ones_stay_unread() {
    let (lines, long) = (orders([8; 150].into_iter(), |it| it.to_string()), "word ".repeat(30));
    let mixed = |row: usize| ["1", "2", "3 kg", "tbd", "5", "inf", "7%", "8"][row % 8];
    let lines = lines
        .iter()
        .enumerate()
        .map(|(row, it)| format!("{},{long}{row},{row}.5,{it}", mixed(row)));
    let text = text("mixed,note,ratio,k,a,b,c,x,y", lines.collect(), false);
    let workflow = certified().drop("mixed").drop("note").drop("ratio").drop("k");
    assert_eq!(found(&workflow, &text), Some(("k".into(), 150)));
    let frame = with_file(&text, |path| workflow.read(path, &Reader::new())).unwrap();
    assert_eq!([1, 2, 3].map(|at| frame.view(at).is_some()), [false, false, true]);
}

#[test]
fn a_panel_is_grouped_by_its_subjects_even_if_it_is_sorted_by_year() {
    let mut random = random();
    let own = Vec::from_iter((0..120).map(|_| random.random::<f64>()));
    let line = |row: usize| {
        let (k, year, x) = (row % 120, 1990 + row / 120, random.random::<f64>());
        format!("{year},{k},{x:.3},{:.3}", x + 3.0 * own[k])
    };
    let text = text("a,k,x,y", (0..120 * 16).map(line).collect(), false);
    let workflow = workflow("tree").certify(Conformal::new());
    assert_eq!(found(&workflow, &text), Some(("k".into(), 120)));
}

#[test]
fn a_person_goes_before_what_holds_people_and_what_they_hold() {
    let lines = orders([8; 200].into_iter(), |it| format!("S{},{it}", it / 5));
    let lines = lines.iter().enumerate().map(|(row, line)| format!("{},{line}", row / 2));
    let text = text("test_id,school,pupil_id,a,b,c,x,y", lines.collect(), false);
    assert_eq!(found(&certified(), &text), Some(("pupil_id".into(), 200)));
}

/// A shop sways the target and has one region, a plane has one airline, and a length has its square.
#[rstest]
fn categories_and_quantities_are_no_groups_however_the_file_is_sorted(
    #[values(None, Some(0), Some(1), Some(2))] sorted_by: Option<usize>,
) {
    let mut random = random();
    let mut rows = Vec::from_iter((0..3000).map(|_| {
        ([40, 1200, 300].map(|levels| random.random_range(0..levels)), random.random::<f64>())
    }));
    rows.sort_by_key(|row| sorted_by.map(|at| row.0[at]));
    let line = |&([shop, plane, length], noise): &([u32; 3], f64)| {
        let y = f64::from(shop % 7) / 7.0 + f64::from(length) / 300.0 + noise > 1.4;
        let (region, airline, square) = (shop % 4, plane % 9, length * length);
        format!("S{shop},R{region},N{plane},A{airline},{length},{square},{},{y}", length / 10)
    };
    let header = "shop,region,plane,airline,length,square,tens,y";
    assert_eq!(found(&certified(), &text(header, rows.iter().map(line).collect(), false)), None);
}

#[test]
fn a_number_that_is_copied_with_its_whole_row_is_no_group() {
    let mut random = random();
    let lines = (0..600).flat_map(|_| {
        let (k, [a, b, c]): (u16, [f64; 3]) = random.random();
        vec![format!("{k},{a:.4},{b:.4},{c:.4},{}", a > b); 2]
    });
    assert_eq!(found(&certified(), &text("k,a,b,c,y", lines.collect(), false)), None);
}
