//! Taking an incident over, taking it back, and writing it up.

use belfry_domain::id::{IncidentId, PageId};
use belfry_domain::incident::{Severity, Stage};
use belfry_domain::{Time, text};
use belfry_store::incidents::Incident;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::view::on_page;
use super::{IncidentView, NewUpdate, UpdateIncident};
use crate::{About, Command, Done, Operation, Query, Reading, Result, Writing};

const RETRACTED: &str = "Retracted: ";
const RETRACTION: &str = "This report was published in error. We are sorry for the confusion.";

/// Take an incident over from the responder, without adding a word to it.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TakeOverIncident {
    pub status_page_id: PageId,
    pub incident_id: IncidentId,
}

impl Operation for TakeOverIncident {
    const ABOUT: About = About::editor("take_over_incident")
        .post("/status-pages/{status_page_id}/incidents/{incident_id}/take-over");
    type Output = IncidentView;
}

impl Command for TakeOverIncident {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<IncidentView>> {
        let Self { status_page_id: page, incident_id: id } = self;
        let incident = on_page(&mut cx.tx, page, id).await?;
        cx.tx.update_incident(id, &Incident { automatic: false, ..incident }).await?;
        let view = IncidentView::load(&mut cx.tx, page, id).await?;
        let summary = format!("took \"{}\" over", view.title);
        Ok(Done::new(view, summary).on(id))
    }
}

/// Say in public that an incident was a mistake. It is resolved, its title says that it is
/// retracted, and it no longer affects any component. Its monitors' outages stay as they are.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RetractIncident {
    pub status_page_id: PageId,
    pub incident_id: IncidentId,
    /// Its last update, in Markdown. A short apology in English when left out.
    pub body: Option<String>,
    /// Tell the page's subscribers. Needs a token that was granted this.
    pub notify: Option<bool>,
}

impl Operation for RetractIncident {
    const ABOUT: About = About::editor("retract_incident")
        .post("/status-pages/{status_page_id}/incidents/{incident_id}/retract");
    type Output = IncidentView;
}

impl Command for RetractIncident {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<IncidentView>> {
        let Self { status_page_id: page, incident_id: id, body, notify } = self;
        let title = on_page(&mut cx.tx, page, id).await?.title;
        let marked = format!("{RETRACTED}{}", title.trim_start_matches(RETRACTED));
        let retraction = UpdateIncident {
            title: Some(text::shorten(&marked, super::fields::LONGEST_TITLE).into_owned()),
            severity: Some(Severity::Info),
            update: Some(NewUpdate {
                status: Stage::Resolved,
                body: body.unwrap_or_else(|| RETRACTION.into()),
            }),
            notify,
            ..UpdateIncident::of(page, id)
        };
        retraction.run(cx).await?;
        // Last, since the components decide which subscribers are told.
        cx.tx.set_affected(id, &[]).await?;
        let view = IncidentView::load(&mut cx.tx, page, id).await?;
        Ok(Done::new(view, format!("retracted \"{title}\"")).on(id))
    }
}

/// Get the start of a postmortem, made only of what the incident already says in public. Nothing is
/// published until you set the incident's `postmortem`.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct OutlinePostmortem {
    pub status_page_id: PageId,
    pub incident_id: IncidentId,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Outline {
    pub markdown: String,
}

impl Operation for OutlinePostmortem {
    const ABOUT: About = About::viewer("outline_postmortem")
        .get("/status-pages/{status_page_id}/incidents/{incident_id}/postmortem-outline");
    type Output = Outline;
}

impl Query for OutlinePostmortem {
    async fn run(self, cx: &mut Reading<'_>) -> Result<Outline> {
        let incident =
            IncidentView::load(&mut cx.db, self.status_page_id, self.incident_id).await?;
        let updates = cx.db.updates(&[incident.id]).await?;
        let when = |time: Time| time.timestamp().strftime("%-d %b %Y, %H:%M").to_string();

        let mut summary =
            format!("This incident was reported on {} UTC", when(incident.created_at));
        if let Some(end) = incident.resolved_at {
            summary +=
                &format!(" and resolved {} later", text::span(end.since(incident.created_at)));
        }
        if !incident.components.is_empty() {
            let names = incident.components.iter().map(|component| &component.name).join(", ");
            summary += &format!(". It affected {names}");
        }
        let later = updates.iter().map(|(_, update)| (update.created_at, update.body.as_str()));
        let timeline = [(incident.created_at, incident.body.as_str())].into_iter().chain(later);
        let timeline = timeline
            .filter_map(|(at, body)| {
                Some(format!("- **{}**: {}", when(at), body.trim().lines().next()?))
            })
            .join("\n");
        let markdown = format!(
            "## Summary\n\n{summary}.\n\n## Timeline (UTC)\n\n{timeline}\n\n## Cause\n\n\n\n\
             ## What we are changing\n\n"
        );
        Ok(Outline { markdown })
    }
}
