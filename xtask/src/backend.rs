//! Which linear algebra the command is built on.

use std::ffi::OsString;
use std::process::Command;

use crate::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Backend {
    Embedded,
    OpenBlas,
}

impl Backend {
    /// Removes `--backend NAME` from `arguments`; the rest belong to the task.
    pub(crate) fn take_from(arguments: &mut Vec<OsString>) -> Result<Option<Self>> {
        let is_flag = |text: &str| text == "--backend" || text.starts_with("--backend=");
        let Some(at) = arguments.iter().position(|each| is_flag(&each.to_string_lossy())) else {
            return Ok(None);
        };
        let name = match arguments.remove(at).to_string_lossy().split_once('=') {
            Some((_, name)) => name.into(),
            None if at < arguments.len() => arguments.remove(at),
            None => OsString::new(),
        };
        match &*name.to_string_lossy() {
            "embedded" => Ok(Some(Self::Embedded)),
            "openblas" => Ok(Some(Self::OpenBlas)),
            other => Err(format!("`--backend` is `embedded` or `openblas`, not `{other}`")),
        }
    }

    pub(crate) fn installed() -> Self {
        let found = Command::new("pkg-config").args(["--exists", "openblas"]).status();
        if found.is_ok_and(|status| status.success()) { Self::OpenBlas } else { Self::Embedded }
    }

    /// `cargo SUBCOMMAND` for a release build of `learnable` on this back end.
    pub(crate) fn cargo(self, subcommand: &str) -> Command {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args([subcommand, "--release", "--package", "learnable"]);
        if self == Self::OpenBlas {
            cargo.args(["--features", "openblas"]);
        }
        cargo
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn take(line: &str) -> (Result<Option<Backend>>, Vec<OsString>) {
        let mut arguments = line.split(' ').map(OsString::from).collect();
        (Backend::take_from(&mut arguments), arguments)
    }

    #[test]
    fn the_flag_is_taken_from_anywhere_in_either_form() {
        for line in ["--backend openblas reruns 7", "reruns --backend=openblas 7"] {
            assert_eq!(take(line), (Ok(Some(Backend::OpenBlas)), take("reruns 7").1));
        }
        assert_eq!(take("reruns 7").0, Ok(None));
    }

    #[test]
    fn an_unknown_or_missing_name_is_refused() {
        assert!(take("reruns --backend mkl").0.unwrap_err().contains("`mkl`"));
        assert!(take("reruns --backend").0.is_err());
    }
}
