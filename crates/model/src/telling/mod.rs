//! What a front end tells its user. These are values, so that the command can name its flags in
//! them and another front end its keywords.

mod notice;
mod refusal;

pub use notice::Notice;
pub use refusal::Refusal;

/// How a front end spells an option, from its name here and perhaps a value for it. The command
/// makes `--task classify` of `("task", Some("classify"))`.
pub type Spelling = fn(&str, Option<&str>) -> String;

/// The [`Spelling`] of `Display`.
fn neutral(option: &str, value: Option<&str>) -> String {
    match value {
        Some(value) => format!("the option `{option}` as `{value}`"),
        None => format!("the option `{option}`"),
    }
}

fn rows(count: usize) -> String {
    format!("{count} row{}", if count == 1 { "" } else { "s" })
}
