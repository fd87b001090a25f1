//! The dashboard's one read. Its size is bounded however many monitors there are.

use std::collections::HashMap;
use std::time::Duration;

use belfry_checks::MonitorType;
use belfry_domain::Time;
use belfry_domain::id::MonitorId;
use belfry_domain::monitor::Status;
use belfry_domain::time::{DAY, HOUR};
use belfry_domain::uptime::Uptime;
use belfry_domain::word::Word;
use belfry_domain::word_enum;
use belfry_store::Db;
use belfry_store::dashboard::{Census, Selection};
use belfry_store::monitors::{Filter, TagLink};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Problem, problems};
use crate::{About, Limit, Operation, Query, Reading, Result};

const SLOTS: u32 = 48;
const SLOT: Duration = HOUR.checked_div(2).unwrap();
const UPTIME_DAYS: u32 = 30;

/// Get what is broken, grouped by shared cause, and one page of the monitors with the worst first.
/// The filters apply to `rows` alone.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct GetOverview {
    pub status: Option<Status>,
    #[serde(rename = "type")]
    pub monitor_type: Option<MonitorType>,
    /// A tag's name, in any case.
    pub tag: Option<String>,
    /// Part of the name, target or description, in any case.
    pub q: Option<String>,
    /// Only the members of this group.
    pub group: Option<MonitorId>,
    pub limit: Limit,
    /// How many rows to skip.
    pub offset: u32,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Overview {
    /// How many monitors have each status that any has, the worst status first.
    pub counts: Vec<StatusCount>,
    /// The ten worst.
    pub problems: Vec<Problem>,
    pub problem_count: usize,
    /// How many monitors pass the filters.
    pub matching: usize,
    pub rows: Vec<Row>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct StatusCount {
    pub status: Status,
    pub count: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "OverviewRow")]
pub struct Row {
    pub id: MonitorId,
    pub name: String,
    pub monitor_type: String,
    pub target: String,
    pub status: Status,
    pub tags: Vec<TagLink>,
    /// How many monitors belong to it.
    pub members: usize,
    /// Of its latest check.
    pub response_ms: Option<u32>,
    /// Over the last 30 days.
    pub uptime_pct: Option<f64>,
    /// The last 24 hours by the half hour, oldest first.
    pub recent: Vec<Slot>,
}

word_enum! {
    /// The worst that a span of time held.
    pub enum Slot {
        Down = "down",
        Degraded = "degraded",
        Maintenance = "maintenance",
        Up = "up",
        NoData = "no_data",
    }
}

impl From<Uptime> for Slot {
    fn from(Uptime { up, degraded, down, maintenance, .. }: Uptime) -> Self {
        let parts = [down, degraded, maintenance, up].into_iter().zip(Self::ALL);
        parts
            .filter(|(time, _)| !time.is_zero())
            .map(|(_, slot)| *slot)
            .min()
            .unwrap_or(Self::NoData)
    }
}

/// Lower is worse.
pub(super) fn rank(status: Status) -> u8 {
    match status {
        Status::Down => 0,
        Status::Pending => 1,
        Status::Degraded => 2,
        Status::Unknown => 3,
        Status::Maintenance => 4,
        Status::Up => 5,
        Status::Paused => 6,
    }
}

impl Operation for GetOverview {
    const ABOUT: About = About::viewer("get_overview").get("/overview");
    type Output = Overview;
}

impl Query for GetOverview {
    const NEEDS_SNAPSHOT: bool = true;

    async fn run(self, cx: &mut Reading<'_>) -> Result<Overview> {
        let census = cx.db.census().await?;
        let counts = census.counts().map(|(status, count)| StatusCount { status, count });
        let (problems, problem_count) = problems::worst(&mut cx.db, &census.not_up).await?;
        let (matching, ids) = self.page(&mut cx.db, &census).await?;
        Ok(Overview {
            counts: counts.sorted_by_key(|it| rank(it.status)).collect(),
            problems,
            problem_count,
            matching,
            rows: rows(cx, &ids).await?,
        })
    }
}

impl GetOverview {
    /// How many match, and the page of them. Of those that are up it reads only as many as it needs.
    async fn page(&self, db: &mut Db, census: &Census) -> Result<(usize, Vec<MonitorId>)> {
        let filter = Filter {
            status: None,
            monitor_type: self.monitor_type.map(Word::as_str),
            tag: self.tag.as_deref(),
            text: self.q.as_deref(),
        };
        let selection = Selection { filter, group: self.group };
        let (offset, limit) = (self.offset as usize, self.limit.0 as usize);
        let statuses: HashMap<_, _> =
            census.not_up.iter().map(|line| (line.id, line.status)).collect();
        let is_wanted = |status| self.status.is_none_or(|wanted| wanted == status);

        let mut ids = db.some_of(&selection, &statuses.keys().copied().collect_vec()).await?;
        let selected_not_up = ids.len();
        ids.retain(|id| is_wanted(statuses[id]));
        let mut matching = ids.len();
        if is_wanted(Status::Up) {
            let needed = offset + limit + selected_not_up;
            let first = db.first_of(&selection, needed).await?;
            let selected = match first.len() {
                count if count < needed => count,
                _ if selection.is_everything() => census.total,
                _ => db.count_of(&selection).await?,
            };
            matching += selected - selected_not_up;
            ids.extend(first.into_iter().filter(|id| !statuses.contains_key(id)));
        }
        ids.sort_by_key(|id| rank(statuses.get(id).copied().unwrap_or(Status::Up)));
        Ok((matching, ids.into_iter().skip(offset).take(limit).collect()))
    }
}

/// In the order of `ids`.
async fn rows(cx: &mut Reading<'_>, ids: &[MonitorId]) -> Result<Vec<Row>> {
    let (now, since) = (cx.now, cx.now - DAY * UPTIME_DAYS);
    let timelines = cx.db.timelines(ids, since, now).await?;
    let mut links = cx.db.links(ids).await?;
    let standings = cx.db.standings(ids).await?.into_iter();
    let mut standings: HashMap<_, _> = standings.map(|it| (it.0.id, it)).collect();
    let members = cx.db.member_counts(ids).await?;

    let first = now.floor(SLOT) - SLOT * (SLOTS - 1);
    let row = |id: &MonitorId| {
        let (monitor, standing) = standings.remove(id)?;
        let slot = |start: Time| timelines[id].over(start..now.min(start + SLOT)).into();
        Some(Row {
            id: *id,
            name: monitor.name,
            monitor_type: monitor.monitor_type,
            target: monitor.target,
            status: standing.status,
            tags: links.remove(id).unwrap_or_default().tags,
            members: members.get(id).copied().unwrap_or(0),
            response_ms: cx.ops.runtime.response_ms(*id).filter(|_| monitor.active),
            uptime_pct: timelines[id].over(since..now).percent(),
            recent: (0..SLOTS).map(|index| slot(first + SLOT * index)).collect(),
        })
    };
    Ok(ids.iter().filter_map(row).collect())
}
