//! What a column's name says about its levels.

use crate::kinds::words_of;

/// Those who have many rows.
const PEOPLE: [&str; 30] = [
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
/// After a person, these make an identifier's name.
const MARKS: [&str; 9] = ["id", "uid", "uuid", "guid", "key", "no", "nr", "number", "code"];
/// New rows have the same ones of these, even if they are given as `category_id`.
const CATEGORIES: [&str; 15] = [
    "brand",
    "category",
    "city",
    "country",
    "department",
    "genre",
    "language",
    "neighborhood",
    "neighbourhood",
    "postcode",
    "region",
    "state",
    "status",
    "type",
    "zip",
];
/// Times and quantities. The years of a panel behave just as its subjects do.
const MEASURES: [&str; 36] = [
    "age",
    "amount",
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
        let marked = MARKS.iter().filter_map(|mark| whole.strip_suffix(mark));
        let is_last_of = |stem: &str, list: &[&str]| {
            list.contains(&stem)
                || words.iter().rev().nth(1).is_some_and(|it| list.contains(&&**it))
        };
        let is_about = |list: &[&str]| marked.clone().any(|stem| is_last_of(stem, list));
        let has = |list: &[&str]| words.iter().any(|word| list.contains(&&**word));
        let is_person = PEOPLE.contains(&&*whole);
        let is_identifier = whole.ends_with("id") || words.first().is_some_and(|it| it == "id");
        if whole == "id" || is_about(&PEOPLE) || is_person && are_codes {
            Self::Person
        } else if is_about(&MEASURES) || has(&MEASURES) && !is_identifier {
            Self::Measure
        } else if is_about(&CATEGORIES) || has(&CATEGORIES) {
            Self::Category
        } else if is_identifier || is_person {
            Self::Identifier
        } else {
            Self::Plain
        }
    }
}
