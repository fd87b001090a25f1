//! The scenarios, and the facts and evidence that each stands for.

use std::sync::LazyLock;

use belfry_domain::time::MINUTE;
use belfry_domain::{Cause, Time};
use serde::Deserialize;
use serde_json::{Value, json};

use super::score::Labels;
use crate::facts::{PublicFacts, Reading, Scope, Step, Trouble};

/// What the operator calls the failing monitor in every scenario.
pub const MONITOR_NAME: &str = "prod-kestrel-health";

pub static SCENARIOS: LazyLock<Vec<Scenario>> = LazyLock::new(|| {
    serde_saphyr::from_str(include_str!("scenarios.yaml")).expect("the scenarios are well formed")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    pub name: String,
    step: Option<Step>,
    #[serde(default)]
    failing: Vec<Failing>,
    #[serde(default)]
    recovered: Vec<String>,
    #[serde(default)]
    unobserved: Vec<String>,
    #[serde(default)]
    sampled: bool,
    minutes: Option<u32>,
    error: Option<String>,
    pub(super) labels: Labels,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Failing {
    name: String,
    /// Makes this many, with a number after each name.
    copies: Option<usize>,
    degraded: bool,
    cause: Option<Cause>,
    status: Option<u16>,
    since: Option<String>,
    latency: Option<u32>,
    typical: Option<u32>,
    failing_in: Vec<String>,
    healthy_in: Vec<String>,
    unread: Vec<String>,
}

impl Scenario {
    pub fn facts(&self) -> PublicFacts {
        PublicFacts {
            failing: self.failing.iter().flat_map(Failing::troubles).collect(),
            recovered: self.recovered.clone(),
            unobserved: self.unobserved.clone(),
            sampled: self.sampled,
            duration: self.minutes.map(|minutes| MINUTE * minutes),
            ..PublicFacts::new(self.step.unwrap_or(Step::Opened), at("14:30"))
        }
    }

    pub fn evidence(&self) -> Value {
        let monitors = self.failing.iter().zip(1..).map(|(failing, id): (_, u32)| {
            json!({
                "id": id,
                "name": MONITOR_NAME,
                "url": "https://origin.corp.example/healthz?token=t0ps3cret",
                "status_code": failing.status,
                "latency_ms": failing.latency,
                "failing_in": failing.failing_in,
                "healthy_in": failing.healthy_in,
                "error": self.error,
            })
        });
        json!({ "monitors": monitors.collect::<Vec<_>>() })
    }
}

impl Failing {
    fn troubles(&self) -> Vec<Trouble> {
        let readings = [
            (&self.failing_in, Reading::Failing),
            (&self.healthy_in, Reading::Healthy),
            (&self.unread, Reading::Unknown),
        ];
        let locations = readings
            .into_iter()
            .flat_map(|(codes, seen)| codes.iter().map(move |it| (&**it, seen)));
        let trouble = Trouble {
            name: self.name.clone(),
            degraded: self.degraded,
            cause: self.cause,
            http_status: self.status,
            since: self.since.as_deref().map(at),
            scope: Scope::of(locations),
            latency_ms: self.latency,
            typical_latency_ms: self.typical,
        };
        let copy = |number| Trouble { name: format!("{} {number}", self.name), ..trouble.clone() };
        self.copies.map_or_else(|| vec![trouble.clone()], |copies| (1..=copies).map(copy).collect())
    }
}

fn at(time: &str) -> Time {
    format!("2030-01-15T{time}:00Z").parse().expect("a scenario's times are HH:MM")
}
