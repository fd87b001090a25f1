//! `belfry completions`: a script that teaches a shell the commands and their flags.

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

#[derive(clap::Args)]
pub struct Args {
    shell: Shell,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut crate::Cli::command(), "belfry", &mut script);
        crate::print(&String::from_utf8(script)?)
    }
}
