//! One component at a time. Each write is a small change to the page's layout.

use belfry_domain::id::{ComponentId, MonitorId, PageId};
use belfry_store::pages::{Layout, Placement};
use schemars::JsonSchema;
use serde::Deserialize;

use super::layout;
use super::view::ComponentView;
use crate::{About, Command, Done, Error, Found, List, Operation, Query, Reading, Result, Writing};

/// List a page's components, in the order in which it shows them.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct ListComponents {
    pub status_page_id: PageId,
}

impl Operation for ListComponents {
    const ABOUT: About =
        About::viewer("list_components").get("/status-pages/{status_page_id}/components");
    type Output = List<ComponentView>;
}

impl Query for ListComponents {
    async fn run(self, cx: &mut Reading<'_>) -> Result<Self::Output> {
        let page = self.status_page_id;
        cx.db.page(page).await?.found("status page", page)?;
        Ok(List::whole(cx.db.components(page).await?).map(Into::into))
    }
}

/// Add a component at the end of a section, with a monitor or only a name.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AddComponent {
    pub status_page_id: PageId,
    /// The section's name. It is added if the page lacks it.
    #[serde(default)]
    pub section: String,
    pub monitor_id: Option<MonitorId>,
    /// What the public sees; the monitor's name when left out.
    pub name: Option<String>,
    #[serde(default)]
    pub description: String,
}

impl Operation for AddComponent {
    const ABOUT: About =
        About::editor("add_component").create("/status-pages/{status_page_id}/components");
    type Output = ComponentView;
}

impl Command for AddComponent {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<ComponentView>> {
        let Self { status_page_id: page, section, monitor_id, name, description } = self;
        let mut layout = load(cx, page).await?;
        if let Some(id) = monitor_id
            && cx.tx.monitor(id).await?.is_none()
        {
            return Err(Error::invalid("monitor_id", format!("there is no monitor {id}")));
        }
        append(&mut layout, section.trim(), Placement { id: None, monitor_id, name, description });
        save(cx, page, &layout, None).await
    }
}

/// Rename a component, describe it, or move it to the end of another section.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UpdateComponent {
    pub status_page_id: PageId,
    pub component_id: ComponentId,
    pub section: Option<String>,
    /// Empty to show its monitor's name.
    pub name: Option<String>,
    pub description: Option<String>,
}

impl Operation for UpdateComponent {
    const ABOUT: About = About::editor("update_component")
        .patch("/status-pages/{status_page_id}/components/{component_id}");
    type Output = ComponentView;
}

impl Command for UpdateComponent {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<ComponentView>> {
        let mut layout = load(cx, self.status_page_id).await?;
        let (section, place) = locate(&layout, self.component_id)?;
        let (section, placements) = &mut layout[section];
        let placement = &mut placements[place];
        if let Some(name) = self.name {
            placement.name = Some(name).filter(|name| !name.is_empty());
        }
        if let Some(description) = self.description {
            placement.description = description;
        }
        if let Some(other) = self.section.filter(|name| name.trim() != section) {
            let placement = placements.remove(place);
            append(&mut layout, other.trim(), placement);
        }
        save(cx, self.status_page_id, &layout, Some(self.component_id)).await
    }
}

/// Take a component off its page. Its monitor stays.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct DeleteComponent {
    pub status_page_id: PageId,
    pub component_id: ComponentId,
}

impl Operation for DeleteComponent {
    const ABOUT: About = About::editor("delete_component")
        .delete("/status-pages/{status_page_id}/components/{component_id}");
    type Output = ();
}

impl Command for DeleteComponent {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<()>> {
        let page = self.status_page_id;
        let mut layout = load(cx, page).await?;
        let (section, place) = locate(&layout, self.component_id)?;
        layout[section].1.remove(place);
        layout::save(cx, page, &layout).await?;
        Ok(Done::new((), format!("took a component off page {page}")).on(self.component_id))
    }
}

async fn load(cx: &mut Writing<'_>, page: PageId) -> Result<Layout> {
    cx.tx.page(page).await?.found("status page", page)?;
    layout::load(&mut cx.tx, page).await
}

fn locate(layout: &Layout, id: ComponentId) -> Result<(usize, usize)> {
    let place_in = |placements: &[Placement]| placements.iter().position(|it| it.id == Some(id));
    let mut sections = layout.iter().enumerate();
    sections.find_map(|(index, it)| Some((index, place_in(&it.1)?))).found("component", id)
}

fn append(layout: &mut Layout, section: &str, placement: Placement) {
    match layout.iter_mut().find(|(name, _)| name == section) {
        Some((_, placements)) => placements.push(placement),
        None => layout.push((section.to_owned(), vec![placement])),
    }
}

/// Saves `layout`, and answers with the component that has this id, or the new one.
async fn save(
    cx: &mut Writing<'_>,
    page: PageId,
    layout: &Layout,
    id: Option<ComponentId>,
) -> Result<Done<ComponentView>> {
    let mut placements = layout.iter().flat_map(|(_, placements)| placements).enumerate();
    let (position, placement) = placements.find(|(_, it)| it.id == id).expect("it was just placed");
    layout::component_problems(placement).into_result()?;
    layout::save(cx, page, layout).await?;
    let component = cx.tx.components(page).await?.swap_remove(position);
    let (id, summary) = (component.id, format!("placed \"{}\" on page {page}", component.name));
    Ok(Done::new(component.into(), summary).on(id))
}
