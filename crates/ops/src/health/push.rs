//! Jobs that report to Belfry. The token in a push's URL is all the authority that it needs.

use belfry_domain::check::Outcome;
use belfry_domain::id::MonitorId;
use belfry_domain::status::Report;
use belfry_domain::text::shorten;
use belfry_domain::{Cause, Check, secret};
use belfry_net::random;

use crate::{Error, Ops, Result};

const LONGEST_MESSAGE: usize = 500;

#[derive(Debug, Clone, PartialEq)]
pub enum Push {
    Started,
    Finished { is_up: bool, message: String, took_ms: Option<u32> },
}

impl Ops {
    /// Runs `storing`, which says whether it stored the push of a job that is well. If it fails or
    /// is abandoned, the engine still counts that push against the monitor's deadline.
    pub async fn hearing(
        &self,
        token: &str,
        storing: impl Future<Output = Result<bool>>,
    ) -> Result<bool> {
        let token = random::digest(token);
        self.runtime.hear_push(token, self.clock.now());
        let stored = storing.await;
        if matches!(stored, Ok(true) | Err(Error::NotFound(_))) {
            self.runtime.forget_push(token);
        }
        stored
    }

    /// The monitor that takes pushes with this token.
    pub async fn pushed_monitor(&self, token: &str) -> Result<MonitorId> {
        let monitor = self.store.read().await?.monitor_by_push_token(random::digest(token)).await?;
        let unknown = || Error::NotFound("no monitor has this push token, or it is paused".into());
        monitor.filter(|monitor| monitor.active).map(|monitor| monitor.id).ok_or_else(unknown)
    }

    pub async fn push(&self, monitor: MonitorId, push: Push) -> Result<()> {
        let now = self.clock.now();
        let report = match push {
            Push::Started => Report::Started(now),
            Push::Finished { is_up, message, took_ms } => {
                let outcome =
                    if is_up { Outcome::Passed } else { Outcome::Failed(Cause::Reported) };
                let line = secret::scrub(message.replace(char::is_control, " ").trim(), &[]);
                let mut check = Check::new(now, outcome, shorten(&line, LONGEST_MESSAGE));
                check.timing.ttfb = took_ms.unwrap_or(0);
                Report::Told(check)
            }
        };
        self.report(monitor, report).await
    }

    /// Returns when it is on disk and, if an engine runs, shows in the monitor's status.
    pub(super) async fn report(&self, monitor: MonitorId, report: Report) -> Result<()> {
        let mut tx = self.store.write().await?;
        tx.report(&[(monitor, report)]).await?;
        tx.commit().await?;
        self.runtime.take_reports().await;
        Ok(())
    }
}
