//! Which page, and what of it, a request is for.

use std::collections::HashMap;
use std::sync::Arc;

use belfry_domain::id::PageId;
use belfry_ops::Ops;
use belfry_ops::sign_in::Proxies;
use belfry_pages::{Document, Placement};
use http::request::Parts;
use http::uri::Authority;
use url::Url;

use super::edition::Edition;
use super::held::Held;
use crate::sender;

pub struct Directory {
    pub slots: HashMap<PageId, Arc<Slot>>,
    pub proxies: Proxies,
    by_slug: HashMap<String, Arc<Slot>>,
    by_domain: HashMap<String, Arc<Slot>>,
    public_url: Option<Url>,
}

/// Where a page's editions are held. It outlives the directories that list it.
pub struct Slot {
    pub page: PageId,
    /// Each is None once the page is no longer published.
    pub recent: Held<Option<Edition>>,
    pub archive: Held<Option<Edition>>,
}

pub enum Target<'a> {
    Page { slot: &'a Slot, path: &'a str, placement: Placement },
    Badge { monitor: &'a str, figure: &'a str },
    NoPage,
}

impl Directory {
    pub async fn load(ops: &Ops, old: Option<Arc<Self>>) -> belfry_ops::Result<Self> {
        let (public_url, listings) = ops.listings().await?;
        let mut directory = Self {
            slots: HashMap::new(),
            proxies: ops.proxies().await?,
            by_slug: HashMap::new(),
            by_domain: HashMap::new(),
            public_url: public_url.and_then(|url| url.parse().ok()),
        };
        for listing in listings {
            let page = listing.id;
            let slot = old.as_ref().and_then(|old| old.slots.get(&page).cloned());
            let empty = || Slot { page, recent: Held::default(), archive: Held::default() }.into();
            let slot = slot.unwrap_or_else(empty);
            directory.by_domain.extend(listing.custom_domain.map(|domain| (domain, slot.clone())));
            directory.by_slug.insert(listing.slug, slot.clone());
            directory.slots.insert(page, slot);
        }
        Ok(directory)
    }

    /// A proxy may take the public URL's sub-path off a request, or leave it on.
    pub fn resolve<'a>(&'a self, head: &'a Parts) -> Option<Target<'a>> {
        let path = head.uri.path();
        match self.at(path) {
            found @ Some(Target::Page { .. } | Target::Badge { .. }) => found,
            otherwise => (self.on_own_domain(head))
                .or_else(|| self.at(path.strip_prefix(self.public_url.as_ref()?.path())?))
                .or(otherwise),
        }
    }

    /// The part of the request's host in which Belfry lives.
    pub fn base_path(&self, head: &Parts) -> &str {
        let url = self.public_url.as_ref().filter(|url| url.host_str() == host(head).as_deref());
        url.map_or("/", Url::path)
    }

    fn at<'a>(&'a self, path: &'a str) -> Option<Target<'a>> {
        let page = |slug: &str, path, placement| match self.by_slug.get(slug) {
            Some(slot) => Target::Page { slot, path, placement },
            None => Target::NoPage,
        };
        if let Some(rest) = path.strip_prefix("/status/") {
            return Some(match rest.split_once('/') {
                Some((slug, path)) => page(slug, path, Placement::Served),
                None => page(rest, "", Placement::AtSlug),
            });
        }
        if let Some(slug) = path.strip_prefix("/api/status-page/") {
            return Some(page(slug, Document::JSON_PATH, Placement::Served));
        }
        let (monitor, figure) = path.strip_prefix("/api/badge/")?.split_once('/')?;
        Some(Target::Badge { monitor, figure })
    }

    /// Only the page's own paths, so that naming the installation's domain locks nobody out.
    fn on_own_domain<'a>(&'a self, head: &'a Parts) -> Option<Target<'a>> {
        if self.by_domain.is_empty() {
            return None;
        }
        let slot = self.by_domain.get(&host(head)?)?;
        let path = head.uri.path().strip_prefix('/')?;
        let is_the_pages =
            Document::at(path).is_some() || matches!(path, "confirm" | "unsubscribe");
        is_the_pages.then_some(Target::Page { slot, path, placement: Placement::Served })
    }
}

fn host(head: &Parts) -> Option<String> {
    let authority: Authority = sender::authority(&head.headers, &head.uri)?.parse().ok()?;
    Some(authority.host().trim_end_matches('.').to_ascii_lowercase())
}
