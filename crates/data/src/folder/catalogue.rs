//! The large data sets: their files, where they come from, and how a download is checked.

use std::fmt;

/// A data set that is too large to bundle, or not ours to pass on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum LargeSet {
    /// See [`DataFolder::mnist`](crate::DataFolder::mnist).
    Mnist,
    /// See [`DataFolder::usps`](crate::DataFolder::usps).
    Usps,
    /// See [`DataFolder::letter`](crate::DataFolder::letter).
    Letter,
    /// See [`DataFolder::a9a`](crate::DataFolder::a9a).
    A9a,
    /// See [`DataFolder::heart_scale`](crate::DataFolder::heart_scale).
    HeartScale,
    /// See [`DataFolder::newsgroups`](crate::DataFolder::newsgroups).
    Newsgroups,
    /// The network Promedus 24 of the UAI 2014 competition, its evidence, and its published marginals.
    Promedus,
    /// See [`DataFolder::cancer`](crate::DataFolder::cancer).
    Cancer,
}

impl LargeSet {
    /// Every set.
    pub const ALL: &[Self] = &[
        Self::Mnist,
        Self::Usps,
        Self::Letter,
        Self::A9a,
        Self::HeartScale,
        Self::Newsgroups,
        Self::Promedus,
        Self::Cancer,
    ];

    /// The paths of the set's files within the data folder.
    pub fn files(self) -> impl Iterator<Item = &'static str> {
        self.sources().iter().map(|source| source.path)
    }

    pub(super) fn sources(self) -> &'static [Source] {
        match self {
            Self::Mnist => &MNIST,
            Self::Usps => &USPS,
            Self::Letter => &LETTER,
            Self::A9a => &A9A,
            Self::HeartScale => &HEART_SCALE,
            Self::Newsgroups => &NEWSGROUPS,
            Self::Promedus => &PROMEDUS,
            Self::Cancer => &CANCER,
        }
    }
}

impl fmt::Display for LargeSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Mnist => "MNIST",
            Self::Usps => "USPS",
            Self::Letter => "letter",
            Self::A9a => "a9a",
            Self::HeartScale => "heart_scale",
            Self::Newsgroups => "20 Newsgroups",
            Self::Promedus => "Promedus 24",
            Self::Cancer => "Wisconsin breast cancer",
        })
    }
}

/// One file of the folder, and the download that it is made from.
#[cfg_attr(not(feature = "download"), expect(dead_code))]
pub(super) struct Source {
    pub(super) path: &'static str,
    pub(super) url: &'static str,
    pub(super) check: Check,
    pub(super) conversion: Conversion,
}

