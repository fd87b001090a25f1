//! `belfry respond`: the responder alone, fed by OpenStatus's webhook and writing on its pages.

mod inbox;
mod log;
mod operator;
mod routes;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use belfry_domain::id::IncidentId;
use belfry_net::{Clock, Network};
use belfry_openstatus::{Client, Credentials};
use belfry_responder::words::Author;
use belfry_responder::{Responder, Settings};
use belfry_store::Store;
use clap::ArgAction;
use clap::builder::BoolishValueParser;
use tokio::time::{sleep, timeout};

use self::inbox::Inbox;
use self::operator::{Nobody, OperatorWebhook};
use crate::model::ModelArgs;
use crate::{data, listening, network};

/// The names under which the store keeps real events and made-up ones. Being apart, a mock event
/// cannot change what is believed of a real monitor.
const REAL: &str = "openstatus";
const MOCK: &str = "openstatus mock";
/// Events are lost while nothing listens, so the start does not wait long for OpenStatus.
const CREDENTIALS_TIMEOUT: Duration = Duration::from_secs(3);
const RETRY: Duration = Duration::from_secs(15);
const RECONNECT: Duration = Duration::from_secs(1);

/// The secrets OPENSTATUS_API_KEY and WEBHOOK_SECRET, and the optional OPERATOR_WEBHOOK_URL, come
/// from the environment.
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    #[arg(long, env = "HOST", default_value = "0.0.0.0")]
    host: String,
    #[arg(long, env = "PORT", default_value_t = 3000)]
    port: u16,
    /// Decide and log everything, and publish nothing
    #[arg(long, env = "DRY_RUN", value_name = "DRY_RUN", default_value_t = true)]
    #[arg(action = ArgAction::Set, value_parser = BoolishValueParser::new())]
    dry_run: bool,
    /// Take over any open report that covers a monitor, whoever wrote it
    #[arg(long, env = "ADOPT_REPORTS", value_parser = BoolishValueParser::new())]
    adopt_reports: bool,
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    model: ModelArgs,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show the responder's latest runs, with their evidence
    Log(log::Args),
    /// Hand an open report over to the responder
    Adopt {
        /// The status report's id
        id: i64,
        #[command(flatten)]
        connection: Connection,
    },
}

#[derive(clap::Args)]
struct Connection {
    #[arg(long, env = "OPENSTATUS_API_URL", default_value = "https://api.openstatus.dev")]
    openstatus_api_url: String,
    #[command(flatten)]
    data: data::Args,
    #[command(flatten)]
    network: network::Args,
}

impl Args {
    pub async fn run(mut self) -> Result<()> {
        match self.command.take() {
            None => self.serve().await,
            Some(Command::Log(args)) => args.run().await,
            Some(Command::Adopt { id, connection }) => adopt(IncidentId(id), connection).await,
        }
    }

    async fn serve(self) -> Result<()> {
        let secret = data::secret("WEBHOOK_SECRET").context(
            "WEBHOOK_SECRET is not set; choose a long random one, and send it from OpenStatus in \
             the x-webhook-secret header",
        )?;
        let network = self.connection.network.network();
        let client = self.connection.client(&network)?;
        let operator = OperatorWebhook::new(data::secret("OPERATOR_WEBHOOK_URL"), &network)?;
        let author = self.model.author(&network)?;
        let store = self.connection.data.open().await?;
        let _only_process = store.occupy()?;
        check_credentials(&client, self.dry_run).await?;

        let settings = Settings {
            dry_run: self.dry_run,
            adopts_any: self.adopt_reports,
            ..Settings::default()
        };
        let real = Responder {
            operator: Arc::new(operator),
            author,
            settings,
            ..responder(&store, &client)
        };
        let mock = Responder {
            key: MOCK.into(),
            author: real.author.clone(),
            settings: Settings { dry_run: true, answers_only: true, ..Settings::default() },
            ..responder(&store, &client)
        };
        tracing::info!(model = real.author.model_name().unwrap_or("none"), "responding");
        if self.dry_run {
            tracing::warn!("DRY_RUN is on: decisions are logged, and nothing is published");
        }

        let shutdown = listening::shutdown()?;
        let listener = listening::bind(&self.host, self.port).await?;
        let router = routes::router(&secret, Inbox::open(store.clone()), real.status.clone());
        tokio::join!(
            belfry_server::serve(listener, router, shutdown.clone()),
            real.run(shutdown.clone()),
            mock.run(shutdown.clone()),
            shutdown.run_until_cancelled(async {
                tokio::join!(real.find_lost_events(&client), list_others(&real), follow(&real))
            }),
        );
        belfry_engine::leave(&store).await;
        Ok(())
    }
}

impl Connection {
    fn client(&self, network: &Network) -> Result<Client> {
        let key = data::secret("OPENSTATUS_API_KEY")
            .context("OPENSTATUS_API_KEY is not set; make a key with write scope in OpenStatus")?;
        Ok(Client::new(&self.openstatus_api_url, &key, network, Clock::system())?)
    }
}

/// With no model, and no operator to tell.
fn responder(store: &Store, client: &Client) -> Responder {
    Responder {
        key: REAL.into(),
        store: store.clone(),
        clock: belfry_engine::agreed_clock(store, Clock::system()),
        platform: Arc::new(client.clone()),
        operator: Arc::new(Nobody),
        author: Author::default(),
        settings: Settings::default(),
        status: Arc::default(),
    }
}

async fn check_credentials(client: &Client, is_dry_run: bool) -> Result<()> {
    let answer = timeout(CREDENTIALS_TIMEOUT, client.credentials()).await;
    match answer.context("OpenStatus did not answer in time").and_then(|answer| Ok(answer?)) {
        Ok(Credentials::Rejected) => bail!("OpenStatus rejected OPENSTATUS_API_KEY"),
        Ok(Credentials::Accepted { can_write: false, .. }) if !is_dry_run => bail!(
            "OPENSTATUS_API_KEY is a read key, which cannot publish; use one with write scope, or \
             set DRY_RUN=true"
        ),
        Ok(Credentials::Accepted { workspace, can_write }) => {
            tracing::info!(workspace, can_write, "OpenStatus accepts the key");
        }
        Err(error) => tracing::warn!(%error, "could not check OPENSTATUS_API_KEY; starting anyway"),
    }
    Ok(())
}

/// A failure is not logged here, since the responder's own first look meets it too.
async fn list_others(responder: &Responder) {
    let others = loop {
        match responder.incidents_of_others().await {
            Ok(others) => break others,
            Err(_) => sleep(RETRY).await,
        }
    };
    for (page, report) in others {
        let (id, title) = (report.id, report.title);
        tracing::info!(
            page,
            title,
            "report {id} is open and is not the responder's; `belfry respond adopt {id}` hands it over"
        );
    }
}

/// Lets `belfry respond adopt`, and other replicas, wake this process.
async fn follow(Responder { store, clock, .. }: &Responder) {
    while let Err(error) = belfry_engine::keep_in_touch(store, clock).await {
        tracing::warn!(%error, "could not read the database");
        sleep(RECONNECT).await;
    }
}

async fn adopt(report: IncidentId, connection: Connection) -> Result<()> {
    let client = connection.client(&connection.network.network())?;
    let page = client.page_of(report).await?;
    let page =
        page.with_context(|| format!("OpenStatus has no open report {report} on any page"))?;
    responder(&connection.data.open().await?, &client).adopt(page, report).await?;
    println!("Report {report} is now the responder's to update and resolve.");
    Ok(())
}
