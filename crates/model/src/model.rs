//! A fitted pipeline with the names that make it usable on its own.

use std::collections::BTreeSet;
use std::sync::Arc;

use learnable_core::prelude::*;
use learnable_data::{Cell, Series};
#[cfg(feature = "graphical")]
use learnable_graphical::{Categorical, Hmm};
#[cfg(feature = "graphical")]
use learnable_mixture::EmHistory;
use learnable_selection::PipelineModel;
use serde::{Deserialize, Serialize};

use crate::prediction::Lowered;
use crate::proof::Proof;
use crate::{
    AnyClassifier, AnyClustering, AnyDetection, AnyEmbedding, AnyPropagation, AnyRegressor,
    AnyTransform, Background, Chain, Inputs, Memory, Savable, Summary,
};

/// Far above real data, and low enough that no size computed from it overflows.
const MOST_FEATURES: usize = 1 << 28;

/// A model `M` behind its fitted preprocessing steps.
pub type Prepared<M> = PipelineModel<Chain<AnyTransform>, M>;

/// What a model file holds: the preprocessing, the model, the names of its columns and classes,
/// and perhaps a certificate, which only a [`Plan`](crate::Plan) can give it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Parts")]
pub struct Model(Parts);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Parts {
    inputs: Arc<Inputs>,
    task: Task,
    #[serde(default)]
    proof: Option<Proof>,
    /// The label of the class to find.
    #[serde(default)]
    positive: Option<usize>,
    #[serde(default)]
    given_classes: Vec<String>,
    #[serde(default)]
    background: Background,
    #[serde(default)]
    memory: Memory,
    #[serde(skip)]
    lowered: Arc<Lowered>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Task {
    Classify {
        classes: Classes,
        pipeline: Prepared<AnyClassifier>,
    },
    Regress {
        pipeline: Prepared<AnyRegressor>,
    },
    Cluster {
        pipeline: Prepared<AnyClustering>,
    },
    Embed {
        pipeline: Prepared<AnyEmbedding>,
    },
    Propagate {
        classes: Classes,
        pipeline: Prepared<AnyPropagation>,
    },
    #[cfg(feature = "graphical")]
    Sequence {
        symbols: Vec<String>,
        hmm: Hmm<Categorical>,
        climb: EmHistory,
    },
    Detect {
        pipeline: Prepared<AnyDetection>,
    },
}

impl Task {
    fn behind(self, inputs: &Arc<Inputs>) -> Self {
        fn behind<M>(pipeline: Prepared<M>, inputs: &Arc<Inputs>) -> Prepared<M> {
            let (steps, model) = pipeline.into_parts();
            Prepared::new(steps.behind(inputs), model)
        }
        match self {
            Self::Classify { classes, pipeline } => {
                Self::Classify { classes, pipeline: behind(pipeline, inputs) }
            }
            Self::Propagate { classes, pipeline } => {
                Self::Propagate { classes, pipeline: behind(pipeline, inputs) }
            }
            Self::Regress { pipeline } => Self::Regress { pipeline: behind(pipeline, inputs) },
            Self::Cluster { pipeline } => Self::Cluster { pipeline: behind(pipeline, inputs) },
            Self::Detect { pipeline } => Self::Detect { pipeline: behind(pipeline, inputs) },
            Self::Embed { pipeline } => Self::Embed { pipeline: behind(pipeline, inputs) },
            #[cfg(feature = "graphical")]
            Self::Sequence { .. } => self,
        }
    }
}

impl TryFrom<Parts> for Model {
    type Error = Error;

