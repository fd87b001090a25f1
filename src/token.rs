//! `belfry token`: the way to a first token, and back in when all are lost.

use anyhow::{Context, Result};
use belfry_domain::access::Scope;
use belfry_domain::id::TokenId;
use belfry_domain::time::DAY;
use belfry_ops::Actor;
use belfry_ops::tokens::{CreateToken, RevokeToken};
use belfry_store::Slice;
use belfry_store::access::Token;

use crate::data;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a new token, and nothing else
    Create(Create),
    /// List the tokens
    List(data::Args),
    /// Revoke a token by its id
    Revoke {
        id: i64,
        #[command(flatten)]
        data: data::Args,
    },
}

#[derive(clap::Args)]
pub struct Create {
    /// read, or write
    #[arg(long)]
    scope: Scope,
    /// What the audit log calls it
    #[arg(long, default_value = "cli")]
    name: String,
    /// The user whose role a write token acts with; without one it acts as an admin
    #[arg(long)]
    user: Option<String>,
    /// Let it notify status-page subscribers
    #[arg(long)]
    notify: bool,
    /// Without this it never expires
    #[arg(long, value_name = "DAYS")]
    expires_in: Option<u32>,
    #[command(flatten)]
    data: data::Args,
}

impl Command {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::Create(create) => crate::print(&format!("{}\n", create.run().await?))?,
            Self::List(data) => {
                let store = data.existing()?.open().await?;
                for (id, token) in store.read().await?.tokens(Slice::ALL).await? {
                    let end = token.expires_at.map_or("never".into(), |end| end.to_string());
                    let Token { prefix, scope, name, .. } = token;
                    crate::print(&format!("{id}\t{prefix}…\t{scope}\texpires {end}\t{name}\n"))?;
                }
            }
            Self::Revoke { id, data } => {
                let ops = data.existing()?.ops().await?;
                ops.command(&Actor::local(), RevokeToken { id: TokenId(id) }).await?;
            }
        }
        Ok(())
    }
}

impl Create {
    async fn run(self) -> Result<String> {
        let ops = self.data.ops().await?;
        let mut user_id = None;
        if let Some(name) = &self.user {
            let user = ops.store.read().await?.user_named(name).await?;
            user_id = Some(user.with_context(|| format!("there is no user {name}"))?.id);
        }
        let create = CreateToken {
            name: self.name,
            scope: self.scope,
            user_id,
            may_notify: self.notify,
            expires_at: self.expires_in.map(|days| ops.clock.now() + DAY * days),
        };
        Ok(ops.command(&Actor::local(), create).await?.token)
    }
}
