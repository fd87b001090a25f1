//! An import's incidents, each published as of its own time and announced to nobody.

use belfry_domain::id::{IncidentId, PageId};
use belfry_import::{Fate, Import, Incident, Section};

use super::{Options, Part};
use crate::incidents::{CreateIncident, UpdateIncident};
use crate::{Command, Error, Result, Writing};

pub async fn apply(cx: &mut Writing<'_>, import: &mut Import, options: Options) -> Result<Part> {
    let Import { incidents, document, .. } = import;
    let (mut part, now) = (Part::new(Section::Incidents), cx.now);
    for incident in incidents.iter() {
        let page = cx.tx.page_by_slug(&incident.page).await?.map(|page| page.id);
        let known = match page {
            Some(page) => find(cx, page, incident).await?,
            None => None,
        };
        let title = incident.title.clone();
        let mut note = |fate, reason: &str| document.note(fate, Section::Incidents, &title, reason);
        match (page, known) {
            (Some(page), Some((id, true))) if incident.resolved_at.is_some() => {
                if options.overwrite {
                    resolve(cx, page, id, incident).await?;
                    part.updated.push(title);
                } else {
                    note(Fate::Kept, "it is resolved in the file, and still open in Belfry");
                }
            }
            (_, Some(_)) => part.unchanged += 1,
            (page, None) => {
                match page.filter(|_| document.brings(Section::Pages, &incident.page)) {
                    None => document.note(
                        Fate::LeftOut,
                        part.section,
                        &title,
                        "its page does not come over",
                    ),
                    Some(page) => match publish(cx, page, incident).await {
                        Err(Error::Invalid(problems)) => {
                            document.note(
                                Fate::LeftOut,
                                part.section,
                                &title,
                                &problems.to_string(),
                            );
                        }
                        published => published.map(|()| part.added.push(title))?,
                    },
                }
            }
        }
    }
    cx.now = now;
    Ok(part)
}

/// Its id and whether it is open. Someone may have edited its title or its body since.
async fn find(
    cx: &mut Writing<'_>,
    page: PageId,
    wanted: &Incident,
) -> Result<Option<(IncidentId, bool)>> {
    let mut of_its_time = cx.tx.incidents_created_at(page, wanted.created_at).await?.into_iter();
    let has_body = !wanted.body.is_empty();
    let found =
        of_its_time.find(|(_, it)| it.title == wanted.title || has_body && it.body == wanted.body);
    Ok(found.map(|(id, it)| (id, it.resolved_at.is_none())))
}

/// A refusal comes before anything is written.
async fn publish(cx: &mut Writing<'_>, page: PageId, incident: &Incident) -> Result<()> {
    cx.now = incident.created_at;
    let opening = CreateIncident {
        status_page_id: page,
        title: incident.title.clone(),
        body: Some(incident.body.clone()),
        severity: Some(incident.severity),
        pinned: Some(incident.resolved_at.is_none()),
        components: None,
        notify: None,
    };
    let id = opening.run(cx).await?.output.id;
    resolve(cx, page, id, incident).await
}

async fn resolve(
    cx: &mut Writing<'_>,
    page: PageId,
    id: IncidentId,
    incident: &Incident,
) -> Result<()> {
    let Some(resolved_at) = incident.resolved_at else { return Ok(()) };
    cx.now = resolved_at;
    let closing = UpdateIncident { resolved: Some(true), ..UpdateIncident::of(page, id) };
    closing.run(cx).await.map(drop)
}
