//! Turns the lists of learners and steps into enums that forward every call.

/// An enum over settings types, which users choose and change by name.
macro_rules! by_name {
    (
        $(#[$attribute:meta])*
        $any:ident, $noun:literal { $($about:literal $name:literal $settings:ident;)* }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
        #[non_exhaustive]
        pub enum $any {
            $(#[doc = $about] #[serde(rename = $name)] $settings($settings),)*
        }

        $(impl From<$settings> for $any {
            fn from(settings: $settings) -> Self {
                Self::$settings(settings)
            }
        })*

        impl $any {
            /// One of each, with its default settings.
            pub fn all() -> impl Iterator<Item = Self> {
                [$(Self::$settings(Default::default()),)*].into_iter()
            }

            /// The one called `name`, with its default settings.
            ///
            /// # Errors
            /// If there is none. The message gives the nearest name and all others.
            pub fn named(name: &str) -> Result<Self> {
                let place = crate::spelling::find_name($noun, name, &[$($name),*])?;
                Ok(Self::all().nth(place).expect("each name has its settings"))
            }

            /// The name that chooses it.
            pub fn name(&self) -> &'static str {
                match self {
                    $(Self::$settings(_) => $name,)*
                }
            }

            /// What it is, in a line.
            pub fn about(&self) -> &'static str {
                match self {
                    $(Self::$settings(_) => $about.trim(),)*
                }
            }

            /// The name and value of every setting, as [`set`](Self::set) takes them.
            pub fn settings(&self) -> Vec<(String, String)> {
                match self {
                    $(Self::$settings(settings) => crate::settings::list(settings),)*
                }
            }

            /// Changes one setting. `value` is a number such as `1e-3` or `inf`, `true` or
            /// `false`, a word, `none`, or a list such as `1,5` or `[1, 5]`.
            ///
            /// # Errors
            /// If there is no such setting, or it takes another kind of value. Its range is
            /// checked in fitting.
            pub fn set(self, name: &str, value: &str) -> Result<Self> {
                match self {
                    $(Self::$settings(settings) => {
                        crate::settings::change(&settings, $name, name, value).map(Self::$settings)
                    })*
                }
            }
        }
    };
}

