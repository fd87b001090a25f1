//! Words that wait for a person's approval on one of Belfry's own pages.
//!
//! A draft's words never change: when the facts do, it is withdrawn and another takes its place.
//! So approving an id approves what was read under it.

use std::time::Duration;

use belfry_domain::id::{ComponentId, DraftId, IncidentId, PageId, RunId};
use belfry_domain::incident::{Impact, Stage};
use belfry_domain::time::DAY;
use belfry_domain::{Time, word_enum};
use serde::{Deserialize, Serialize};

use crate::sql::Record;
use crate::{Db, Json, Result, Slice, Tx};

const CLOSED_DRAFTS_KEPT: Duration = DAY.saturating_mul(30);

word_enum! {
    pub enum DraftState {
        Waiting = "waiting",
        Approved = "approved",
        Discarded = "discarded",
        /// What it says is no longer what is true.
        Withdrawn = "withdrawn",
    }
}

stored_as_words!(DraftState);

record! {
    pub struct Draft {
        pub id: DraftId,
        pub page_id: PageId,
        pub incident_id: Option<IncidentId>,
        pub run_id: RunId,
        pub state: DraftState,
        pub stage: Stage,
        pub title: String,
        pub message: String,
        pub components: Json<Vec<DraftComponent>>,
        pub created_at: Time,
        pub closed_at: Option<Time>,
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DraftComponent {
    pub id: ComponentId,
    pub name: String,
    pub impact: Impact,
}

pub struct NewDraft<'a> {
    pub page: PageId,
    pub incident: Option<IncidentId>,
    pub run: RunId,
    pub stage: Stage,
    pub title: &'a str,
    pub message: &'a str,
    pub components: Vec<DraftComponent>,
    pub at: Time,
}

impl Db {
    /// Newest first.
    pub async fn drafts(
        &mut self,
        state: DraftState,
        page: Option<PageId>,
        slice: Slice,
    ) -> Result<Vec<Draft>> {
        let sql = format!(
            "SELECT {} FROM drafts
             WHERE state = $1 AND ($2 IS NULL OR page_id = $2) AND id < $3
             ORDER BY id DESC LIMIT $4",
            Draft::COLUMNS
        );
        self.all(&sql, params![state, page, slice.below(), slice.limit]).await
    }

    pub async fn draft(&mut self, id: DraftId) -> Result<Option<Draft>> {
        self.find("drafts", "id", id).await
    }
}

impl Tx {
    pub async fn add_draft(&mut self, draft: NewDraft<'_>) -> Result<DraftId> {
        let NewDraft { page, incident, run, stage, title, message, components, at } = draft;
        let prune = "DELETE FROM drafts WHERE closed_at < $1";
        self.execute(prune, params![at - CLOSED_DRAFTS_KEPT]).await?;
        let sql = "INSERT INTO drafts (page_id, incident_id, run_id, state, stage, title, message,
                                       components, created_at)
                   VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) RETURNING id";
        let (state, components) = (DraftState::Waiting, Json(components));
        self.one(sql, params![page, incident, run, state, stage, title, message, components, at])
            .await
    }

    /// `incident` is the one that an approved draft went into.
    pub async fn close_draft(
        &mut self,
        id: DraftId,
        state: DraftState,
        incident: Option<IncidentId>,
        now: Time,
    ) -> Result<()> {
        let sql = "UPDATE drafts
                   SET state = $2, incident_id = COALESCE($3, incident_id), closed_at = $4
                   WHERE id = $1";
        self.execute(sql, params![id, state, incident, now]).await.map(drop)
    }
}
