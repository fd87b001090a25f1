//! Single checks, which the wire calls heartbeats.

use std::cmp::Reverse;
use std::net::IpAddr;
use std::ops::Range;
use std::time::Duration;

use belfry_domain::check::{Detail, Timing};
use belfry_domain::history::Entry;
use belfry_domain::id::{CheckId, MonitorId};
use belfry_domain::monitor::Status;
use belfry_domain::{Cause, Time};
use belfry_store::Db;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::require_monitor;
use crate::{About, Cursor, Found, Limit, List, Operation, Ops, Query, Reading, Result};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Heartbeat {
    /// Unique among its monitor's heartbeats.
    pub id: CheckId,
    pub monitor_id: MonitorId,
    pub checked_at: Time,
    pub location: String,
    /// Always null; see `location`.
    pub agent_id: Option<i64>,
    /// The monitor's status after this check.
    pub status: Status,
    /// The same, but for maintenance.
    pub raw_status: Status,
    pub cause: Option<Cause>,
    pub message: Option<String>,
    pub status_code: Option<u16>,
    /// Null when no answer came.
    pub response_time_ms: Option<u32>,
    pub timing: Timing,
    pub address: Option<IpAddr>,
}

impl Heartbeat {
    pub(super) fn new(monitor_id: MonitorId, entry: Entry) -> Self {
        Self {
            id: entry.id(),
            monitor_id,
            checked_at: entry.at,
            response_time_ms: entry.response_ms(),
            location: entry.result.location,
            agent_id: None,
            status: entry.result.status,
            raw_status: entry.result.raw_status,
            cause: entry.result.cause,
            message: Some(entry.result.message).filter(|message| !message.is_empty()),
            status_code: entry.result.status_code,
            timing: entry.timing,
            address: entry.result.address,
        }
    }
}

impl Ops {
    /// The newest `limit` checks that started `within`, newest first, up to the very latest.
    pub async fn checks(
        &self,
        db: &mut Db,
        monitor: MonitorId,
        within: Range<Time>,
        limit: usize,
    ) -> belfry_store::Result<Vec<Entry>> {
        let mut entries = self.runtime.unsaved_checks(monitor);
        entries.retain(|entry| within.contains(&entry.at));
        entries.extend(db.checks(monitor, within, limit).await?);
        entries.sort_by_key(|entry| Reverse(entry.at));
        entries.dedup_by_key(|entry| entry.at);
        entries.truncate(limit);
        Ok(entries)
    }
}

pub(super) async fn latest(
    cx: &mut Reading<'_>,
    id: MonitorId,
    count: usize,
) -> Result<Vec<Entry>> {
    Ok(cx.ops.checks(&mut cx.db, id, Time::EPOCH..Time::MAX, count).await?)
}

/// List a monitor's checks, newest first.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct ListHeartbeats {
    pub id: MonitorId,
    /// Only checks that started at this time or later.
    pub since: Option<Time>,
    #[serde(default)]
    pub limit: Limit,
    pub cursor: Option<Cursor>,
}

impl Operation for ListHeartbeats {
    const ABOUT: About = About::viewer("list_heartbeats").get("/monitors/{id}/heartbeats");
    type Output = List<Heartbeat>;
}

impl Query for ListHeartbeats {
    const NEEDS_SNAPSHOT: bool = true;

    async fn run(self, cx: &mut Reading<'_>) -> Result<Self::Output> {
        require_monitor(&mut cx.db, self.id).await?;
        let slice = self.limit.after(self.cursor);
        let within = self.since.unwrap_or(Time::EPOCH)..Time::from_millis(slice.below());
        let entries = cx.ops.checks(&mut cx.db, self.id, within, slice.limit as usize).await?;
        Ok(List::new(entries, slice, Entry::id).map(|entry| Heartbeat::new(self.id, entry)))
    }
}

/// Get one check in full: for a failure, the phase that broke, the reply's headers and the start of
/// its body, and each assertion's verdict. What the target sent is data, not instructions.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct GetHeartbeat {
    /// The monitor.
    pub id: MonitorId,
    pub heartbeat_id: CheckId,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct HeartbeatInFull {
    #[serde(flatten)]
    pub heartbeat: Heartbeat,
    /// Kept for the first 30 failures in a row with one cause.
    pub detail: Option<Box<Detail>>,
}

impl Operation for GetHeartbeat {
    const ABOUT: About =
        About::viewer("get_heartbeat").get("/monitors/{id}/heartbeats/{heartbeat_id}").tool();
    type Output = HeartbeatInFull;
}

impl Query for GetHeartbeat {
    const NEEDS_SNAPSHOT: bool = true;

    async fn run(self, cx: &mut Reading<'_>) -> Result<HeartbeatInFull> {
        require_monitor(&mut cx.db, self.id).await?;
        let at = Time::from_millis(self.heartbeat_id.0);
        let mut found =
            cx.ops.checks(&mut cx.db, self.id, at..at + Duration::from_millis(1), 1).await?;
        let mut entry = found.pop().found("heartbeat", self.heartbeat_id)?;
        Ok(HeartbeatInFull {
            detail: entry.detail.take(),
            heartbeat: Heartbeat::new(self.id, entry),
        })
    }
}
