//! What opening and changing an incident share: its texts and its components.

use std::collections::{HashMap, HashSet};

use belfry_domain::Problems;
use belfry_domain::id::{ComponentId, IncidentId, PageId};
use belfry_domain::incident::{Impact, Severity};
use belfry_store::incidents::Affected;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Error, Result, Writing};

pub(super) const LONGEST_TITLE: usize = 200;
pub(super) const LONGEST_BODY: usize = 20_000;

#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "must be a component's id, or an object with `id` and `impact`")]
pub enum AffectedChoice {
    Id(ComponentId),
    Detailed { id: ComponentId, impact: Option<Impact> },
}

/// The tone that these impacts call for, if any of them is trouble.
pub fn severity_of(impacts: impl IntoIterator<Item = Impact>) -> Option<Severity> {
    match impacts.into_iter().max()? {
        Impact::MajorOutage => Some(Severity::Danger),
        Impact::PartialOutage | Impact::DegradedPerformance => Some(Severity::Warning),
        Impact::Operational => None,
    }
}

pub(super) async fn check(
    cx: &mut Writing<'_>,
    title: Option<&str>,
    bodies: &[(&str, Option<&str>)],
) -> Result<()> {
    let mut problems = Problems::default();
    let mut texts: Vec<_> =
        bodies.iter().filter_map(|(field, it)| Some((*field, (*it)?))).collect();
    for (field, body) in &texts {
        problems.text(field, body, 0..=LONGEST_BODY);
    }
    if let Some(title) = title {
        problems.text("title", title, 1..=LONGEST_TITLE);
        texts.push(("title", title));
    }
    problems.into_result()?;
    cx.check_public(&texts).await
}

pub(super) async fn set_components(
    cx: &mut Writing<'_>,
    page: PageId,
    incident: IncidentId,
    choices: &[AffectedChoice],
) -> Result<()> {
    let mut unnamed: HashSet<_> = cx.tx.components(page).await?.iter().map(|it| it.id).collect();
    let before = cx.tx.affected(&[incident]).await?.into_iter();
    let worst: HashMap<_, _> =
        before.map(|(_, it, _)| (it.component_id, it.worst_impact)).collect();
    let mut affected = Vec::new();
    for (index, choice) in choices.iter().enumerate() {
        let (id, impact) = match *choice {
            AffectedChoice::Id(id) => (id, None),
            AffectedChoice::Detailed { id, impact } => (id, impact),
        };
        if !unnamed.remove(&id) {
            let reason = format!("component {id} is not on status page {page}, or is named twice");
            return Err(Error::invalid(&format!("components[{index}]"), reason));
        }
        let worst_impact = impact.max(worst.get(&id).copied().flatten());
        affected.push(Affected { component_id: id, impact, worst_impact });
    }
    Ok(cx.tx.set_affected(incident, &affected).await?)
}
