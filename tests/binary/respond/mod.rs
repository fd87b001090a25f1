//! `belfry respond` and `belfry mock`, against the OpenStatus stand-in.

mod endpoints;
mod on_belfry;
mod replicas;
mod reports;

use belfry_net::Clock;
use belfry_testkit::eventually;
use belfry_testkit::openstatus::{OpenStatus, Report, WRITE_KEY, Workspace};
use serde_json::{Value, json};

use crate::process::{Finished, Installation, Running};

const SECRET: &str = "a secret for tests";

struct Setup {
    installation: Installation,
    openstatus: OpenStatus,
    http: reqwest::Client,
}

impl Setup {
    async fn new() -> Self {
        Self::with(Workspace::with_page(["API", "Web"])).await
    }

    async fn with(workspace: Workspace) -> Self {
        let (installation, openstatus) =
            (Installation::new().await, OpenStatus::start(workspace).await);
        Self { installation, openstatus, http: belfry_testkit::client() }
    }

    /// Those of a live responder, and then `more`.
    fn variables<'a>(&'a self, more: &[(&'a str, &'a str)]) -> Vec<(&'a str, &'a str)> {
        let live = [
            ("OPENSTATUS_API_URL", self.openstatus.url.as_str()),
            ("OPENSTATUS_API_KEY", WRITE_KEY),
            ("WEBHOOK_SECRET", SECRET),
            ("DRY_RUN", "false"),
        ];
        [&live, more].concat()
    }

    async fn start(&self, more: &[(&str, &str)]) -> Running {
        self.installation.start(&["respond"], &self.variables(more)).await
    }

    async fn run(&self, args: &[&str], more: &[(&str, &str)]) -> Finished {
        self.installation.run(args, &self.variables(more)).await
    }

    async fn post(&self, to: &Running, secret: &str, body: impl ToString) -> (u16, Value) {
        let request = self.http.post(format!("{}/webhook", to.url));
        let request = request.header("x-webhook-secret", secret).body(body.to_string());
        let reply = request.send().await.unwrap();
        (reply.status().as_u16(), reply.json().await.unwrap())
    }

    async fn send(&self, to: &Running, monitor: i64, status: &str) {
        assert_eq!(self.post(to, SECRET, event(monitor, status)).await.0, 202);
    }

    /// Waits until the only report has this many updates.
    async fn report_with(&self, updates: usize) -> Report {
        let has_them = async || {
            let reports = self.openstatus.workspace().reports.clone();
            Some(reports).filter(|it| it.first().is_some_and(|it| it.updates.len() >= updates))
        };
        let mut reports = eventually("the report's next update", has_them).await;
        assert_eq!((reports.len(), self.openstatus.workspace().notified), (1, 0));
        reports.remove(0)
    }
}

fn event(monitor: i64, status: &str) -> Value {
    let url = "https://ann:hunter2@db-7.internal/health";
    json!({
        "monitor": { "id": monitor, "name": format!("prod-{monitor}"), "url": url },
        "cronTimestamp": Clock::system().now().millis(),
        "status": status,
        "statusCode": if status == "error" { 503 } else { 200 },
        "latency": 2400,
    })
}
