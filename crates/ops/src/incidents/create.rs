//! Opening an incident.

use belfry_domain::Time;
use belfry_domain::id::PageId;
use belfry_domain::incident::Severity;
use belfry_store::incidents::Incident;
use schemars::JsonSchema;
use serde::Deserialize;

use super::IncidentView;
use super::fields::{AffectedChoice, LONGEST_BODY, LONGEST_TITLE, check, set_components};
use crate::{About, Command, Done, Found, Operation, Result, Writing};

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
