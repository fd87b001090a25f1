//! Belfry's record of itself: when it was watching, and what troubles it now.

use std::ops::Range;
use std::time::Duration;

use belfry_domain::Time;
use belfry_domain::status::{Trouble, TroubleChange};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Db, Result, Tx};

/// A longer silence from the node that runs the checks is time that nobody watched.
const LONGEST_SILENCE: Duration = Duration::from_secs(10);

stored_as_words!(Trouble);

record! {
    #[derive(Serialize, JsonSchema)]
    pub struct OpenTrouble {
        pub kind: Trouble,
        /// The location of the probe that has it. Null for the server.
        pub probe: Option<String>,
        pub since: Time,
        pub message: String,
    }
}

impl OpenTrouble {
    pub fn title(&self) -> String {
        self.kind.title(self.probe.as_deref())
    }
}

impl Db {
    pub async fn troubles(&mut self) -> Result<Vec<OpenTrouble>> {
        self.all("SELECT kind, probe, since, message FROM troubles ORDER BY since", params![]).await
    }

    pub async fn last_event_id(&mut self) -> Result<i64> {
        self.one("SELECT last_event_id FROM engine_progress", params![]).await
    }

    pub(super) async fn absences(&mut self, since: Time, now: Time) -> Result<Vec<Range<Time>>> {
        let sql = "SELECT started_at, ended_at FROM absences WHERE ended_at > $1";
        let past: Vec<(Time, Time)> = self.all(sql, params![since]).await?;
        let present = self.absent_since(now).await?.map(|since| since..now);
        Ok(past.into_iter().map(|(from, to)| from..to).chain(present).collect())
    }

    /// When checks stopped being run, if no node is running them.
    pub async fn absent_since(&mut self, now: Time) -> Result<Option<Time>> {
        Ok(self.watched_until().await?.filter(|until| now.since(*until) > LONGEST_SILENCE))
    }

    async fn watched_until(&mut self) -> Result<Option<Time>> {
        self.one("SELECT watched_until FROM engine_progress", params![]).await
    }
}

impl Tx {
    /// Says that checks are being run at `now`. Call it every few seconds.
    pub async fn note_progress(&mut self, now: Time, last_event_id: i64) -> Result<()> {
        let until = self.watched_until().await?.unwrap_or(now);
        if now.since(until) > LONGEST_SILENCE {
            let sql = "INSERT INTO absences VALUES ($1, $2) ON CONFLICT DO NOTHING";
            self.execute(sql, params![now, until]).await?;
        } else if until.since(now) > LONGEST_SILENCE {
            self.rewind(now).await?;
        }
        let sql = "UPDATE engine_progress SET watched_until = $1, last_event_id = $2";
        self.execute(sql, params![now, last_event_id]).await.map(drop)
    }

    /// The clock has been set back. What is over must not cover the present, and what waits must
    /// not wait for the clock to catch up.
    async fn rewind(&mut self, now: Time) -> Result<()> {
        for sql in [
            "DELETE FROM absences WHERE ended_at > $1 AND ended_at < $2",
            "UPDATE events SET ended_at = $1 WHERE started_at <= $1 AND ended_at > $1 AND ended_at < $2",
            "UPDATE lanes SET due_at = $1 WHERE due_at > $1 AND due_at < $2",
            "UPDATE watches SET review_at = $1 WHERE review_at > $1 AND review_at < $2",
        ] {
            self.execute(sql, params![now, Time::MAX]).await?;
        }
        Ok(())
    }

    pub async fn put_troubles(&mut self, changes: &[TroubleChange]) -> Result<()> {
        for TroubleChange { trouble, probe, ongoing, since, message } in changes {
            let sql = "DELETE FROM troubles WHERE kind = $1 AND probe IS NOT DISTINCT FROM $2";
            self.execute(sql, params![trouble, probe]).await?;
            if *ongoing {
                let sql = "INSERT INTO troubles VALUES ($1, $2, $3, $4)";
                self.execute(sql, params![trouble, probe, since, message]).await?;
            }
        }
        Ok(())
    }
}
