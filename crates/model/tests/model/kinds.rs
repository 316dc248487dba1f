//! A small model of every kind and stored shape. A name, once stored, keeps its meaning.

use std::collections::BTreeMap;

use learnable_certify::{Compression, Conformal, HoldOut, Margin, PickToLearn, Transfer, Voting};
use learnable_core::prelude::*;
use learnable_core::sprs::CsMat;
use learnable_core::{Column, Schema, Writing};
use learnable_graphical::BaumWelch;
use learnable_model::*;
use learnable_selection::{Candidates, CrossValidation};

pub(crate) const SYMBOLS: [usize; 12] = [0, 0, 1, 0, 0, 0, 2, 2, 1, 2, 2, 2];
const ROWS: usize = 24;
const HASHES: usize = 20_000;

/// How two clouds of rows are given.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Form {
    Dense,
    Single,
    Sparse,
    /// Sparse, with far more indices than entries.
    Hashed,
    /// With a category and gaps.
    Table,
    /// As their distances, which also serve as a precomputed kernel.
    Square,
}

use Form::*;

impl Form {
    pub(crate) fn rows(self) -> Features {
        let cells = Array2::from_shape_fn((ROWS, 2), |(row, column)| match (column, self) {
            (0, Table) if row == 5 || row == 9 => f64::NAN,
            (0, _) => (row / 12 * 2) as f64 + (row * 7 % 12) as f64 / 8.0,
            (_, Table) if row == 3 => f64::NAN,
            (_, Table) => (row % 3) as f64,
            _ => (row * 11 % ROWS) as f64 / 16.0,
        });
        let distance = |(a, b)| (&cells.row(a) - &cells.row(b)).pow2().sum().sqrt();
        let columns = vec![Column::numeric("x"), Column::categorical("c", ["p", "q", "r"])];
        match self {
            Dense => Features::new(cells),
            Single => Features::new(cells.mapv(|cell| cell as f32)),
            Sparse => Features::new(CsMat::csr_from_dense(cells.view(), 0.0)),
            Hashed => {
                let (starts, indices) =
                    ((0..=ROWS).map(|row| 2 * row), [7, HASHES - 1].repeat(ROWS));
                Features::new(CsMat::new(
                    (ROWS, HASHES),
                    starts.collect(),
                    indices,
                    cells.into_iter().collect(),
                ))
            }
            Table => Features::table(cells, Schema::new(columns).unwrap()),
            Square => Features::new(Array2::from_shape_fn((ROWS, ROWS), distance)),
        }
        .unwrap()
    }

    /// The form of the rows that a model with these `inputs` was fitted on, if it is one of these.
    pub(crate) fn of(inputs: &Inputs) -> Option<Self> {
        match (inputs, inputs.n_features()) {
            (Inputs::Table(_), _) => Some(Table),
            (Inputs::Sparse { .. }, HASHES) => Some(Hashed),
            (Inputs::Sparse { .. }, _) => Some(Sparse),
            (_, 2) => Some(Dense),
            (_, ROWS) => Some(Square),
            _ => None,
        }
    }

    fn inputs(self) -> Inputs {
        let rows = self.rows();
        let Some([x, c]) = rows.schema().map(Schema::columns) else {
            let width = rows.n_features();
            return if matches!(self, Sparse | Hashed) {
                Inputs::sparse(1..width + 1)
            } else {
                Inputs::array(width)
            };
        };
        let columns = [
            (Column::numeric("id"), Role::Other),
            (x.clone(), Role::Feature),
            (Column::numeric("y"), Role::Target),
            (c.clone(), Role::Feature),
        ];
        Inputs::Table(Layout::new(columns, true).unwrap())
    }
}

/// The settings that `NAME SETTING=VALUE …` describes.
macro_rules! chosen {
    ($any:ident, $words:expr) => {{
        let mut words = $words.split(' ');
        let named = $any::named(words.next().unwrap()).unwrap();
        let changes = words.map(|word| word.split_once('=').unwrap());
        changes.fold(named, |it, (name, value)| it.set(name, value).unwrap())
    }};
}

