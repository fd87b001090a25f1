//! Status pages, and the two tools that list them.

pub mod components;
pub mod content;
pub mod days;
pub mod groups;
pub mod settings;
pub mod subscribers;

use belfry_domain::id::{ComponentId, MonitorId, PageId};
use belfry_ops::{About, Operation, Query, Reading, Result};
use belfry_store::Slice;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::paging::Items;

/// List the status pages, newest first.
#[derive(Deserialize, JsonSchema)]
pub struct ListPages {}

#[derive(Serialize, JsonSchema)]
pub struct Page {
    id: PageId,
    title: String,
    slug: String,
}

impl Operation for ListPages {
    const ABOUT: About = About::viewer("list_status_pages").tool();
    type Output = Items<Page>;
}

impl Query for ListPages {
    async fn run(self, cx: &mut Reading<'_>) -> Result<Self::Output> {
        let pages = cx.db.pages(Slice::ALL).await?.into_iter().rev();
        let pages = pages.map(|it| Page {
            id: it.id,
            title: it.settings.0.title,
            slug: it.settings.0.slug,
        });
        Ok(Items { items: pages.collect() })
    }
}

/// List the components of one status page or of all, each with the monitor that it shows.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListComponents {
    page_id: Option<PageId>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Component {
    id: ComponentId,
    name: String,
    /// `monitor`, or `static` without one.
    r#type: &'static str,
    page_id: PageId,
    monitor_id: Option<MonitorId>,
}

impl From<&belfry_store::pages::Component> for Component {
    fn from(it: &belfry_store::pages::Component) -> Self {
        Self {
            id: it.id,
            name: it.name.clone(),
            r#type: if it.monitor_id.is_some() { "monitor" } else { "static" },
            page_id: it.page_id,
            monitor_id: it.monitor_id,
        }
    }
}

impl Operation for ListComponents {
    const ABOUT: About = About::viewer("list_page_components").tool();
    type Output = Items<Component>;
}

impl Query for ListComponents {
    async fn run(self, cx: &mut Reading<'_>) -> Result<Self::Output> {
        let pages = match self.page_id {
            Some(page) => vec![page],
            None => cx.db.pages(Slice::ALL).await?.iter().map(|page| page.id).collect(),
        };
        let mut items = Vec::new();
        for page in pages {
            items.extend(cx.db.components(page).await?.iter().map(Component::from));
        }
        Ok(Items { items })
    }
}
