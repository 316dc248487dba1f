//! The stored form of an expansion, and its checks.

use learnable_core::{ColumnNames, Features, Result};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Expansion, Function, HasFunction, Precision, index, require};
use crate::kernel::{AnyKernel, Form};

#[derive(Serialize, Deserialize)]
struct Stored<K, Functions> {
    kernel: K,
    functions: Functions,
    vectors: Option<Features>,
    n_features: usize,
    precision: Precision,
    #[serde(default)]
    names: ColumnNames,
}

impl<K: AnyKernel, F: HasFunction> Stored<K, Vec<F>> {
    /// Refuses what no fit could have given.
    fn checked(self) -> Result<Expansion<K, F>> {
        let Self { kernel, functions, vectors, n_features, precision, names } = self;
        let is_sound = |Function { rows, coefficients, intercept }: &Function| {
            rows.len() == coefficients.len()
                && rows.is_sorted_by(|a, b| a < b)
                && coefficients.iter().chain([intercept]).all(|value| value.is_finite())
        };
        require(functions.iter().map(F::function).all(is_sound), "coefficients")?;
        let (support, sums) = index(&functions);
        let vectors_fit = match (kernel.form()?, &vectors) {
            (Form::Precomputed, None) => support.last().is_none_or(|&row| row < n_features),
            (Form::Precomputed, Some(_)) | (_, None) => false,
            (_, Some(vectors)) => {
                (vectors.rows()?.n_rows(), vectors.n_features()) == (support.len(), n_features)
            }
        };
        require(vectors_fit, "support vectors")?;
        let asks_for_sizes = matches!(precision, Precision::SingleUpTo(_));
        require(vectors.is_some() || !asks_for_sizes, "kernel and precision")?;
        // Format 1 has the names only in its support vectors.
        let names = vectors.as_ref().map_or(names, ColumnNames::of);
        Ok(Expansion { kernel, functions, vectors, n_features, precision, names, support, sums })
    }
}

impl<K: Serialize, F: Serialize> Serialize for Expansion<K, F> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Self { ref kernel, ref functions, n_features, precision, .. } = *self;
        let (vectors, names) = (self.vectors.clone(), self.names.clone());
        Stored { kernel, functions, vectors, n_features, precision, names }.serialize(to)
    }
}

impl<'de, K, F> Deserialize<'de> for Expansion<K, F>
where
    K: AnyKernel + Deserialize<'de>,
    F: HasFunction + Deserialize<'de>,
{
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Stored::<K, Vec<F>>::deserialize(from)?.checked().map_err(de::Error::custom)
    }
}
