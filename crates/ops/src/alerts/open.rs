//! What is wrong now, who has been told, and taking charge of it.

use belfry_domain::Time;
use belfry_domain::alert::{Acknowledgement, Finding, Standing, Thread};
use belfry_domain::id::{ChannelId, MonitorId};
use belfry_store::alerts::Watched;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    About, Command, Cursor, Done, Error, Found, Limit, List, Operation, Query, Reading, Result,
    Writing,
};

#[derive(Debug, Serialize, JsonSchema)]
pub struct OpenAlert {
    pub monitor_id: MonitorId,
    pub monitor: Option<String>,
    /// Null once it has recovered, while a channel has yet to hear so.
    pub standing: Option<Standing>,
    pub since: Option<Time>,
    #[serde(flatten)]
    pub finding: Finding,
    pub acknowledged: Option<Acknowledgement>,
    pub channels: Vec<ChannelThread>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ChannelThread {
    pub channel_id: ChannelId,
    #[serde(flatten)]
    pub thread: Thread,
}

impl From<Watched> for OpenAlert {
    fn from(Watched { monitor_id, watch, .. }: Watched) -> Self {
        let watch = watch.0;
        let thread = |(&channel_id, &thread)| ChannelThread { channel_id, thread };
        Self {
            monitor_id,
            standing: watch.standing(),
            since: watch.since(),
            channels: watch.threads.iter().map(thread).collect(),
            monitor: watch.subject.map(|subject| subject.name),
            finding: watch.finding,
            acknowledged: watch.acknowledged,
        }
    }
}

/// List the monitors in trouble, each with what its channels were told, or why they were not.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ListAlerts {
    pub limit: Limit,
    pub cursor: Option<Cursor>,
}

impl Operation for ListAlerts {
    const ABOUT: About = About::viewer("list_alerts").get("/alerts");
    type Output = List<OpenAlert>;
}

impl Query for ListAlerts {
    async fn run(self, cx: &mut Reading<'_>) -> Result<Self::Output> {
        let slice = self.limit.after(self.cursor);
        let rows = cx.db.open_watches(slice).await?;
        Ok(List::new(rows, slice, |row| row.monitor_id).map(OpenAlert::from))
    }
}

/// Acknowledge a monitor's outage, which stops its reminders and its escalation. The recovery is
/// still sent.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Acknowledge {
    pub id: MonitorId,
}

impl Operation for Acknowledge {
    const ABOUT: About = About::editor("acknowledge").post("/monitors/{id}/acknowledge");
    type Output = OpenAlert;
}

impl Command for Acknowledge {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<OpenAlert>> {
        let name = cx.tx.monitor(self.id).await?.found("monitor", self.id)?.name;
        let watched = cx.tx.watches(&[self.id]).await?.pop();
        let Some(mut watched) = watched.filter(|it| it.watch.0.standing().is_some()) else {
            return Err(Error::Conflict(format!("\"{name}\" has no outage to acknowledge")));
        };
        let acknowledgement = Acknowledgement { by: cx.actor.name.clone(), at: cx.now };
        watched.watch.0.acknowledged.get_or_insert(acknowledgement);
        cx.tx.save_watches(std::slice::from_ref(&watched)).await?;
        Ok(Done::new(watched.into(), format!("acknowledged the outage of \"{name}\"")).on(self.id))
    }
}