    /// Each part checks itself. This checks that they belong together.
    fn try_from(parts: Parts) -> Result<Self> {
        let parts = Parts { task: parts.task.behind(&parts.inputs), ..parts };
        let width = parts.inputs.n_features();
        if width > MOST_FEATURES {
            return Err(Error::data(format!("a model takes at most {MOST_FEATURES} features")));
        }
        if let Inputs::Sparse { used: Some(used), .. } = &*parts.inputs
            && !used.is_sorted_by(|a, b| a < b)
        {
            return Err(Error::data("the indices that it uses do not ascend"));
        }
        let classes =
            if let Task::Classify { classes, .. } = &parts.task { Some(classes) } else { None };
        if parts.proof.as_ref().is_some_and(|proof| !proof.suits(classes)) {
            return Err(Error::data("its certificate is for another kind of model"));
        }
        // Passing no rows through compares the widths of all stages.
        let no_rows = parts.inputs.features(Array2::zeros((0, width)))?;
        match &parts.task {
            Task::Classify { classes, pipeline } => check_labels(pipeline, classes, &no_rows)?,
            Task::Propagate { classes, pipeline } => check_labels(pipeline, classes, &no_rows)?,
            Task::Regress { pipeline } => drop(pipeline.predict(&no_rows)?),
            Task::Cluster { pipeline } => drop(pipeline.predict(&no_rows)?),
            Task::Embed { pipeline } => drop(pipeline.transform(&no_rows)?),
            Task::Detect { pipeline } => drop(pipeline.transform(&no_rows)?),
            #[cfg(feature = "graphical")]
            Task::Sequence { symbols, hmm, .. } => {
                if BTreeSet::from_iter(symbols).len() < symbols.len() {
                    return Err(Error::data("two symbols have the same name"));
                }
                let (names, count) = (symbols.len(), hmm.emissions().chances().ncols());
                if names != count {
                    return Err(Error::data(format!(
                        "there are {names} names for {count} symbols"
                    )));
                }
            }
        }
        Ok(Self(parts))
    }
}

fn check_labels(classifier: &dyn Classifier, classes: &Classes, no_rows: &Features) -> Result<()> {
    let (names, count) = (classes.len(), classifier.n_classes());
    if names != count {
        return Err(Error::data(format!("there are {names} names for {count} classes")));
    }
    classifier.predict(no_rows).map(drop)
}

/// `inputs` with only the levels that a model of trees has tested, unless a step needs the others.
fn abridged(
    inputs: Inputs,
    steps: &Chain<AnyTransform>,
    model: &dyn Fitted,
    proof: Option<&Proof>,
) -> Result<Inputs> {
    let Inputs::Table(mut layout) = inputs else { return Ok(inputs) };
    if let Some(AnyTransform::ColumnEncoder(encoding)) = steps.steps().first() {
        let mut idle = encoding.left_out().to_vec();
        idle.retain(|name| proof.is_none_or(|proof| proof.spread.columns().all(|it| it != name)));
        layout = layout.without_idle(&idle);
    }
    let reads_levels = |step: &AnyTransform| matches!(step, AnyTransform::OneHotEncoder(_));
    match model.tested_columns().filter(|_| !steps.steps().iter().any(reads_levels)) {
        Some(tested) => layout.abridged_to(tested).map(Inputs::Table),
        None => Ok(Inputs::Table(layout)),
    }
}

impl Model {
    fn new(inputs: Inputs, task: Task) -> Result<Self> {
        Parts {
            inputs: Arc::new(inputs),
            task,
            proof: None,
            positive: None,
            given_classes: Vec::new(),
            background: Background::default(),
            memory: Memory::default(),
            lowered: Arc::default(),
        }
        .try_into()
    }

    /// A classifier whose labels number `classes`, with its certificate if it has one. `inputs`
    /// lists the features in the order of training, as [`Inputs::of`] does.
    ///
    /// ```
    /// use learnable_certify::HoldOut;
    /// use learnable_core::prelude::*;
    /// use learnable_model::{Inputs, Model};
    ///
    /// let iris = learnable_data::bundled::iris();
    /// let (sample, classes) = (iris.sample(), iris.classes().clone());
    /// let certified = HoldOut::new().certify(&learnable_kernel::Svm::new(), &sample)?;
    /// let model = Model::classifier(Inputs::of(sample.features()), certified, classes)?;
    /// assert!(Model::from_bytes(&model.to_bytes()?)?.certificate().is_some());
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// If `fitted` takes another number of features, or has another number of classes.
    pub fn classifier(
        inputs: Inputs,
        fitted: impl Savable<Any = AnyClassifier>,
        classes: Classes,
    ) -> Result<Self> {
        let (pipeline, proof) = fitted.into_saved();
        let inputs = abridged(inputs, pipeline.step(), pipeline.model().fitted(), proof.as_ref())?;
        let proof = proof.map(|proof| proof.naming(&classes));
        Ok(Self::new(inputs, Task::Classify { classes, pipeline })?.proven(proof))
    }

    /// A regressor, with its certificate if it has one.
    ///
    /// # Errors
    /// If `fitted` takes another number of features.
    pub fn regressor(inputs: Inputs, fitted: impl Savable<Any = AnyRegressor>) -> Result<Self> {
        let (pipeline, proof) = fitted.into_saved();
        let inputs = abridged(inputs, pipeline.step(), pipeline.model().fitted(), proof.as_ref())?;
        Ok(Self::new(inputs, Task::Regress { pipeline })?.proven(proof))
    }

    /// A model that groups rows.
    ///
    /// # Errors
    /// If `pipeline` takes another number of features.
    pub fn clustering(inputs: Inputs, pipeline: Prepared<AnyClustering>) -> Result<Self> {
        Self::new(inputs, Task::Cluster { pipeline })
    }

