//! Models on later rows: training rows that come back, comparisons and monitors.

use learnable_workflow::learnable_core::rand::RngExt;
use learnable_workflow::prelude::*;
use learnable_workflow::{
    Alarm, Batch, Compare, Loss, Monitor, MonitorOptions, MonitorStatus, Notice, Paired, Refusal,
    Score, Side,
};
use rstest::rstest;

use crate::{assert_refused, read, workflow};

/// Lines of `a,b,y`, whose class is the sign of `a + b`, but for a share of `noise`.
fn lines(seed: u64, count: usize, noise: f64) -> Vec<String> {
    let mut random = Context::new().seed(seed).random();
    let line = |_| {
        let [a, b] = [(); 2].map(|()| random.random_range(-1.0..1.0));
        let class = if (a + b > 0.0) != random.random_bool(noise) { "yes" } else { "no" };
        format!("{a:.5},{b:.5},{class}")
    };
    (0..count).map(line).collect()
}

/// The same with three values in each column.
fn discrete(seed: u64, count: usize) -> Vec<String> {
    let mut random = Context::new().seed(seed).random();
    let line = |_| {
        let [a, b] = [(); 2].map(|()| random.random_range(0..3));
        format!(
            "{a},{b},{}",
            if random.random_bool(0.1 + 0.4 * f64::from(a)) { "yes" } else { "no" }
        )
    };
    (0..count).map(line).collect()
}

fn table(lines: &[String]) -> Frame {
    read(&format!("a,b,y\n{}\n", lines.join("\n")))
}

fn unlabelled(lines: &[String]) -> Vec<String> {
    lines.iter().map(|line| line.trim_end_matches(char::is_alphabetic).into()).collect()
}

fn certified(lines: &[String]) -> Model {
    let model = workflow("logistic").certify(HoldOut::new()).fit(&table(lines)).unwrap().model;
    Model::from_bytes(&model.to_bytes().unwrap()).unwrap()
}

fn training_share(model: &Model, frame: &Frame) -> Option<f64> {
    model.training_share(&model.inputs().rows(frame, &mut drop).unwrap().features).unwrap()
}

fn take(monitor: &mut Monitor, model: &Model, lines: &[String]) -> Result<MonitorStatus> {
    let (options, context) = (MonitorOptions::default(), Context::new());
    monitor.take(
        &Batch::of_model(model, &table(lines), &options, &context, &mut drop)?,
        &context,
        &mut drop,
    )
}

#[track_caller]
fn assert_seen(monitor: &mut Monitor, model: &Model, lines: &[String]) {
    let before = monitor.to_bytes().unwrap();
    let error = take(monitor, model, lines).unwrap_err();
    assert!(matches!(Refusal::of(&error), Some(Refusal::SeenBatch { .. })), "{error}");
    assert!(monitor.to_bytes().unwrap() == before);
}

#[test]
fn a_model_knows_many_training_rows_together_and_no_single_one() {
    let train = lines(0, 2000, 0.1);
    let model = workflow("tree").fit(&table(&train)).unwrap().model;
    assert_eq!(training_share(&model, &table(&train)), Some(1.0));

    let turned = |line: &String| {
        Vec::from_iter(line.rsplit(',').map(|cell| cell.replace("0.", "."))).join(";")
    };
    let part =
        Vec::from_iter(train.iter().rev().step_by(10).map(|line| format!("{};x", turned(line))));
    let share = training_share(&model, &read(&format!("y;b;a;note\n{}\n", part.join("\n"))));
    assert!(share.is_some_and(|share| share > 0.75), "{share:?}");
    let half = training_share(&model, &table(&[&train[..1000], &lines(1, 1000, 0.1)].concat()));
    assert!(half.is_some_and(|share| (share - 0.5).abs() < 0.12), "{half:?}");

    assert_eq!(training_share(&model, &table(&lines(2, 5000, 0.1))), None);
    assert!(train.chunks(5).take(50).all(|few| training_share(&model, &table(few)).is_none()));
}

#[test]
fn fresh_rows_of_few_values_are_no_training_rows() {
    for (seed, rows) in (0..20).zip([30, 100, 2000].into_iter().cycle()) {
        let train = discrete(seed, rows);
        let model = workflow("tree").fit(&table(&train)).unwrap().model;
        assert_eq!(training_share(&model, &table(&train)), Some(1.0));
        assert_eq!(training_share(&model, &table(&discrete(100 + seed, rows))), None);
    }
}

