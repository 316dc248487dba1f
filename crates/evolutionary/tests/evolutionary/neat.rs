use learnable_core::prelude::*;
use learnable_evolutionary::*;
use learnable_reinforcement::environments::CartPole;
use learnable_reinforcement::play;

fn steps_balanced(network: &Network, start: &Context) -> f64 {
    let push = |state: &[f64; 4], _: &mut _| usize::from(network.activate(state).unwrap()[0] > 0.5);
    play(&mut CartPole::new(), push, 500, &mut start.random()).unwrap().total_reward()
}

#[test]
fn it_balances_the_pole_from_starts_that_it_never_saw() {
    let succeeds = |seed: &u64| {
        let context = Context::new().seed(*seed);
        let worst = |network: &Network| {
            -(0..10).map(|n| steps_balanced(network, &context.child(n))).fold(500.0, f64::min)
        };
        let found = Neat::new(4, 1)
            .minimize_with(worst, Budget::generations(100).target(-500.0), &context)
            .unwrap();
        steps_balanced(&found.point, &context.child(10)) == 500.0
    };
    assert!((0..10).filter(succeeds).count() >= 9);
}

#[test]
fn a_network_computes_its_links_in_order_and_survives_storage() {
    let sigmoid = |x: f64| 1.0 / (1.0 + f64::exp(-4.9 * x));
    let mut unused = Link::new(3, 0, 2, 100.0);
    unused.enabled = false;
    let links =
        vec![Link::new(0, 70, 2, -0.5), Link::new(1, 0, 70, 0.3), Link::new(2, 1, 2, 0.1), unused];
    let network = Network::new(1, 1, links).unwrap();
    assert_eq!(
        (network.n_hidden(), network.activate(&[2.0]).unwrap()),
        (1, vec![sigmoid(0.1 - 0.5 * sigmoid(0.6))])
    );
    assert_eq!(
        serde_json::from_str::<Network>(&serde_json::to_string(&network).unwrap()).unwrap(),
        network
    );
    assert!(network.activate(&[]).is_err());
}

#[test]
fn a_cycle_is_refused() {
    let links = vec![Link::new(0, 2, 3, 1.0), Link::new(1, 3, 2, 1.0)];
    assert!(Network::new(1, 1, links).unwrap_err().to_string().contains("cycle"));
}

#[test]
fn one_innovation_is_one_link_and_the_population_keeps_its_size() {
    let neat = Neat::new(2, 2).growth_rates(0.5, 0.8).population(60);
    let mut run = neat.start(Budget::generations(25), &Context::new()).unwrap();
    let mut ends = std::collections::BTreeMap::new();
    while run.stop().is_none() {
        assert_eq!(run.ask().len(), 60);
        for link in run.ask().iter().flat_map(Network::links) {
            assert_eq!(
                *ends.entry(link.innovation).or_insert((link.from, link.to)),
                (link.from, link.to)
            );
        }
        run.tell(
            &run.ask().iter().map(|network| -(network.links().len() as f64)).collect::<Vec<_>>(),
        )
        .unwrap();
    }
    assert!(run.best().unwrap().0.n_hidden() > 5 && run.search().species_sizes().len() > 3);
}