    /// A model that maps rows to a few dimensions.
    ///
    /// # Errors
    /// If `pipeline` takes another number of features.
    pub fn embedding(inputs: Inputs, pipeline: Prepared<AnyEmbedding>) -> Result<Self> {
        Self::new(inputs, Task::Embed { pipeline })
    }

    /// A model that scores how odd rows are.
    ///
    /// # Errors
    /// If `pipeline` takes another number of features.
    pub fn detection(inputs: Inputs, pipeline: Prepared<AnyDetection>) -> Result<Self> {
        let inputs = abridged(inputs, pipeline.step(), pipeline.model().fitted(), None)?;
        Self::new(inputs, Task::Detect { pipeline })
    }

    /// A classifier that was fitted on partly labelled rows, and whose labels number `classes`.
    ///
    /// # Errors
    /// As [`Model::classifier`].
    pub fn propagation(
        inputs: Inputs,
        pipeline: Prepared<AnyPropagation>,
        classes: Classes,
    ) -> Result<Self> {
        Self::new(inputs, Task::Propagate { classes, pipeline })
    }

    /// A hidden Markov model whose emissions number `symbols`, and how it was learned.
    ///
    /// # Errors
    /// If it has another number of symbols, or two have the same name.
    #[cfg(feature = "graphical")]
    pub fn hmm(symbols: Vec<String>, hmm: Hmm<Categorical>, climb: EmHistory) -> Result<Self> {
        let task = Task::Sequence { symbols, hmm, climb };
        Self::new(Inputs::array(1), task)
    }

    fn proven(self, proof: Option<Proof>) -> Self {
        Self(Parts { proof, lowered: Arc::default(), ..self.0 })
    }

    /// The same model, which remembers `class` as the one to find, if it has that class.
    #[must_use]
    pub fn with_positive(self, class: &str) -> Self {
        let positive = self.as_labeller().and_then(|(_, classes)| classes.label(class));
        Self(Parts { positive, ..self.0 })
    }

    /// The label of the class to find, if the model remembers one. It changes no prediction.
    pub fn positive(&self) -> Option<usize> {
        let (_, classes) = self.as_labeller()?;
        self.0.positive.filter(|&label| label < classes.len())
    }

    /// The same model, which remembers which of `texts` each class was given as. A class's name has lost
    /// the blanks around it, and may read as a number. This changes no prediction.
    #[must_use]
    pub fn with_given_classes(self, texts: &[String]) -> Self {
        let Some((_, classes)) = self.as_labeller() else { return self };
        let mut given_classes = classes.names().to_vec();
        let tidied = Series::categories("class", texts);
        let names = Vec::from_iter(tidied.cells().map(|cell| match cell {
            Cell::Text(name) => name,
            _ => "".into(),
        }));
        for (label, text) in classes.labels(&names).into_iter().zip(texts).rev() {
            label.into_iter().for_each(|label| given_classes[label].clone_from(text));
        }
        Self(Parts { given_classes, ..self.0 })
    }

    /// The text of each class, if it was [given](Self::with_given_classes).
    pub fn given_classes(&self) -> Option<&[String]> {
        let (_, classes) = self.as_labeller()?;
        Some(&self.0.given_classes[..]).filter(|given| given.len() == classes.len())
    }

    pub(crate) fn lowered(&self) -> &Lowered {
        &self.0.lowered
    }

    pub(crate) fn proof(&self) -> Option<&Proof> {
        self.0.proof.as_ref()
    }

    /// What it remembers of its training rows, for explanations. Only a [`Plan`](crate::Plan) gives
    /// it any.
    pub fn background(&self) -> &Background {
        &self.0.background
    }

    #[doc(hidden)]
    #[must_use]
    pub fn against(self, background: Background) -> Self {
        Self(Parts { background, ..self.0 })
    }

    /// What it remembers of the rows that it was made from.
    pub fn memory(&self) -> &Memory {
        &self.0.memory
    }

    /// The same model with this `memory`.
    #[must_use]
    pub fn with_memory(self, memory: Memory) -> Self {
        Self(Parts { memory, ..self.0 })
    }

    /// Where the features come from.
    pub fn inputs(&self) -> &Inputs {
        &self.0.inputs
    }

