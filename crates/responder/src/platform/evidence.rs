//! What code learns about a monitor before any words are chosen. Every part may be missing.

use std::collections::BTreeMap;

use belfry_domain::id::MonitorId;
use belfry_domain::signal::{Condition, Symptom};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Evidence {
    #[serde(flatten)]
    pub finding: Finding,
    /// For the model and the operator: recent checks, errors, dependencies and the like.
    #[serde(flatten)]
    pub details: Map<String, Value>,
    /// Internal names and targets that the details hold.
    #[serde(skip)]
    pub private_names: Vec<String>,
}

/// The part of the evidence that the plan reads.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// Every location that the monitor is checked from, or none.
    pub locations: Vec<Location>,
    /// The locations are the operator's own, and go by the labels chosen for the public.
    pub are_labelled: bool,
    /// What the checks show, if that says more than the signal does.
    pub symptom: Option<Symptom>,
    /// The median of the last seven days.
    pub typical_latency_ms: Option<u32>,
}

pub type Findings = BTreeMap<MonitorId, Finding>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Location {
    /// A region's code, or a location's name or label.
    pub name: String,
    pub condition: Condition,
}

impl Finding {
    pub(crate) fn worst(&self) -> Option<Condition> {
        self.locations.iter().map(|location| location.condition).max()
    }
}
