//! `belfry user`: the way back in when a password is lost.

use anyhow::Result;
use belfry_ops::Actor;
use belfry_ops::sign_in::ResetPassword;
use belfry_store::Slice;

use crate::data;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the users
    List(data::Args),
    /// Give a user a new random password and print it. They are signed out everywhere
    ResetPassword {
        username: String,
        /// Also remove their second factor
        #[arg(long)]
        remove_second_factor: bool,
        #[command(flatten)]
        data: data::Args,
    },
}

impl Command {
    pub async fn run(self) -> Result<()> {
        let text = match self {
            Self::List(data) => {
                let users = data.existing()?.open().await?.read().await?.users(Slice::ALL).await?;
                users
                    .iter()
                    .map(|it| format!("{}\t{}\t{}\n", it.id, it.role, it.username))
                    .collect()
            }
            Self::ResetPassword { username, remove_second_factor, data } => {
                let (ops, reset) = (
                    data.existing()?.ops().await?,
                    ResetPassword { username, remove_second_factor },
                );
                format!("{}\n", ops.command(&Actor::local(), reset).await?.expose())
            }
        };
        crate::print(&text)
    }
}
