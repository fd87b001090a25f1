//! Trying a monitor's settings before they are saved.

use belfry_checks::{Checker, Mode};
use belfry_domain::check::Outcome;
use belfry_domain::diagnosis::Diagnosis;
use belfry_domain::id::MonitorId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Definition, MonitorFields, Stored};
use crate::{About, Action, Actor, Done, Error, Operation, Ops, Result};

/// Run one check with these fields, and store nothing.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct TestMonitor {
    /// The monitor whose secrets the masks stand for, by the same rule as when it is changed.
    pub id: Option<MonitorId>,
    #[serde(flatten)]
    pub fields: MonitorFields,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Trial {
    /// The check's own result, before `upside_down` and `degraded_after_ms`.
    pub passed: bool,
    pub diagnosis: Diagnosis,
}

impl Operation for TestMonitor {
    const ABOUT: About = About::editor("test_monitor").post("/monitors/test");
    type Output = Trial;
}

impl Action for TestMonitor {
    async fn run(self, ops: &Ops, _: &Actor) -> Result<Done<Trial>> {
        let stored = match self.id {
            Some(id) => Some(Stored::load(&mut ops.store.read().await?, id).await?),
            None => None,
        };
        let Definition { basics, rules, settings, .. } =
            Definition::parse(self.fields.0, stored.as_ref())?;
        if !matches!(settings.mode(), Mode::Polled) {
            return Err(Error::invalid("monitor_type", "has no check that Belfry could run"));
        }
        let checker = Checker::new(ops.network.clone());
        let check = checker.run(&settings, rules.timeout(), ops.clock.now()).await;
        let trial = Trial {
            passed: check.outcome == Outcome::Passed,
            diagnosis: Diagnosis::of_check(&check),
        };
        Ok(Done::new(trial, format!("tested settings for \"{}\"", basics.name)))
    }
}
