//! One row or record, answered on the caller's thread in microseconds.

use std::sync::{Arc, Mutex};

use learnable_core::Column;
use learnable_core::ndarray::Array2;
use learnable_workflow::{Answer, Inputs, Kind, Model, Predictor};
use numpy::{
    Element, PyArray1, PyArray2, PyArrayMethods, PyUntypedArray, PyUntypedArrayMethods, ToPyArray,
};
use pyo3::PyTypeInfo;
use pyo3::prelude::*;

use crate::failure::Fallible;
use crate::work::guarded;

pub(crate) struct OneRow {
    model: Arc<Model>,
    /// What the columns of an array stand for, if the model takes a table of numbers alone.
    names: Option<Vec<String>>,
    /// It is made at the first use, and lost in a panic.
    predictor: Mutex<Option<Predictor<Arc<Model>>>>,
}

impl OneRow {
    pub(crate) fn new(model: Arc<Model>) -> Self {
        let names = match (model.inputs(), model.inputs().schema()) {
            (Inputs::Table(layout), Some(schema)) => {
                let name =
                    |it: &Column| (layout.kind(it) == Kind::Number).then(|| it.name().into());
                schema.columns().iter().map(name).collect()
            }
            _ => None,
        };
        Self { model, names, predictor: Mutex::default() }
    }

    /// What `work` makes of the predictor. No thread waits here for another's.
    pub(crate) fn with<R>(
        &self,
        work: impl FnOnce(&mut Predictor<Arc<Model>>) -> Fallible<R>,
    ) -> Fallible<R> {
        let kept = self.predictor.try_lock().ok().and_then(|mut slot| slot.take());
        guarded(|| {
            let mut predictor = kept.unwrap_or_else(|| Predictor::new(Arc::clone(&self.model)));
            let outcome = work(&mut predictor);
            if let Ok(mut slot) = self.predictor.try_lock() {
                *slot = Some(predictor);
            }
            outcome
        })
    }

    /// Whether a row needs no thread pool. Asking makes the predictor, which may take a while.
    pub(crate) fn is_quick(&self) -> bool {
        self.with(|predictor| Ok(predictor.is_running())).unwrap_or(false)
    }

    /// The probabilities, or else the number or the place of the class or cluster, if `rows` is an
    /// array of one row that the model takes. `None` leaves all that is unusual or wrong to the way
    /// of many rows, which also says what is wrong.
    pub(crate) fn answer<'py>(
        &self,
        rows: &Bound<'py, PyAny>,
        with_probabilities: bool,
    ) -> Option<Bound<'py, PyAny>> {
        let row = self.only_row::<f64>(rows).or_else(|| self.only_row::<f32>(rows))?;
        let answered = self.with(|predictor| {
            let answer = match &self.names {
                Some(names) => predictor.predict(names.iter().zip(row)),
                None => predictor.predict_row(&row),
            }?;
            Ok(match with_probabilities {
                true => probabilities(rows.py(), answer),
                false => self.prediction(rows.py(), answer),
            })
        });
        answered.ok()?
    }

    fn only_row<T: Element + Copy + Into<f64>>(&self, rows: &Bound<'_, PyAny>) -> Option<Vec<f64>> {
        // A subclass may mask cells.
        let rows =
            rows.cast::<PyArray2<T>>().ok().filter(|it| PyUntypedArray::is_exact_type_of(it))?;
        if rows.shape() != [1, self.model.inputs().n_features()] || !rows.is_aligned() {
            return None;
        }
        Some(rows.try_readonly().ok()?.as_array().iter().map(|&cell| cell.into()).collect())
    }

    fn prediction<'py>(&self, py: Python<'py>, answer: &Answer) -> Option<Bound<'py, PyAny>> {
        if let Some(number) = answer.number {
            return Some(PyArray1::from_slice(py, &[number]).into_any());
        }
        let place = answer.cluster.or_else(|| {
            let (class, (_, classes)) = (answer.class.as_ref()?, self.model.as_labeller()?);
            classes.names().iter().position(|name| name == class)
        })?;
        Some(PyArray1::from_slice(py, &[place.cast_signed()]).into_any())
    }
}

fn probabilities<'py>(py: Python<'py>, answer: &Answer) -> Option<Bound<'py, PyAny>> {
    let all = Some(&answer.probabilities).filter(|all| !all.is_empty())?;
    Some(Array2::from_shape_fn((1, all.len()), |(_, at)| all[at].1).to_pyarray(py).into_any())
}