    /// The fitted steps that come before the model, first to last.
    pub fn steps(&self) -> &[AnyTransform] {
        match &self.0.task {
            Task::Classify { pipeline, .. } => pipeline.step().steps(),
            Task::Regress { pipeline } => pipeline.step().steps(),
            Task::Cluster { pipeline } => pipeline.step().steps(),
            Task::Embed { pipeline } => pipeline.step().steps(),
            Task::Detect { pipeline } => pipeline.step().steps(),
            Task::Propagate { pipeline, .. } => pipeline.step().steps(),
            #[cfg(feature = "graphical")]
            Task::Sequence { .. } => &[],
        }
    }

    /// The pipeline and the names of its classes, if the model classifies.
    pub fn as_classifier(&self) -> Option<(&Prepared<AnyClassifier>, &Classes)> {
        match &self.0.task {
            Task::Classify { classes, pipeline } => Some((pipeline, classes)),
            _ => None,
        }
    }

    /// The pipeline and the names of its classes, if the model was fitted on partly labelled rows.
    pub fn as_propagation(&self) -> Option<(&Prepared<AnyPropagation>, &Classes)> {
        match &self.0.task {
            Task::Propagate { classes, pipeline } => Some((pipeline, classes)),
            _ => None,
        }
    }

    /// Either [`as_classifier`](Self::as_classifier) or [`as_propagation`](Self::as_propagation):
    /// whatever gives rows named classes.
    pub fn as_labeller(&self) -> Option<(&dyn Probabilities, &Classes)> {
        match &self.0.task {
            Task::Classify { classes, pipeline } => Some((pipeline, classes)),
            Task::Propagate { classes, pipeline } => Some((pipeline, classes)),
            _ => None,
        }
    }

    /// The pipeline, if the model predicts numbers.
    pub fn as_regressor(&self) -> Option<&Prepared<AnyRegressor>> {
        match &self.0.task {
            Task::Regress { pipeline } => Some(pipeline),
            _ => None,
        }
    }

    /// The pipeline, if the model groups rows.
    pub fn as_clustering(&self) -> Option<&Prepared<AnyClustering>> {
        if let Task::Cluster { pipeline } = &self.0.task { Some(pipeline) } else { None }
    }

    /// The pipeline, if the model maps rows to a few dimensions.
    pub fn as_embedding(&self) -> Option<&Prepared<AnyEmbedding>> {
        if let Task::Embed { pipeline } = &self.0.task { Some(pipeline) } else { None }
    }

    /// The pipeline, if the model scores how odd rows are.
    pub fn as_detection(&self) -> Option<&Prepared<AnyDetection>> {
        if let Task::Detect { pipeline } = &self.0.task { Some(pipeline) } else { None }
    }

    /// The hidden Markov model and the names of its symbols, if the model is one.
    #[cfg(feature = "graphical")]
    pub fn as_hmm(&self) -> Option<(&Hmm<Categorical>, &[String])> {
        if let Task::Sequence { symbols, hmm, .. } = &self.0.task {
            Some((hmm, symbols))
        } else {
            None
        }
    }

    /// The name of the learner.
    pub fn name(&self) -> &'static str {
        match &self.0.task {
            Task::Classify { pipeline, .. } => match pipeline.model() {
                #[cfg(feature = "ensemble")]
                AnyClassifier::ForestVote(_) => "forest",
                model => model.name(),
            },
            Task::Regress { pipeline } => pipeline.model().name(),
            Task::Cluster { pipeline } => pipeline.model().name(),
            Task::Embed { pipeline } => pipeline.model().name(),
            Task::Detect { pipeline } => pipeline.model().name(),
            Task::Propagate { pipeline, .. } => pipeline.model().name(),
            #[cfg(feature = "graphical")]
            Task::Sequence { .. } => "hmm",
        }
    }

    /// The model behind the steps, unless it is a hidden Markov model.
    pub fn fitted(&self) -> Option<&dyn Fitted> {
        Some(match &self.0.task {
            Task::Classify { pipeline, .. } => pipeline.model().fitted(),
            Task::Regress { pipeline } => pipeline.model().fitted(),
            Task::Cluster { pipeline } => pipeline.model().fitted(),
            Task::Embed { pipeline } => pipeline.model().fitted(),
            Task::Detect { pipeline } => pipeline.model().fitted(),
            Task::Propagate { pipeline, .. } => pipeline.model().fitted(),
            #[cfg(feature = "graphical")]
            Task::Sequence { .. } => return None,
        })
    }

    /// How the fit ended, and the figures that describe the model.
    pub fn summary(&self) -> Summary {
        #[cfg(feature = "graphical")]
        if let Task::Sequence { hmm, climb, .. } = &self.0.task {
            return climb.summary("log_likelihood").count("states", hmm.start().len());
        }
        self.fitted().map_or_else(Summary::direct, Fitted::summary)
    }
}