#[test]
fn the_memory_is_small_and_its_reference_is_of_held_out_rows() {
    let frame = table(&lines(0, 18_000, 0.1));
    let size = |model: &Model| model.to_bytes().unwrap().len();
    let plain = workflow("lda").fit(&frame).unwrap().model;
    assert!(plain.memory().reference().is_empty());
    assert!(size(&plain) < size(&plain.clone().with_memory(Default::default())) + 2200);

    // These neighbours are sure of each training row, which is at no distance from itself.
    let learner =
        learnable_workflow::AnyLearner::named("knn").unwrap().set("weights", "distance").unwrap();
    let model = Workflow::new(learner).certify(HoldOut::new()).fit(&frame).unwrap().model;
    let reference = model.memory().reference();
    assert!(reference.len() == 2000 && reference[500] < 0.9);
}

#[rstest]
#[case(0.1, false)]
#[case(0.2, true)]
fn a_score_says_whether_its_rows_contradict_the_certificate(
    #[case] noise: f64,
    #[case] contradicts: bool,
) {
    let train = lines(0, 2000, 0.1);
    let (score, notices) = Score::of(&certified(&train), &table(&lines(1, 2000, noise))).unwrap();
    assert_eq!((score.contradicts_certificate, score.training_share), (Some(contradicts), None));
    assert_eq!(notices.iter().any(|it| matches!(it, Notice::Contradicted { .. })), contradicts);

    let (score, notices) = Score::of(&certified(&train), &table(&train)).unwrap();
    assert!(score.training_share.is_some_and(|share| (0.5..0.7).contains(&share)));
    assert!(matches!(notices[..], [Notice::TrainingRows { .. }]), "{notices:?}");
}

#[test]
fn a_few_rows_that_are_repeated_contradict_nothing() {
    let few = lines(1, 40, 0.2);
    let repeated = Vec::from_iter(few.iter().cycle().take(4000).cloned());
    let model = certified(&lines(0, 2000, 0.1));
    let (score, _) = Score::of(&model, &table(&repeated)).unwrap();
    assert!(score.quality.loss_and_baseline().0 > model.certificate().unwrap().bound() + 0.02);
    assert_eq!(score.contradicts_certificate, Some(false));
}

#[test]
fn mcnemar_s_test_decides_at_half_of_delta_each_way() {
    // F(12; 42, ½) = 0.0039579.
    let old = Vec::from_iter((0..500).map(|row| row < 30));
    let new = Vec::from_iter((0..500).map(|row| row >= 488));
    let compare = |old, new, delta| {
        Paired::of_mistakes(old, new, None, None, delta, &Context::new()).unwrap()
    };
    let (clear, unclear, turned) =
        (compare(&old, &new, 0.008), compare(&old, &new, 0.0079), compare(&new, &old, 0.008));
    assert_eq!(
        [clear.better, unclear.better, turned.better],
        [Some(Side::New), None, Some(Side::Old)]
    );
    assert!((clear.difference + 0.036).abs() < 1e-12);
    assert!(clear.bound <= 0.0 && unclear.bound >= 0.0 && turned.lower_bound >= 0.0);
}

#[test]
fn equal_models_are_seldom_told_apart_however_the_rows_are_grouped() {
    let (mut grouped, mut naive) = (0, 0);
    for seed in 0..100 {
        let context = Context::new().seed(seed);
        let mut random = context.child(0).random();
        let groups = Vec::from_iter((0..60).flat_map(|group| vec![group; 1 + group % 20]));
        let coins = Vec::from_iter((0..60).map(|_| random.random_bool(0.5)));
        let [old, new] =
            [true, false].map(|side| Vec::from_iter(groups.iter().map(|&it| coins[it] == side)));
        let decides = |groups| {
            Paired::of_mistakes(&old, &new, groups, None, 0.05, &context).unwrap().better.is_some()
        };
        grouped += usize::from(decides(Some(&groups)));
        naive += usize::from(decides(None));
    }
    assert!(grouped <= 5 && naive > 40, "{grouped}, {naive}");
}

#[test]
fn regressors_are_compared_by_their_absolute_errors() {
    let mut random = Context::new().random();
    let truth = Vec::from_iter((0..2000).map(|_| random.random_range(-1.0..1.0)));
    // Guessing g has the mean absolute error (1 + g²)/2.
    let [old, new] = [0.8, 0.0].map(|guess| vec![guess; truth.len()]);
    let paired =
        Paired::of_numbers(&truth, [&old, &new], None, None, 0.05, &Context::new()).unwrap();
    assert_eq!(paired.better, Some(Side::New));
    assert!(
        (paired.lower_bound..paired.bound).contains(&-0.32) && paired.bound < -0.25,
        "{paired:?}"
    );
}

