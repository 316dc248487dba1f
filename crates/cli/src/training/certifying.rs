//! The options that ask for a certificate.

use clap::{Args, ValueEnum};
use learnable_workflow::{self as workflow, CertifyOptions, Requirement};

use crate::input::Source;

#[derive(Args)]
#[command(next_help_heading = "Certificate")]
pub(super) struct Certifying {
    /// Proves a bound on the error of the model that is saved and scored
    /// [default: hold-out, or conformal in regression]
    #[arg(long, value_name = "METHOD")]
    certify: Option<Option<Method>>,
    /// The chance that the certificate is false
    #[arg(long, value_name = "D", default_value_t = 0.05, requires = "certify")]
    delta: f64,
    /// The share of the rows that certify [default: by the number of rows]
    #[arg(long, value_name = "SHARE", requires = "certify")]
    share: Option<f64>,
    /// How often conformal sets or intervals may miss, on average [default: 0.1]
    #[arg(long, value_name = "RATE", requires = "certify")]
    miss_rate: Option<f64>,
    /// Keeps that rate only over all rows: smaller sets, and intervals of one width
    #[arg(long, requires = "certify")]
    overall: bool,
    /// Predicts by the threshold that guarantees recall=0.9, precision=0.8 or false-alarms=0.01, or
    /// abstains to guarantee error=0.02
    #[arg(long, value_name = "RATE=LEVEL", requires = "certify")]
    pub(super) require: Option<Requirement>,
    /// Further rows for `transfer`, which need no targets
    #[arg(long, value_name = "DATA", requires = "certify")]
    pub(super) unlabelled: Option<Source>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Method {
    /// Counts the mistakes on rows that are held out
    HoldOut,
    /// For `tune`: the held-out rows also choose the winner
    GridUnion,
    /// Adds the rows that the model gets wrong, until none is left
    PickToLearn,
    /// Fits on all rows; needs --unlabelled
    Transfer,
    /// Bounds how often label sets or intervals miss
    Conformal,
    /// Counts the rows that an SVM or a perceptron depends on
    Compression,
    /// PAC-Bayes, for an SVM or a perceptron of two classes
    Margin,
    /// PAC-Bayes for a forest, from each tree's out-of-bag error
    FirstOrder,
    /// The same from the errors that two trees share
    Tandem,
    /// The same from both
    Cantelli,
}

impl Certifying {
    /// Whether held-out rows take the place of cross-validation.
    pub(super) fn chooses_winner(&self) -> bool {
        self.certify == Some(Some(Method::GridUnion))
    }

    pub(super) fn is_asked(&self) -> bool {
        self.certify.is_some()
    }

    pub(super) fn bounds_segments(&self) -> bool {
        matches!(
            self.certify,
            Some(None | Some(Method::HoldOut | Method::GridUnion | Method::Conformal))
        )
    }

    pub(super) fn options(&self) -> Option<CertifyOptions> {
        let mut options = CertifyOptions::default();
        options.method = self.certify?.map(Into::into);
        (options.delta, options.share, options.miss_rate) =
            (Some(self.delta), self.share, self.miss_rate);
        options.overall = self.overall;
        Some(options)
    }
}

impl From<Method> for workflow::Method {
    fn from(method: Method) -> Self {
        match method {
            Method::HoldOut => Self::HoldOut,
            Method::GridUnion => Self::GridUnion,
            Method::PickToLearn => Self::PickToLearn,
            Method::Transfer => Self::Transfer,
            Method::Conformal => Self::Conformal,
            Method::Compression => Self::Compression,
            Method::Margin => Self::Margin,
            Method::FirstOrder => Self::FirstOrder,
            Method::Tandem => Self::Tandem,
            Method::Cantelli => Self::Cantelli,
        }
    }
}
