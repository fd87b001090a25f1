//! Opening, changing and deleting incidents.

use std::collections::{HashMap, HashSet};

use belfry_domain::id::{ComponentId, IncidentId, PageId, UpdateId};
use belfry_domain::incident::{Impact, Severity, Stage};
use belfry_domain::{Problems, Time};
use belfry_store::incidents::{Affected, Incident, Update};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::view::on_page;
use super::{IncidentView, UpdateView};
use crate::{About, Command, Done, Error, Found, Operation, Result, Writing};

pub(super) const LONGEST_TITLE: usize = 200;
const LONGEST_BODY: usize = 20_000;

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

/// Publish an incident on a status page. Everything in it is public.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CreateIncident {
    pub status_page_id: PageId,
    #[schemars(length(min = 1, max = LONGEST_TITLE))]
    pub title: String,
    /// The opening message, in Markdown.
    #[schemars(length(max = LONGEST_BODY))]
    pub body: Option<String>,
    /// `info` when left out.
    pub severity: Option<Severity>,
    /// True when left out.
    pub pinned: Option<bool>,
    /// The components that it affects, as get_status_page lists them.
    pub components: Option<Vec<AffectedChoice>>,
    /// Tell the page's subscribers. Needs a token that was granted this.
    pub notify: Option<bool>,
}

impl Operation for CreateIncident {
    const ABOUT: About =
        About::editor("create_incident").create("/status-pages/{status_page_id}/incidents").tool();
    type Output = IncidentView;
}

impl Command for CreateIncident {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<IncidentView>> {
        self.run_at(cx, cx.now).await
    }
}

impl CreateIncident {
    pub(super) async fn run_at(self, cx: &mut Writing<'_>, at: Time) -> Result<Done<IncidentView>> {
        let page = self.status_page_id;
        let notify = self.notify.unwrap_or(false);
        cx.actor.require_notify(notify)?;
        cx.tx.page(page).await?.found("status page", page)?;
        check(cx, Some(&self.title), &[("body", self.body.as_deref())]).await?;

        let automatic = !cx.actor.is_person();
        let incident = Incident {
            page_id: page,
            title: self.title.trim().to_owned(),
            body: self.body.unwrap_or_default(),
            body_is_automatic: automatic,
            postmortem: None,
            severity: self.severity.unwrap_or_default(),
            pinned: self.pinned.unwrap_or(true),
            automatic,
            created_at: at,
            updated_at: cx.now,
            resolved_at: None,
        };
        let id = cx.tx.add_incident(&incident).await?;
        set_components(cx, page, id, &self.components.unwrap_or_default()).await?;
        if notify {
            cx.announce_incident(id, &incident).await?;
        }
        let view = IncidentView::load(&mut cx.tx, page, id).await?;
        Ok(Done::new(view, format!("opened \"{}\"", incident.title)).on(id))
    }
}

