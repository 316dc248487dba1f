//! Which certificate is asked for.

#[cfg(feature = "ensemble")]
use learnable_certify::Voting;
#[cfg(any(feature = "kernel", feature = "linear"))]
use learnable_certify::{Compression, Margin};
use learnable_certify::{Conformal, HoldOut, Method, PickToLearn, Transfer};
use learnable_core::prelude::*;
use learnable_model::{Certifier, Refusal};

use crate::Task;

/// What [`Workflow::certify`](crate::Workflow::certify) takes: a method such as [`HoldOut`] or
/// [`Conformal`], or [`CertifyOptions`].
#[derive(Clone, Debug)]
pub struct Certification(Asked);

#[derive(Clone, Debug)]
enum Asked {
    Settled(Settled),
    Options(CertifyOptions),
}

/// A method with its settings.
#[derive(Clone, Debug)]
pub(crate) enum Settled {
    Ready(Certifier),
    /// It has yet to be given its unlabelled rows.
    Transfer(Transfer),
}

/// A certificate as a front end's options ask for it. What is `None` takes its default.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CertifyOptions {
    /// By default hold-out for classes, and conformal intervals for numbers.
    pub method: Option<Method>,
    /// The chance that the certificate is false.
    pub delta: Option<f64>,
    /// The share of the rows that certify.
    pub share: Option<f64>,
    /// How often conformal sets or intervals may miss, on average.
    pub miss_rate: Option<f64>,
    /// Whether they keep that rate only over all rows, as [`Conformal::overall`] says.
    pub overall: bool,
}

macro_rules! from_methods {
    ($($method:ident),*) => {$(
        impl From<$method> for Certification {
            fn from(method: $method) -> Self {
                Self(Asked::Settled(Settled::Ready(Certifier::$method(method))))
            }
        }
    )*};
}

from_methods!(HoldOut, PickToLearn, Conformal);
#[cfg(any(feature = "kernel", feature = "linear"))]
from_methods!(Compression, Margin);
#[cfg(feature = "ensemble")]
from_methods!(Voting);

impl From<Transfer> for Certification {
    fn from(method: Transfer) -> Self {
        Self(Asked::Settled(Settled::Transfer(method)))
    }
}

impl From<CertifyOptions> for Certification {
    fn from(options: CertifyOptions) -> Self {
        Self(Asked::Options(options))
    }
}

impl From<Method> for Certification {
    fn from(method: Method) -> Self {
        CertifyOptions { method: Some(method), ..CertifyOptions::default() }.into()
    }
}

impl Certification {
    /// The method for `task`. Before the task is known, it is one that divides the rows as that
    /// method will, since the task is chosen from the rows that are trained on.
    pub(crate) fn settle(&self, task: Option<Task>) -> Result<Settled> {
        match &self.0 {
            Asked::Settled(settled) => Ok(settled.clone()),
            Asked::Options(options) => options.settle(options.method.unwrap_or(match task {
                Some(Task::Classify) => Method::HoldOut,
                Some(Task::Regress) | None => Method::Conformal,
            })),
        }
    }
}

impl CertifyOptions {
    fn settle(&self, method: Method) -> Result<Settled> {
        let given = [("miss_rate", self.miss_rate.is_some()), ("overall", self.overall)];
        if let Some((option, _)) = given.into_iter().find(|it| it.1 && method != Method::Conformal)
        {
            return Err(Refusal::ForAnotherMethod { option, method: "conformal" }.into());
        }
        macro_rules! with_delta {
            ($method:expr) => {
                self.delta.into_iter().fold($method, |method, delta| method.delta(delta))
            };
        }
        macro_rules! sharing {
            ($method:ident) => {
                self.share.into_iter().fold(with_delta!($method::new()), $method::share)
            };
        }
        #[cfg(any(feature = "ensemble", feature = "kernel", feature = "linear"))]
        macro_rules! on_all_rows {
            ($method:expr) => {
                self.share.map_or(Ok(with_delta!($method)), |_| Err(Refusal::NeedlessShare))?
            };
        }
        Ok(Settled::Ready(match method {
            Method::HoldOut => Certifier::HoldOut(sharing!(HoldOut)),
            Method::GridUnion => Certifier::GridUnion(sharing!(HoldOut)),
            Method::PickToLearn => Certifier::PickToLearn(sharing!(PickToLearn)),
            Method::Transfer => return Ok(Settled::Transfer(sharing!(Transfer))),
            Method::Conformal => Certifier::Conformal(
                self.miss_rate
                    .into_iter()
                    .fold(sharing!(Conformal), Conformal::alpha)
                    .overall(self.overall),
            ),
            #[cfg(any(feature = "kernel", feature = "linear"))]
            Method::Compression => Certifier::Compression(on_all_rows!(Compression::new())),
            #[cfg(any(feature = "kernel", feature = "linear"))]
            Method::Margin => Certifier::Margin(on_all_rows!(Margin::new())),
            #[cfg(feature = "ensemble")]
            Method::FirstOrder => Certifier::Voting(on_all_rows!(Voting::first_order())),
            #[cfg(feature = "ensemble")]
            Method::Tandem => Certifier::Voting(on_all_rows!(Voting::tandem())),
            #[cfg(feature = "ensemble")]
            Method::Cantelli => Certifier::Voting(on_all_rows!(Voting::cantelli())),
            _ => {
                let name = method.name();
                return Err(Error::unsupported(format!("this program was built without `{name}`")));
            }
        }))
    }
}

impl Settled {
    /// As [`Certifier::trained_on`].
    pub(crate) fn trained_on(&self, rows: &Sample<()>, context: &Context) -> Result<Vec<usize>> {
        match self {
            Self::Ready(certifier) => certifier.trained_on(rows, context),
            Self::Transfer(method) => Ok(method.split(rows, context)?.train().to_vec()),
        }
    }

    /// As [`Certifier::deciding`].
    pub(crate) fn deciding(&self, rows: &Sample<()>, context: &Context) -> Result<Vec<usize>> {
        match self {
            Self::Ready(certifier) => certifier.deciding(rows, context),
            Self::Transfer(_) => self.trained_on(rows, context),
        }
    }

    pub(crate) fn holds_rows_out(&self) -> bool {
        matches!(self, Self::Ready(certifier) if certifier.holds_rows_out())
    }

    pub(crate) fn scores_every_row(&self) -> bool {
        matches!(self, Self::Ready(certifier) if certifier.scores_every_row())
    }
}
