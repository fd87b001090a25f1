//! `belfry demo`: the real server, watching sample services on loopback, in a throw-away folder.

mod admission;
mod history;
mod services;

use anyhow::Result;
use belfry_engine::Engine;
use belfry_net::{Clock, Network, Policy};
use belfry_ops::Actor;
use belfry_ops::alerts::channels::CreateChannel;
use belfry_ops::config::{ApplyConfig, Mode};
use belfry_server::MCP_RATE_LIMIT;
use belfry_store::{Options, Store};
use serde_json::json;

use crate::model::ModelArgs;
use crate::{listening, serve};

#[derive(clap::Args)]
#[group(id = "demo")]
pub struct Args {
    #[arg(long, env = "PORT", default_value_t = 3001)]
    port: u16,
    #[command(flatten)]
    model: ModelArgs,
}

impl Args {
    pub async fn run(self) -> Result<()> {
        let shutdown = listening::shutdown()?;
        let folder = tempfile::Builder::new().prefix("belfry-demo-").tempdir()?;
        let options =
            Options { data_dir: folder.path().into(), database_url: None, secret_key: None };
        let network = Network::new(Policy::default());
        let author = self.model.author(&network)?;
        let model = author.model_name().map(str::to_owned);
        let engine =
            Engine::new(Store::open(&options).await?, Clock::system(), network).with_author(author);

        let mut document = include_str!("belfry.yaml").to_owned();
        let services = services::start().await?;
        for (name, address) in &services {
            document = document.replace(&format!("${{{name}}}"), &address.to_string());
        }
        let apply = ApplyConfig {
            document,
            mode: Mode::Merge,
            dry_run: false,
            confirm: false,
            variables: None,
        };
        let ops = engine.ops();
        history::at(&ops, ops.clock.now() - history::LENGTH)
            .command(&Actor::local(), apply)
            .await?;
        let url = format!("http://{}/alerts", services[0].1);
        let channel = json!({ "name": "On call", "kind": "webhook", "config": { "url": url }, "apply_existing": true });
        ops.command::<CreateChannel>(&Actor::local(), serde_json::from_value(channel)?).await?;
        history::make_up(&ops).await?;

        let listener = listening::bind("127.0.0.1", self.port).await?;
        let origin = listening::origin(&listener)?;
        println!("\nThe dashboard is at {origin}, signed in");
        println!("The status page is at {origin}/status/demo");
        println!("Checkout breaks in a few seconds. Ctrl-C stops the demo and deletes its data.\n");
        let options = belfry_server::Options { origin, mcp_rate_limit: MCP_RATE_LIMIT, model };
        let router = admission::signed_in(belfry_server::router(&ops, options), &ops).await?;
        serve::until(shutdown, engine, listener, router).await
    }
}