/// What a download must be.
#[cfg_attr(not(feature = "download"), expect(dead_code))]
pub(super) enum Check {
    Sha256(&'static str),
    /// No hash is published for USPS, but the number of images of each digit is.
    UspsCounts([usize; 10]),
}

/// How a download becomes the folder's file.
#[cfg_attr(not(feature = "download"), expect(dead_code))]
pub(super) enum Conversion {
    None,
    Gzip,
    /// Moves each line's first cell to its end, under this header.
    LabelLast(&'static str),
}

macro_rules! mnist {
    ($file:literal, $hash:literal) => {
        Source {
            path: concat!("mnist/", $file),
            url: concat!("https://ossci-datasets.s3.amazonaws.com/mnist/", $file),
            check: Check::Sha256($hash),
            conversion: Conversion::None,
        }
    };
}

pub(super) const MNIST: [Source; 4] = [
    mnist!(
        "train-images-idx3-ubyte.gz",
        "440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609"
    ),
    mnist!(
        "train-labels-idx1-ubyte.gz",
        "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c"
    ),
    mnist!(
        "t10k-images-idx3-ubyte.gz",
        "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6"
    ),
    mnist!(
        "t10k-labels-idx1-ubyte.gz",
        "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6"
    ),
];

pub(super) const USPS: [Source; 2] = [
    Source {
        path: "usps/zip.train.gz",
        url: "https://hastie.su.domains/ElemStatLearn/datasets/zip.train.gz",
        check: Check::UspsCounts([1194, 1005, 731, 658, 652, 556, 664, 645, 542, 644]),
        conversion: Conversion::None,
    },
    Source {
        path: "usps/zip.test.gz",
        url: "https://hastie.su.domains/ElemStatLearn/datasets/zip.test.gz",
        check: Check::UspsCounts([359, 264, 198, 166, 200, 160, 170, 147, 166, 177]),
        conversion: Conversion::None,
    },
];

pub(super) const LETTER: [Source; 1] = [Source {
    path: "uci/letter.csv",
    url: "https://archive.ics.uci.edu/ml/machine-learning-databases/letter-recognition/letter-recognition.data",
    check: Check::Sha256("2b89f3602cf768d3c8355267d2f13f2417809e101fc2b5ceee10db19a60de6e2"),
    conversion: Conversion::LabelLast(
        "x.box,y.box,width,high,onpix,x.bar,y.bar,x2bar,y2bar,xybar,x2ybr,xy2br,x.ege,xegvy,y.ege,yegvx,letter",
    ),
}];

pub(super) const A9A: [Source; 2] = [
    Source {
        path: "libsvm/a9a.gz",
        url: "https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/binary/a9a",
        check: Check::Sha256("f5d5ffd8d865ff41328e7ee043e4b020816914ff6843ff15b98905ddbedce906"),
        conversion: Conversion::Gzip,
    },
    Source {
        path: "libsvm/a9a.t.gz",
        url: "https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/binary/a9a.t",
        check: Check::Sha256("1f448a153f0320399a7e40836eb207655b0bde0f21fc941cc472193daa9f5de9"),
        conversion: Conversion::Gzip,
    },
];

pub(super) const CANCER: [Source; 1] = [Source {
    path: "uci/raw/breast-cancer-wisconsin.data",
    url: "https://archive.ics.uci.edu/ml/machine-learning-databases/breast-cancer-wisconsin/breast-cancer-wisconsin.data",
    check: Check::Sha256("402c585309c399237740f635ef9919dc512cca12cbeb20de5e563a4593f22b64"),
    conversion: Conversion::None,
}];

pub(super) const HEART_SCALE: [Source; 1] = [Source {
    path: "libsvm/heart_scale",
    url: "https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/binary/heart_scale",
    check: Check::Sha256("5defa0a4c4c5bdaf3f55ae3828310252e8565c13ee37ce279e0b86d82e7f4ce9"),
    conversion: Conversion::None,
}];

pub(super) const NEWSGROUPS: [Source; 1] = [Source {
    path: "20news/20news-bydate.tar.gz",
    url: "https://ndownloader.figshare.com/files/5975967",
    check: Check::Sha256("8f1b2514ca22a5ade8fbb9cfa5727df95fa587f4c87b786e15c759fa66d95610"),
    conversion: Conversion::None,
}];

macro_rules! promedus {
    ($ending:literal, $hash:literal) => {
        Source {
            path: concat!("networks/uai/Promedus_24.", $ending),
            url: concat!(
                "https://github.com/mroavi/uai-2014-inference-competition/raw/main/MAR/Promedus_24.",
                $ending
            ),
            check: Check::Sha256($hash),
            conversion: Conversion::None,
        }
    };
}

const PROMEDUS: [Source; 3] = [
    promedus!("uai", "bb6af936aed4d38b8bd3ee35a5fb0d493ca4d355fdfce1b12905bf2868bbf4ce"),
    promedus!("uai.evid", "b144bc14e4d8aea34b4fd4fffd148c8f8159b925f33033c0c5737f34ceeba49e"),
    promedus!("uai.MAR", "865a6eb4035fbd99c16d5ba79d90cd3d966becdfe1349a7fb66e25feb01165fb"),
];
