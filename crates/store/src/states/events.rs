//! Outages and the other events, and the timelines that uptime is read from.

use std::collections::{BTreeMap, HashMap};

use belfry_domain::diagnosis::Diagnosis;
use belfry_domain::id::{MonitorId, OutageId};
use belfry_domain::status::{Event, EventKind};
use belfry_domain::uptime::Timeline;
use belfry_domain::{Cause, Time};
use itertools::Itertools;

use crate::rows::{LISTED, among};
use crate::sql::Record;
use crate::{Db, Json, Result, Slice, Tx};

stored_as_words!(EventKind);

record! {
    pub struct StoredEvent {
        pub id: OutageId,
        pub monitor_id: MonitorId,
        pub kind: EventKind,
        pub started_at: Time,
        ended_at: Time,
        pub cause: Option<Cause>,
        pub message: String,
        /// An operator says that it was no outage.
        pub is_false: bool,
    }
}

impl StoredEvent {
    pub fn ended_at(&self) -> Option<Time> {
        (self.ended_at < Time::MAX).then_some(self.ended_at)
    }
}

impl Db {
    pub async fn event(&mut self, id: OutageId) -> Result<Option<StoredEvent>> {
        self.find("events", "id", id).await
    }

    /// Newest first.
    pub async fn events(&mut self, monitor: MonitorId, slice: Slice) -> Result<Vec<StoredEvent>> {
        let sql = format!(
            "SELECT {} FROM events WHERE monitor_id = $1 AND id < $2 ORDER BY id DESC LIMIT $3",
            StoredEvent::COLUMNS
        );
        self.all(&sql, params![monitor, slice.below(), slice.limit]).await
    }

    /// As it stood when the outage began, or when its cause last changed.
    pub async fn diagnosis(&mut self, id: OutageId) -> Result<Option<Diagnosis>> {
        Ok(self.diagnoses(&[id]).await?.remove(&id))
    }

    pub async fn diagnoses(&mut self, ids: &[OutageId]) -> Result<HashMap<OutageId, Diagnosis>> {
        let (among, ids) = among(ids);
        let sql =
            format!("SELECT id, diagnosis FROM events WHERE id {among} AND diagnosis IS NOT NULL");
        Ok(self.all(&sql, &ids).await?.into_iter().map(|(id, Json(it))| (id, it)).collect())
    }

    /// The real spans of `down` that ended at `since` or later, newest first.
    pub async fn outages_since(
        &mut self,
        ids: &[MonitorId],
        since: Time,
    ) -> Result<Vec<StoredEvent>> {
        let sql = format!(
            "SELECT {} FROM events WHERE monitor_id {LISTED}
             AND ended_at >= $2 AND kind = 'down' AND is_false = 0 ORDER BY id DESC",
            StoredEvent::COLUMNS
        );
        self.all(&sql, params![Json(ids), since]).await
    }

    /// When Belfry first saw each of these monitors, if it has.
    pub async fn watched_since(&mut self, ids: &[MonitorId]) -> Result<HashMap<MonitorId, Time>> {
        let sql = format!(
            "SELECT monitor_id, watched_since FROM monitor_states
             WHERE monitor_id {LISTED} AND watched_since IS NOT NULL"
        );
        Ok(self.all(&sql, params![Json(ids)]).await?.into_iter().collect())
    }

    /// One for each id, true from `since` up to `now`.
    pub async fn timelines(
        &mut self,
        ids: &[MonitorId],
        since: Time,
        now: Time,
    ) -> Result<HashMap<MonitorId, Timeline>> {
        let absences = self.absences(since, now).await?;
        let (watched, imported) = (self.watched_since(ids).await?, self.imported_times(ids).await?);
        let sql = format!(
            "SELECT monitor_id, kind, started_at, ended_at FROM events
             WHERE monitor_id {LISTED} AND ended_at > $2 AND ended_at > started_at AND is_false = 0"
        );
        let spans: Vec<(MonitorId, EventKind, Time, Time)> =
            self.all(&sql, params![Json(ids), since]).await?;
        let spans =
            spans.into_iter().map(|(id, kind, from, to)| (id, (kind, from..to))).into_group_map();
        let timeline = |id: &MonitorId| {
            let (watched, imported) = (watched.get(id).copied(), imported.get(id));
            // Belfry's absences take nothing from the time that another tool watched.
            let handed_over = imported.map_or(Time::EPOCH, |it| it.end);
            let absences = absences.iter().map(|span| span.start.max(handed_over)..span.end);
            let gaps = absences.chain([handed_over..watched.unwrap_or(Time::MAX)]);
            let gaps = gaps.filter(|gap| !gap.is_empty()).map(|gap| (EventKind::Unknown, gap));
            let own = spans.get(id).into_iter().flatten().cloned();
            (*id, Timeline::new(imported.map(|it| it.start).or(watched), own.chain(gaps)))
        };
        Ok(ids.iter().map(timeline).collect())
    }
}

impl Tx {
    /// Adds these events, or updates the end, cause and diagnosis of those that are known.
    pub async fn put_events(
        &mut self,
        events: &[Event],
        diagnoses: &HashMap<OutageId, &Diagnosis>,
    ) -> Result<()> {
        // PostgreSQL refuses to touch one row twice in a statement.
        let mut merged: BTreeMap<OutageId, (&Event, &Event)> = BTreeMap::new();
        for event in events {
            merged.entry(event.id).or_insert((event, event)).1 = event;
        }
        let head = "INSERT INTO events
                    (id, monitor_id, kind, started_at, message, ended_at, cause, diagnosis)";
        let tail = "ON CONFLICT (id) DO UPDATE SET ended_at = excluded.ended_at,
                    cause = excluded.cause,
                    diagnosis = COALESCE(excluded.diagnosis, events.diagnosis)";
        for events in merged.into_values().collect_vec().chunks(512) {
            let rows = events.iter().map(|(first, last)| {
                let Event { id, monitor_id, kind, started_at, message, .. } = first;
                let (ended_at, diagnosis) = (last.ended_at.unwrap_or(Time::MAX), diagnoses.get(id));
                row![
                    id,
                    monitor_id,
                    kind,
                    started_at,
                    message,
                    ended_at,
                    last.cause,
                    diagnosis.map(Json)
                ]
            });
            self.insert_all::<(), _>(head, rows.collect(), tail).await?;
        }
        Ok(())
    }

    pub async fn mark_outage(&mut self, id: OutageId, is_false: bool) -> Result<()> {
        let sql = "UPDATE events SET is_false = $2 WHERE id = $1";
        self.execute(sql, params![id, is_false]).await.map(drop)
    }
}