#[test]
fn models_of_other_columns_are_compared_but_not_on_their_training_rows() {
    let train = table(&lines(0, 500, 0.1));
    let [old, new] = [workflow("logistic").drop("b"), workflow("logistic")]
        .map(|it| it.fit(&train).unwrap().model);
    let compare = |rows: &Frame| {
        Compare::default().models([(&old, rows), (&new, rows)], &Context::new(), &mut drop).unwrap()
    };
    let (fresh, own) = (compare(&table(&lines(1, 1000, 0.1))), compare(&train));
    assert_eq!((fresh.paired.better, fresh.loss), (Some(Side::New), Loss::Error));
    assert!(fresh.paired.difference < fresh.paired.bound && fresh.paired.bound < -0.03);
    assert_eq!((own.paired.better, own.training_rows), (None, vec![Side::Old, Side::New]));

    let repeated =
        compare(&table(&Vec::from_iter(lines(1, 20, 0.1).into_iter().cycle().take(2000))));
    assert_eq!((repeated.paired.better, repeated.paired.independent), (None, 20));
}

#[test]
fn sorted_batches_raise_no_alarm_and_more_errors_raise_one_that_stays() {
    let (model, mut monitor) = (certified(&lines(0, 2000, 0.1)), Monitor::new());
    for seed in 1..7 {
        let mut batch = lines(seed, 1000, 0.1);
        batch.sort_by_key(|line| (line.ends_with("yes"), line.clone()));
        let batch = if seed % 2 == 0 { unlabelled(&batch) } else { batch };
        assert!(!take(&mut monitor, &model, &batch).unwrap().alarm);
    }
    let status = take(&mut monitor, &model, &lines(7, 1000, 0.3)).unwrap();
    assert_eq!((status.cause, status.rows, status.labelled_rows), (Some(Alarm::Error), 7000, 4000));
    assert!((status.false_alarm_chance - 0.06).abs() < 1e-12);
    let later = take(&mut monitor, &model, &lines(8, 20_000, 0.0)).unwrap();
    assert!(later.alarm && later.evidence < 1.0);
}

#[test]
fn a_first_batch_without_targets_is_held_against_the_held_out_rows() {
    let mut doubtful = unlabelled(&lines(1, 1000, 0.1));
    doubtful.retain(|line| line.matches('-').count() == 1);
    let status = take(&mut Monitor::new(), &certified(&lines(0, 2000, 0.1)), &doubtful).unwrap();
    assert_eq!(status.cause, Some(Alarm::Shift));
}

#[rstest]
#[case(0.02, None)]
#[case(0.1, None)]
#[case(0.25, Some(Alarm::Loss))]
fn without_a_limit_only_errors_that_grow_raise_an_alarm(
    #[case] noise: f64,
    #[case] cause: Option<Alarm>,
) {
    let (model, mut monitor) =
        (workflow("logistic").fit(&table(&lines(0, 500, 0.1))).unwrap().model, Monitor::new());
    take(&mut monitor, &model, &lines(1, 3000, 0.1)).unwrap();
    assert_eq!(take(&mut monitor, &model, &lines(2, 3000, noise)).unwrap().cause, cause);
}

#[test]
fn no_row_is_counted_twice_but_targets_may_come_later() {
    let train = lines(0, 1000, 0.1);
    let (model, mut monitor, rows) = (certified(&train), Monitor::new(), lines(1, 1500, 0.1));
    let counts =
        |status: Result<MonitorStatus>| status.map(|it| (it.rows, it.labelled_rows)).unwrap();
    assert_eq!(counts(take(&mut monitor, &model, &unlabelled(&rows[..500]))), (500, 0));
    assert_seen(&mut monitor, &model, &unlabelled(&rows[..500]));
    let most = [&rows[..300], &unlabelled(&rows[300..500])].concat();
    assert_eq!(counts(take(&mut monitor, &model, &most)), (500, 300));
    assert_eq!(counts(take(&mut monitor, &model, &rows[..500])), (500, 500));
    assert_seen(&mut monitor, &model, &Vec::from_iter(rows[..500].iter().rev().cloned()));
    assert_seen(&mut monitor, &model, &rows[100..600]);
    assert_eq!(counts(take(&mut monitor, &model, &rows[400..1400])), (1400, 1400));
    assert_eq!(counts(take(&mut monitor, &model, &rows[1400..1401])), (1401, 1401));
    assert_seen(&mut monitor, &model, &rows[1400..1401]);
    assert_refused(take(&mut monitor, &model, &train), "training rows");
    assert_refused(
        take(&mut monitor, &certified(&lines(2, 1000, 0.1)), &rows[1401..]),
        "another model",
    );
}

#[test]
fn rows_of_few_values_may_recur_one_at_a_time_but_not_as_a_batch() {
    let (model, mut monitor) = (certified(&discrete(0, 1000)), Monitor::new());
    for row in discrete(1, 200).chunks(1) {
        take(&mut monitor, &model, row).unwrap();
    }
    for seed in 2..12 {
        assert!(!take(&mut monitor, &model, &discrete(seed, 100)).unwrap().alarm);
    }
    assert_seen(&mut monitor, &model, &Vec::from_iter(discrete(5, 100).into_iter().rev()));
}

