//! Each time that the responder chose words: what it knew, what it said and what became of it.

use belfry_domain::id::{IncidentId, PageId, RunId};
use belfry_domain::{Time, word_enum};
use serde_json::Value;

use crate::sql::Record;
use crate::{Db, Json, Result, Slice, Tx};

/// A platform's older runs are dropped as new ones are added.
const RUNS_KEPT: u32 = 1000;

word_enum! {
    pub enum RunOutcome {
        /// Sent or about to be, and not yet confirmed.
        Pending = "pending",
        Published = "published",
        Failed = "failed",
        Drafted = "drafted",
        DryRun = "dry_run",
    }
}

stored_as_words!(RunOutcome);

record! {
    pub struct Run {
        pub id: RunId,
        pub page_id: PageId,
        pub incident_id: Option<IncidentId>,
        pub created_at: Time,
        pub step: String,
        pub title: String,
        pub message: String,
        pub outcome: RunOutcome,
        pub error: Option<String>,
    }
}

pub struct NewRun<'a> {
    pub page: PageId,
    pub incident: Option<IncidentId>,
    pub at: Time,
    pub step: &'a str,
    pub title: &'a str,
    pub message: &'a str,
    pub outcome: RunOutcome,
    pub workings: Value,
}

impl Db {
    /// Newest first.
    pub async fn runs(
        &mut self,
        platform: &str,
        page: Option<PageId>,
        slice: Slice,
    ) -> Result<Vec<Run>> {
        let sql = format!(
            "SELECT {} FROM runs
             WHERE platform = $1 AND ($2 IS NULL OR page_id = $2) AND id < $3
             ORDER BY id DESC LIMIT $4",
            Run::COLUMNS
        );
        self.all(&sql, params![platform, page, slice.below(), slice.limit]).await
    }

    /// A run with its workings.
    pub async fn run(&mut self, platform: &str, id: RunId) -> Result<Option<(Run, Value)>> {
        let sql =
            format!("SELECT {}, workings FROM runs WHERE platform = $1 AND id = $2", Run::COLUMNS);
        let found = self.optional(&sql, params![platform, id]).await?;
        Ok(found.map(|(run, Json(workings))| (run, workings)))
    }
}

impl Tx {
    pub async fn add_run(&mut self, platform: &str, run: NewRun<'_>) -> Result<RunId> {
        let prune = "DELETE FROM runs WHERE platform = $1 AND id <=
                     (SELECT id FROM runs WHERE platform = $1 ORDER BY id DESC LIMIT 1 OFFSET $2)";
        self.execute(prune, params![platform, RUNS_KEPT - 1]).await?;
        let NewRun { page, incident, at, step, title, message, outcome, workings } = run;
        let sql = "INSERT INTO runs (platform, page_id, incident_id, created_at, step, title,
                                     message, outcome, workings)
                   VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) RETURNING id";
        let workings = Json(workings);
        self.one(
            sql,
            params![platform, page, incident, at, step, title, message, outcome, workings],
        )
        .await
    }

    pub async fn mark_run_published(&mut self, id: RunId, incident: IncidentId) -> Result<()> {
        let sql = "UPDATE runs SET outcome = $2, incident_id = $3, error = NULL WHERE id = $1";
        self.execute(sql, params![id, RunOutcome::Published, incident]).await.map(drop)
    }

    /// Without an `error`, the last one noted stays.
    pub async fn mark_run(
        &mut self,
        id: RunId,
        outcome: RunOutcome,
        error: Option<&str>,
    ) -> Result<()> {
        let sql = "UPDATE runs SET outcome = $2, error = COALESCE($3, error) WHERE id = $1";
        self.execute(sql, params![id, outcome, error]).await.map(drop)
    }
}
