//! A report's components. An impact stands until another is stated, or the report is resolved.

use belfry_domain::id::ComponentId;
use belfry_domain::incident::{Impact, Severity, Stage};
use belfry_ops::incidents::{AffectedChoice, IncidentView, severity_of};
use belfry_ops::{Error, Result};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ComponentImpact {
    page_component_id: ComponentId,
    impact: Impact,
}

#[derive(Default)]
pub struct Impacts(Vec<(ComponentId, Option<Impact>)>);

impl Impacts {
    pub fn of(incident: &IncidentView) -> Self {
        Self(incident.components.iter().map(|it| (it.id, it.impact)).collect())
    }

    /// Just these components, each with the impact that it has.
    pub fn only(&self, ids: Vec<ComponentId>) -> Self {
        let impact = |id| self.0.iter().find(|it| it.0 == id).and_then(|it| it.1);
        Self(ids.into_iter().unique().map(|id| (id, impact(id))).collect())
    }

    pub fn stating(mut self, stated: Option<Vec<ComponentImpact>>) -> Result<Self> {
        let stated = stated.unwrap_or_default();
        if !stated.iter().map(|it| it.page_component_id).all_unique() {
            return Err(Error::invalid("componentImpacts", "must name each component only once"));
        }
        for ComponentImpact { page_component_id: id, impact } in stated {
            self.0.retain(|it| it.0 != id);
            self.0.push((id, Some(impact)));
        }
        Ok(self)
    }

    pub fn recovered(self) -> Self {
        Self(self.0.into_iter().map(|(id, it)| (id, it.and(Some(Impact::Operational)))).collect())
    }

    pub fn are_unstated(&self) -> bool {
        self.0.iter().all(|it| it.1.is_none())
    }

    pub fn severity(&self) -> Option<Severity> {
        severity_of(self.0.iter().filter_map(|it| it.1))
    }

    /// None leaves it as it was. An open report whose components have all recovered is no outage.
    pub fn severity_at(&self, stage: Stage) -> Option<Severity> {
        let has_eased = stage != Stage::Resolved && !self.are_unstated();
        self.severity().or(has_eased.then_some(Severity::Warning))
    }

    pub fn choices(&self) -> Option<Vec<AffectedChoice>> {
        Some(self.0.iter().map(|&(id, impact)| AffectedChoice::Detailed { id, impact }).collect())
    }
}
