//! A fitted estimator, and all that can be asked of it.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use learnable_core::prelude::*;
use learnable_core::{Figure, Summary};
use learnable_model::{Inputs, Layout, Model, Role};
use numpy::{IntoPyArray, PyArray1, PyArray2};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};

use super::attributes;
use super::learnt::{Learnt, lacks};
use super::rows::{Columns, Reading};
use crate::arrays::Matrix;
use crate::failure::Fallible;
use crate::one_row::OneRow;
use crate::work::{Work, guarded};

#[pyclass(frozen, module = "learnable._native")]
pub(super) struct Fit {
    learnt: Learnt,
    reading: Arc<Reading>,
    /// It is made when the first lone row comes, and kept if it is quick.
    one_row: OnceLock<Option<OneRow>>,
}

type Lists<'py, T> = Bound<'py, PyArray2<T>>;
type Entries<'py, T> = Bound<'py, PyArray1<T>>;

#[pymethods]
impl Fit {
    /// The inverse of [`stored`](Self::stored).
    #[staticmethod]
    fn restore(
        py: Python<'_>,
        work: &Work,
        stored: (bool, Bound<'_, PyBytes>, Option<Columns>, bool),
    ) -> Fallible<Self> {
        let (is_step, bytes, columns, takes_gaps) = stored;
        let bytes = bytes.as_bytes().to_vec();
        work.run(py, move |_| {
            let learnt = if is_step {
                Learnt::Step(Arc::new(ciborium::from_reader(&*bytes).map_err(Error::damaged)?))
            } else {
                Learnt::Model(Model::from_bytes(&bytes).map_err(Error::from)?.into())
            };
            Ok(Self::new(learnt, Reading::new(columns, takes_gaps)?))
        })
    }

    /// What a pickle holds: a model's file, or a step as it would stand in one.
    fn stored<'py>(
        &self,
        py: Python<'py>,
        work: &Work,
    ) -> Fallible<(bool, Bound<'py, PyBytes>, Option<Columns>, bool)> {
        let bytes = self.run(py, work, |learnt, _, _| match learnt {
            Learnt::Model(model) => Ok(model.to_bytes()?),
            Learnt::Step(step) => {
                let mut bytes = Vec::new();
                ciborium::into_writer(&**step, &mut bytes).map_err(Error::other).map(|()| bytes)
            }
        })?;
        let (is_step, bytes) = (self.model().is_none(), PyBytes::new(py, &bytes));
        Ok((is_step, bytes, self.reading.columns(), self.reading.takes_gaps))
    }

    /// Writes a classifier or a regressor as the command's model file. `names` are the classes', and
    /// without `has_header` the file finds its columns by their places.
    fn save(
        &self,
        py: Python<'_>,
        work: &Work,
        path: PathBuf,
        names: Vec<String>,
        has_header: bool,
    ) -> Fallible<()> {
        self.run(py, work, move |learnt, reading, _| {
            let model = learnt.model()?;
            let inputs = match &reading.schema {
                Some(schema) => {
                    let columns = schema.columns().iter().map(|it| (it.clone(), Role::Feature));
                    Inputs::Table(Layout::new(columns, has_header)?)
                }
                None => model.inputs().clone(),
            };
            let named = match (model.as_classifier(), model.as_regressor()) {
                (Some((it, _)), _) => {
                    Model::classifier(inputs, it.model().clone(), classes(&names)?)
                }
                (_, Some(it)) => Model::regressor(inputs, it.model().clone()),
                _ => Err(lacks("file")),
            };
            Ok(named?.save(path)?)
        })
    }

