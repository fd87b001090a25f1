//! Writing down what was decided.
//!
//! News is synced to disk at once, in one transaction with the alerts and signals that it causes.
//! Routine checks wait a few seconds for company, and a crash may lose those.

use std::collections::HashMap;
use std::time::Duration;

use belfry_domain::Time;
use belfry_domain::status::{Change, Decisions, News, TroubleChange};
use belfry_store::{Result, Tx};
use itertools::Itertools;
use tokio::time::Instant;

use super::{LEASE_LASTS, Recorder};
use crate::{deliver, respond};

/// It also paces the renewal of the lease.
const ROUTINE: Duration = Duration::from_secs(4);
/// A storm's changes are counted in the log, not listed.
const MOST_LOGGED: usize = 20;

impl Recorder {
    pub(super) async fn commit_if_due(&mut self) -> Result<()> {
        let backlog = &self.fleet.backlog;
        let is_due = backlog.is_urgent
            || !backlog.decisions.news.is_empty()
            || !backlog.nudges.is_empty()
            || !self.taken_reports.is_empty()
            || self.renewed_at.elapsed() >= ROUTINE;
        if is_due {
            self.commit(self.ops.clock.now() + LEASE_LASTS).await?;
        }
        Ok(())
    }

    /// For work that is too long to do between two commits.
    pub(super) async fn keep_lease(&mut self) -> Result<()> {
        self.pulse.beat();
        if self.renewed_at.elapsed() >= ROUTINE {
            let mut tx = self.ops.store.write_routine().await?;
            tx.renew(&self.lease, self.ops.clock.now() + LEASE_LASTS).await?;
            tx.commit().await?;
            self.renewed_at = Instant::now();
        }
        Ok(())
    }

    /// Writes all that is known, and lets another node take over at once.
    pub(super) async fn commit_and_leave(&mut self) -> Result<()> {
        // Checks and news go first: with very many monitors, their states can outlast the grace.
        self.commit(self.ops.clock.now() + LEASE_LASTS).await?;
        self.fleet.store_all();
        self.commit(Time::EPOCH).await
    }

    async fn commit(&mut self, leased_until: Time) -> Result<()> {
        let store = &self.ops.store;
        let has_news = !self.fleet.backlog.decisions.news.is_empty();
        let mut tx = if has_news { store.event().await? } else { store.write_routine().await? };
        tx.renew(&self.lease, leased_until).await?;
        let now = self.ops.clock.now();
        let news = self.write_decisions(&mut tx, now).await?;
        if !news.is_empty() {
            deliver::enqueue(&mut tx, &news, now).await?;
            respond::signal(&mut tx, &news, now).await?;
        }
        let checks = self.board.live().unsaved.clone();
        tx.append_checks(&checks, now).await?;
        let reports = std::mem::take(&mut self.taken_reports);
        if !reports.is_empty() {
            tx.forget_reports(&reports).await?;
        }
        let arrivals = std::mem::take(&mut self.taken_arrivals);
        if !arrivals.is_empty() {
            tx.forget_arrivals(&arrivals).await?;
        }
        let nudges = std::mem::take(&mut self.fleet.backlog.nudges);
        if !nudges.is_empty() {
            tx.put_nudges(nudges, now).await?;
        }
        tx.commit().await?;

        self.renewed_at = Instant::now();
        self.board.live().unsaved = Vec::new();
        self.board.reports_taken.notify_waiters();
        log(&news);
        Ok(())
    }

    /// Returns the news, without that of monitors that have been deleted meanwhile.
    async fn write_decisions(&mut self, tx: &mut Tx, now: Time) -> Result<News> {
        let (ids, Decisions { last_event_id, mut events, mut news }) = self.fleet.backlog.take();
        tx.note_progress(now, last_event_id).await?;
        tx.put_troubles(&news.troubles).await?;
        if ids.is_empty() {
            return Ok(news);
        }
        let existing = tx.existing_monitors(&ids).await?;
        events.retain(|event| existing.contains(&event.monitor_id));
        news.changes.retain(|change| existing.contains(&change.monitor_id));
        news.expiries.retain(|expiry| existing.contains(&expiry.monitor_id));

        let ids = ids.into_iter().filter(|id| existing.contains(id));
        let states = ids.filter_map(|id| self.fleet.stored_form(id)).collect_vec();
        tx.put_states(&states).await?;
        let diagnosed = news.changes.iter();
        let diagnoses: HashMap<_, _> =
            diagnosed.filter_map(|it| Some((it.outage?.id, it.diagnosis.as_deref()?))).collect();
        tx.put_events(&events, &diagnoses).await?;
        Ok(news)
    }
}

fn log(news: &News) {
    for TroubleChange { trouble, probe, ongoing, message, .. } in &news.troubles {
        let title = trouble.title(probe.as_deref());
        match ongoing {
            true => tracing::warn!("{title}. {message}"),
            false => tracing::info!("Over: {title}"),
        }
    }
    let mut notable = news.changes.iter().filter(|it| it.began || it.ended.is_some());
    for Change { monitor_id, from, to, message, .. } in notable.by_ref().take(MOST_LOGGED) {
        tracing::info!(monitor = monitor_id.0, %from, %to, reason = message.as_str(), "status changed");
    }
    if let more @ 1.. = notable.count() {
        tracing::info!(monitors = more, "more statuses changed");
    }
}
