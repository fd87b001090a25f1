//! Changing an incident, and adding to its timeline.

use belfry_domain::id::{IncidentId, PageId};
use belfry_domain::incident::{Severity, Stage};
use belfry_domain::{Problems, Time};
use belfry_store::incidents::{Incident, Update};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::fields::{AffectedChoice, LONGEST_BODY, LONGEST_TITLE, check, set_components};
use super::view::on_page;
use super::{IncidentView, UpdateView};
use crate::{About, Command, Done, Error, Operation, Result, Writing};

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
