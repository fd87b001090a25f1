//! Belfry's own pages as the responder's platform. It writes through the operations, as an actor
//! that may not notify subscribers, so each write is audited like anyone's.

use std::time::Duration;

use async_trait::async_trait;
use belfry_domain::alert::{Alert, Event};
use belfry_domain::id::{IncidentId, MonitorId, PageId};
use belfry_domain::signal::Standing;
use belfry_domain::time::MINUTE;
use belfry_ops::incidents::UpdateIncident;
use belfry_ops::responder::platform::{KEY, publish, read_page};
use belfry_ops::{Actor, Error, Found, Ops};
use belfry_responder::lease_name;
use belfry_responder::platform::{Evidence, Interest, Page, Platform, PlatformError, Publication};
use belfry_responder::words::ReadTools;
use belfry_responder::{Notice, Operator};

use super::evidence::{self, WhoFails};

pub struct OwnPages {
    pub ops: Ops,
    pub failing: WhoFails,
}

/// Only a failure of the store can come from a commit whose outcome is unknown.
async fn attempt<T>(work: impl Future<Output = Result<T, Error>>) -> Result<T, PlatformError> {
    work.await.map_err(|error| match error {
        Error::Store(_) => PlatformError::Uncertain(error.to_string()),
        _ => PlatformError::NotDone(error.to_string()),
    })
}

#[async_trait]
impl Platform for OwnPages {
    async fn placements(&self) -> Result<Vec<(PageId, MonitorId)>, PlatformError> {
        attempt(async { Ok(self.ops.store.read().await?.shown_monitors().await?) }).await
    }

    async fn page(&self, id: PageId, interest: &Interest) -> Result<Option<Page>, PlatformError> {
        attempt(async { read_page(&mut self.ops.store.snapshot().await?, id, interest).await })
            .await
    }

    async fn evidence(&self, standing: &Standing) -> Evidence {
        evidence::gather(&self.ops, &self.failing, &standing.signal).await.unwrap_or_else(|error| {
            tracing::warn!(%error, "going on without evidence");
            Evidence::default()
        })
    }

    async fn publish(&self, publication: &Publication) -> Result<IncidentId, PlatformError> {
        attempt(async {
            let actor = Actor::responder();
            let mut cx = self.ops.begin(&actor).await?;
            cx.tx.require_lease(&lease_name(KEY, publication.page), cx.now).await?;
            if let Some(incident) = publication.incident {
                require_own(cx.tx.incident(incident).await?.found("incident", incident)?)?;
            }
            let incident = publish(&mut cx, publication, false).await?;
            cx.commit().await.map(|()| incident)
        })
        .await
    }

    async fn retitle(&self, incident: IncidentId, title: &str) -> Result<(), PlatformError> {
        attempt(async {
            let actor = Actor::responder();
            let mut cx = self.ops.begin(&actor).await?;
            let page = require_own(cx.tx.incident(incident).await?.found("incident", incident)?)?;
            cx.tx.require_lease(&lease_name(KEY, page), cx.now).await?;
            let title = Some(title.to_owned());
            cx.perform(UpdateIncident { title, ..UpdateIncident::of(page, incident) }).await?;
            cx.commit().await
        })
        .await
    }

    /// A transaction outlives neither its process nor its page's lease.
    fn slowest_write(&self) -> Duration {
        Duration::ZERO
    }

    fn tools(&self) -> Option<&dyn ReadTools> {
        Some(self)
    }
}

/// Asked inside the transaction that writes, so that no person can step in between.
fn require_own(incident: belfry_store::incidents::Incident) -> Result<PageId, Error> {
    let taken = || Error::Conflict("a person has taken the incident over".into());
    incident.automatic.then_some(incident.page_id).ok_or_else(taken)
}

#[async_trait]
impl Operator for OwnPages {
    async fn tell(&self, page: &Page, notice: &Notice) -> Result<(), String> {
        let now = self.ops.clock.now();
        let (event, key, headline) = match notice {
            Notice::DraftWaits { draft, .. } => {
                (Event::Draft, format!("draft-{draft}"), "A draft waits")
            }
            Notice::Held { incident, .. } => {
                (Event::Notice, format!("held-{incident}"), "An incident is held open")
            }
            Notice::Recovered { incident, .. } => {
                (Event::Notice, format!("recovered-{incident}"), "An incident can be resolved")
            }
        };
        let title = format!("{headline} on {}", page.title);
        tracing::info!(page = page.title, notice = notice.to_string(), "for the operator");
        let path = match notice {
            Notice::DraftWaits { draft, .. } => format!("/drafts/{draft}"),
            Notice::Held { .. } | Notice::Recovered { .. } => "/incidents".to_owned(),
        };
        let alert = Alert::notice(event, key, title, notice.to_string(), now).at_path(path);
        let queued = attempt(async {
            let mut tx = self.ops.store.event().await?;
            tx.require_lease(&lease_name(KEY, page.id), now).await?;
            // A process that died before it could note this is asking again, or its successor is.
            if !tx.was_queued_since(&alert.key, now - MINUTE).await? {
                tx.tell_operators(&alert, &page.monitors()).await?;
            }
            Ok(tx.commit().await?)
        });
        queued.await.map_err(|error| error.to_string())
    }
}
