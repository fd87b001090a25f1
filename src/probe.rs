//! `belfry probe`: checks from another network. It only ever dials out.

use std::time::Duration;

use anyhow::{Result, anyhow};
use belfry_engine::probe::{self, Batch, Link, Options, Setback};
use belfry_net::Clock;
use belfry_ops::probes::{Answer, CALL_PATH, Call, HOLD, RESULTS_PATH, Receipt};
use belfry_ops::settings::canary_check;
use reqwest::{Method, RequestBuilder, StatusCode};
use serde_json::{Value, from_slice};
use tokio::time::timeout;

use crate::remote::{self, Remote};
use crate::{listening, network};

/// For a reply to begin. A link that swallows packets is given up well before it counts as silence.
const PATIENCE: Duration = HOLD.saturating_mul(2);
const LARGEST_REPLY: usize = 256 << 20;

#[derive(clap::Args)]
#[group(id = "probe")]
#[command(after_help = "The location's token is read from BELFRY_PROBE_TOKEN.")]
pub struct Args {
    /// The Belfry to check for
    #[arg(long, env = "BELFRY_URL", value_name = "URL")]
    server: String,
    /// What always answers from here; while it does not, a failure to connect is the probe's own
    #[arg(long, env = "CANARY", value_name = "HOST:PORT")]
    canary: Option<String>,
    #[command(flatten)]
    network: network::Args,
}

impl Args {
    pub async fn run(self) -> Result<()> {
        let canary = self.canary.as_deref().map(|canary| {
            canary_check(canary).ok_or_else(|| anyhow!("the canary must be host:port"))
        });
        let (network, canary) = (self.network.network(), canary.transpose()?);
        let server = Remote::new(&self.server, &["BELFRY_PROBE_TOKEN"])?;
        let options = Options { network, clock: Clock::system(), canary };
        probe::run(server, options, listening::shutdown()?).await.map_err(|error| anyhow!(error))
    }
}

impl Link for Remote {
    async fn call(&self, call: &Call) -> Result<Answer, Setback> {
        let body = exchange(self.request(Method::POST, CALL_PATH).json(call)).await?;
        from_slice(&body).map_err(unreadable)
    }

    async fn send(&self, batch: &Batch) -> Result<Receipt, Setback> {
        let body = exchange(self.request(Method::POST, RESULTS_PATH).json(batch)).await?;
        from_slice(&body).map_err(unreadable)
    }
}

async fn exchange(request: RequestBuilder) -> Result<Vec<u8>, Setback> {
    let passing = |error: anyhow::Error| Setback::Passing(crate::explain(&error));
    let response = timeout(PATIENCE, request.send()).await;
    let response = response.map_err(|_| Setback::Passing("no reply came in time".into()))?;
    let response = response.map_err(|error| passing(error.into()))?;
    let status = response.status();
    let body = remote::read(response, LARGEST_REPLY).await.map_err(passing)?;
    if status.is_success() {
        return Ok(body);
    }
    // Only Belfry's own word is final. What stands in front of it may be mended.
    let error = from_slice::<Value>(&body).unwrap_or_default();
    Err(match (status, error["error"]["message"].as_str()) {
        (StatusCode::UNAUTHORIZED, Some(_)) => Setback::Unauthorized,
        (StatusCode::BAD_REQUEST, Some(reason)) => Setback::Refused(reason.into()),
        (StatusCode::PAYLOAD_TOO_LARGE, _) => Setback::TooLarge,
        (_, Some(reason)) => Setback::Passing(reason.into()),
        (_, None) => Setback::Passing(format!("the reply is {status}")),
    })
}

/// The parser's own message could quote a secret.
fn unreadable(_: serde_json::Error) -> Setback {
    Setback::Passing("the reply is not from this version of Belfry; check the URL".into())
}
