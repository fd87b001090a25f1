//! `belfry serve`: the whole product.

use std::path::PathBuf;

use anyhow::Result;
use axum::Router;
use belfry_engine::Engine;
use belfry_net::Clock;
use belfry_ops::Actor;
use belfry_server::{MCP_RATE_LIMIT, Options};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::model::ModelArgs;
use crate::{config, data, listening, network};

#[derive(clap::Parser)]
#[group(id = "serve")]
pub struct Args {
    /// A configuration document to merge in before listening
    #[arg(long, env = "CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,
    #[arg(long, env = "HOST", default_value = "0.0.0.0")]
    host: String,
    #[arg(long, env = "PORT", default_value_t = 3001)]
    port: u16,
    /// MCP requests a minute for each token; 0 for no limit
    #[arg(long, env = "MCP_RATE_LIMIT", default_value_t = MCP_RATE_LIMIT)]
    mcp_rate_limit: u32,
    #[command(flatten)]
    data: data::Args,
    #[command(flatten)]
    network: network::Args,
    #[command(flatten)]
    model: ModelArgs,
}

impl Args {
    pub async fn run(self) -> Result<()> {
        let file = self.config.as_deref().map(config::File::read).transpose()?;
        let network = self.network.network();
        let author = self.model.author(&network)?;
        let model = author.model_name().map(str::to_owned);
        let store = self.data.open().await?;
        let _only_one = store.occupy()?;
        let engine = Engine::new(store, Clock::system(), network).with_author(author);
        let ops = engine.ops();
        if let Some(file) = file {
            let path = file.path.clone();
            let plan = ops.command(&Actor::local(), file.merge()).await;
            let plan = plan.map_err(|error| config::blame(&path, error))?;
            tracing::info!(file = %path.display(), changes = %plan, "applied the configuration");
        }

        let shutdown = listening::shutdown()?;
        let listener = listening::bind(&self.host, self.port).await?;
        let origin = listening::origin(&listener)?;
        if let Some(token) = ops.setup_token().await? {
            let home = ops.public_url().await?.unwrap_or(origin.clone());
            eprintln!("\nTo make the first admin, open {home}/setup?token={}\n", token.expose());
        }
        let options = Options { origin, mcp_rate_limit: self.mcp_rate_limit, model };
        until(shutdown, engine, listener, belfry_server::router(&ops, options)).await
    }
}

/// Runs the engine and its doors, and returns once both have stopped.
pub async fn until(
    shutdown: CancellationToken,
    engine: Engine,
    listener: TcpListener,
    router: Router,
) -> Result<()> {
    let doors = tokio::spawn(belfry_server::serve(listener, router, shutdown.clone()));
    engine.run(shutdown).await;
    Ok(doors.await?)
}
