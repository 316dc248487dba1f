//! The library's notices and refusals, worded with the command's flags.

use learnable_workflow::{Notice, Refusal};

use crate::output;

fn flag(option: &str, value: Option<&str>) -> String {
    let name = if option == "probabilities" { "proba".into() } else { option.replace('_', "-") };
    value.map_or_else(|| format!("--{name}"), |value| format!("--{name} {value}"))
}

/// Prints `notice`. What each part of a large file may give is said once.
pub(crate) fn tell(notice: Notice) {
    let text = notice.worded(flag);
    match &notice {
        Notice::BlankRow { source, .. } => {
            output::warn_once(format!("blank row in {source}"), text)
        }
        Notice::UnseenIndices { source, .. } => output::warn_once(source.clone(), text),
        Notice::UnseenLevels { source, column, .. } => {
            output::warn_once(format!("{source} {column}"), text);
        }
        Notice::MoreGaps { source, column, .. } => {
            output::warn_once(format!("gaps in {source} {column}"), text);
        }
        Notice::FarValues { source, column, .. } => {
            output::warn_once(format!("range of {source} {column}"), text);
        }
        Notice::Withheld { .. } => output::warn_once("withheld".into(), text),
        _ if notice.is_warning() => output::warning(text),
        _ => output::note(text),
    }
}

/// `error` and its causes, as one sentence.
pub(crate) fn explain(error: &anyhow::Error) -> String {
    let sentences = error.chain().map(|cause| match cause.downcast_ref().and_then(Refusal::of) {
        Some(refusal) => refused(refusal, "--labels"),
        None => cause.to_string(),
    });
    Vec::from_iter(sentences).join(": ")
}

/// `error`, for rows whose targets would come from the option `labels`.
pub(crate) fn with_labels_from(labels: &str, error: learnable_core::Error) -> anyhow::Error {
    match Refusal::of(&error) {
        Some(refusal) => anyhow::Error::msg(refused(refusal, labels)),
        None => error.into(),
    }
}

fn refused(refusal: &Refusal, labels: &str) -> String {
    let sentence = refusal.worded(flag);
    match refusal {
        Refusal::NoTargets { .. } => format!("{sentence}; name a file of them with {labels}"),
        Refusal::CertifiedKernel => format!(
            "{sentence}; fit on a part of the matrix, and give the predictions for the rest to \
             `learnable certify`"
        ),
        _ => sentence,
    }
}
