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
        match self {
            Self::List(data) => {
                for user in data.open().await?.read().await?.users(Slice::ALL).await? {
                    println!("{}\t{}\t{}", user.id, user.role, user.username);
                }
            }
            Self::ResetPassword { username, remove_second_factor, data } => {
                let reset = ResetPassword { username, remove_second_factor };
                println!("{}", data.ops().await?.command(&Actor::local(), reset).await?.expose());
            }
        }
        Ok(())
    }
}