/// The steps and then the learner, with ` | ` between them.
fn recipe(stages: &str) -> Recipe {
    let mut stages = Vec::from_iter(stages.split(" | "));
    let learner = chosen!(AnyLearner, stages.pop().unwrap());
    Recipe::new(Chain::new(stages.iter().map(|step| chosen!(AnyStep, step))), learner)
}

/// Two classes are the clouds. Three follow a table's category, which the first feature cannot tell.
fn labels(n_classes: usize) -> Vec<usize> {
    (0..ROWS).map(|row| if n_classes == 2 { row / 12 } else { row % 3 }).collect()
}

fn classify(plan: Plan, form: Form, n_classes: usize) -> Result<Model> {
    let names = if n_classes == 2 { &["a", "b"][..] } else { &["-1", "2", "10"] };
    let sample = Sample::new(form.rows(), labels(n_classes))?;
    Ok(plan.classify(form.inputs(), Classes::new(names), &sample, &Context::new())?.model)
}

fn regress(plan: Plan, form: Form) -> Result<Model> {
    let targets = (0..ROWS).map(|row| (row / 12 * 2 + row % 3) as f64 / 4.0).collect();
    Ok(plan.regress(form.inputs(), &Sample::new(form.rows(), targets)?, &Context::new())?.model)
}

fn cluster(method: &AnyClusterer, form: Form) -> Result<Model> {
    Model::clustering(form.inputs(), Prepared::new(Chain::new([]), method.fit(&form.rows())?))
}

fn embed(method: &AnyEmbedder, form: Form) -> Result<Model> {
    Model::embedding(form.inputs(), Prepared::new(Chain::new([]), method.fit(&form.rows())?))
}

fn propagate(method: &AnyPropagator) -> Result<Model> {
    let partly = labels(2).into_iter().enumerate().map(|(row, it)| (row % 4 == 0).then_some(it));
    let fitted = method.fit(&Sample::new(Dense.rows(), partly.collect())?)?;
    let classes = Classes::new(&["a", "b"]);
    Model::propagation(Dense.inputs(), Prepared::new(Chain::new([]), fitted), classes)
}

type Kinds = Vec<(String, Result<Model>)>;

/// Every learner and method, with settings near its defaults.
fn of_each_learner() -> Kinds {
    let mut all = Kinds::new();
    for model in crate::models_with_members("2") {
        let task = if model.as_classifier().is_some() { "classify" } else { "regress" };
        let mut names = (1..).map(|number| format!("{task}-{}-{number}", model.name()));
        let name = names.find(|name| all.iter().all(|(taken, _)| taken != name));
        all.push((name.unwrap(), Ok(model)));
    }
    for method in AnyClusterer::all() {
        let method = method.clone().set("n_clusters", "2").unwrap_or(method);
        let method = method.clone().set("min_samples", "4").unwrap_or(method);
        all.push((format!("cluster-{}", method.name()), cluster(&method, Dense)));
    }
    for method in AnyEmbedder::all() {
        let method = method.clone().set("n_neighbors", "15").unwrap_or(method);
        let method = method.clone().set("n_components", "1").unwrap_or(method);
        let method = method.clone().set("hidden", "4").unwrap_or(method);
        all.push((format!("embed-{}", method.name()), embed(&method, Dense)));
    }
    for (name, form) in [("numbers", Dense), ("table", Table)] {
        let method = chosen!(AnyDetector, "isolation-forest n_estimators=3 contamination=0.1");
        let fitted = method.fit(&form.rows()).map(|it| Prepared::new(Chain::new([]), it));
        let model = fitted.and_then(|it| Model::detection(form.inputs(), it));
        all.push((format!("outliers-isolation-forest-{name}"), model));
    }
    all.extend(AnyPropagator::all().map(|it| (format!("propagate-{}", it.name()), propagate(&it))));
    let (hmm, climb) = BaumWelch::new().fit_symbols(&[SYMBOLS.repeat(5)], &Context::new()).unwrap();
    let symbols = ["1", "01", "z"].map(String::from).into();
    all.push(("sequence-hmm".into(), Model::hmm(symbols, hmm, climb)));
    all
}

