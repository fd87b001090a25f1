//! `belfry mock`: a made-up OpenStatus event, for trying `belfry respond`.

use anyhow::{Context, Result, ensure};
use belfry_domain::id::MonitorId;
use belfry_domain::word::Word;
use belfry_net::{Chooser, Clock};
use belfry_openstatus::webhook::{Event, Monitor, Status};

use crate::{data, network};

/// The event is sent with WEBHOOK_SECRET from the environment.
#[derive(clap::Args)]
pub struct Args {
    /// error, degraded or recovered; any of them when left out
    status: Option<Status>,
    /// The id of the monitor that it is about; a random one when left out
    #[arg(long, value_name = "ID")]
    monitor: Option<i64>,
    /// Let it count as a real event, which a live responder publishes
    #[arg(long, requires = "monitor")]
    publish: bool,
    #[arg(long, env = "WEBHOOK_URL", default_value = "http://localhost:3000/webhook")]
    webhook_url: String,
    #[command(flatten)]
    network: network::Args,
}

impl Args {
    pub async fn run(self) -> Result<()> {
        let event = self.invent();
        crate::print(&(serde_json::to_string_pretty(&event)? + "\n"))?;
        let network = self.network.network();
        let http = network.http(Chooser::Operator);
        let secret = data::secret("WEBHOOK_SECRET").unwrap_or_default();
        let request = http.post(&self.webhook_url).header("x-webhook-secret", secret.expose());
        let reply =
            http.send(request.json(&event)).await.context("cannot reach the webhook's URL")?;
        crate::print(&format!("{} {}\n", reply.status, reply.text()))?;
        ensure!(reply.status != 401, "the event was refused; check WEBHOOK_SECRET");
        ensure!(reply.status.is_success(), "the event was refused with {}", reply.status);
        Ok(())
    }

    fn invent(&self) -> Event {
        let status = self.status.unwrap_or_else(|| any_of(Status::ALL));
        let (status_code, latency, error) = match status {
            Status::Recovered => (200, 40..400, None),
            Status::Degraded => (200, 1000..8000, Some("The response was slower than allowed")),
            Status::Error => {
                (any_of(&[429, 500, 502, 503, 504]), 2000..45_000, Some("Unexpected status code"))
            }
        };
        let id = MonitorId(self.monitor.unwrap_or_else(|| fastrand::i64(1..=500)));
        let (name, url) = (format!("Mock monitor {id}"), format!("https://mock-{id}.example.com/"));
        Event {
            monitor: Monitor { id, name, url },
            cron_timestamp: Clock::system().now().millis(),
            status,
            status_code: Some(status_code),
            latency: Some(fastrand::u32(latency).into()),
            error_message: error.map(Into::into),
            mock: !self.publish,
        }
    }
}

fn any_of<T: Copy>(choices: &[T]) -> T {
    choices[fastrand::usize(..choices.len())]
}
