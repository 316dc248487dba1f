//! Starting other programs.

use std::process::{Command, ExitCode, ExitStatus};

use crate::Result;

/// Runs a step that must succeed.
pub(crate) fn require(command: &mut Command) -> Result<()> {
    let status = wait_for(command)?;
    status.success().then_some(()).ok_or_else(|| format!("{command:?} ended with {status}"))
}

/// Runs the task itself, whose exit status becomes ours.
pub(crate) fn hand_over(command: &mut Command) -> Result<ExitCode> {
    let code = wait_for(command)?.code().and_then(|code| u8::try_from(code).ok());
    Ok(code.map_or(ExitCode::FAILURE, ExitCode::from))
}

fn wait_for(command: &mut Command) -> Result<ExitStatus> {
    let program = command.get_program().to_owned();
    command.status().map_err(|cause| format!("cannot start `{}`: {cause}", program.display()))
}
