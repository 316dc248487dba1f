//! An estimator's settings, each declared once with its type, default, domain and description.
//!
//! ```
//! use learnable_core::prelude::*;
//!
//! #[derive(Debug, Settings)]
//! #[settings(sklearn = ["Ridge"])]
//! struct Shrunk {
//!     /// The weight of the penalty.
//!     #[setting(default = 1.0, domain = Positive, search = 1e-3..=1e3)]
//!     alpha: f64,
//!     /// The most iterations, or no limit.
//!     #[setting(domain = AtLeast(1))]
//!     max_iter: Option<usize>,
//! }
//!
//! let shrunk = Shrunk::new().alpha(0.1).set("max_iter", "1e3")?;
//! assert_eq!(shrunk.max_iter, Some(1000));
//! assert_eq!(shrunk.settings()[1].kind.to_string(), "a whole number or `none`");
//! assert!(shrunk.alpha(-1.0).check_domains().is_err());
//! # Ok::<(), Error>(())
//! ```
//!
//! The derive writes `new`, `Default`, a setter for each field, the trait [`Settings`](trait@Settings),
//! and `check_domains`, which `fit_with` must call. `#[serde(default)]` then takes the same defaults.
//! The first paragraph of a field's doc comment is what `learnable models NAME` prints. A field is a
//! `bool`, an `f64`, an unsigned integer, an enum that derives
//! [`SettingType`](trait@SettingType), or an `Option`, a `Vec` or a pair of those.
//!
//! | In `#[setting(…)]` | Meaning |
//! |---|---|
//! | `default = 1.0` | Without it, the type's `Default` |
//! | `domain = Positive` | A [`Domain`], for every number in the value |
//! | `search = 1e-3..=1e3` | The range that is worth tuning over |
//! | `sklearn = "C"`, `ours` | scikit-learn has it under another name, or not at all |
//! | `into` | The setter takes `impl Into<_>`. That of an `Option` always does |
//! | `given` | It is an argument of `new`, and has no setter |
//! | `no_setter` | The setter is written by hand, or there is none |
//! | `flatten` | The field has settings of its own, which are listed in its place |
//! | `unlisted` | It cannot be listed or set by name, and need not be a [`SettingType`](trait@SettingType) |

mod domain;
mod kind;
mod value;

use std::ops::RangeInclusive;

pub use domain::{Domain, at_least, finite, fraction, non_negative, positive, probability};
pub use kind::Kind;
pub use learnable_macros::{SettingType, Settings};
pub use value::{SettingType, Value};

use crate::{Error, Result, quoted, spelling};

/// One setting of an estimator, as it was declared and as it is now.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Setting {
    /// The name of its field and of its setter.
    pub name: &'static str,
    /// What it does.
    pub about: &'static str,
    /// Its type.
    pub kind: Kind,
    /// Its present value.
    pub value: Value,
    /// Where its numbers must lie. A fit may ask for more, such as fewer clusters than rows.
    pub domain: Option<Domain>,
    /// The range that is worth tuning over: on a logarithmic scale, unless it starts at 0.
    pub search: Option<RangeInclusive<f64>>,
    /// The name of the same parameter in scikit-learn.
    pub sklearn: Option<&'static str>,
}

/// Settings that can be listed and changed by name. Derive it, as the [module](self) shows.
pub trait Settings {
    /// Every setting, in the order of its declaration.
    fn settings(&self) -> Vec<Setting>;

    /// The classes of scikit-learn that do the same.
    fn sklearn_classes(&self) -> &'static [&'static str];

    /// Takes the exact name, and a value of the exact type. False if either is wrong.
    #[doc(hidden)]
    fn assign(&mut self, name: &str, value: &Value) -> bool;

    /// The setting that we or scikit-learn call `name`, in any case and with `_` or `-`.
    ///
    /// # Errors
    /// If there is none. The message gives the nearest name and all others.
    fn setting(&self, name: &str) -> Result<Setting> {
        find(self.settings(), None, name)
    }

    /// Changes the [`setting`](Self::setting) called `name`. A text is read as people type it:
    /// a number such as `1e-3` or `inf`, `true` or `false`, a word, `none`, or a list such as `1,5`
    /// or `[1, 5]`.
    ///
    /// # Errors
    /// If there is no such setting, or it has another type. Its domain is checked in fitting.
    fn set(mut self, name: &str, value: impl Into<Value>) -> Result<Self>
    where
        Self: Sized,
    {
        change(&mut self, None, name, &value.into()).map(|()| self)
    }
}

/// [`Settings::set`], whose errors call the settings `owner`.
#[doc(hidden)]
pub fn change(all: &mut dyn Settings, owner: Option<&str>, name: &str, to: &Value) -> Result<()> {
    let setting = find(all.settings(), owner, name)?;
    let text = to.to_string();
    match setting.kind.read(&text) {
        Some(value) if all.assign(setting.name, &value) => Ok(()),
        _ => Err(Error::setting(setting.name, quoted(&text), &setting.kind)),
    }
}

fn find(mut known: Vec<Setting>, owner: Option<&str>, name: &str) -> Result<Setting> {
    let called = |own: fn(&Setting) -> Option<&str>| {
        known.iter().position(|it| own(it).is_some_and(|own| spelling::same(own, name)))
    };
    let Some(place) = called(|it| Some(it.name)).or_else(|| called(|it| it.sklearn)) else {
        let lacks = owner.map_or("there is".into(), |owner| format!("{owner} has"));
        let advice = spelling::advice(name, &Vec::from_iter(known.iter().map(|it| it.name)));
        return Err(Error::unsupported(format!("{lacks} no setting {}; {advice}", quoted(name))));
    };
    Ok(known.swap_remove(place))
}

#[doc(hidden)]
impl Setting {
    pub fn new<T: SettingType>(
        name: &'static str,
        about: &'static str,
        value: &T,
        domain: Option<Domain>,
        search: Option<RangeInclusive<f64>>,
        sklearn: Option<&'static str>,
    ) -> Self {
        Self { name, about, kind: T::kind(), value: value.to_value(), domain, search, sklearn }
    }
}

#[doc(hidden)]
pub fn assign<T: SettingType>(field: &mut T, value: &Value) -> bool {
    T::from_value(value).map(|value| *field = value).is_some()
}

#[doc(hidden)]
pub fn searched<N: Into<f64>>(range: RangeInclusive<N>) -> RangeInclusive<f64> {
    let (least, most) = range.into_inner();
    least.into()..=most.into()
}
