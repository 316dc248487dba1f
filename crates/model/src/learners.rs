//! The list of built-in learners.
//!
//! To add one, give it an entry here and implement [`Fitted`] for its models. Names are stored in
//! model files, so they never change. `tables: true` after `scale` marks a learner that needs no
//! imputation or encoding.

use learnable_core::prelude::*;
use learnable_ensemble::{
    AdaBoosted, Bagged, Forest, ForestClassifier, ForestRegressor, GradientBoostedClassifier,
    GradientBoostedRegressor, GradientBoosting,
};
use learnable_graphical::{NaiveBayes, NaiveBayesModel};
use learnable_kernel::{KernelPerceptron, KernelPerceptronModel, Svm, SvmModel, Svr, SvrModel};
use learnable_linear::{
    Halfspace, HalfspaceModel, Intervals, IntervalsModel, Lda, LdaModel, LeastSquares,
    LeastSquaresModel, LinearSvm, LinearSvmModel, Logistic, LogisticModel, Perceptron,
    PerceptronModel, Rectangle, RectangleModel, Ridge, RidgeModel, Rlm, RlmClassifier,
    RlmRegressor,
};
use learnable_neighbors::{Knn, KnnClassifier, KnnRegressor};
use learnable_neural::{ConvNet, Mlp, NetworkClassifier, NetworkRegressor, Rnn};
use learnable_selection::{MinMaxScaler, StandardScaler};
use learnable_tree::{ObliqueTree, Tree, TreeClassifier, TreeRegressor};

use crate::AnyStep;
use crate::define::{by_name, learners};
use crate::fitted::{Fitted, Summary};
use crate::trees::{BaggedTrees, BoostedTrees};

learners! {
    /// Support vector classifier with a kernel
    "svm" => Svm, scale: true, classify: SvmModel;
    /// Support vector regression with a kernel
    "svr" => Svr, scale: true, regress: SvrModel;
    /// Perceptron with a kernel
    "kernel-perceptron" => KernelPerceptron, scale: true, classify: KernelPerceptronModel;
    /// Linear support vector classifier, for many rows or features
    "linear-svm" => LinearSvm, scale: true, classify: LinearSvmModel;
    /// Multinomial logistic regression
    "logistic" => Logistic, scale: true, classify: LogisticModel;
    /// Plain, voted or averaged perceptron
    "perceptron" => Perceptron, scale: true, classify: PerceptronModel;
    /// Linear discriminant analysis
    "lda" => Lda, scale: false, classify: LdaModel;
    /// Gaussian, multinomial or Bernoulli naive Bayes
    "naive-bayes" => NaiveBayes, scale: true, classify: NaiveBayesModel;
    /// Exact k nearest neighbours
    "knn" => Knn, scale: true, classify: KnnClassifier, regress: KnnRegressor;
    /// Decision tree
    "tree" => Tree, scale: false, tables: true, classify: TreeClassifier, regress: TreeRegressor;
    /// Decision tree that splits on hyperplanes
    "oblique-tree" => ObliqueTree, scale: true, classify: TreeClassifier;
    /// Random forest
    "forest" => Forest, scale: false, tables: true,
        classify: ForestClassifier, regress: ForestRegressor;
    /// A vote or mean of trees, each grown on a bootstrap sample
    "bagging" => BaggedTrees, scale: false, tables: true,
        classify: Bagged<TreeClassifier>, regress: Bagged<TreeRegressor>;
    /// AdaBoost (SAMME) over stumps or small trees
    "adaboost" => BoostedTrees, scale: false, tables: true, classify: AdaBoosted<TreeClassifier>;
    /// Histogram gradient boosting
    "gradient-boosting" => GradientBoosting, scale: false, tables: true,
        classify: GradientBoostedClassifier, regress: GradientBoostedRegressor;
    /// Feed-forward neural network
    "mlp" => Mlp, scale: true, classify: NetworkClassifier, regress: NetworkRegressor;
    /// Convolutional network, for rows that are images
    "convnet" => ConvNet, scale: true, classify: NetworkClassifier, regress: NetworkRegressor;
    /// Recurrent network or LSTM, for rows that are sequences
    "rnn" => Rnn, scale: true, classify: NetworkClassifier, regress: NetworkRegressor;
    /// Least squares with a penalty on the weights
    "ridge" => Ridge, scale: true, regress: RidgeModel;
    /// Ordinary least squares
    "least-squares" => LeastSquares, scale: false, regress: LeastSquaresModel;
    /// Regularised loss minimisation, with the penalty that its theorem asks for
    "rlm" => Rlm, scale: true, classify: RlmClassifier, regress: RlmRegressor;
    /// A hyperplane that separates two classes without error, by linear programming
    "halfspace" => Halfspace, scale: false, classify: HalfspaceModel;
    /// The union of intervals of one feature that errs least
    "intervals" => Intervals, scale: false, classify: IntervalsModel;
    /// The tightest box around the second of two classes
    "rectangle" => Rectangle, scale: false, classify: RectangleModel;
}

impl AnyLearner {
    /// Whether the result depends on the features' units, so that columns in different units are
    /// best standardised first.
    pub fn needs_scaling(&self) -> bool {
        self.depends_on_units() && !crate::settings::take_raw_features(&self.settings())
    }

    /// The same learner for rows that come from a table, even if encoding has taken their schema.
    /// Settings that are still at their defaults then do not depend on the table's units.
    #[must_use]
    pub fn for_tables(self) -> Self {
        match self {
            Self::Svr(it) => it.for_tables().into(),
            Self::Rlm(it) => it.for_tables().into(),
            Self::LeastSquares(it) => it.for_tables().into(),
            other => other,
        }
    }

    /// The step that frees the result from the features' units, if it depends on them.
    pub fn scaler(&self) -> Option<AnyStep> {
        self.needs_scaling().then(|| match self {
            // Standardising would magnify the pixels that are seldom lit.
            Self::ConvNet(_) => MinMaxScaler::new().into(),
            _ => StandardScaler::new().into(),
        })
    }

    fn wrong_task(&self, task: &str, does_it: fn(&Self) -> bool) -> Error {
        let others: Vec<_> = Self::all().filter(does_it).map(|other| other.name()).collect();
        let name = self.name();
        Error::unsupported(format!("{name} does not {task}; these do: {}", others.join(", ")))
    }
}