/// Change an incident, post an update to its timeline, or both at once. An update with the status
/// `resolved` resolves it, and any other reopens it. The responder then leaves the incident to you.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
pub struct UpdateIncident {
    pub status_page_id: PageId,
    pub incident_id: IncidentId,
    #[schemars(length(min = 1, max = LONGEST_TITLE))]
    pub title: Option<String>,
    /// Rewrites the opening message. To say what has happened since, use `update`.
    #[schemars(length(max = LONGEST_BODY))]
    pub body: Option<String>,
    pub severity: Option<Severity>,
    pub pinned: Option<bool>,
    /// Resolves or reopens it without an update.
    pub resolved: Option<bool>,
    /// Replaces the components that it affects.
    pub components: Option<Vec<AffectedChoice>>,
    /// In Markdown; empty to remove it.
    #[schemars(length(max = LONGEST_BODY))]
    pub postmortem: Option<String>,
    pub update: Option<NewUpdate>,
    /// Tell the page's subscribers how it now stands; this alone changes nothing else. Needs a
    /// token that was granted this.
    pub notify: Option<bool>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewUpdate {
    pub status: Stage,
    /// In Markdown.
    #[schemars(length(min = 1, max = LONGEST_BODY))]
    pub body: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct UpdatedIncident {
    pub incident: IncidentView,
    /// The update that was posted, if one was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub update: Option<UpdateView>,
}

impl UpdateIncident {
    /// Changes nothing, until some of its fields are set.
    pub fn of(status_page_id: PageId, incident_id: IncidentId) -> Self {
        Self {
            status_page_id,
            incident_id,
            title: None,
            body: None,
            severity: None,
            pinned: None,
            resolved: None,
            components: None,
            postmortem: None,
            update: None,
            notify: None,
        }
    }

    /// Whether it changes what the incident says about the trouble itself.
    fn speaks(&self) -> bool {
        self.title.is_some()
            || self.body.is_some()
            || self.severity.is_some()
            || self.resolved.is_some()
            || self.components.is_some()
            || self.update.is_some()
    }
}

impl Operation for UpdateIncident {
    const ABOUT: About = About::editor("update_incident").tool();
    type Output = UpdatedIncident;
}

impl Command for UpdateIncident {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<UpdatedIncident>> {
        self.run_at(cx, cx.now).await
    }
}

impl UpdateIncident {
    pub(super) async fn run_at(
        self,
        cx: &mut Writing<'_>,
        at: Time,
    ) -> Result<Done<UpdatedIncident>> {
        let (page, id) = (self.status_page_id, self.incident_id);
        let notify = self.notify.unwrap_or(false);
        cx.actor.require_notify(notify)?;
        let old = on_page(&mut cx.tx, page, id).await?;
        if !self.speaks() && self.pinned.is_none() && self.postmortem.is_none() && !notify {
            return Err(Error::invalid("", "name at least one field to change, or an update"));
        }
        let update_body = self.update.as_ref().map(|update| update.body.as_str());
        update_body
            .map(|body| Problems::of_text("update.body", body, 1..=usize::MAX))
            .transpose()?;
        let (body, postmortem) = (self.body.as_deref(), self.postmortem.as_deref());
        let bodies = [("body", body), ("postmortem", postmortem), ("update.body", update_body)];
        check(cx, self.title.as_deref(), &bodies).await?;

        let automatic = !cx.actor.is_person();
        let stage = self.update.as_ref().map(|update| update.status);
        let resolved = stage.map(|stage| stage == Stage::Resolved).or(self.resolved);
        let resolves_by_itself = automatic && old.resolved_at.is_none() && resolved == Some(true);
        let incident = Incident {
            automatic: old.automatic && (automatic || !self.speaks()),
            title: self.title.map_or(old.title, |title| title.trim().to_owned()),
            body_is_automatic: if self.body.is_some() { automatic } else { old.body_is_automatic },
            body: self.body.unwrap_or(old.body),
            postmortem: self.postmortem.or(old.postmortem).filter(|text| !text.is_empty()),
            severity: self.severity.unwrap_or(old.severity),
            pinned: self.pinned.unwrap_or(old.pinned),
            updated_at: cx.now,
            resolved_at: match resolved {
                Some(resolved) => resolved.then(|| old.resolved_at.unwrap_or(at)),
                None => old.resolved_at,
            },
            ..old
        };
        cx.tx.update_incident(id, &incident).await?;
        if let Some(components) = &self.components {
            set_components(cx, page, id, components).await?;
        }
        if let Some(NewUpdate { status: stage, body }) = self.update {
            let update = Update { incident_id: id, stage, body, automatic, created_at: at };
            cx.tx.add_update(&update).await?;
        }
        if notify {
            cx.announce_incident(id, &incident).await?;
        } else if resolves_by_itself {
            cx.offer_to_announce(id, &incident).await?;
        }

        let incident = IncidentView::load(&mut cx.tx, page, id).await?;
        let summary = format!("changed \"{}\", now {}", incident.title, incident.status);
        let update = stage.and(incident.latest_update.clone());
        Ok(Done::new(UpdatedIncident { incident, update }, summary).on(id))
    }
}

/// Change some of an incident's fields. The responder then leaves the incident to you.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct EditIncident(pub UpdateIncident);

impl Operation for EditIncident {
    const ABOUT: About = About::editor("edit_incident")
        .patch("/status-pages/{status_page_id}/incidents/{incident_id}");
    type Output = IncidentView;
}

impl Command for EditIncident {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<IncidentView>> {
        Ok(self.0.run(cx).await?.map(|updated| updated.incident))
    }
}

/// Post an update to an incident's timeline. `resolved` resolves it, and any other status reopens it.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AddUpdate {
    pub status_page_id: PageId,
    pub incident_id: IncidentId,
    pub status: Stage,
    /// In Markdown.
    #[schemars(length(min = 1, max = LONGEST_BODY))]
    pub body: String,
    /// Tell the page's subscribers. Needs a token that was granted this.
    pub notify: Option<bool>,
}

impl Operation for AddUpdate {
    const ABOUT: About = About::editor("add_incident_update")
        .create("/status-pages/{status_page_id}/incidents/{incident_id}/updates");
    type Output = UpdateView;
}

impl Command for AddUpdate {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<UpdateView>> {
        let Self { status_page_id, incident_id, status, body, notify } = self;
        Problems::of_text("body", &body, 1..=LONGEST_BODY)?;
        let update = Some(NewUpdate { status, body });
        let change =
            UpdateIncident { update, notify, ..UpdateIncident::of(status_page_id, incident_id) };
        Ok(change.run(cx).await?.map(|updated| updated.update.expect("an update was posted")))
    }
}

/// Take an update off an incident's timeline. Whether the incident is resolved does not change.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct DeleteUpdate {
    pub status_page_id: PageId,
    pub incident_id: IncidentId,
    pub update_id: UpdateId,
}

impl Operation for DeleteUpdate {
    const ABOUT: About = About::editor("delete_incident_update")
        .delete("/status-pages/{status_page_id}/incidents/{incident_id}/updates/{update_id}");
    type Output = ();
}

impl Command for DeleteUpdate {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<()>> {
        let id = self.incident_id;
        let old = on_page(&mut cx.tx, self.status_page_id, id).await?;
        let updates = cx.tx.updates(&[id]).await?;
        updates.iter().find(|(id, _)| *id == self.update_id).found("update", self.update_id)?;
        cx.tx.delete_update(self.update_id).await?;
        let incident = Incident { automatic: false, updated_at: cx.now, ..old };
        cx.tx.update_incident(id, &incident).await?;
        Ok(Done::new((), format!("deleted an update of \"{}\"", incident.title)).on(id))
    }
}

/// Delete an incident and its timeline.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct DeleteIncident {
    pub status_page_id: PageId,
    pub incident_id: IncidentId,
}

impl Operation for DeleteIncident {
    const ABOUT: About = About::editor("delete_incident")
        .delete("/status-pages/{status_page_id}/incidents/{incident_id}");
    type Output = ();
}

impl Command for DeleteIncident {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<()>> {
        let incident = on_page(&mut cx.tx, self.status_page_id, self.incident_id).await?;
        cx.tx.delete_incident(self.incident_id).await?;
        Ok(Done::new((), format!("deleted \"{}\"", incident.title)).on(self.incident_id))
    }
}

async fn check(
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

async fn set_components(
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
