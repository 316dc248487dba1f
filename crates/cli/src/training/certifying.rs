//! The options that ask for a certificate.

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use learnable_certify::{Compression, Conformal, HoldOut, Margin, PickToLearn, Transfer, Voting};
use learnable_core::Sample;
use learnable_model::{Certifier, Inputs};

use crate::input::{Format, Picks, Rows, Source};
use crate::task::Task;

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

    /// Whether every row is scored, with none set aside to choose the columns.
    pub(super) fn scores_every_row(&self) -> bool {
        matches!(self.certify, Some(Some(Method::FirstOrder | Method::Tandem | Method::Cantelli)))
    }

    /// The rows that the model is sure to be trained on, and that so may decide how it is made.
    /// Every method that holds rows out divides them as hold-out does.
    pub(super) fn trained_on(&self, rows: &Sample<()>, seed: u64) -> Result<Vec<usize>> {
        use Method::{Conformal, GridUnion, Transfer};
        let share = match self.certify {
            Some(None | Some(Method::HoldOut | GridUnion | Transfer | Conformal)) => self.share,
            Some(Some(Method::PickToLearn)) => self.share.or(Some(0.5)),
            _ => return Ok((0..rows.n_rows()).collect()),
        };
        let hold_out = share.into_iter().fold(HoldOut::new(), HoldOut::share);
        Ok(hold_out.split(rows, &learnable_core::Context::new().seed(seed))?.train().to_vec())
    }

    pub(super) fn certifier(
        &self,
        task: Task,
        inputs: &Inputs,
        format: &Format,
    ) -> Result<Option<Certifier>> {
        let Some(method) = self.certify else { return Ok(None) };
        let method = method.unwrap_or(if task == Task::Regress {
            Method::Conformal
        } else {
            Method::HoldOut
        });
        ensure!(
            self.miss_rate.is_none() || method == Method::Conformal,
            "--miss-rate is for --certify conformal"
        );
        ensure!(
            self.unlabelled.is_none() || method == Method::Transfer,
            "--unlabelled is for --certify transfer"
        );

        macro_rules! sharing {
            ($method:ident) => {
                self.share.into_iter().fold($method::new().delta(self.delta), $method::share)
            };
        }
        macro_rules! on_all_rows {
            ($method:expr) => {{
                ensure!(
                    self.share.is_none(),
                    "--share does not apply: this method holds no row out"
                );
                $method.delta(self.delta)
            }};
        }
        Ok(Some(match method {
            Method::HoldOut => Certifier::HoldOut(sharing!(HoldOut)),
            Method::GridUnion => Certifier::GridUnion(sharing!(HoldOut)),
            Method::PickToLearn => Certifier::PickToLearn(sharing!(PickToLearn)),
            Method::Transfer => {
                let source =
                    self.unlabelled.as_ref().context("transfer needs rows from --unlabelled")?;
                let rows = Rows::like(inputs, source, &Picks::default(), format)?;
                Certifier::Transfer(sharing!(Transfer), rows.without_empty()?)
            }
            Method::Conformal => Certifier::Conformal(
                self.miss_rate.into_iter().fold(sharing!(Conformal), Conformal::alpha),
            ),
            Method::Compression => Certifier::Compression(on_all_rows!(Compression::new())),
            Method::Margin => Certifier::Margin(on_all_rows!(Margin::new())),
            Method::FirstOrder => Certifier::Voting(on_all_rows!(Voting::first_order())),
            Method::Tandem => Certifier::Voting(on_all_rows!(Voting::tandem())),
            Method::Cantelli => Certifier::Voting(on_all_rows!(Voting::cantelli())),
        }))
    }
}
