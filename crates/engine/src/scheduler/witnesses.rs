//! Whose fault is it that a target does not answer: its own, or that of Belfry's link?
//!
//! The question is put before the failure is recorded, so the first monitor to notice a dead link
//! is no more believed than the last. The operator's canary settles it. Without one, monitors on
//! unrelated networks are checked at once, and their silence only raises a doubt.

use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use belfry_checks::Settings;
use belfry_domain::check::Outcome;
use belfry_domain::id::MonitorId;
use belfry_domain::{Cause, Check};
use belfry_net::{Clock, is_public};
use futures_util::future::{BoxFuture, Shared};
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use tokio::time::{Instant, sleep_until};

use super::{Job, Look, look_safely};
use crate::board::locked;

const FEWEST_NETWORKS: usize = 3;
const MOST_NETWORKS: usize = 8;
const PATIENCE: Duration = Duration::from_secs(3);
/// However many monitors fail, witnesses are asked no more often than this.
const BETWEEN_INQUIRIES: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Blame {
    Target,
    Link,
    Doubtful,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Testimony {
    Connected,
    /// A canary inside the operator's network speaks for private targets too.
    CanarySilent {
        is_private: bool,
    },
    AllSilent,
}

#[derive(Clone)]
pub struct Witnesses<L> {
    looker: L,
    clock: Clock,
    panel: Arc<Mutex<Panel>>,
}

#[derive(Default)]
struct Panel {
    canary: Option<Settings>,
    /// One monitor that was answering in each of a few public networks.
    monitors: Vec<(Network, Job)>,
    /// The latest, with when it starts.
    inquiry: Option<(Instant, Shared<BoxFuture<'static, Testimony>>)>,
}

/// Addresses are unrelated when they differ within an IPv4 /16 or an IPv6 /32.
#[derive(PartialEq, Eq)]
enum Network {
    V4(u32),
    V6(u128),
}

impl From<IpAddr> for Network {
    fn from(address: IpAddr) -> Self {
        match address {
            IpAddr::V4(address) => Self::V4(address.to_bits() >> 16),
            IpAddr::V6(address) => Self::V6(address.to_bits() >> 96),
        }
    }
}

impl<L: Look> Witnesses<L> {
    pub fn new(looker: L, clock: Clock) -> Self {
        Self { looker, clock, panel: Arc::default() }
    }

    pub fn name_canary(&self, canary: Option<Settings>) {
        self.panel().canary = canary;
    }

    pub fn enrol(&self, job: &Job, reached_at: Option<IpAddr>) {
        let Some(network) = reached_at.filter(|it| is_public(*it)).map(Network::from) else {
            return;
        };
        let monitors = &mut self.panel().monitors;
        let is_new = monitors.iter().all(|(known, by)| *known != network && by.id != job.id);
        if is_new && monitors.len() < MOST_NETWORKS {
            monitors.push((network, job.clone()));
        }
    }

    pub fn dismiss(&self, id: MonitorId) {
        self.panel().monitors.retain(|(_, job)| job.id != id);
    }

    /// For a failed check that began at `started`.
    pub async fn blame(&self, check: &Check, started: Instant) -> Blame {
        let is_private = is_private(check);
        let may_be_ours = {
            let panel = self.panel();
            let was_cut_off = matches!(
                check.outcome.cause(),
                Some(Cause::ResponseTimeout | Cause::ConnectionReset)
            );
            let can_tell =
                panel.canary.is_some() || (!is_private && panel.monitors.len() >= FEWEST_NETWORKS);
            can_tell && (never_connected(check) || was_cut_off)
        };
        if !may_be_ours {
            return Blame::Target;
        }
        match self.inquiry_since(started).await {
            Testimony::CanarySilent { is_private: true } => Blame::Link,
            Testimony::CanarySilent { .. } if !is_private => Blame::Link,
            Testimony::AllSilent if !is_private => Blame::Doubtful,
            _ => Blame::Target,
        }
    }

    /// An inquiry from before the check began says nothing about the link during it.
    fn inquiry_since(&self, started: Instant) -> Shared<BoxFuture<'static, Testimony>> {
        let mut panel = self.panel();
        let starts = match &panel.inquiry {
            Some((starts, inquiry)) if *starts >= started => return inquiry.clone(),
            Some((starts, _)) => Instant::now().max(*starts + BETWEEN_INQUIRIES),
            None => Instant::now(),
        };
        let (looker, clock, canary) =
            (self.looker.clone(), self.clock.clone(), panel.canary.clone());
        let jobs: Vec<Job> = panel.monitors.iter().map(|(_, job)| job.clone()).collect();
        let inquiry = async move {
            sleep_until(starts).await;
            let ask = |settings| look_safely(&looker, settings, PATIENCE, clock.now());
            if let Some(canary) = &canary {
                return match ask(canary).await {
                    check if check.outcome == Outcome::Passed => Testimony::Connected,
                    check => Testimony::CanarySilent { is_private: is_private(&check) },
                };
            }
            let mut checks = FuturesUnordered::new();
            for job in &jobs {
                checks.push(ask(&job.settings));
            }
            while let Some(check) = checks.next().await {
                if !never_connected(&check) {
                    return Testimony::Connected;
                }
            }
            Testimony::AllSilent
        };
        panel.inquiry.insert((starts, inquiry.boxed().shared())).1.clone()
    }

    fn panel(&self) -> MutexGuard<'_, Panel> {
        locked(&self.panel)
    }
}

/// A name that did not resolve is taken for public.
fn is_private(check: &Check) -> bool {
    check.seen.address.is_some_and(|address| !is_public(address))
}

fn never_connected(check: &Check) -> bool {
    use Cause::*;
    matches!(
        check.outcome,
        Outcome::Blind(_) | Outcome::Failed(Dns | Unreachable | ConnectTimeout | ConnectionRefused)
    )
}
