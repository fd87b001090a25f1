//! What probes call. A location's token is all the authority that a probe has: it is shown that
//! location's monitors, secrets included, and is believed about nothing else.

mod wire;

use std::time::Duration;

use belfry_domain::id::MonitorId;
use belfry_domain::relay::Finished;
use belfry_domain::secret;
use belfry_domain::text::printable;
use belfry_net::random;
use belfry_store::Db;
use belfry_store::locations::Location;
use itertools::Itertools;
use serde_json::json;
use tokio::time::{Instant, sleep_until};

pub use self::wire::{
    Answer, Assignment, CALL_PATH, Call, HOLD, Mark, RESULTS_PATH, Receipt, Results,
};
use crate::monitors::Private;
use crate::{Error, Ops, Result};

/// A busy probe is noted as seen no more often than this.
const NOTE_AGAIN: Duration = Duration::from_secs(3);
const MONITORS_AT_ONCE: usize = 250;
const LONGEST_MESSAGE: usize = 500;
const LONGEST_RUN: usize = 64;
const LONGEST_VERSION: usize = 40;

impl Ops {
    /// The location whose probe has this token.
    pub async fn probe(&self, token: &str) -> Result<Location> {
        let location = self.store.read().await?.location_by_digest(random::digest(token)).await?;
        location.ok_or(Error::Unauthorized)
    }

    /// Answers as soon as there is something to tell, and after [`HOLD`] in any case.
    pub async fn answer_probe(&self, location: Location, call: Call) -> Result<Answer> {
        self.note_seen(&location, &call.version).await?;
        let (mut changes, mut relayed) = (self.store.changes(), self.store.relayed());
        let until = Instant::now() + HOLD;
        let mut mark = call.mark;
        loop {
            let edits = changes.borrow_and_update().edits;
            relayed.mark_unchanged();
            let answer = self.news_for(&location, mark, edits).await?;
            if answer.assignments.is_some() || !answer.nudges.is_empty() {
                return Ok(answer);
            }
            let has_woken = tokio::select! {
                true = async { changes.wait_for(|it| it.edits != edits).await.is_ok() } => true,
                Ok(()) = relayed.changed() => true,
                () = sleep_until(until) => false,
                () = self.runtime.stopped() => false,
            };
            if !has_woken {
                return Ok(Answer { now: self.clock.now(), ..answer });
            }
            mark = Some(answer.mark);
        }
    }

    /// Returns once they are on disk. Those that were stored before are passed over.
    pub async fn take_results(&self, location: &Location, results: Results) -> Result<Receipt> {
        let Results { run, first, mut checks } = results;
        let through = first.checked_add(checks.len() as u64).filter(|it| *it <= i64::MAX as u64);
        let is_plain = run.len() <= LONGEST_RUN && run.bytes().all(|it| it.is_ascii_alphanumeric());
        let Some(through) = through.filter(|_| is_plain) else {
            return Err(Error::BadRequest("the run or its numbers are not a probe's".into()));
        };
        let now = self.clock.now();
        let mut tx = self.store.write().await?;
        let stored = tx.advance_run(&location.name, &run, through, now).await?;
        checks.drain(..(stored.clamp(first, through) - first) as usize);
        for Finished { check, .. } in &mut checks {
            // A NUL would fail the recorder's commit on PostgreSQL.
            (check.at, check.message) =
                (check.at.min(now), printable(&check.message, LONGEST_MESSAGE));
        }
        if !checks.is_empty() {
            tx.put_arrival(&location.name, &checks).await?;
        }
        tx.commit().await?;
        Ok(Receipt { now: self.clock.now() })
    }

    async fn note_seen(&self, location: &Location, version: &str) -> Result<()> {
        let now = self.clock.now();
        if location.last_seen_at.is_none_or(|at| !(at..at + NOTE_AGAIN).contains(&now)) {
            let mut tx = self.store.write_routine().await?;
            tx.note_location_seen(location.id, &printable(version, LONGEST_VERSION), now).await?;
            tx.commit().await?;
        }
        Ok(())
    }

    async fn news_for(&self, probe: &Location, told: Option<Mark>, edits: i64) -> Result<Answer> {
        let mut db = self.store.read().await?;
        let mut mark = Mark { edits, ..told.clone().unwrap_or_default() };
        let mut assignments = None;
        if told.is_none_or(|told| told.edits != edits) {
            let monitors = db.active_monitors_at(&probe.name).await?;
            let digest = random::digest(json!(monitors).to_string());
            if digest != std::mem::replace(&mut mark.assignments, digest) {
                let ids = monitors.into_iter().map(|(id, _)| id).collect_vec();
                assignments = Some(reveal(&mut db, &ids).await?);
            }
            // The edit may have taken its token away while it waited.
            let current = db.location(probe.id).await?.filter(|it| it.digest == probe.digest);
            current.ok_or(Error::Unauthorized)?;
        }
        let nudges;
        (nudges, mark.nudges) = db.nudges(&probe.name, mark.nudges).await?;
        Ok(Answer {
            now: self.clock.now(),
            location: probe.name.clone(),
            mark,
            assignments,
            nudges,
        })
    }
}

/// Without those whose settings cannot be read, of which the recorder tells.
async fn reveal(db: &mut Db, ids: &[MonitorId]) -> Result<Vec<Assignment>> {
    let mut assignments = Vec::with_capacity(ids.len());
    for ids in ids.chunks(MONITORS_AT_ONCE) {
        for monitor in db.monitors(ids).await? {
            let Ok(private) = db.store().unseal::<Private>(&monitor.sealed) else { continue };
            assignments.push(Assignment {
                id: monitor.id,
                revision: monitor.revision,
                rules: json!(monitor.rules.0),
                settings: secret::reveal(&private)["settings"].take(),
            });
        }
        tokio::task::yield_now().await;
    }
    Ok(assignments)
}
