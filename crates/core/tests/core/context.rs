use std::collections::BTreeSet;
use std::ops::ControlFlow;

use learnable_core::Progress;
use learnable_core::prelude::*;
use learnable_core::rand::RngExt;

use crate::refusal;

#[test]
fn no_two_places_in_the_tree_of_tasks_share_a_stream() {
    let mut contexts = Vec::new();
    for root in (0..10).map(|seed| Context::new().seed(seed)) {
        for child in (0..10).map(|task| root.child(task)) {
            contexts.extend((0..10).map(|task| child.child(task)).chain([child.clone()]));
        }
        contexts.extend(["", "a", "ab", "ba"].map(|name| root.named_child(name)));
        contexts.push(root);
    }
    let draws: BTreeSet<u64> = contexts.iter().map(|context| context.random().random()).collect();
    assert_eq!(draws.len(), contexts.len());
}

#[test]
fn children_report_to_the_same_observer_from_further_down() {
    let stop_below = |progress: Progress<'_>| match progress.depth {
        0 => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    };
    let context = Context::new().observer(stop_below);
    assert!(context.report("steps", 1, None).is_ok());
    assert!(matches!(context.child(0).report("steps", 1, None), Err(Error::Stopped)));
}

#[test]
fn a_table_over_the_budget_names_the_way_out() {
    let context = Context::new().memory_budget(800).child(3);
    assert!(context.allow_table((10, 10), "the matrix", "sample the rows").is_ok());
    for shape in [(10, 11), (usize::MAX, 2)] {
        let message = refusal(context.allow_table(shape, "the matrix", "sample the rows"));
        assert!(message.starts_with("the matrix") && message.ends_with("sample the rows"));
    }
}

#[test]
fn a_childs_seed_gives_its_draws_again() {
    let child = Context::new().seed(7).child(3);
    assert_eq!(Context::new().seed(child.seed_value()).random(), child.random());
}

#[test]
fn an_observer_that_only_watches_hears_the_loss() {
    let (sender, heard) = std::sync::mpsc::channel();
    let context = Context::new().observer(move |progress| sender.send(progress.loss).unwrap());
    context.report("steps", 1, None).and(context.report_loss("steps", 2, None, 0.5)).unwrap();
    assert_eq!(Vec::from_iter(heard.try_iter()), [None, Some(0.5)]);
}

#[test]
fn nested_work_stays_in_one_pool_of_the_size_asked_for() {
    let place = || Ok((std::thread::current().id(), rayon::current_num_threads()));
    let context = Context::new().threads(3);
    let both = context.install(|| Ok((place()?, context.child(0).install(place)?)));
    let (outer, inner) = both.unwrap();
    assert_eq!((outer, outer.1), (inner, 3));

    let alone = Context::new().threads(1);
    assert_eq!(alone.install(place).unwrap(), alone.child(4).install(place).unwrap());
    assert_eq!(Context::new().install(place).unwrap().0, std::thread::current().id());
}

#[test]
fn file_errors_keep_their_kind_and_name_the_path() {
    let open = || -> Result<_> { Ok(std::fs::File::open("absent/rows.csv")?) };
    let Err(Error::Io(cause)) = open() else { panic!("not an I/O error") };
    let named = Error::file("absent/rows.csv", cause);
    assert!(named.to_string().starts_with("absent/rows.csv: "));
    assert!(matches!(named, Error::Io(it) if it.kind() == std::io::ErrorKind::NotFound));
}

#[test]
fn parallel_tasks_give_their_results_in_order_or_the_first_error() {
    for context in [1, 4].map(|threads| Context::new().threads(threads)) {
        let below = |limit: usize| {
            context.parallel_map(200, |task| match task < limit {
                true => Ok(task),
                false => Err(Error::data(task.to_string())),
            })
        };
        assert_eq!(below(200).unwrap(), Vec::from_iter(0..200));
        assert_eq!(refusal(below(99)), "99");
    }
}
