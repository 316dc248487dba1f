//! The checks themselves.

use ndarray::{Axis, ShapeBuilder, concatenate, s};

use super::Battery;
use super::fixture::{self, CLUSTERS, Fixture, TRAIN_ROWS, WIDTH};
use crate::prelude::*;
use crate::{Column, Float, IntoFeatures, Schema, Target};

pub(super) type Check<B> = fn(&B) -> Result<()>;

const F32_TOLERANCE: f64 = 1e-3;

impl<L: Sync, M, T: Target> Battery<L, M, T> {
    pub(super) fn checks() -> [(&'static str, Check<Self>); 17] {
        [
            ("learns", Self::learns),
            ("independent rows", Self::independent_rows),
            ("layouts", Self::layouts),
            ("subsets", Self::subsets),
            ("f32", Self::single_precision),
            ("sparse", Self::sparse),
            ("tables", Self::tables),
            ("threads", Self::threads),
            ("weight 2", Self::weight_two),
            ("weight 0", Self::weight_zero),
            ("one row", |battery| battery.degenerate(&[1])),
            ("one class", Self::one_class),
            ("absent class", Self::absent_class),
            ("constant columns", Self::constant_columns),
            ("wrong width", Self::wrong_width),
            ("missing cells", Self::missing_cells),
            ("serde", Self::serde),
        ]
    }

    fn learns(&self) -> Result<()> {
        let output = self.baseline()?;
        let learned = output.ncols() > 0 && (self.fixture.has_learned)(output.column(0));
        ensure(learned, "the model does not fit easy data")
    }

    fn independent_rows(&self) -> Result<()> {
        let model = self.model(&self.sample()?)?;
        let unseen = Features::new(&self.fixture.unseen)?;
        let all = self.output(&model, &unseen)?;
        self.output(&model, unseen.select(&[])?)?;
        let some = self.output(&model, unseen.select(&[7, 2])?)?;
        close(&some, &all.select(Axis(0), &[7, 2]), self.tolerance)
    }

    fn layouts(&self) -> Result<()> {
        self.unchanged_by(0.0, |x| Features::shared(Vec::from_iter(x.iter().copied()), x.dim()))?;
        self.unchanged_by(0.0, |x| {
            let mut column_major = Array2::zeros(x.raw_dim().f());
            column_major.assign(x);
            Features::new(column_major)
        })?;
        self.unchanged_by(0.0, |x| {
            let mut spread = Array2::from_elem((2 * x.nrows(), 3 * x.ncols()), f64::NAN);
            spread.slice_mut(s![..;-2, ..;-3]).assign(x);
            Features::new(spread.slice(s![..;-2, ..;-3]))
        })
    }

    fn subsets(&self) -> Result<()> {
        self.unchanged_by(0.0, |x| {
            let padded = concatenate![Axis(0), x.slice(s![..;-1, ..]), x * 100.0];
            Features::new(padded)?.select(&(0..x.nrows()).rev().collect::<Vec<_>>())
        })
    }

    fn single_precision(&self) -> Result<()> {
        let narrow = |x: &Array2<f64>| Features::new(x.mapv(|value| value as f32));
        let tolerance = self.tolerance.max(F32_TOLERANCE);
        self.unchanged_by(tolerance, narrow)?;
        // A learner may have other defaults for a table, so it is compared with a table.
        let Fixture { train, unseen, .. } = &self.fixture;
        let answer = |present: fn(&Array2<f64>) -> Result<Features>| {
            self.output(&self.model_of(present(train)?)?, present(unseen)?)
        };
        let expected = answer(|x| table(x.clone()))?;
        close(&answer(|x| table(x.mapv(|value| value as f32)))?, &expected, tolerance)
    }

    fn sparse(&self) -> Result<()> {
        match self.unchanged_by(self.tolerance, sparse) {
            Err(Error::Unsupported(_)) if self.dense_only => Ok(()),
            _ if self.dense_only => ensure(false, "sparse rows were not refused as unsupported"),
            outcome => outcome.and_then(|()| self.mostly_zeros()),
        }
    }

    /// Rows that lie in their clusters keep their classes even under a wrong distance, and a zero
    /// that is overlooked may only matter beside a negative value.
    fn mostly_zeros(&self) -> Result<()> {
        for signs in [Array1::ones(WIDTH), array![1.0, -1.0, 1.0, -1.0, 1.0]] {
            let (train, probes) = (&self.fixture.train * &signs, fixture::probes() * &signs);
            let answer = |present: fn(&Array2<f64>) -> Result<Features>| {
                let model = self.model(&self.sample()?.with_features(present(&train)?)?)?;
                self.output(&model, present(&probes)?)
            };
            // A learner of counts refuses negative values, and a scaler may need dense rows for them.
            match (answer(|x| Features::new(x)), answer(sparse)) {
                (Err(_), _) | (_, Err(Error::Unsupported(_))) => {}
                (Ok(expected), found) => close(&found?, &expected, self.tolerance)?,
            }
        }
        Ok(())
    }

    /// The two fits may differ, since a learner may have defaults for tables that suit any unit.
    fn tables(&self) -> Result<()> {
        let Fixture { train, unseen, has_learned, .. } = &self.fixture;
        for features in [Features::new(train)?, table(train.clone())?] {
            let model = self.model(&self.sample()?.with_features(features)?)?;
            let output = self.output(&model, table(unseen.clone())?)?;
            ensure(has_learned(output.column(0)), "a schema spoils the fit")?;
            close(&output, &self.output(&model, unseen)?, 0.0)?;
        }
        Ok(())
    }

    fn threads(&self) -> Result<()> {
        // The outer call holds a learner to the count even if it ignores its context's.
        let on = |threads| context().threads(threads).install(|| self.baseline());
        let alone = on(1)?;
        [1, 2, 5].into_iter().try_for_each(|threads| close(&on(threads)?, &alone, 0.0))
    }

    fn weight_two(&self) -> Result<()> {
        let doubled = |row: &usize| row.is_multiple_of(4);
        let weights = (0..TRAIN_ROWS).map(|row| if doubled(&row) { 2.0 } else { 1.0 }).collect();
        let weighted = self.sample()?.with_weights(weights)?;
        if !self.uses_weights {
            let refused = matches!(self.model(&weighted), Err(Error::Unsupported(_)));
            return ensure(refused, "weights are neither used nor refused as unsupported");
        }
        let rows: Vec<_> = (0..TRAIN_ROWS).chain((0..TRAIN_ROWS).filter(doubled)).collect();
        self.equivalent(&weighted, &self.sample()?.select(&rows)?)
    }

    fn weight_zero(&self) -> Result<()> {
        if !self.uses_weights {
            return Ok(());
        }
        let far = Array2::from_elem((1, WIDTH), 50.0);
        let rows = concatenate![Axis(0), self.fixture.train, far];
        let targets = [&self.fixture.targets[..], std::slice::from_ref(&self.fixture.outlier)];
        let weights = [vec![1.0; TRAIN_ROWS], vec![0.0]].concat();
        let weighted = Sample::new(rows, targets.concat())?.with_weights(weights)?;
        self.equivalent(&weighted, &self.sample()?)
    }

    fn one_class(&self) -> Result<()> {
        self.degenerate(&(1..TRAIN_ROWS).step_by(CLUSTERS).collect::<Vec<_>>())
    }

    fn absent_class(&self) -> Result<()> {
        let rows: Vec<_> = (0..TRAIN_ROWS).filter(|row| !row.is_multiple_of(CLUSTERS)).collect();
        self.predicts_only_known_classes(&self.sample()?.select(&rows)?)
    }

    fn constant_columns(&self) -> Result<()> {
        let widened = |x: &Array2<f64>| {
            concatenate![Axis(1), *x, Array2::zeros((x.nrows(), 1)), Array2::ones((x.nrows(), 1))]
        };
        let model = self.model(&self.sample()?.with_features(widened(&self.fixture.train))?)?;
        let output = self.output(&model, widened(&self.fixture.unseen))?;
        ensure((self.fixture.has_learned)(output.column(0)), "constant columns spoil the fit")?;

        let flat = self.sample()?.with_features(Array2::<f64>::ones((TRAIN_ROWS, WIDTH)))?;
        self.model(&flat).map_or(Ok(()), |_| self.predicts_only_known_classes(&flat))
    }

    fn wrong_width(&self) -> Result<()> {
        let model = self.model(&self.sample()?)?;
        [WIDTH - 1, WIDTH + 1].into_iter().try_for_each(|width| {
            let rows = Features::new(Array2::<f64>::ones((2, width)))?;
            let refuses = |output: &super::Output<M>| output(&model, &rows).is_err();
            ensure(self.outputs.iter().all(refuses), "rows of another width were accepted")
        })
    }

    fn missing_cells(&self) -> Result<()> {
        let mut cells = self.fixture.train.clone();
        cells[(4, 3)] = f64::NAN;
        let holed = table(cells)?;
        match self.model(&self.sample()?.with_features(&holed)?) {
            Ok(model) => self.output(&model, holed).map(drop),
            Err(error) => ensure(error.to_string().contains("`x3`"), "the column is not named"),
        }
    }

    fn serde(&self) -> Result<()> {
        let Some((reload_learner, reload_model)) = self.reload else { return Ok(()) };
        let refitted = (self.fit)(&reload_learner(&self.learner)?, &self.sample()?, &context())?;
        let reloaded = reload_model(&self.model(&self.sample()?)?)?;
        let baseline = self.baseline()?;
        close(&self.output(&refitted, &self.fixture.unseen)?, &baseline, 0.0)?;
        close(&self.output(&reloaded, &self.fixture.unseen)?, &baseline, 0.0)
    }

    /// Too little data may be refused, but must not give a model that talks nonsense.
    fn degenerate(&self, rows: &[usize]) -> Result<()> {
        let sample = self.sample()?.select(rows)?;
        self.model(&sample).map_or(Ok(()), |_| self.predicts_only_known_classes(&sample))
    }

    fn predicts_only_known_classes(&self, sample: &Sample<T>) -> Result<()> {
        let output = self.output(&self.model(sample)?, &self.fixture.unseen)?;
        let known: Vec<_> = sample.targets().iter().filter_map(T::class).collect();
        let sound =
            known.is_empty() || output.column(0).iter().all(|&p| known.contains(&(p as usize)));
        ensure(sound, "a class without training rows was predicted")
    }

    fn equivalent(&self, weighted: &Sample<T>, plain: &Sample<T>) -> Result<()> {
        let output = |sample| self.output(&self.model(sample)?, &self.fixture.unseen);
        let found = output(weighted)?;
        if self.randomised {
            return ensure((self.fixture.has_learned)(found.column(0)), "weights spoil the fit");
        }
        close(&found, &output(plain)?, self.tolerance)
    }

    fn unchanged_by(
        &self,
        tolerance: f64,
        present: impl Fn(&Array2<f64>) -> Result<Features>,
    ) -> Result<()> {
        let model = self.model(&self.sample()?.with_features(present(&self.fixture.train)?)?)?;
        let baseline = self.baseline()?;
        close(&self.output(&model, present(&self.fixture.unseen)?)?, &baseline, tolerance)?;
        // A model must also take rows in another form than it was fitted on.
        close(&self.output(&model, &self.fixture.unseen)?, &baseline, tolerance)
    }

    pub(super) fn sample(&self) -> Result<Sample<T>> {
        Sample::new(&self.fixture.train, self.fixture.targets.clone())
    }

    pub(super) fn model(&self, sample: &Sample<T>) -> Result<M> {
        (self.fit)(&self.learner, sample, &context())
    }

    fn baseline(&self) -> Result<Array2<f64>> {
        self.output(&self.model(&self.sample()?)?, &self.fixture.unseen)
    }

    pub(super) fn output(&self, model: &M, rows: impl IntoFeatures) -> Result<Array2<f64>> {
        let rows = rows.into_features()?;
        let mut all = Array2::zeros((rows.n_rows(), 0));
        for output in &self.outputs {
            let part = output(model, &rows)?;
            ensure(part.nrows() == rows.n_rows(), "there is not one output for each row")?;
            ensure(part.iter().all(|value| value.is_finite()), "an output is not finite")?;
            all.append(Axis(1), part.view()).map_err(Error::other)?;
        }
        Ok(all)
    }
}

pub(super) fn context() -> Context {
    Context::new().seed(11)
}

fn sparse(cells: &Array2<f64>) -> Result<Features> {
    Features::new(Features::new(cells)?.rows()?.to_sparse())
}

pub(super) fn table<T: Float>(cells: Array2<T>) -> Result<Features> {
    let columns = (0..cells.ncols()).map(|column| Column::numeric(format!("x{column}"))).collect();
    Features::table(cells, Schema::new(columns)?)
}

pub(super) fn ensure(holds: bool, complaint: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::other(complaint)) }
}

pub(super) fn close(found: &Array2<f64>, expected: &Array2<f64>, tolerance: f64) -> Result<()> {
    ensure(found.dim() == expected.dim(), "the outputs differ in shape")?;
    for ((place, a), b) in found.indexed_iter().zip(expected) {
        if (a - b).abs() > tolerance * (1.0 + b.abs()) {
            return ensure(false, &format!("output {place:?} is {a}, where {b} was expected"));
        }
    }
    Ok(())
}
