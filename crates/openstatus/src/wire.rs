//! The parts of OpenStatus's replies that Belfry reads.

use belfry_domain::Time;
use belfry_domain::id::{ComponentId, IncidentId, MonitorId, PageId};
use belfry_domain::signal::Condition;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Deserialize)]
pub struct List<T> {
    pub items: Vec<T>,
    /// Absent from lists that come whole.
    pub pagination: Option<Pagination>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Pagination {
    pub total_pages: u32,
}

#[derive(Deserialize)]
pub struct StatusPage {
    pub id: PageId,
    pub title: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PageComponent {
    pub id: ComponentId,
    pub name: String,
    pub page_id: PageId,
    pub monitor_id: Option<MonitorId>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ReportSummary {
    pub id: IncidentId,
    pub page_id: Option<PageId>,
    pub updated_at: Option<Time>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Written {
    pub status_report: ReportSummary,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Maintenance {
    pub from: Time,
    pub to: Time,
    pub page_component_ids: Vec<ComponentId>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MonitorSummary {
    pub id: MonitorId,
    pub active: bool,
    pub regions: Vec<String>,
    /// Above zero while OpenStatus holds the monitor to be in error.
    pub active_incident_count: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Monitor {
    pub name: String,
    pub url: String,
    pub job_type: String,
    pub regions: Vec<String>,
    pub private_location_ids: Vec<Value>,
}

/// A region has a row only once it has changed state. Private locations have none.
#[derive(Deserialize)]
pub struct MonitorStatus {
    pub regions: Vec<RegionStatus>,
}

#[derive(Deserialize)]
pub struct RegionStatus {
    pub region: String,
    pub status: State,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    #[serde(alias = "success")]
    Active,
    Degraded,
    Error,
}

impl From<State> for Condition {
    fn from(state: State) -> Self {
        match state {
            State::Active => Self::Well,
            State::Degraded => Self::Degraded,
            State::Error => Self::Down,
        }
    }
}

/// All zeros when there is no data.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Baseline {
    pub total_successful: u64,
    pub total_degraded: u64,
    pub total_failed: u64,
    pub p50: u32,
    pub p95: u32,
}

#[derive(Deserialize)]
pub struct Logs {
    pub logs: Vec<Log>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Log {
    pub id: Option<String>,
    pub region: String,
    pub request_status: Option<State>,
    pub status_code: Option<u16>,
    pub latency: f64,
    pub cron_timestamp: i64,
    pub timing: Option<Value>,
}

#[derive(Deserialize)]
pub struct LogDetail {
    pub message: Option<String>,
}

#[derive(Deserialize)]
pub struct WhoAmI {
    pub slug: String,
    pub actor: Actor,
}

#[derive(Deserialize)]
pub struct Actor {
    /// Empty for keys that may do anything.
    pub scopes: Vec<String>,
}

/// Connect RPC in JSON: ids are strings, enums have long names, and empty values are left out.
pub mod rpc {
    use std::str::FromStr;

    use belfry_domain::Time;
    use belfry_domain::incident::{Impact, Stage};
    use serde::de::Error;
    use serde::{Deserialize, Deserializer};

    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    pub struct GetStatusReport {
        pub status_report: StatusReport,
    }

    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    pub struct StatusReport {
        pub status: Text<Stage>,
        #[serde(default)]
        pub title: String,
        #[serde(default)]
        pub page_component_ids: Vec<Text<i64>>,
        /// In no useful order.
        #[serde(default)]
        pub updates: Vec<Update>,
    }

    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    pub struct Update {
        pub id: Text<i64>,
        pub status: Text<Stage>,
        /// To the second, and chosen by its writer.
        pub date: Time,
        #[serde(default)]
        pub message: String,
        pub created_at: Option<Time>,
        #[serde(default)]
        pub component_impacts: Vec<ComponentImpact>,
    }

    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    pub struct ComponentImpact {
        pub page_component_id: Text<i64>,
        pub impact: Text<Impact>,
    }

    /// An id, or an enum's value behind its prefix.
    pub struct Text<T>(pub T);

    impl<'de, T: FromStr<Err: std::fmt::Display>> Deserialize<'de> for Text<T> {
        fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
            let text = String::deserialize(from)?;
            let value = text.trim_start_matches("STATUS_REPORT_STATUS_");
            let value = value.trim_start_matches("PAGE_COMPONENT_IMPACT_");
            value.parse().map(Self).map_err(D::Error::custom)
        }
    }
}
