//! The serde form of columns, which the members of an ensemble write only once.
//!
//! A vote takes members of any type, and serde passes no state down to them. So what they share is
//! kept for the thread while they are written or read.

use std::cell::RefCell;
use std::sync::Arc;

use learnable_core::{Error, Schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Columns, Kind};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Stored {
    Unnamed(u32),
    Table(Arc<Schema>),
    /// The first table among an ensemble's members.
    First(Arc<Schema>),
    /// That table again.
    AsFirst,
}

enum Scope {
    Alone,
    Members { first: Option<Arc<Schema>> },
}

thread_local! {
    static SCOPE: RefCell<Scope> = const { RefCell::new(Scope::Alone) };
}

/// Runs `work`, which writes or reads the members of an ensemble, so that the trees among them
/// that have the columns of the first share those.
pub fn sharing_columns<R>(work: impl FnOnce() -> R) -> R {
    struct Outer(Scope);

    impl Drop for Outer {
        fn drop(&mut self) {
            SCOPE.set(std::mem::replace(&mut self.0, Scope::Alone));
        }
    }

    let _outer = Outer(SCOPE.replace(Scope::Members { first: None }));
    work()
}

impl Serialize for Columns {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = SCOPE.with_borrow_mut(|scope| match (&self.0, scope) {
            (Kind::Unnamed(width), _) => Stored::Unnamed(*width),
            (Kind::Table(own), Scope::Members { first: first @ None }) => {
                Stored::First(first.insert(own.clone()).clone())
            }
            (Kind::Table(own), Scope::Members { first: Some(first) }) if own == first => {
                Stored::AsFirst
            }
            (Kind::Table(own), _) => Stored::Table(own.clone()),
        });
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Columns {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = Stored::deserialize(deserializer)?;
        let kind = SCOPE.with_borrow_mut(|scope| match (stored, scope) {
            (Stored::Unnamed(width), _) => Some(Kind::Unnamed(width)),
            (Stored::AsFirst, Scope::Members { first }) => first.clone().map(Kind::Table),
            (Stored::AsFirst, Scope::Alone) => None,
            // In format 1, every member wrote the table out.
            (Stored::First(own) | Stored::Table(own), Scope::Members { first }) => {
                let first = first.get_or_insert_with(|| own.clone());
                Some(Kind::Table(if own == *first { first.clone() } else { own }))
            }
            (Stored::First(own) | Stored::Table(own), Scope::Alone) => Some(Kind::Table(own)),
        });
        let absent = || Error::damaged("a tree refers to columns that no tree before it has");
        kind.map(Self).ok_or_else(|| de::Error::custom(absent()))
    }
}
