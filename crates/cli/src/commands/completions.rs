//! `learnable completions`.

use anyhow::Result;
use clap::{Args, CommandFactory};
use clap_complete::Shell;

use crate::{Cli, Outcome, output};

#[derive(Args)]
#[command(after_help = "Example:\n  source <(learnable completions bash)")]
pub(crate) struct Completions {
    /// The shell to complete in
    shell: Shell,
}

impl Completions {
    pub(crate) fn run(self) -> Result<Outcome> {
        // The generator would panic on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "learnable", &mut script);
        output::to_stdout(|out| out.write_all(&script)).map(|()| Outcome::Done)
    }
}
