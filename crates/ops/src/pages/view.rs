//! A status page as its operators see it.

use belfry_domain::Time;
use belfry_domain::id::{ComponentId, MonitorId, PageId, SectionId};
use belfry_domain::page::PageSettings;
use belfry_store::Db;
use belfry_store::pages::{Component, Page, Section};
use schemars::JsonSchema;
use serde::Serialize;

use crate::settings::Settings;
use crate::{Found, Result};

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "StatusPage")]
pub struct PageView {
    pub id: PageId,
    #[serde(flatten)]
    pub settings: PageSettings,
    pub password_protected: bool,
    /// Only a path, until the page has a custom domain or the installation a public URL.
    pub public_url: String,
    pub monitor_count: u64,
    pub created_at: Time,
    pub updated_at: Time,
    /// Left out of lists.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sections: Option<Vec<SectionView>>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Section")]
pub struct SectionView {
    pub id: SectionId,
    pub name: String,
    /// The monitors that it shows, under their public names.
    pub monitors: Vec<ShownMonitor>,
    pub components: Vec<ComponentView>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ShownMonitor {
    pub id: MonitorId,
    pub name: String,
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Component")]
pub struct ComponentView {
    pub id: ComponentId,
    pub section_id: SectionId,
    /// Without one, only incidents change its state.
    pub monitor_id: Option<MonitorId>,
    /// What the public sees.
    pub name: String,
    /// Otherwise its name follows its monitor's.
    pub has_own_name: bool,
    pub description: String,
}

impl PageView {
    pub(super) fn new(page: Page, monitor_count: u64, installation: &Settings) -> Self {
        let settings = page.settings.0;
        let base = installation.public_url.as_deref().unwrap_or_default();
        Self {
            id: page.id,
            password_protected: page.password.is_some(),
            public_url: settings.url(base),
            settings,
            monitor_count,
            created_at: page.created_at,
            updated_at: page.updated_at,
            sections: None,
        }
    }

    pub async fn load(db: &mut Db, id: PageId) -> Result<Self> {
        let page = db.page(id).await?.found("status page", id)?;
        let sections: Vec<_> = db.sections(id).await?.into_iter().map(SectionView::from).collect();
        let monitor_count = sections.iter().map(|section| section.monitors.len() as u64).sum();
        let view = Self::new(page, monitor_count, &Settings::load(db).await?);
        Ok(Self { sections: Some(sections), ..view })
    }
}

impl From<Section> for SectionView {
    fn from(Section { id, name, components }: Section) -> Self {
        let shown =
            |it: &Component| Some(ShownMonitor { id: it.monitor_id?, name: it.name.clone() });
        let monitors = components.iter().filter_map(shown).collect();
        Self { id, name, monitors, components: components.into_iter().map(Into::into).collect() }
    }
}

impl From<Component> for ComponentView {
    fn from(component: Component) -> Self {
        let Component { id, section_id, monitor_id, name, has_own_name, description, .. } =
            component;
        Self { id, section_id, monitor_id, name, has_own_name, description }
    }
}
