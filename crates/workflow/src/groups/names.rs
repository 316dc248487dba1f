//! What a column's name says about its levels.

use crate::kinds::words_of;

/// Those who have many rows.
const PEOPLE: [&str; 31] = [
    "account",
    "animal",
    "borrower",
    "child",
    "client",
    "cust",
    "customer",
    "donor",
    "driver",
    "employee",
    "family",
    "firm",
    "hh",
    "household",
    "individual",
    "member",
    "participant",
    "pat",
    "patient",
    "person",
    "player",
    "pt",
    "pupil",
    "respondent",
    "speaker",
    "student",
    "subj",
    "subject",
    "user",
    "visitor",
    "worker",
];
/// Things that usually stand in a table because they hold several of its rows.
const UNITS: [&str; 7] = ["clinic", "company", "device", "hospital", "litter", "school", "village"];
/// After a person, these make an identifier's name.
const MARKS: [&str; 9] = ["id", "uid", "uuid", "guid", "key", "no", "nr", "number", "code"];
/// New rows have the same ones of these, even if they are given as `category_id`.
const CATEGORIES: [&str; 18] = [
    "brand",
    "category",
    "city",
    "country",
    "department",
    "genre",
    "industry",
    "language",
    "neighborhood",
    "neighbourhood",
    "occupation",
    "postcode",
    "region",
    "species",
    "state",
    "status",
    "type",
    "zip",
];
/// Times and quantities. The years of a panel behave just as its subjects do.
const MEASURES: [&str; 37] = [
    "age",
    "amount",
    "coord",
    "cost",
    "count",
    "date",
    "day",
    "days",
    "height",
    "hour",
    "hours",
    "income",
    "lat",
    "latitude",
    "lon",
    "longitude",
    "minute",
    "mon",
    "month",
    "months",
    "period",
    "price",
    "quarter",
    "round",
    "salary",
    "season",
    "t",
    "time",
    "timestamp",
    "trend",
    "wage",
    "wave",
    "week",
    "weight",
    "year",
    "years",
    "yr",
];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Name {
    /// As `year` or `unit_price`.
    Measure,
    /// As `state`.
    Category,
    Plain,
    /// As `device_id`.
    Identifier,
    /// As `id` or `PatientID`.
    Person,
}

impl Name {
    /// The levels `are_codes` if they have digits. A `subject` of mere words may be a school's.
    pub(super) fn of(name: &str, are_codes: bool) -> Self {
        let words = words_of(name);
        let whole = words.concat();
        let is_in = |list: &[&str], word: &str| list.contains(&word);
        let is_about = |list: &[&str]| {
            let is_glued = |mark| whole.strip_suffix(mark).is_some_and(|stem| is_in(list, stem));
            MARKS.into_iter().any(is_glued)
                || matches!(&words[..], [.., stem, mark] if is_in(list, stem) && is_in(&MARKS, mark))
                || matches!(&words[..], [mark, stem] if mark == "id" && is_in(list, stem))
        };
        let has = |list: &[&str]| words.iter().any(|word| is_in(list, word));
        let is_person = is_in(&PEOPLE, &whole);
        let is_word = ["aid", "acid", "alid", "grid", "oid"].iter().any(|end| whole.ends_with(end));
        let is_identifier = has(&["id"]) || whole.ends_with("id") && !is_word;
        if whole == "id" || is_about(&PEOPLE) || is_person && are_codes {
            Self::Person
        } else if is_about(&MEASURES) || has(&MEASURES) && !is_identifier {
            Self::Measure
        } else if is_about(&CATEGORIES) || has(&CATEGORIES) {
            Self::Category
        } else if is_identifier || is_person || is_in(&UNITS, &whole) {
            Self::Identifier
        } else {
            Self::Plain
        }
    }
}
