//! Arrays and sparse matrices, with the fields that `ndarray` and `sprs` give them.

use ndarray::{Array, ArrayView, Dimension};
use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sprs::{CompressedStorage, CsMat};

use super::{Number, Packable, Packed, Slice};
use crate::Error;

#[derive(Serialize, Deserialize)]
struct Dense<Shape, Cells> {
    /// Always 1.
    v: u8,
    dim: Shape,
    /// Row by row.
    data: Cells,
}

/// Writes `view` as the array that it shows.
pub fn serialize_view<N: Number, Shape: Dimension + Serialize, S: Serializer>(
    view: ArrayView<'_, N, Shape>,
    to: S,
) -> Result<S::Ok, S::Error> {
    let cells = view.as_standard_layout();
    let data = Slice(cells.as_slice().expect("the layout is standard"));
    Dense { v: 1, dim: view.raw_dim(), data }.serialize(to)
}

impl<N: Number, Shape: Dimension + Serialize + DeserializeOwned> Packable for Array<N, Shape> {
    fn write<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        serialize_view(self.view(), to)
    }

    fn read<'de, D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let Dense { dim, data: Packed(cells), .. } = Dense::<Shape, _>::deserialize(from)?;
        Self::from_shape_vec(dim, cells)
            .map_err(|_| de::Error::custom(Error::damaged("an array does not fill its shape")))
    }
}

#[derive(Serialize, Deserialize)]
struct Sparse<Places, Cells> {
    storage: CompressedStorage,
    nrows: usize,
    ncols: usize,
    indptr: Places,
    indices: Places,
    data: Cells,
}

/// It must be kept by rows.
impl Packable for CsMat<f64> {
    fn write<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let (storage, (nrows, ncols), starts) =
            (self.storage(), self.shape(), self.proper_indptr());
        let (indptr, indices, data) = (Slice(&starts), Slice(self.indices()), Slice(self.data()));
        Sparse { storage, nrows, ncols, indptr, indices, data }.serialize(to)
    }

    fn read<'de, D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let Sparse { storage, nrows, ncols, indptr, indices, data } =
            Sparse::<Packed<Vec<usize>>, Packed<Vec<f64>>>::deserialize(from)?;
        let damaged =
            |fault: &str| de::Error::custom(Error::damaged(format!("a sparse matrix {fault}")));
        if storage != CompressedStorage::CSR {
            return Err(damaged("is kept by columns"));
        }
        // `sprs` would compute with a count of rows that nothing in the file need back.
        (indptr.0.first() == Some(&0) && indptr.0.len() - 1 == nrows)
            .then(|| Self::try_new((nrows, ncols), indptr.0, indices.0, data.0).ok())
            .flatten()
            .ok_or_else(|| damaged("has parts that do not fit together"))
    }
}
