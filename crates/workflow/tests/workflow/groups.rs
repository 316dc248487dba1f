//! What a certificate finds to hold rows together, if anything.

use learnable_certify::{Certificate, PickToLearn, Population};
use learnable_core::Random;
use learnable_core::rand::RngExt;
use learnable_core::rand::seq::SliceRandom;
use learnable_workflow::prelude::*;
use learnable_workflow::{Audit, Group, Notice, Reader};
use rstest::rstest;

use crate::{assert_refused, read, with_file, workflow};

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

fn certify(text: &str) -> (Certificate, Vec<Notice>) {
    let fitted = certified().fit(&read(text)).unwrap();
    (fitted.model.certificate().unwrap().clone(), fitted.notices)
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
fn a_dropped_column_is_found_and_rows_with_a_gap_in_it_are_left_out() {
    let text = customers("k").replace("\nC7,", "\n,");
    assert_eq!(found(&certified().drop("k"), &text), Some(("k".into(), 149)));
    let (certificate, notices) = certify(&text);
    assert!(notices.contains(&Notice::RowsWithoutGroup { column: "k".into(), rows: 8 }));
    let evidence = certificate.evidence();
    assert_eq!(evidence.training_rows.unwrap() + evidence.scored_rows, 149 * 8);
}

#[test]
fn many_gaps_in_a_found_column_are_refused() {
    let id = |it: usize| if it.is_multiple_of(3) { String::new() } else { format!("C{it}") };
    let frame = read(&text("k,a,b,c,x,y", orders([8; 150].into_iter(), id), false));
    assert_refused(certified().fit(&frame), "`k` groups the rows, but is missing in 400 of 1200");
}

#[test]
fn a_level_that_is_far_larger_than_any_other_is_named() {
    let lines = orders([8; 150].into_iter(), |it| it.saturating_sub(29).to_string());
    let frame = read(&text("id,a,b,c,x,y", lines, true));
    let expected = Notice::LargeGroup { column: "id".into(), level: "0".into(), rows: 240 };
    for workflow in [certified(), certified().group("id")] {
        assert!(workflow.fit(&frame).unwrap().notices.contains(&expected));
    }
    let notices = certify(&customers("id")).1;
    assert!(!notices.iter().any(|it| matches!(it, Notice::LargeGroup { .. })));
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

/// So many independent rows of a number that sometimes repeats by chance, six digits and a class.
fn forms(rows: usize) -> Vec<String> {
    let mut random = random();
    let line = |_| {
        let digits: [u32; 6] = [(); 6].map(|()| random.random_range(0..10));
        let y = digits[0] + random.random_range(0..10_u32) > 9;
        let digits = digits.map(|it| it.to_string()).join(",");
        format!("{},{digits},{y}", random.random_range(0..20_000))
    };
    (0..rows).map(line).collect()
}

#[rstest]
#[case::dates(|row: usize| ["2024-01-05", "2024-02-05"][row / 1000].into())]
#[case::times(|row: usize| format!("2024-03-{:02} {:02}:{:02}:00", 1 + row * 11 % 28, row % 23, row % 59))]
#[case::batches(|row: usize| ["first", "second"][row / 1000].into())]
fn copies_may_have_a_new_stamp(#[case] stamp: fn(usize) -> String) {
    let forms = forms(1000);
    let lines = (0..1600).map(|row| format!("{},{}", stamp(row), forms[row % 1000]));
    let (certificate, notices) = certify(&text("loaded,k,a,b,c,d,e,f,y", lines.collect(), false));
    assert!(notices.contains(&Notice::Copies { rows: 600, are_left_out: false }), "{notices:?}");
    assert_eq!(certificate.of(), Population::NewRows);
}

#[test]
fn a_series_that_repeats_by_chance_has_no_copies() {
    let mut random = random();
    let line = |day: usize| {
        let [a, b, c]: [u32; 3] = [(); 3].map(|()| random.random_range(0..8));
        let date = format!("{}-{:02}-{:02}", 2015 + day / 336, 1 + day / 28 % 12, 1 + day % 28);
        format!("{date},{a},{b},{c},{}", a + random.random_range(0..3_u32) > 4)
    };
    let (certificate, _) = certify(&text("date,a,b,c,y", (0..2000).map(line).collect(), false));
    assert_eq!((certificate.of(), certificate.evidence().groups), (Population::Period, None));
}

/// Of the `predicted` column of `text` against its last.
fn audited(text: &str) -> Certificate {
    let mut audit = Audit::default();
    audit.predicted = Some("predicted".into());
    audit.certify(&read(text), None, &mut drop).unwrap().certificate
}

#[test]
fn identifiers_hide_no_copies_among_another_programs_predictions() {
    let forms = forms(100);
    let line = |row: usize| format!("r{row}x,n{},true,{}", row * 7 % 1000, forms[row % 100]);
    let text = text("ref,note,predicted,k,a,b,c,d,e,f,y", (0..1000).map(line).collect(), true);
    assert_eq!(audited(&text).evidence().copies, Some(900));
}

#[test]
fn rows_that_another_model_scores_alike_are_no_copies() {
    let mut random = random();
    let leaves = Vec::from_iter((0..2000).map(|_| 1e4 * random.random::<f64>()));
    let line = |row: usize| {
        let leaf = leaves[row % 1700];
        format!("{leaf},{:.0},{:.3}", leaf + 9.0, leaf + random.random::<f64>())
    };
    let text = text("other,predicted,y", (0..2000).map(line).collect(), true);
    assert_eq!(audited(&text).of(), Population::Rows);
}

#[rstest]
fn a_quantity_gives_away_customers_without_an_identifier(#[values(false, true)] is_shuffled: bool) {
    let (mut random, mut lines) = (random(), Vec::new());
    for _ in 0..400 {
        let [age, income, region] = [60, 500, 5].map(|values| random.random_range(0..values));
        let whim: f64 = random.random();
        // Some give no income, and must not make one large group.
        let income = if random.random_bool(0.06) { 0 } else { income };
        for _ in 0..5 {
            let x: f64 = random.random();
            lines.push(format!("{age},{income}00,R{region},{x:.4},{}", x + 3.0 * whim > 2.0));
        }
    }
    let frame = read(&text("age,income,region,x,y", lines, is_shuffled));
    let model = certified().fit(&frame).unwrap().model;
    let statement = model.certificate().unwrap().to_string();
    assert!(statement.contains("for a new value of `income`"), "{statement}");
    assert!(model.certificate().unwrap().evidence().cap.unwrap() <= 30.0);
    assert!(model.certificate().unwrap().bound() > 0.4, "nothing tells a new customer's whim");
    let others = [("age", "30"), ("region", "R1"), ("x", "0.5")];
    assert_refused(model.predict_record(others), "`income`");
}

/// Six rows of each of 300 workers, whose eight habits and class seldom change.
fn workers() -> Vec<String> {
    let (mut random, mut lines) = (random(), Vec::new());
    for _ in 0..300 {
        let own = [4, 4, 4, 4, 4, 4, 4, 4, 2].map(|values| random.random_range(0..values));
        for _ in 0..6 {
            let cells = own.map(|it| (it ^ u8::from(random.random_bool(0.04))).to_string());
            lines.push(format!("{:.4},{}", random.random::<f64>(), cells.join(",")));
        }
    }
    lines
}

#[test]
fn adjacent_rows_of_one_worker_are_a_run() {
    let text = text("x,a,b,c,d,e,f,g,h,y", workers(), false);
    let (certificate, notices) = certify(&text);
    let is_of_runs = |it: &Notice| matches!(it, Notice::Related { key: None, groups: 240..=310 });
    assert!(notices.iter().any(is_of_runs), "{notices:?}");
    assert!(certificate.to_string().contains("for a new run of adjacent rows"));
    assert!(certificate.bound() > 0.45, "nothing tells a new worker's class");
    let frame = read(&text);
    assert_refused(workflow("tree").certify(PickToLearn::new()).fit(&frame), "adjacent rows");
    let insisted = certified().group(Group::None).fit(&frame).unwrap();
    assert!(insisted.model.certificate().unwrap().bound() < 0.35);
}

#[rstest]
fn a_file_that_is_merely_sorted_has_no_runs(#[values(0, 1, 4)] by: usize) {
    let mut random = random();
    let mut rows = Vec::from_iter((0..1500).map(|_| {
        let class = random.random_range(0..150);
        let [a, b, c] = [7, 11, 13].map(|step| class * step % 150 + random.random_range(0..9));
        [random.random_range(0..1000), a, b, c, class]
    }));
    rows.sort_by_key(|row| row[by]);
    let lines = rows.iter().map(|[x, a, b, c, class]| format!("{x},{a},{b},{c},K{class}"));
    assert_eq!(certify(&text("x,a,b,c,y", lines.collect(), false)).0.of(), Population::Rows);
}
