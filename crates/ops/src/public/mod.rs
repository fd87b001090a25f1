//! What the public may know. This is the one place where private data becomes a public snapshot.

mod components;
mod figures;
mod news;

use std::collections::HashMap;

use belfry_domain::access::Role;
use belfry_domain::id::{ComponentId, MonitorId, PageId};
use belfry_domain::time::MINUTE;
use belfry_domain::{Secret, Time};
use belfry_pages::Snapshot;
use belfry_pages::snapshot::{Look, Page};
use belfry_store::{Db, Slice, pages};
use itertools::Itertools;

pub use self::figures::{Figure, Period};
pub(crate) use self::news::{announcement_of, incidents_of};
use crate::settings::Settings;
use crate::{Actor, Found, Ops, Result};

/// A page as its visitors get it, with what serving it needs besides.
#[derive(Debug, Clone, PartialEq)]
pub struct Publication {
    pub snapshot: Snapshot,
    pub password: Option<Secret>,
    /// The component that shows each monitor.
    pub monitors: HashMap<MonitorId, ComponentId>,
    /// By then it is out of date even if nothing has been written.
    pub expires_at: Time,
}

/// Which incidents a snapshot holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// Enough for every document but the history and the pages of old incidents.
    Recent,
    Everything,
}

/// How a published page is found.
#[derive(Debug)]
pub struct Listing {
    pub id: PageId,
    pub slug: String,
    pub custom_domain: Option<String>,
}

impl Ops {
    /// The installation's public URL, and the published pages.
    pub async fn listings(&self) -> Result<(Option<String>, Vec<Listing>)> {
        let mut db = self.store.read().await?;
        let listings = published(&mut db).await?.map(|page| Listing {
            id: page.id,
            slug: page.settings.0.slug,
            custom_domain: page.settings.0.custom_domain,
        });
        Ok((Settings::load(&mut db).await?.public_url, listings.collect()))
    }

    /// A published page for each monitor that one shows: one without a password, if there is any.
    pub async fn listed_monitors(&self) -> Result<HashMap<MonitorId, PageId>> {
        let mut db = self.store.read().await?;
        let mut shown = db.shown_monitors().await?.into_iter().into_group_map();
        let pages = published(&mut db).await?.sorted_by_key(|page| page.password.is_none());
        let listed = pages.flat_map(|page| {
            shown.remove(&page.id).into_iter().flatten().map(move |monitor| (monitor, page.id))
        });
        Ok(listed.collect())
    }

    /// None unless the page is published. `origin` stands in for a public URL that is not set.
    pub async fn publication(
        &self,
        id: PageId,
        reach: Reach,
        origin: &str,
    ) -> Result<Option<Publication>> {
        let mut db = self.store.snapshot().await?;
        match db.page(id).await?.filter(|page| page.settings.0.published) {
            Some(page) => self.prepare(db, page, reach, origin).await.map(Some),
            None => Ok(None),
        }
    }

    /// What the public would see of a page, published or not, for someone who is signed in.
    pub async fn preview(&self, actor: &Actor, id: PageId) -> Result<Snapshot> {
        actor.require(Role::Viewer)?;
        let mut db = self.store.snapshot().await?;
        let page = db.page(id).await?.found("status page", id)?;
        Ok(self.prepare(db, page, Reach::Everything, "").await?.snapshot)
    }

    /// [`Self::preview`] without bars, charts and old incidents, which are most of the work.
    pub async fn outline(&self, actor: &Actor, id: PageId) -> Result<Snapshot> {
        actor.require(Role::Viewer)?;
        let mut db = self.store.snapshot().await?;
        let mut page = db.page(id).await?.found("status page", id)?;
        (page.settings.0.show_uptime, page.settings.0.show_response) = (false, false);
        Ok(self.prepare(db, page, Reach::Recent, "").await?.snapshot)
    }

    async fn prepare(
        &self,
        mut db: Db,
        stored: pages::Page,
        reach: Reach,
        origin: &str,
    ) -> Result<Publication> {
        let (id, now) = (stored.id, self.clock.now());
        let sections = db.sections(id).await?;
        let all = sections.iter().flat_map(|section| &section.components).collect_vec();
        let monitors = all.iter().filter_map(|it| Some((it.monitor_id?, it.id))).collect();

        let since = (reach == Reach::Recent).then(|| Snapshot::first_day(now));
        let incidents = db.incidents_since(id, since.unwrap_or(Time::EPOCH)).await?;
        let claims = news::claims(&mut db, &incidents).await?;
        let windows = db.page_windows(id).await?;
        let maintenance = news::maintenance_of(&mut db, &windows, &all, now).await?;
        let is_unwatched = db.absent_since(now).await?.is_some();
        let view = components::View { settings: &stored.settings.0, claims, is_unwatched, now };

        // Checks resume without a change that could be followed, so their absence is soon rechecked.
        let patience = if is_unwatched { MINUTE / 60 } else { MINUTE };
        let changes = windows.iter().filter_map(|window| window.next_change(now));
        let snapshot = Snapshot {
            page: page_of(&mut db, &stored, origin).await?,
            taken_at: now,
            is_stale: false,
            sections: view.sections(&mut db, sections).await?,
            incidents: incidents_of(&mut db, incidents).await?,
            maintenance,
        };
        Ok(Publication {
            snapshot,
            password: stored.password.map(|sealed| self.store.unseal(&sealed)).transpose()?,
            monitors,
            expires_at: changes.fold(now + patience, Time::min),
        })
    }
}

async fn published(db: &mut Db) -> Result<impl Iterator<Item = pages::Page> + use<>> {
    Ok(db.pages(Slice::ALL).await?.into_iter().filter(|page| page.settings.0.published))
}

pub(crate) async fn page_of(db: &mut Db, page: &pages::Page, origin: &str) -> Result<Page> {
    let settings = page.settings.0.clone();
    let public_url = Settings::load(db).await?.public_url;
    let subscription = db.subscription(page.id).await?;
    // A subscriber's links must lead somewhere that an operator has named.
    let takes_subscribers =
        subscription.enabled && (public_url.is_some() || settings.custom_domain.is_some());
    Ok(Page {
        id: page.id,
        url: settings.url(public_url.as_deref().unwrap_or(origin)),
        slug: settings.slug,
        title: settings.title,
        description: settings.description,
        language: settings.language,
        look: Look {
            theme: settings.theme,
            logo_url: settings.logo_url,
            favicon_url: settings.favicon_url,
            accent_color: settings.accent_color,
            custom_css: settings.custom_css,
            shows_powered_by: settings.show_powered_by,
        },
        footer: settings.footer_text,
        refresh_seconds: settings.refresh_seconds,
        is_protected: page.password.is_some(),
        takes_email_subscribers: takes_subscribers && subscription.channel_id.is_some(),
        takes_webhook_subscribers: takes_subscribers && subscription.webhooks,
        created_at: page.created_at,
    })
}