#[test]
fn a_state_stays_small_and_a_long_stream_raises_no_false_alarm() {
    let (context, mut monitor) = (Context::new(), Monitor::new());
    let batch = |seed: u64| {
        let mut random = Context::new().seed(seed).random();
        let scores = Vec::from_iter((0..40_000).map(|_| random.random::<f64>()));
        let ids = Vec::from_iter((0..40_000).map(|row| 20_000 * seed + row));
        Batch::of_mistakes(&[None; 40_000], Some(&scores), Some(&ids), &MonitorOptions::default())
            .unwrap()
    };
    for seed in [0, 2, 4, 6, 8] {
        assert!(!monitor.take(&batch(seed), &context, &mut drop).unwrap().alarm);
    }
    assert_refused(monitor.take(&batch(2), &context, &mut drop), "already seen");
    assert!(monitor.to_bytes().unwrap().len() < 300_000);
}

#[test]
fn a_stored_state_goes_on_with_its_stored_model() {
    let stored = |name| {
        std::fs::read(format!(
            "{}/tests/workflow/stored/watched/{name}",
            env!("CARGO_MANIFEST_DIR")
        ))
        .unwrap()
    };
    let text = |name| {
        Vec::from_iter(String::from_utf8(stored(name)).unwrap().lines().skip(1).map(String::from))
    };
    let (model, state) = (Model::from_bytes(&stored("logistic.model")).unwrap(), stored("1.state"));
    assert!(training_share(&model, &table(&text("training.csv")[1..])).is_some());
    let mut monitor = Monitor::from_bytes(&state).unwrap();
    assert_seen(&mut monitor, &model, &text("batch.csv"));
    assert_seen(&mut monitor, &model, &text("batch.csv")[..50]);
    let status = take(&mut monitor, &model, &lines(1, 10, 0.1)).unwrap();
    assert_eq!((status.alarm, status.rows, status.labelled_rows), (false, 110, 70));

    assert_refused(Monitor::from_bytes(&state[..state.len() - 1]), "damaged");
    assert_refused(Monitor::from_bytes(&stored("logistic.model")), "not a monitor's state");
}

#[test]
fn a_required_recall_may_be_contradicted_and_an_abstention_is_no_error() {
    let fit = |requirement: &str| {
        let workflow =
            workflow("logistic").certify(HoldOut::new()).require(requirement.parse().unwrap());
        workflow.fit(&table(&lines(0, 4000, 0.02))).unwrap().model
    };
    let (finder, fresh) = (fit("recall=0.9"), lines(1, 3000, 0.02));
    assert_eq!(Score::of(&finder, &table(&fresh)).unwrap().0.contradicts_certificate, Some(false));
    let (_, notices) = Score::of(&finder, &table(&lines(1, 3000, 0.3))).unwrap();
    assert!(notices.iter().any(|it| matches!(it, Notice::Contradicted { measure: "recall", .. })));

    // Without `b`, the class is a matter of chance where `a` is small.
    let workflow = workflow("logistic")
        .drop("b")
        .certify(HoldOut::new())
        .require("error=0.18".parse().unwrap());
    let abstainer = workflow.fit(&table(&lines(0, 4000, 0.0))).unwrap().model;
    assert_eq!(
        Score::of(&abstainer, &table(&fresh[..500])).unwrap().0.contradicts_certificate,
        Some(false)
    );
    let status = take(&mut Monitor::new(), &abstainer, &lines(2, 5000, 0.0)).unwrap();
    assert!(!status.alarm && status.error.unwrap().rows < 4000, "{status:?}");
}

#[test]
fn a_monitor_sees_a_required_recall_fall_while_the_error_stays_low() {
    let rows = |seed: u64, is_hidden: bool| {
        let mut random = Context::new().seed(seed).random();
        let line = |_| {
            let ([a, b], is_positive) =
                ([(); 2].map(|()| random.random::<f64>()), random.random_bool(0.03));
            let shift = if is_positive && !is_hidden { 0.7 } else { 0.0 };
            format!("{:.5},{b:.5},{}", a + shift, if is_positive { "yes" } else { "no" })
        };
        Vec::from_iter((0..6000).map(line))
    };
    let requiring =
        workflow("logistic").certify(HoldOut::new()).require("recall=0.8".parse().unwrap());
    let (model, mut monitor) =
        (requiring.fit(&table(&rows(1, false))).unwrap().model, Monitor::new());
    let steady = take(&mut monitor, &model, &rows(2, false)).unwrap();
    assert!(!steady.alarm && (steady.false_alarm_chance - 0.11).abs() < 1e-12);
    let mut monitor = Monitor::from_bytes(&monitor.to_bytes().unwrap()).unwrap();
    assert_eq!(take(&mut monitor, &model, &rows(3, true)).unwrap().cause, Some(Alarm::Required));
}