/// The rows and settings under which a model is stored in another shape.
fn of_each_shape() -> Kinds {
    let trees = "n_estimators=2 min_samples_leaf=2 max_depth=2";
    let classifiers = [
        ("svm-sparse", Sparse, 2, "svm"),
        ("svm-f32", Single, 2, "svm"),
        ("svm-linear", Dense, 2, "svm kernel=linear"),
        ("svm-poly", Dense, 2, "svm kernel=poly degree=2 coef0=1 cosine=true"),
        ("svm-sigmoid", Dense, 2, "svm kernel=sigmoid gamma=0.1"),
        ("svm-precomputed", Square, 2, "svm kernel=precomputed"),
        ("svm-ovo", Dense, 3, "svm probability=true"),
        ("svm-ovr", Dense, 3, "svm multiclass=ovr"),
        ("kernel-perceptron-classes", Dense, 3, "kernel-perceptron max_iter=3"),
        ("kernel-perceptron-voted", Dense, 3, "kernel-perceptron max_iter=3 rule=voted"),
        ("knn-cosine", Sparse, 3, "knn metric=cosine"),
        ("c45-levels", Table, 3, "c45"),
        (
            "expansions",
            Dense,
            2,
            "polynomial | fourier n_components=5 | nystroem n_components=3 | lda",
        ),
        ("linear-svm-classes", Sparse, 3, "linear-svm"),
        ("logistic-hashed", Hashed, 2, "logistic"),
        ("logistic-classes", Dense, 3, "logistic"),
        ("perceptron-classes", Dense, 3, "perceptron rule=averaged max_iter=3"),
        ("knn-sparse", Sparse, 3, "knn weights=distance"),
        ("knn-f32", Single, 3, "knn algorithm=brute"),
        ("knn-kd-tree", Dense, 3, "knn algorithm=kd-tree"),
        ("naive-bayes-multinomial", Sparse, 2, "naive-bayes distribution=multinomial"),
        ("naive-bayes-bernoulli", Dense, 2, "naive-bayes distribution=bernoulli binarize=1"),
        ("tree-gaps", Table, 2, "tree"),
        ("tree-levels", Table, 3, "tree"),
        ("tree-hyperplanes", Dense, 3, "oblique-tree max_depth=3"),
        ("gradient-boosting-levels", Table, 3, &format!("gradient-boosting {trees}")),
        ("adaboost-levels", Table, 3, &format!("adaboost {trees}")),
        ("forest-out-of-bag", Table, 3, &format!("forest {trees} oob_score=true")),
        ("bagging-out-of-bag", Table, 3, &format!("bagging {trees} oob_score=true")),
        ("rnn-plain", Dense, 3, "rnn cell=plain hidden=2 epochs=2"),
        ("rnn-lstm-1997", Dense, 3, "rnn cell=lstm-1997 hidden=2 epochs=2"),
        ("rnn-lstm", Dense, 3, "rnn cell=lstm hidden=2 epochs=2"),
        ("auto-boosting", Table, 3, "auto members=boosting"),
        ("auto-trees", Table, 3, "auto members=extra-trees"),
        ("auto-kernel", Table, 3, "auto members=kernel"),
        ("auto-network", Table, 3, "auto members=network"),
        ("steps", Table, 2, "impute | minmax | one-hot | maxabs | kernel-pca | lda"),
        ("pca", Table, 2, "impute fill_categories=false | one-hot | pca whiten=true | lda"),
    ]
    .map(|(name, form, n_classes, stages)| {
        (format!("classify-{name}"), classify(Plan::new(recipe(stages)), form, n_classes))
    });
    let regressors = [
        ("gp-landmarks", Dense, "gp n_components=8"),
        ("svr-sparse", Sparse, "svr"),
        ("knn-f32", Single, "knn weights=distance"),
        ("auto-boosting", Table, "auto members=boosting"),
        ("auto-trees", Table, "auto members=extra-trees"),
        ("auto-blend", Table, "auto members=additive,kernel,network"),
        ("tree-levels", Table, "tree max_depth=3"),
        ("gradient-boosting-levels", Table, &format!("gradient-boosting {trees}")),
    ]
    .map(|(name, form, stages)| {
        (format!("regress-{name}"), regress(Plan::new(recipe(stages)), form))
    });
    let clusterers = [
        ("gmm-tied", Dense, "gmm n_clusters=2 covariance_type=tied"),
        ("gmm-diag", Dense, "gmm n_clusters=2 covariance_type=diag"),
        ("gmm-spherical", Dense, "gmm n_clusters=2 covariance_type=spherical"),
        ("variational-gmm-known", Dense, "variational-gmm n_clusters=2 known_variance=0.5"),
        ("kmeans-f32", Single, "kmeans n_clusters=2"),
    ]
    .map(|(name, form, words)| {
        (format!("cluster-{name}"), cluster(&chosen!(AnyClusterer, words), form))
    });
    let embedders = [
        ("pca-whitened", Dense, "pca whiten=true"),
        ("mds-precomputed", Square, "mds metric=precomputed n_components=1"),
        ("isomap-landmarks", Dense, "isomap n_neighbors=15 n_landmarks=4 n_components=1"),
        ("isomap-radius", Dense, "isomap radius=3 n_landmarks=4 n_components=1"),
        ("kernel-pca-sparse", Sparse, "kernel-pca n_components=1"),
    ]
    .map(|(name, form, words)| {
        (format!("embed-{name}"), embed(&chosen!(AnyEmbedder, words), form))
    });
    let others = [
        ("classify-pooled".into(), with_pooled_levels()),
        ("classify-svm-two-precisions".into(), in_two_precisions()),
    ];
    classifiers
        .into_iter()
        .chain(regressors)
        .chain(clusterers)
        .chain(embedders)
        .chain(others)
        .collect()
}

