//! Many monitors against nginx. A check counts only if nginx saw it on a new connection with a full
//! handshake, and Belfry's run counts only if it stored them all as passed.

use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use belfry_domain::Time;
use belfry_domain::monitor::Status;
use itertools::Itertools;
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::Bench;
use crate::belfry::{self, Belfry};
use crate::nginx::{Nginx, Request};
use crate::prometheus::Prometheus;
use crate::usage::Usage;

/// Prometheus reads its targets five seconds after it starts.
const SETTLING: Duration = Duration::from_secs(6);
/// Time for the window's last checks to finish and be written.
const LAST_CHECKS: Duration = Duration::from_secs(10);
/// Reading every monitor's history back would take longer than the run.
const MONITORS_AUDITED: usize = 200;

#[derive(Clone, Copy)]
pub struct Load {
    pub monitors: usize,
    pub interval: Duration,
    pub is_secure: bool,
}

pub struct Measured {
    /// In the window.
    pub usage: Usage,
    /// In the window.
    pub checks: f64,
    /// From the start to the stop.
    pub requests: Vec<Request>,
}

impl Load {
    pub async fn on_belfry(self, bench: &Bench, window: Duration) -> Result<Measured> {
        let mut nginx = Nginx::start("").await?;
        let document = self.document(&nginx);
        let authority = nginx.authority();
        let variables = [("SSL_CERT_FILE", &*authority.to_string_lossy())];
        let mut belfry = Belfry::serve(bench, &document, &variables).await?;
        let watched = self.watch(window, || belfry.process.usage()).await?;
        let end = watched.end;
        sleep(LAST_CHECKS).await;
        belfry.process.stop().await?;
        let measured = watched.count(&mut nginx).await?;
        self.audit(&belfry, &measured.requests, end).await?;
        Ok(measured)
    }

    pub async fn on_prometheus(self, window: Duration) -> Result<Measured> {
        let mut nginx = Nginx::start("").await?;
        let peer =
            Prometheus::start(&self.targets(&nginx), self.interval, &nginx.authority()).await?;
        let watched = self.watch(window, || peer.usage()).await?;
        drop(peer);
        watched.count(&mut nginx).await
    }

    pub fn document(self, nginx: &Nginx) -> Value {
        let monitors = self.targets(nginx).into_iter().enumerate().map(|(number, target)| {
            let interval = self.interval.as_secs();
            json!({ "name": format!("Monitor {number}"), "target": target, "interval_seconds": interval })
        });
        json!({ "version": 1, "monitors": monitors.collect::<Vec<_>>() })
    }

    fn targets(self, nginx: &Nginx) -> Vec<String> {
        let origin = nginx.origin(self.is_secure);
        (0..self.monitors).map(|number| format!("{origin}/{number}")).collect()
    }

    /// Lets every monitor have its first check, and then measures.
    async fn watch(self, window: Duration, usage: impl Fn() -> Result<Usage>) -> Result<Watched> {
        sleep(self.interval + SETTLING).await;
        let (start, before) = (now(), usage()?);
        sleep(window).await;
        Ok(Watched { usage: usage()?.since(before), start, end: now() })
    }

    /// Compares some monitors' history with nginx's log. Checks after `end` may be lost to the stop.
    async fn audit(self, belfry: &Belfry, requests: &[Request], end: Time) -> Result<()> {
        let arrivals = requests.iter().map(|it| (it.monitor, it.at)).into_group_map();
        let mut db = belfry::store(belfry.folder.path()).await?.snapshot().await?;
        let ids = db.monitor_revisions().await?.into_iter().map(|(id, _)| id);
        let audited: Vec<_> = ids.step_by(self.monitors.div_ceil(MONITORS_AUDITED)).collect();
        for monitor in db.monitors(&audited).await? {
            let number: usize = monitor.name.trim_start_matches("Monitor ").parse()?;
            let seen =
                arrivals.get(&number).with_context(|| format!("{number} was never checked"))?;
            let expected = seen.iter().filter(|at| **at < end).count()..=seen.len();
            let stored = db.checks(monitor.id, Time::EPOCH..Time::MAX, usize::MAX).await?;
            ensure!(
                expected.contains(&stored.len())
                    && stored.iter().all(|it| it.result.status == Status::Up),
                "nginx saw checks of {} at {seen:?}, and Belfry stored {stored:?}",
                monitor.name
            );
        }
        Ok(())
    }
}

struct Watched {
    usage: Usage,
    start: Time,
    end: Time,
}

impl Watched {
    async fn count(self, nginx: &mut Nginx) -> Result<Measured> {
        nginx.process.stop().await?;
        let requests = nginx.requests()?;
        ensure!(requests.iter().all(|it| it.is_fresh), "a connection or a session was used again");
        let checks = requests.iter().filter(|it| (self.start..self.end).contains(&it.at)).count();
        ensure!(checks > 0, "no check reached nginx");
        Ok(Measured { usage: self.usage, checks: checks as f64, requests })
    }
}

pub fn now() -> Time {
    Time::EPOCH + SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}
