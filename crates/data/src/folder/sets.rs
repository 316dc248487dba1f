//! How each large set is loaded.

use std::fs::File;
use std::io::Read;

use learnable_core::{Classes, Features, Sample};

use super::catalogue::{A9A, CANCER, HEART_SCALE, LETTER, MNIST, Source, USPS};
use super::{DataFolder, LargeSet};
use crate::read::{Reader, Table};
use crate::{Dataset, Error, Result, TrainTest};

/// Features with the name of each row's class.
type Part = (Features, Vec<String>);

/// Every loader fails with [`Error::Missing`] if its set has not been downloaded.
impl DataFolder {
    /// 60,000 + 10,000 handwritten digits of 28 × 28 pixels, as `f32` divided by 255, by Y. LeCun,
    /// C. Cortes and C. Burges. A label is its digit.
    pub fn mnist(&self) -> Result<TrainTest> {
        self.require(LargeSet::Mnist)?;
        let part = |images, labels| -> Result<Part> {
            let images = self.read(images, Reader::idx)?.divided_by(255.0);
            Ok((images.into_features()?, self.read(labels, Reader::idx)?.labels()?))
        };
        train_test(part(&MNIST[0], &MNIST[1])?, part(&MNIST[2], &MNIST[3])?)
    }

    /// 7,291 + 2,007 zip-code digits of 16 × 16 pixels, as `f64` in [−1, 1], by Y. LeCun et al.
    /// (1990). A label is its digit.
    pub fn usps(&self) -> Result<TrainTest> {
        self.require(LargeSet::Usps)?;
        let part = |source| usps_part(&self.read(source, Reader::table)?);
        train_test(part(&USPS[0])?, part(&USPS[1])?)
    }

    /// 16 integer features of 20,000 capital letters, as unscaled `f64`, by D. J. Slate. The first
    /// 16,000 rows train and the rest test.
    pub fn letter(&self) -> Result<TrainTest> {
        const TRAIN_ROWS: usize = 16_000;
        self.require(LargeSet::Letter)?;
        let table = self.read(&LETTER[0], Reader::table)?;
        let target = table.names().len() - 1;
        let features = Features::new(table.matrix(&Vec::from_iter(0..target))?)?;
        let labels = table.labels(target)?;
        let part = |rows: Vec<usize>| -> Result<Part> {
            let features = features.select(&rows)?.compact();
            Ok((features, rows.iter().map(|&row| labels[row].clone()).collect()))
        };
        train_test(part((0..TRAIN_ROWS).collect())?, part((TRAIN_ROWS..labels.len()).collect())?)
    }

    /// 32,561 + 16,281 census records with 123 sparse binary features: B. Becker and R. Kohavi's
    /// Adult data, as LIBSVM's collection encodes it. Class 0 is −1 and class 1 is +1.
    pub fn a9a(&self) -> Result<TrainTest> {
        self.require(LargeSet::A9a)?;
        let (train, test) =
            (self.read(&A9A[0], Reader::libsvm)?, self.read(&A9A[1], Reader::libsvm)?);
        // The last index never occurs in the test file.
        let test = (test.features_within(train.indices())?, test.labels()?);
        train_test((train.features()?, train.labels()?), test)
    }

    /// 270 patients with 13 sparse features in [−1, 1], as shipped with C.-C. Chang and C.-J. Lin's
    /// LIBSVM. Class 0 is −1 and class 1 is +1.
    pub fn heart_scale(&self) -> Result<Dataset<usize>> {
        self.require(LargeSet::HeartScale)?;
        let file = self.read(&HEART_SCALE[0], Reader::libsvm)?;
        Dataset::labelled(file.features()?, &file.labels()?)
    }

    /// The 683 complete rows of W. H. Wolberg and O. L. Mangasarian's original Wisconsin breast
    /// cancer data: nine grades from 1 to 10. Class 0 is benign and class 1 malignant.
    pub fn cancer(&self) -> Result<Dataset<usize>> {
        self.require(LargeSet::Cancer)?;
        let table = self.read(&CANCER[0], Reader::table)?;
        // The first column is the sample's number.
        let target = table.names().len() - 1;
        let (grades, labels) = (table.features(&Vec::from_iter(1..target))?, table.labels(target)?);
        let is_complete = |&row: &usize| !grades.cells().row(row).squared_norm().is_nan();
        let rows: Vec<_> = (0..labels.len()).filter(is_complete).collect();
        let labels: Vec<_> = rows.iter().map(|&row| labels[row].clone()).collect();
        Dataset::labelled(Features::new(grades.select(&rows)?.to_dense()?)?, &labels)
    }

    fn read<T>(
        &self,
        source: &Source,
        read: impl FnOnce(&Reader, Box<dyn Read>, &str) -> Result<T>,
    ) -> Result<T> {
        let path = self.root.join(source.path);
        let file = File::open(&path).map_err(|cause| Error::io(path.display(), cause))?;
        read(&Reader::new(), Box::new(file), &path.to_string_lossy())
    }
}

pub(super) fn usps_part(table: &Table) -> Result<Part> {
    let pixels: Vec<_> = (1..table.names().len()).collect();
    Ok((Features::new(table.matrix(&pixels)?)?, table.labels(0)?))
}

fn train_test((train, train_names): Part, (test, test_names): Part) -> Result<TrainTest> {
    test.require_width(train.n_features())?;
    let (classes, mut labels) = Classes::encode(&[&train_names[..], &test_names].concat());
    let test_labels = labels.split_off(train_names.len());
    let sample = |features, labels| Sample::new(features, labels)?.with_n_classes(classes.len());
    Ok(TrainTest { train: sample(train, labels)?, test: sample(test, test_labels)?, classes })
}