/// All rows but the last three have a level of their own, and the file was written in German.
fn with_pooled_levels() -> Result<Model> {
    let levels = (0..ROWS - 3).map(|row| format!("name {row}")).chain(["r".into()]);
    let columns = vec![Column::numeric("x"), Column::categorical("c", levels)];
    let cells =
        Array2::from_shape_fn((ROWS, 2), |(row, at)| [row / 6, row.min(ROWS - 3)][at] as f64);
    let sample = Sample::new(Features::table(cells, Schema::new(columns.clone())?)?, labels(2))?;
    let mut writing = Writing::default();
    (writing.has_header, writing.delimiter, writing.decimal_mark) = (true, Some(';'), Some(','));
    writing.missing = Some(vec!["k. A.".into()]);
    writing.units.insert("x".into(), "€".into());
    writing.whole_columns.insert("x".into());
    let layout = Layout::new(columns.into_iter().map(|it| (it, Role::Feature)), true)?;
    let (plan, inputs) =
        (Plan::new(recipe("impute | one-hot | logistic")), Inputs::Table(layout.written(writing)));
    Ok(plan.classify(inputs, Classes::new(&["a", "b"]), &sample, &Context::new())?.model)
}

/// There are rows enough for `f32`, and it is too coarse for the last of them.
fn in_two_precisions() -> Result<Model> {
    let mut cells =
        Dense.rows().select(&Vec::from_iter((0..ROWS).cycle().take(100 * ROWS)))?.to_dense()?;
    cells.row_mut(100 * ROWS - 1).fill(100.0);
    let sample = Sample::new(cells.mapv(|cell| cell as f32), labels(2).repeat(100))?;
    let (plan, classes) =
        (Plan::new(recipe("svm kernel=poly degree=2 gamma=1 coef0=1")), Classes::new(&["a", "b"]));
    let model = plan.classify(Dense.inputs(), classes, &sample, &Context::new())?.model;
    assert!(serde_json::to_string(&model).unwrap().contains("single-up-to"));
    Ok(model)
}

