//! The responder's runs, by which an operator sees why it said what it did.

use belfry_domain::Time;
use belfry_domain::id::{IncidentId, PageId, RunId};
use belfry_store::responder::{Run, RunOutcome};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::platform::KEY;
use crate::{About, Cursor, Found, Limit, List, Operation, Query, Reading, Result};

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Run")]
pub struct RunView {
    pub id: RunId,
    pub status_page_id: PageId,
    pub incident_id: Option<IncidentId>,
    pub created_at: Time,
    /// Why it wrote: opened, worsened, changed, ongoing, monitoring, resolved or reopened.
    pub step: String,
    pub title: String,
    pub body: String,
    pub outcome: RunOutcome,
    /// Why its last try at publishing failed.
    pub error: Option<String>,
}

impl From<Run> for RunView {
    fn from(run: Run) -> Self {
        let Run { id, page_id, incident_id, created_at, step, title, message, outcome, error } =
            run;
        let (status_page_id, body) = (page_id, message);
        Self { id, status_page_id, incident_id, created_at, step, title, body, outcome, error }
    }
}

/// List the times that the responder chose words, newest first. The latest 1,000 are kept.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ListRuns {
    pub status_page_id: Option<PageId>,
    pub limit: Limit,
    pub cursor: Option<Cursor>,
}

impl Operation for ListRuns {
    const ABOUT: About = About::viewer("list_responder_runs").get("/responder/runs");
    type Output = List<RunView>;
}

impl Query for ListRuns {
    async fn run(self, cx: &mut Reading<'_>) -> Result<Self::Output> {
        let slice = self.limit.after(self.cursor);
        let runs = cx.db.runs(KEY, self.status_page_id, slice).await?;
        Ok(List::new(runs, slice, |run| run.id).map(Into::into))
    }
}

/// Get one responder run, with what it was based on.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct GetRun {
    pub run_id: RunId,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct RunDetail {
    #[serde(flatten)]
    pub run: RunView,
    /// The evidence, the public facts, who wrote the words and why, and a model's tool calls,
    /// attempts, tokens and time. Its shape may change between versions.
    pub workings: Value,
}

impl Operation for GetRun {
    const ABOUT: About = About::viewer("get_responder_run").get("/responder/runs/{run_id}");
    type Output = RunDetail;
}

impl Query for GetRun {
    async fn run(self, cx: &mut Reading<'_>) -> Result<RunDetail> {
        let (run, workings) = cx.db.run(KEY, self.run_id).await?.found("run", self.run_id)?;
        Ok(RunDetail { run: run.into(), workings })
    }
}