    /// The figures of the summary, what it says if the fit did not converge, and its warning.
    fn summary<'py>(
        &self,
        py: Python<'py>,
    ) -> Fallible<(Bound<'py, PyDict>, Option<&'static str>, Option<String>)> {
        let summary =
            guarded(|| Ok(self.learnt.fitted().map_or_else(Summary::direct, Fitted::summary)))?;
        let figures = PyDict::new(py);
        for (name, figure) in &summary.details {
            match *figure {
                Figure::Count(count) => figures.set_item(name, count)?,
                Figure::Real(number) => figures.set_item(name, number)?,
                _ => {}
            }
        }
        Ok((figures, summary.shortfall(), summary.warning))
    }

    fn attributes<'py>(&self, py: Python<'py>, work: &Work) -> Fallible<Bound<'py, PyDict>> {
        let all = self.run(py, work, |it, _, _| Ok(it.fitted().map(attributes::of)))?;
        let named = PyDict::new(py);
        for (name, attribute) in all.into_iter().flatten() {
            named.set_item(name, attributes::to_python(py, attribute)?)?;
        }
        Ok(named)
    }

    /// The classes or clusters that the fit itself gave its rows, with −1 for none.
    fn own_labels<'py>(&self, py: Python<'py>) -> Option<Entries<'py, isize>> {
        let labels = self.learnt.fitted()?.own_labels()?.into_iter();
        Some(PyArray1::from_iter(py, labels.map(|it| it.map_or(-1, usize::cast_signed))))
    }

    /// As [`Learnt::apply`].
    fn apply<'py>(
        &self,
        py: Python<'py>,
        work: &Work,
        output: String,
        rows: Matrix,
    ) -> Fallible<Bound<'py, PyAny>> {
        let is_lone = rows.shape().0 == 1 && matches!(&*output, "predictions" | "probabilities");
        if is_lone && self.one_row.get().is_none() && self.reading.categorical().is_none() {
            let made = self.run(py, work, |it, _, _| {
                Ok(Some(OneRow::new(Arc::clone(it.model()?))).filter(OneRow::is_quick))
            })?;
            self.one_row.get_or_init(|| made);
        }
        let table =
            self.run(py, work, move |it, reading, _| it.apply(&output, &reading.features(&rows)?))?;
        Ok(attributes::to_python(py, table)?)
    }

    /// As [`OneRow::answer`], once [`apply`](Self::apply) has had a lone row.
    fn one_row<'py>(
        &self,
        row: &Bound<'py, PyAny>,
        with_probabilities: bool,
    ) -> Option<Bound<'py, PyAny>> {
        self.one_row.get()?.as_ref()?.answer(row, with_probabilities)
    }

    /// The distances and places of the training rows that are nearest to each of `rows`, or without
    /// those, to each other.
    fn nearest<'py>(
        &self,
        py: Python<'py>,
        work: &Work,
        rows: Option<Matrix>,
        count: usize,
    ) -> Fallible<(Lists<'py, f64>, Lists<'py, isize>)> {
        let found = self.run(py, work, move |it, reading, _| match rows {
            Some(rows) => it.index()?.nearest(&reading.features(&rows)?, count),
            None => it.index()?.nearest_others(count),
        })?;
        Ok((found.distances.into_pyarray(py), found.rows.mapv(usize::cast_signed).into_pyarray(py)))
    }

    /// As [`nearest`](Self::nearest), for all within `radius`: where each row's list ends, and the lists.
    fn within<'py>(
        &self,
        py: Python<'py>,
        work: &Work,
        rows: Option<Matrix>,
        radius: f64,
    ) -> Fallible<(Vec<usize>, Entries<'py, f64>, Entries<'py, isize>)> {
        let lists = self.run(py, work, move |it, reading, context| {
            let index = it.index()?;
            if let Some(rows) = rows {
                return index.within(&reading.features(&rows)?, radius, context);
            }
            let mut lists = index.within(index.features(), radius, context)?;
            (0..).zip(&mut lists).for_each(|(own, list)| list.retain(|found| found.0 != own));
            Ok(lists)
        })?;
        let (mut ends, mut places, mut distances) = (Vec::new(), Vec::new(), Vec::new());
        for list in lists {
            places.extend(list.iter().map(|found| found.0.cast_signed()));
            distances.extend(list.iter().map(|found| found.1));
            ends.push(places.len());
        }
        Ok((ends, distances.into_pyarray(py), places.into_pyarray(py)))
    }
}

impl Fit {
    pub(super) fn new(learnt: Learnt, reading: Reading) -> Self {
        Self { learnt, reading: reading.into(), one_row: OnceLock::new() }
    }

    pub(super) fn model(&self) -> Option<&Model> {
        self.learnt.model().ok().map(|it| &**it)
    }

    fn run<R: Send + 'static>(
        &self,
        py: Python<'_>,
        work: &Work,
        job: impl FnOnce(&Learnt, &Reading, &Context) -> Result<R> + Send + 'static,
    ) -> Fallible<R> {
        let (learnt, reading) = (self.learnt.clone(), Arc::clone(&self.reading));
        work.run(py, move |context| Ok(job(&learnt, &reading, context)?))
    }
}

/// A model file sorts its classes, and has no way to number them otherwise.
fn classes(names: &[String]) -> Result<Classes> {
    Classes::try_from(names.to_vec()).map_err(|_| {
        Error::data("a model file orders these labels as numbers, not as text; fit on numbers")
    })
}