/// An enum over fitted models, each of which is a `dyn $ability`.
macro_rules! fitted_models {
    (
        $(#[$attribute:meta])*
        $any:ident: $ability:ident { $($about:literal $name:literal $variant:ident $model:ty;)* }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
        #[non_exhaustive]
        pub enum $any {
            $(#[doc = $about] #[serde(rename = $name)] $variant($model),)*
        }

        impl $any {
            /// The name of what was fitted.
            pub fn name(&self) -> &'static str {
                match self {
                    $(Self::$variant(_) => $name,)*
                }
            }

            fn inner(&self) -> &dyn $ability {
                match self {
                    $(Self::$variant(model) => model,)*
                }
            }
        }
    };
}

/// One task's half of [`learners`]: the enum of its models, and how `AnyLearner` fits them.
macro_rules! task {
    (
        $(#[$attribute:meta])*
        $any:ident: $ability:ident, $target:ty, $verb:literal, $does_it:ident {
            $($about:literal $name:literal $settings:ident $model:ty;)*
        }
        // Models that no learner gives, but a certificate does.
        $(, $other_about:literal $other_name:literal $other:ident $other_model:ty)*
    ) => {
        crate::define::fitted_models! {
            $(#[$attribute])*
            $any: $ability {
                $($about $name $settings $model;)*
                $($other_about $other_name $other $other_model;)*
            }
        }

        impl $any {
            /// How the fit ended, and the figures that describe the model.
            pub fn summary(&self) -> Summary {
                self.fitted().summary()
            }

            fn fitted(&self) -> &dyn Fitted {
                match self {
                    $(Self::$settings(model) => model,)*
                    $(Self::$other(model) => model,)*
                }
            }
        }

        impl AnyLearner {
            #[doc = concat!("Whether it can ", $verb, ".")]
            pub fn $does_it(&self) -> bool {
                matches!(self, $(Self::$settings(_))|*)
            }
        }

        impl Learner<$target> for AnyLearner {
            type Model = $any;

            fn fit_with(&self, sample: &Sample<$target>, context: &Context) -> Result<$any> {
                match self {
                    $(Self::$settings(it) => it.fit_with(sample, context).map($any::$settings),)*
                    _ => Err(self.wrong_task($verb, Self::$does_it)),
                }
            }

            fn uses_weights(&self) -> bool {
                match self {
                    $(Self::$settings(it) => Learner::<$target>::uses_weights(it),)*
                    _ => false,
                }
            }
        }
    };
}

macro_rules! learners {
    ($(
        #[doc = $about:literal]
        $name:literal => $settings:ident, scale: $scale:literal $(, tables: $tables:literal)?
        $(, classify: $classifier:ty)? $(, regress: $regressor:ty)?;
    )*) => {
        by_name! {
            /// The settings of any built-in supervised learner.
            ///
            /// It is a [`Learner`] of both labels and numbers, and refuses the task that the
            /// chosen learner does not do.
            AnyLearner, "model" { $($about $name $settings;)* }
        }

        impl AnyLearner {
            /// Whether it reads categorical columns and missing cells as they are.
            pub fn takes_tables(&self) -> bool {
                match self {
                    $(Self::$settings(_) => false $(|| $tables)?,)*
                }
            }

            fn depends_on_units(&self) -> bool {
                match self {
                    $(Self::$settings(_) => $scale,)*
                }
            }
        }

        crate::define::task! {
            /// An [`AnyLearner`] fitted to labels.
            AnyClassifier: Classifier, usize, "classify", classifies {
                $($($about $name $settings $classifier;)?)*
            },
            "A forest whose trees each cast one weighted vote" "forest-vote" ForestVote
                learnable_ensemble::Vote<TreeClassifier>
        }

        crate::define::task! {
            /// An [`AnyLearner`] fitted to numbers.
            AnyRegressor: Regressor, f64, "regress", regresses {
                $($($about $name $settings $regressor;)?)*
            }
        }

        impl Classifier for AnyClassifier {
            fn n_classes(&self) -> usize {
                self.inner().n_classes()
            }

            fn predict(&self, features: &Features) -> Result<Vec<usize>> {
                self.inner().predict(features)
            }
        }

        impl Scores for AnyClassifier {
            /// A model without scores or probabilities gives its prediction 1, and the rest 0.
            fn scores(&self, features: &Features) -> Result<Array2<f64>> {
                self.fitted().scores_of(self, features)
            }
        }

        impl Probabilities for AnyClassifier {
            /// # Errors
            /// Also [`Error::Unsupported`] if this kind of model has none.
            fn probabilities(&self, features: &Features) -> Result<Array2<f64>> {
                let none = || Error::unsupported(format!("{} gives no probabilities", self.name()));
                self.fitted().as_probabilities().ok_or_else(none)?.probabilities(features)
            }
        }

        impl Regressor for AnyRegressor {
            fn predict(&self, features: &Features) -> Result<Vec<f64>> {
                self.inner().predict(features)
            }
        }
    };
}

macro_rules! steps {
    ($(#[doc = $about:literal] $name:literal => $settings:ident, $model:ty;)*) => {
        by_name! {
            /// The settings of any built-in preprocessing step.
            AnyStep, "step" { $($about $name $settings;)* }
        }

        crate::define::fitted_models! {
            /// A fitted [`AnyStep`].
            AnyTransform: Transform { $($about $name $settings $model;)* }
        }

        impl Unsupervised for AnyStep {
            type Model = AnyTransform;

            fn fit_with(&self, sample: &Sample<()>, context: &Context) -> Result<AnyTransform> {
                match self {
                    $(Self::$settings(it) => {
                        it.fit_with(sample, context).map(AnyTransform::$settings)
                    })*
                }
            }

            fn uses_weights(&self) -> bool {
                match self {
                    $(Self::$settings(it) => it.uses_weights(),)*
                }
            }
        }

        impl Transform for AnyTransform {
            fn transform(&self, features: &Features) -> Result<Features> {
                self.inner().transform(features)
            }
        }
    };
}

/// The enums of one unsupervised task: of its settings, and of its models.
macro_rules! methods {
    (
        $(#[$attribute:meta])*
        $any:ident, $noun:literal => $fitted:ident: $ability:ident;
        $(#[doc = $about:literal] $name:literal => $settings:ident, $model:ty, scale: $scale:literal;)*
    ) => {
        by_name! {
            $(#[$attribute])*
            $any, $noun { $($about $name $settings;)* }
        }

        crate::define::fitted_models! {
            #[doc = concat!("A fitted [`", stringify!($any), "`].")]
            $fitted: $ability { $($about $name $settings $model;)* }
        }

        impl $any {
            /// Whether the result depends on the features' units, so that columns in different
            /// units are best standardised first.
            pub fn needs_scaling(&self) -> bool {
                let is_raw = crate::settings::take_raw_features(&self.settings());
                match self {
                    $(Self::$settings(_) => !is_raw & $scale,)*
                }
            }
        }

        impl Unsupervised for $any {
            type Model = $fitted;

            fn fit_with(&self, sample: &Sample<()>, context: &Context) -> Result<$fitted> {
                match self {
                    $(Self::$settings(it) => it.fit_with(sample, context).map($fitted::$settings),)*
                }
            }

            fn uses_weights(&self) -> bool {
                match self {
                    $(Self::$settings(it) => it.uses_weights(),)*
                }
            }
        }

        impl $fitted {
            /// How the fit ended, and the figures that describe the model.
            pub fn summary(&self) -> Summary {
                self.inner().summary()
            }
        }
    };
}

pub(crate) use {by_name, fitted_models, learners, methods, steps, task};
