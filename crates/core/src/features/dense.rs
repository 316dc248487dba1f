//! Dense values, in an array of our own or in a caller's buffer.

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use ndarray::{Array2, ArrayView2, Axis};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Values;
use crate::packed::{self, Number};
use crate::{Error, Result};

/// `f32` or `f64`: the types in which [`Features`](super::Features) keep dense values.
pub trait Float: sealed::Sealed {}

impl Float for f32 {}
impl Float for f64 {}

#[expect(private_interfaces, reason = "nothing outside the crate can name this trait")]
mod sealed {
    use super::{Dense, Values};

    pub trait Sealed: Copy + Send + Sync + 'static {
        fn values(dense: Dense<Self>) -> Values;
    }

    impl Sealed for f32 {
        fn values(dense: Dense<Self>) -> Values {
            Values::F32(dense)
        }
    }

    impl Sealed for f64 {
        fn values(dense: Dense<Self>) -> Values {
            Values::F64(dense)
        }
    }
}

/// Always row-major.
#[derive(Clone)]
pub(super) enum Dense<T> {
    Owned(Array2<T>),
    Shared { buffer: Arc<dyn AsRef<[T]> + Send + Sync>, shape: (usize, usize) },
}

// A buffer is only ever read, so a panic cannot leave it half changed.
impl<T> UnwindSafe for Dense<T> {}
impl<T> RefUnwindSafe for Dense<T> {}

impl<T: Float> Dense<T> {
    pub(super) fn owned(array: Array2<T>) -> Self {
        let is_row_major = array.is_standard_layout();
        Self::Owned(if is_row_major { array } else { array.as_standard_layout().into_owned() })
    }

    pub(super) fn shared(
        buffer: impl AsRef<[T]> + Send + Sync + 'static,
        shape: (usize, usize),
    ) -> Result<Self> {
        let ((rows, columns), count) = (shape, buffer.as_ref().len());
        if ArrayView2::from_shape(shape, buffer.as_ref()).is_ok_and(|view| view.len() == count) {
            return Ok(Self::Shared { buffer: Arc::new(buffer), shape });
        }
        Err(Error::data(format!(
            "the buffer has {count} values, which do not make {rows} rows of {columns}"
        )))
    }

    pub(super) fn into_values(self) -> Values {
        T::values(self)
    }

    pub(super) fn shape(&self) -> (usize, usize) {
        match self {
            Self::Owned(array) => array.dim(),
            Self::Shared { shape, .. } => *shape,
        }
    }

    #[inline]
    pub(super) fn as_slice(&self) -> &[T] {
        match self {
            Self::Owned(array) => array.as_slice().expect("features are row-major"),
            Self::Shared { buffer, .. } => (**buffer).as_ref(),
        }
    }

    pub(super) fn view(&self) -> ArrayView2<'_, T> {
        ArrayView2::from_shape(self.shape(), self.as_slice()).expect("a buffer keeps its length")
    }

    /// A copy of the given rows, or of all.
    pub(super) fn copy(&self, rows: Option<&[usize]>) -> Values {
        let view = self.view();
        let copy = rows.map_or_else(|| view.to_owned(), |rows| view.select(Axis(0), rows));
        Self::owned(copy).into_values()
    }
}

impl<T: Float + fmt::Debug> fmt::Debug for Dense<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view().fmt(f)
    }
}

impl<T: Float + Number> Serialize for Dense<T> {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        packed::serialize_view(self.view(), output)
    }
}

impl<'de, T: Float + Number> Deserialize<'de> for Dense<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        packed::deserialize(input).map(Self::owned)
    }
}