fn of_each_certificate() -> Kinds {
    let (svm, forest) =
        ("svm gamma=1 fit_intercept=false", "forest n_estimators=3 max_samples=0.3");
    let conformal = || Certifier::Conformal(Conformal::new().alpha(0.2));
    let plan = |stages, certifier| Plan::new(recipe(stages)).certifier(certifier);
    let grid: Candidates<_> = ["lda", "tree"].map(recipe).into_iter().collect();
    let search = Plan::search(grid, CrossValidation::new());
    let behind_steps = format!("maxabs | {svm}");
    let classifiers = [
        ("hold-out", plan("lda", Certifier::HoldOut(HoldOut::new()))),
        ("grid-union", search.certifier(Certifier::GridUnion(HoldOut::new()))),
        ("pick-to-learn", plan("tree", Certifier::PickToLearn(PickToLearn::new()))),
        ("transfer", plan("lda", Certifier::Transfer(Transfer::new(), Dense.rows()))),
        ("conformal", plan("lda", conformal())),
        ("compression", plan(svm, Certifier::Compression(Compression::new()))),
        ("set-aside", plan(&behind_steps, Certifier::Compression(Compression::new()))),
        ("margin", plan(svm, Certifier::Margin(Margin::new()))),
        ("first-order", plan(forest, Certifier::Voting(Voting::first_order()))),
        ("tandem", plan(forest, Certifier::Voting(Voting::tandem()))),
        ("cantelli", plan(forest, Certifier::Voting(Voting::cantelli()))),
    ]
    .map(|(name, plan)| (format!("certified-{name}"), classify(plan, Dense, 2)));
    let intervals = ("certified-intervals".into(), regress(plan("ridge", conformal()), Dense));
    classifiers.into_iter().chain([intervals]).collect()
}

pub(crate) fn kinds() -> BTreeMap<String, Model> {
    let all = [of_each_learner(), of_each_shape(), of_each_certificate()].into_iter().flatten();
    let fitted = |(name, model): (String, Result<Model>)| {
        let model = model.unwrap_or_else(|error| panic!("{name}: {error}"));
        (name, model)
    };
    all.map(fitted).collect()
}

/// A tree's tests depend on its rows, so the rows must be such that each kind of test occurs.
#[test]
fn the_trees_have_every_kind_of_test() {
    let shapes = BTreeMap::from_iter(of_each_shape());
    let model = |name: &str| shapes[name].as_ref().unwrap().as_classifier().unwrap().0.model();
    let tests = |name: &str| match model(name) {
        AnyClassifier::Tree(tree) | AnyClassifier::ObliqueTree(tree) => {
            tree.structure().nodes().filter_map(|node| node.test())
        }
        _ => panic!("{name} is no tree"),
    };
    assert!(tests("classify-tree-gaps").any(|it| it.missing_left() == Some(true)));
    assert!(tests("classify-tree-levels").any(|it| it.levels().is_some()));
    assert!(tests("classify-tree-hyperplanes").any(|it| it.weights().is_some()));
    let tested = model("classify-gradient-boosting-levels").fitted().tested_columns().unwrap();
    assert!(tested.columns().iter().filter_map(Column::levels).any(|it| !it.is_empty()));
}

#[test]
fn methods_without_labels_tell_how_many_rows_they_keep() {
    let all = [of_each_learner(), of_each_shape()].into_iter().flatten();
    let keepers = "spectral hdbscan agglomerative mds isomap lle eigenmap tsne umap kernel-pca \
                   harmonic lgc rmgt";
    for (name, model) in
        all.filter(|(name, _)| ["cluster", "embed", "prop"].iter().any(|it| name.starts_with(it)))
    {
        let model = model.unwrap();
        let keeps =
            keepers.split(' ').any(|it| it == model.name()) && !name.ends_with("precomputed");
        let expected = match model.name() {
            // Only its core rows.
            "dbscan" => 1..ROWS,
            // Only the one landmark that was asked for.
            "nystroem" => 1..2,
            _ if keeps => ROWS..ROWS + 1,
            _ => 0..1,
        };
        assert!(expected.contains(&model.summary().kept_rows), "{name}");
    }
}
