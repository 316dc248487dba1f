//! The arrays of IDX and `.npy` files.

use learnable_core::ndarray::{Array2, ArrayD, ShapeBuilder};
use learnable_core::{Features, IntoFeatures};

use super::stream::Stream;
use crate::quoted;
use crate::{Error, Result};

/// An array whose first axis counts rows. Rows and columns are counted from 0, as NumPy does.
///
/// `f32` values and integers of up to 16 bits are kept as `f32`, and other numbers as `f64`.
#[derive(Clone, Debug)]
pub struct Array {
    file: String,
    values: Values,
}

/// Rows × all other axes, row-major.
#[derive(Clone, Debug)]
enum Values {
    F32(Array2<f32>),
    F64(Array2<f64>),
    Text(Array2<String>),
}

/// The type of a stored value.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "npy"), expect(dead_code))]
pub(super) enum Element {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    F16,
    F32,
    F64,
    /// So many UTF-32 code points, padded with zeros.
    Text(usize),
}

/// What a header says of the bytes that follow it.
pub(super) struct Layout {
    pub(super) shape: Vec<usize>,
    pub(super) element: Element,
    pub(super) big_endian: bool,
    pub(super) column_major: bool,
}

impl Array {
    /// Reads all rows, after `layout` has read the header.
    pub(super) fn read(
        mut stream: Stream<'_>,
        layout: fn(&mut Stream<'_>) -> Result<Layout>,
    ) -> Result<Self> {
        let layout = layout(&mut stream)?;
        Ok(Self::read_part(&mut stream, &layout, 0, usize::MAX)?.0)
    }

    /// Reads about `most` values from row `first` on, and says whether those are the last.
    pub(super) fn read_part(
        stream: &mut Stream<'_>,
        whole: &Layout,
        first: usize,
        most: usize,
    ) -> Result<(Self, bool)> {
        let mut layout = Layout { shape: whole.shape.clone(), ..*whole };
        let mut is_last = true;
        if let ([rows, others @ ..], false) = (&mut layout.shape[..], whole.column_major) {
            let width = others.iter().fold(1usize, |width, &axis| width.saturating_mul(axis));
            let taken = if most == usize::MAX { most } else { (most / width.max(1)).max(1) };
            is_last = *rows - first <= taken;
            *rows = taken.min(*rows - first);
        }
        macro_rules! numbers {
            ($stored:ty => $variant:ident) => {
                numbers!($stored => $variant, |value| value as _)
            };
            ($stored:ty => $variant:ident, $widen:expr) => {
                Values::$variant(layout.values(stream, size_of::<$stored>(), |bytes| {
                    let bytes = bytes.try_into().expect("a chunk is one value long");
                    $widen(match layout.big_endian {
                        true => <$stored>::from_be_bytes(bytes),
                        false => <$stored>::from_le_bytes(bytes),
                    })
                })?)
            };
        }
        let values = match layout.element {
            Element::U8 => numbers!(u8 => F32),
            Element::I8 => numbers!(i8 => F32),
            Element::U16 => numbers!(u16 => F32),
            Element::I16 => numbers!(i16 => F32),
            Element::F16 => numbers!(half::f16 => F32, f32::from),
            Element::F32 => numbers!(f32 => F32),
            Element::U32 => numbers!(u32 => F64),
            Element::I32 => numbers!(i32 => F64),
            Element::U64 => numbers!(u64 => F64),
            Element::I64 => numbers!(i64 => F64),
            Element::F64 => numbers!(f64 => F64),
            Element::Text(length) => {
                Values::Text(layout.values(stream, 4 * length, |bytes| layout.text(bytes))?)
            }
        };
        if is_last {
            stream.require_end()?;
        }
        let file = match first {
            0 => stream.name().into(),
            _ => format!("{}, counting from row {first}", stream.name()),
        };
        Ok((Self { file, values }, is_last))
    }

    pub(super) fn source(&self) -> &str {
        &self.file
    }

    /// The length of the first axis.
    pub fn n_rows(&self) -> usize {
        self.shape().0
    }

    /// The rows as features, with all later axes flattened. The values are not copied.
    ///
    /// # Errors
    /// If the array holds text, or a value is not finite.
    pub fn into_features(self) -> Result<Features> {
        let features = match self.values {
            Values::F32(values) => values.into_features(),
            Values::F64(values) => values.into_features(),
            Values::Text(_) => {
                Err(learnable_core::Error::data("features must be numbers, not text"))
            }
        };
        features.map_err(|error| Error::in_file(self.file, error))
    }

    /// Each row's one value, as the name of a class.
    ///
    /// # Errors
    /// If a row has several values, or a number is not finite or too large to be exact.
    pub fn labels(&self) -> Result<Vec<String>> {
        if let Values::Text(values) = &self.values {
            return self.require_one_column().map(|()| values.iter().cloned().collect());
        }
        self.numbers()?;
        Ok(self.known_labels()?.into_iter().flatten().collect())
    }

    /// As [`Array::labels`], with `None` for NaN and for empty text.
    ///
    /// # Errors
    /// If a row has several values, or a number is infinite or too large to be exact.
    pub fn known_labels(&self) -> Result<Vec<Option<String>>> {
        const EXACT_INTEGERS: f64 = (1u64 << 53) as f64;
        self.require_one_column()?;
        let (too_large, names): (_, Vec<_>) = match &self.values {
            Values::Text(values) => {
                (None, values.iter().map(|it| (!it.is_empty()).then(|| it.clone())).collect())
            }
            // Widening first would spell 0.1 as 0.10000000149011612.
            Values::F32(values) => (
                values.iter().position(|value| value.is_infinite()),
                values.iter().map(|it| (!it.is_nan()).then(|| it.to_string())).collect(),
            ),
            Values::F64(values) => (
                values.iter().position(|value| value.abs() >= EXACT_INTEGERS),
                values.iter().map(|it| (!it.is_nan()).then(|| it.to_string())).collect(),
            ),
        };
        match too_large {
            Some(row) => Err(self.fault(format!("row {row} is too large for a class's number"))),
            None => Ok(names),
        }
    }

    /// Each row's one value, as a number.
    ///
    /// # Errors
    /// If a row has several values, or one is not a finite number.
    pub fn numbers(&self) -> Result<Vec<f64>> {
        let known = self.known_numbers()?.into_iter().enumerate();
        let missing = |row| self.fault(format!("row {row} is NaN; targets must be finite"));
        known.map(|(row, number)| number.ok_or_else(|| missing(row))).collect()
    }

    /// As [`Array::numbers`], with `None` for NaN.
    ///
    /// # Errors
    /// If a row has several values, or one is text or infinite.
    pub fn known_numbers(&self) -> Result<Vec<Option<f64>>> {
        self.require_one_column()?;
        let numbers: Vec<f64> = match &self.values {
            Values::F32(values) => values.iter().map(|&value| value.into()).collect(),
            Values::F64(values) => values.iter().copied().collect(),
            Values::Text(values) => {
                let first = quoted(values.first().map_or("", String::as_str));
                return Err(
                    self.fault(format!("numbers are needed, but it holds text such as {first}"))
                );
            }
        };
        match numbers.iter().position(|number| number.is_infinite()) {
            Some(row) => {
                Err(self.fault(format!("row {row} is {}; targets must be finite", numbers[row])))
            }
            None => Ok(numbers.into_iter().map(|it| (!it.is_nan()).then_some(it)).collect()),
        }
    }

    #[cfg(feature = "sets")]
    pub(crate) fn divided_by(mut self, divisor: f32) -> Self {
        match &mut self.values {
            Values::F32(values) => *values /= divisor,
            Values::F64(values) => *values /= f64::from(divisor),
            Values::Text(_) => {}
        }
        self
    }

    fn shape(&self) -> (usize, usize) {
        match &self.values {
            Values::F32(values) => values.dim(),
            Values::F64(values) => values.dim(),
            Values::Text(values) => values.dim(),
        }
    }

    fn require_one_column(&self) -> Result<()> {
        match self.shape().1 {
            1 => Ok(()),
            n => Err(self.fault(format!("targets need one value in each row, but there are {n}"))),
        }
    }

    fn fault(&self, reason: String) -> Error {
        Error::in_file(&self.file, reason)
    }
}

impl Layout {
    fn values<T: Clone>(
        &self,
        stream: &mut Stream<'_>,
        size: usize,
        decode: impl Fn(&[u8]) -> T,
    ) -> Result<Array2<T>> {
        const CHUNK_BYTES: usize = 1 << 16;
        let name = stream.name();
        let refuse = |why: &str| Error::in_file(name, format!("its shape {:?} {why}", self.shape));
        if self.shape.is_empty() || self.shape.contains(&0) {
            return Err(refuse("leaves no row with a value"));
        }
        let too_large = || refuse("needs more memory than there is");
        let count = self.shape.iter().try_fold(1usize, |count, &axis| count.checked_mul(axis));
        let count = count.ok_or_else(too_large)?;

        // Reserved pages cost nothing until they are written, so a header that lies does no harm.
        let mut values = Vec::new();
        values.try_reserve_exact(count).map_err(|_| too_large())?;
        let per_chunk = CHUNK_BYTES.div_ceil(size);
        let mut buffer = vec![0; per_chunk * size];
        while values.len() < count {
            let chunk = &mut buffer[..per_chunk.min(count - values.len()) * size];
            stream.fill(chunk)?;
            values.extend(chunk.chunks_exact(size).map(&decode));
        }

        let stored = ArrayD::from_shape_vec(self.shape.clone().set_f(self.column_major), values);
        let rows = self.shape[0];
        stored.and_then(|all| all.into_shape_clone((rows, count / rows))).map_err(|_| too_large())
    }

    fn text(&self, bytes: &[u8]) -> String {
        let decode = if self.big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
        let points = bytes.as_chunks().0.iter().map(|&point| decode(point));
        let letter = |point| char::from_u32(point).unwrap_or(char::REPLACEMENT_CHARACTER);
        points.take_while(|&point| point != 0).map(letter).collect()
    }
}
