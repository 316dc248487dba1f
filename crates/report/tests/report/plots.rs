use learnable_report::Plot;
use rstest::rstest;

fn labels(svg: &str) -> Vec<&str> {
    svg.split("</text>").filter_map(|part| part.rsplit('>').next()).map(str::trim).collect()
}

#[test]
fn ticks_are_round_on_both_kinds_of_axis() {
    let svg = Plot::new("t", "x", "y").log_x().line("", [1, 10_000], [0.1, 0.7]).svg();
    for tick in ["1", "10", "100", "1000", "10000", "0.1", "0.3", "0.7"] {
        assert!(labels(&svg).contains(&tick), "{tick} is not among {:?}", labels(&svg));
    }
}

#[test]
fn whole_numbers_get_whole_ticks() {
    let svg = Plot::new("t", "x", "y").line("", [1, 2, 3], [1, 2, 3]).svg();
    assert!(labels(&svg).iter().all(|label| !label.contains('.')));
}

#[rstest]
#[case(vec![], 0, 0)]
#[case(vec![0.0], 1, 0)]
#[case(vec![5.0, 5.0], 2, 2)]
#[case(vec![f64::NAN, f64::INFINITY, -1.0, 2.0], 2, 1)]
#[case(vec![-1e299, 1e-299, 1e299, f64::MAX], 3, 2)]
#[case(vec![1e18, 1e18 + 256.0], 2, 2)]
#[case(vec![0.0, 5e-324], 2, 0)]
fn any_values_are_drawn_or_left_out(
    #[case] v: Vec<f64>,
    #[case] linear: usize,
    #[case] log: usize,
) {
    let plot = Plot::new("t", "x", "y").points("", &v, &v);
    assert_eq!(plot.svg().matches("<circle").count(), linear);
    assert_eq!(plot.log_x().log_y().svg().matches("<circle").count(), log);
}

#[test]
fn groups_and_shades_draw_each_point_once_beside_their_keys() {
    let (plot, x) = (|| Plot::new("Points", "x", "y"), [0, 1, 2, 10]);
    let grouped = plot().grouped(x, x, &[0, 1, 1, 0], &["one", "two"]).svg();
    assert_eq!(grouped.matches("<circle").count(), 4 + 2);
    let shaded = plot().shaded(x, x, x).svg();
    assert!(shaded.contains("from 8"));
    assert_eq!(
        (shaded.matches("<circle").count(), shaded.matches("#440154").count()),
        (4 + 5, 2 + 1)
    );
}
