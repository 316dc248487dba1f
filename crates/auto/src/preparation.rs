//! The steps between the encoded columns and one member.

use learnable_core::prelude::*;
use learnable_core::program::{Binary, Builder, Table, Unary};
use learnable_selection::{OneHotEncoder, OneHotEncoding, TextEncoder, TextEncoding};
use serde::{Deserialize, Serialize};

use crate::Member;
use crate::encoding::{Kinds, Style};
use crate::goal::Rows;
use crate::kernel::relevances;
use crate::member::is_wide;
use crate::shaping::{Form, Shaping};

/// Fitted steps, first to last. Trees have none.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Preparation(Vec<Step>);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Step {
    Shaping(Shaping),
    OneHot(OneHotEncoding),
    Terms(TextEncoding),
    /// A factor for each column. The result is dense, and of single precision.
    Relevances(#[serde(with = "learnable_core::packed")] Array1<f64>),
}

impl Preparation {
    /// That of `member`, and what it makes of the encoded `rows`.
    pub(crate) fn fit(
        member: Member,
        kinds: &Kinds,
        rows: &Rows,
        context: &Context,
    ) -> Result<(Self, Rows)> {
        let features = rows.features();
        let (mut steps, mut rows) = (Self::default(), rows.clone());
        let form = match member {
            _ if member.is_of_trees() || is_wide(features) => return Ok((steps, rows)),
            Member::Linear => Form::Straight,
            _ => Form::Pieces,
        };
        steps.apply(Step::Shaping(Shaping::fit(features, form)), &mut rows)?;
        if kinds.style(member) == Style::Wide {
            let places = kinds.texts.iter().filter_map(|name| features.schema()?.position(name));
            let encoder = TextEncoder::new().texts(places.map(Shaping::name_of));
            let (encoding, terms) = encoder.fit_transform(&rows.without_targets(), context)?;
            steps.0.push(Step::Terms(encoding));
            return Ok((steps, rows.with_features(terms)?));
        }
        let encoding = OneHotEncoder::new().fit_with(&rows.without_targets(), context)?;
        let shape = (rows.n_rows(), encoding.n_outputs());
        steps.apply(Step::OneHot(encoding), &mut rows)?;
        if matches!(member, Member::Kernel | Member::Network) {
            context.allow_table(shape, "a column for each level", "keep fewer levels")?;
            let factors = relevances(&rows, context)?;
            // A network can weigh its inputs by itself, and needs only a hint.
            let factors = if member == Member::Network { factors.sqrt() } else { factors };
            steps.apply(Step::Relevances(factors), &mut rows)?;
        }
        Ok((steps, rows))
    }

    fn apply(&mut self, step: Step, rows: &mut Rows) -> Result<()> {
        *rows = rows.with_features(step.transform(rows.features())?)?;
        self.0.push(step);
        Ok(())
    }

    /// Whether it makes a dense copy of the rows, so that many are best given in parts.
    pub(crate) fn widens(&self) -> bool {
        self.0.iter().any(|step| matches!(step, Step::OneHot(_)))
    }
}

impl Transform for Step {
    fn transform(&self, features: &Features) -> Result<Features> {
        match self {
            Self::Shaping(step) => step.transform(features),
            Self::OneHot(step) => step.transform(features),
            Self::Terms(step) => step.transform(features),
            Self::Relevances(factors) => {
                features.require_width(factors.len())?;
                Features::new((features.to_dense()? * factors).mapv(|it| it as f32))
            }
        }
    }

    fn lower_step(&self, builder: &mut Builder, rows: &Table) -> Result<Table> {
        match self {
            Self::Shaping(step) => step.lower_step(builder, rows),
            Self::OneHot(step) => step.lower_step(builder, rows),
            Self::Terms(step) => step.lower_step(builder, rows),
            Self::Relevances(factors) => {
                let cells = builder.numbers(&rows.arranged(None::<&[String]>, factors.len())?)?;
                let weighed = builder.with(Binary::Multiply, cells, factors.to_vec());
                Ok(Table::of(builder.map(Unary::Single, weighed)))
            }
        }
    }
}

impl Transform for Preparation {
    fn transform(&self, features: &Features) -> Result<Features> {
        self.0.iter().try_fold(features.clone(), |rows, step| step.transform(&rows))
    }

    fn lower_step(&self, builder: &mut Builder, rows: &Table) -> Result<Table> {
        self.0.iter().try_fold(rows.clone(), |rows, step| step.lower_step(builder, &rows))
    }
}
