//! How soon the alerts of 10,000 monitors that fail together are on disk, as another process sees
//! them, and how many messages a chat then gets.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use belfry_domain::alert::Event;
use belfry_domain::check::Outcome;
use belfry_domain::status::Report;
use belfry_domain::{Cause, Check, Time};
use belfry_store::alerts::DeliveryState;
use belfry_store::{Slice, Store};
use itertools::Itertools;
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};

use super::load::now;
use crate::Bench;
use crate::belfry::{self, Belfry};
use crate::nginx::Nginx;
use crate::report::{Row, Target};

const MONITORS: u64 = 10_000;
const INTERVAL: Duration = Duration::from_secs(5);
const PATIENCE: Duration = Duration::from_secs(120);
/// The number in the chat's path, by which nginx's log tells it from the webhook.
const CHAT: usize = 2;

pub async fn run(bench: &Bench) -> Result<Vec<Row>> {
    let mut service = Nginx::start("").await?;
    let target = format!("{}/0", service.origin(false));
    let fields = json!({ "target": target, "interval_seconds": INTERVAL.as_secs(), "retries": 0 });
    let checked = Storm::prepare(bench, fields).await?;
    sleep(INTERVAL * 2).await;
    service.process.stop().await?;
    let (checked_lag, digests) = checked.measure().await?;

    let told = Storm::prepare(bench, json!({ "monitor_type": "external" })).await?;
    sleep(INTERVAL).await;
    let mut tx = told.store.event().await?;
    let failure = Report::Told(Check::new(now(), Outcome::Failed(Cause::Reported), ""));
    let monitors = tx.monitor_revisions().await?.into_iter();
    tx.report(&monitors.map(|(id, _)| (id, failure.clone())).collect_vec()).await?;
    tx.commit().await?;
    let (told_lag, _) = told.measure().await?;

    let lag =
        |measure, lag: Duration| Row::new(measure, lag.as_secs_f64(), "s", Target::AtMost(2.0));
    Ok(vec![
        lag("10,000 monitors lose their service: longest from a check to its alerts", checked_lag),
        Row::new("The same: messages to a chat", digests as f64, "", Target::None),
        lag("10,000 monitors are reported down at one instant: until the last alert", told_lag),
    ])
}

/// Monitors that each alert a webhook and a chat.
struct Storm {
    store: Store,
    receiver: Nginx,
    _belfry: Belfry,
}

impl Storm {
    async fn prepare(bench: &Bench, mut fields: Value) -> Result<Self> {
        let receiver = Nginx::start("").await?;
        let url = |number| format!("{}/{number}", receiver.origin(false));
        fields["notifications"] = json!(["Hook", "Chat"]);
        let monitor = |number| {
            fields["name"] = format!("Monitor {number}").into();
            fields.clone()
        };
        let document = json!({
            "version": 1,
            "notification_channels": [
                { "name": "Hook", "kind": "webhook", "config": { "url": url(1) } },
                { "name": "Chat", "kind": "slack", "config": { "webhook_url": url(CHAT) } },
            ],
            "monitors": (0..MONITORS).map(monitor).collect_vec(),
        });
        let belfry = Belfry::serve(bench, &document, &[]).await?;
        Ok(Self { store: belfry::store(belfry.folder.path()).await?, receiver, _belfry: belfry })
    }

    /// The longest from the nth failed check until n alerts were seen, and the chat's messages.
    async fn measure(mut self) -> Result<(Duration, usize)> {
        let seen_at = self.queueing_times().await?;
        timeout(PATIENCE, self.until_delivered()).await.context("alerts were not delivered")??;
        self.receiver.process.stop().await?;
        let digests = self.receiver.requests()?.iter().filter(|it| it.monitor == CHAT).count();

        let watches = self.store.read().await?.open_watches(Slice::ALL).await?;
        let failed_at = watches.iter().filter_map(|watched| watched.watch.0.since()).sorted();
        let lags = failed_at.zip(seen_at).map(|(failed, seen)| seen.since(failed));
        Ok((lags.max().context("no monitor went down")?, digests))
    }

    /// Waits until each channel has been sent exactly one `down` for each monitor. A busy machine
    /// may add a notice of Belfry's own trouble.
    async fn until_delivered(&self) -> Result<()> {
        let channels = self.store.read().await?.channels().await?;
        for channel in channels {
            loop {
                sleep(Duration::from_secs(1)).await;
                let mut db = self.store.read().await?;
                let sent = db.deliveries(channel.id, Some(DeliveryState::Sent), Slice::ALL).await?;
                let downs = sent.iter().filter(|it| it.alert.0.event == Event::Down).count() as u64;
                ensure!(downs <= MONITORS, "{downs} alerts were sent for {MONITORS} monitors");
                if downs == MONITORS {
                    break;
                }
            }
        }
        Ok(())
    }

    /// When both channels first had 1 alert, 2 alerts and so on.
    async fn queueing_times(&self) -> Result<Vec<Time>> {
        let watch = async {
            let mut reached_at = Vec::new();
            while (reached_at.len() as u64) < MONITORS {
                sleep(Duration::from_millis(25)).await;
                let channels = self.store.read().await?.channel_health().await?;
                let fewest = channels.iter().map(|it| it.queued + it.sent).min().unwrap_or(0);
                reached_at.resize(fewest as usize, now());
            }
            Ok(reached_at)
        };
        timeout(PATIENCE, watch).await.context("not every monitor alerted")?
    }
}
