//! Silence for a while. A mute always ends, so that nobody can forget one for good.

use belfry_domain::id::MonitorId;
use belfry_domain::time::MINUTE;
use belfry_domain::{Problems, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{About, Command, Done, Found, List, Operation, Query, Reading, Result, Writing};

const MOST_MINUTES: u32 = 30 * 24 * 60;

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Mute")]
pub struct MuteView {
    /// Null for every monitor.
    pub monitor_id: Option<MonitorId>,
    pub ends_at: Time,
}

/// List the mutes that are in force.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct ListMutes {}

impl Operation for ListMutes {
    const ABOUT: About = About::viewer("list_mutes").get("/mutes");
    type Output = List<MuteView>;
}

impl Query for ListMutes {
    async fn run(self, cx: &mut Reading<'_>) -> Result<Self::Output> {
        let mutes = List::whole(cx.db.mutes(cx.now).await?);
        Ok(mutes.map(|mute| MuteView { monitor_id: mute.monitor_id, ends_at: mute.ends_at }))
    }
}

/// Silence one monitor's alerts, or every monitor's. Checks and status pages go on, and whatever is
/// still wrong when the mute ends is alerted then.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Mute {
    /// Every monitor when left out.
    pub monitor_id: Option<MonitorId>,
    /// For how long, from now.
    #[schemars(range(min = 1, max = MOST_MINUTES))]
    pub minutes: u32,
}

impl Operation for Mute {
    const ABOUT: About = About::editor("mute").create("/mutes");
    type Output = MuteView;
}

impl Command for Mute {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<MuteView>> {
        let Self { monitor_id, minutes } = self;
        let mut problems = Problems::default();
        problems.range("minutes", minutes, 1..=MOST_MINUTES);
        problems.into_result()?;
        let ends_at = cx.now + MINUTE * minutes;
        let whom = set(cx, monitor_id, Some(ends_at)).await?;
        Ok(Done::new(MuteView { monitor_id, ends_at }, format!("muted {whom} until {ends_at}")))
    }
}

/// End a mute now.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Unmute {
    /// When left out, the mute of every monitor is ended, and each one's own stays.
    pub monitor_id: Option<MonitorId>,
}

impl Operation for Unmute {
    const ABOUT: About = About::editor("unmute").delete("/mutes");
    type Output = ();
}

impl Command for Unmute {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<()>> {
        Ok(Done::new((), format!("unmuted {}", set(cx, self.monitor_id, None).await?)))
    }
}

/// Returns whom it concerns, for the audit log.
async fn set(
    cx: &mut Writing<'_>,
    monitor: Option<MonitorId>,
    end: Option<Time>,
) -> Result<String> {
    let whom = match monitor {
        Some(id) => format!("\"{}\"", cx.tx.monitor(id).await?.found("monitor", id)?.name),
        None => "every monitor".into(),
    };
    cx.tx.set_mute(monitor, end).await?;
    Ok(whom)
}
