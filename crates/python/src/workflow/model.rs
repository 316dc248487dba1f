//! A model: its file, its description and its predictions.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use learnable_workflow::{Aside, Model};
use numpy::IntoPyArray;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyList};
use serde_json::json;

use super::answers::Answered;
use super::certificate;
use super::scoring::{self, Explained};
use crate::data::{self, Rows};
use crate::failure::Fallible;
use crate::keywords::Keywords;
use crate::one_row::OneRow;
use crate::work::{Work, guarded};

#[pyclass(frozen, name = "Model", module = "learnable._native")]
pub(crate) struct NativeModel {
    pub(crate) model: Arc<Model>,
    one_row: OneRow,
}

/// The type in which Python gives classes of these names.
fn class_type(names: &[String]) -> &'static str {
    let all = |holds: fn(&str) -> bool| names.iter().all(|name| holds(name));
    if all(|it| it.parse::<i64>().is_ok_and(|number| number.to_string() == it)) {
        "int"
    } else if all(|it| {
        it.parse::<f64>().is_ok_and(|number| number.is_finite() && number.to_string() == it)
    }) {
        "float"
    } else if all(|it| ["false", "true"].contains(&it)) || all(|it| ["False", "True"].contains(&it))
    {
        "bool"
    } else {
        "str"
    }
}

impl From<Model> for NativeModel {
    fn from(model: Model) -> Self {
        let model = Arc::new(model);
        Self { one_row: OneRow::new(Arc::clone(&model)), model }
    }
}

#[pymethods]
impl NativeModel {
    #[new]
    fn new(py: Python<'_>, bytes: &[u8]) -> Fallible<Self> {
        py.detach(|| guarded(|| Ok(Model::from_bytes(bytes)?.into())))
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> Fallible<(Bound<'py, PyBytes>,)> {
        Ok((self.to_bytes(py)?,))
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> Fallible<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &py.detach(|| guarded(|| Ok(self.model.to_bytes()?)))?))
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> Fallible<Self> {
        py.detach(|| guarded(|| Ok(Model::load(path)?.into())))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> Fallible<()> {
        learnable::shared::check_model_path(&path)?;
        py.detach(|| guarded(|| Ok(self.model.save(path)?)))
    }

    /// The model that gives its classes as the strings that its targets were. Unless the names would come
    /// back otherwise, that leaves no trace, and the file is the command's.
    fn with_given_classes(&self, texts: Vec<String>) -> Option<Self> {
        let names = self.model.as_labeller()?.1.names();
        let known = HashSet::<_>::from_iter(&texts);
        let is_faithful = class_type(names) == "str" && names.iter().all(|it| known.contains(it));
        if is_faithful {
            return None;
        }
        Some(Model::clone(&self.model).with_given_classes(&texts).into())
    }

    fn export(&self, py: Python<'_>, path: PathBuf, work: &Work) -> Fallible<()> {
        let model = Arc::clone(&self.model);
        work.run(py, move |_| Ok(model.export(path)?))
    }

    /// As JSON.
    fn describe(&self) -> Fallible<String> {
        guarded(|| {
            let (model, mut all) = (&self.model, learnable::shared::description(&self.model));
            all["class_type"] = json!(model.as_labeller().map(|(_, it)| class_type(it.names())));
            all["given_classes"] = json!(model.given_classes());
            all["certificate"] = json!(model.certificate().map(certificate::described));
            Ok(all.to_string())
        })
    }

    fn predict(
        &self,
        py: Python<'_>,
        rows: Rows,
        with_probabilities: bool,
        mut options: Keywords<'_>,
        work: &Work,
    ) -> Fallible<Answered> {
        let aside = Aside { drop: options.names("drop")?, ..Aside::default() };
        let (model, reader) = (Arc::clone(&self.model), data::reader(&mut options)?);
        options.finish()?;
        work.run_calling(py, move |_, caller| {
            let frame = rows.for_inputs(model.inputs(), None, &aside, &reader)?;
            let predicted = match with_probabilities {
                true => model.predict_probabilities(&frame),
                false => model.predict(&frame),
            }?;
            predicted.notices.into_iter().for_each(|notice| caller.tell(notice));
            Ok(Answered(predicted.answers))
        })
    }

    fn deviations<'py>(
        &self,
        py: Python<'py>,
        rows: Rows,
        mut options: Keywords<'_>,
        work: &Work,
    ) -> Fallible<Bound<'py, PyAny>> {
        let aside = Aside { drop: options.names("drop")?, ..Aside::default() };
        let (model, reader) = (Arc::clone(&self.model), data::reader(&mut options)?);
        options.finish()?;
        let deviations = work.run(py, move |_| {
            Ok(model.deviations(&rows.for_inputs(model.inputs(), None, &aside, &reader)?)?)
        })?;
        Ok(deviations.into_pyarray(py).into_any())
    }

    /// As [`OneRow::answer`].
    fn one_row<'py>(
        &self,
        rows: &Bound<'py, PyAny>,
        with_probabilities: bool,
    ) -> Option<Bound<'py, PyAny>> {
        self.one_row.answer(rows, with_probabilities)
    }

    /// The fields of the answer, with the classes by name.
    fn predict_record<'py>(&self, record: &Bound<'py, PyDict>) -> Fallible<Bound<'py, PyAny>> {
        let field = |(name, value): (Bound<'_, PyAny>, Bound<'_, PyAny>)| {
            Ok((name.str()?.to_string(), data::cell(&value)?))
        };
        let fields = record.iter().map(field).collect::<PyResult<Vec<_>>>()?;
        self.one_row.with(|predictor| {
            let it = predictor.predict(fields)?;
            let py = record.py();
            let (probabilities, unseen) =
                (PyList::new(py, it.probabilities.iter().map(|it| it.1))?, &it.unseen);
            let answer = (&it.class, it.number, it.cluster, &it.coordinates, it.probability);
            Ok((answer, probabilities, &it.set, it.interval, unseen).into_bound_py_any(py)?)
        })
    }

    fn explain<'py>(
        &self,
        py: Python<'py>,
        rows: Rows,
        options: Keywords<'_>,
        work: &Work,
    ) -> Fallible<Explained<'py>> {
        scoring::explain(py, Arc::clone(&self.model), rows, options, work)
    }

    fn importances(
        &self,
        py: Python<'_>,
        rows: Rows,
        options: Keywords<'_>,
        work: &Work,
    ) -> Fallible<Vec<(String, f64)>> {
        scoring::importances(py, Arc::clone(&self.model), rows, options, work)
    }

    /// The score as JSON, and the page if it is asked for.
    fn score(
        &self,
        py: Python<'_>,
        rows: Rows,
        with_page: bool,
        options: Keywords<'_>,
        work: &Work,
    ) -> Fallible<(String, Option<String>)> {
        scoring::score(py, Arc::clone(&self.model), rows, with_page, options, work)
    }

    fn compare(
        &self,
        py: Python<'_>,
        new: &Self,
        rows: Rows,
        options: Keywords<'_>,
        work: &Work,
    ) -> Fallible<String> {
        scoring::compare(py, [self, new].map(|it| Arc::clone(&it.model)), rows, options, work)
    }

    fn monitor(
        &self,
        py: Python<'_>,
        rows: Rows,
        state: PathBuf,
        options: Keywords<'_>,
        work: &Work,
    ) -> Fallible<String> {
        scoring::monitor(py, Arc::clone(&self.model), rows, state, options, work)
    }
}
