//! All that the responder asks of the system whose pages it writes on.
//!
//! Nothing here can notify subscribers, delete anything or change a monitor.

mod evidence;
mod page;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use async_trait::async_trait;
use belfry_domain::Time;
use belfry_domain::id::{ComponentId, IncidentId, MonitorId, PageId};
use belfry_domain::incident::{Impact, Stage};
use belfry_domain::signal::Standing;

pub use self::evidence::{Evidence, Finding, Findings, Location};
pub use self::page::{Component, Incident, Page, Update};
use crate::words::ReadTools;

#[async_trait]
pub trait Platform: Send + Sync {
    /// Which pages show which monitors.
    async fn placements(&self) -> Result<Vec<(PageId, MonitorId)>, PlatformError>;

    /// `None` if there is no such page.
    async fn page(&self, id: PageId, interest: &Interest) -> Result<Option<Page>, PlatformError>;

    /// Whatever can be learnt about a monitor within a few seconds, which may be nothing.
    async fn evidence(&self, standing: &Standing) -> Evidence;

    /// Opens an incident or adds to one's timeline, as a single write.
    async fn publish(&self, publication: &Publication) -> Result<IncidentId, PlatformError>;

    async fn retitle(&self, incident: IncidentId, title: &str) -> Result<(), PlatformError>;

    /// How long after it was sent a write that got no answer may still take effect.
    fn slowest_write(&self) -> Duration;

    fn tools(&self) -> Option<&dyn ReadTools>;
}

/// The resolved incidents to read with a page. Its open ones are always read.
#[derive(Debug, Clone, PartialEq)]
pub struct Interest {
    pub incidents: BTreeSet<IncidentId>,
    pub changed_since: Time,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Publication {
    pub page: PageId,
    /// `None` opens an incident.
    pub incident: Option<IncidentId>,
    /// How many updates the incident had. A platform that can, refuses if it has more by now.
    pub updates_seen: usize,
    /// Used only when an incident is opened.
    pub title: String,
    pub stage: Stage,
    pub message: String,
    /// These components join the incident. Others keep the impact that they have.
    pub impacts: BTreeMap<ComponentId, Impact>,
}

/// How a call failed, by what that says about its effect.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum PlatformError {
    /// It never arrived, or was turned down.
    #[error("{0}")]
    NotDone(String),
    /// It ended badly, perhaps after taking effect.
    #[error("{0}")]
    Uncertain(String),
    /// It may yet take effect.
    #[error("{0}")]
    Unanswered(String),
}
