//! Arranging a page's components in sections.
//!
//! A component is known by its monitor, or if it has none by its id or its name. It keeps its id through any
//! rearrangement, and with it its place in incidents.

use std::collections::{HashMap, HashSet};

use belfry_domain::Problems;
use belfry_domain::id::{ComponentId, MonitorId, PageId};
use belfry_store::Db;
use belfry_store::pages::{Component, Layout, Placement};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::PageView;
use super::page::done;
use crate::reference::labels_for;
use crate::{About, Body, Command, Directory, Done, Found, Operation, Reference, Result, Writing};

const MOST_SECTIONS: usize = 200;
const MOST_COMPONENTS: usize = 10_000;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SectionChoice {
    #[serde(default)]
    #[schemars(length(max = 150))]
    pub name: String,
    /// Its components, in order. `monitor_ids` is another name for this.
    #[serde(default, alias = "monitor_ids")]
    pub monitors: Vec<ComponentChoice>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "must be a monitor's name or id, or an object with `monitor`, `name` or `description`"
)]
pub enum ComponentChoice {
    /// A monitor, shown under its own name.
    Monitor(Reference),
    Detailed {
        /// The component that this is, so that one without a monitor can take another name.
        #[serde(skip_serializing_if = "Option::is_none")]
        id: Option<ComponentId>,
        #[serde(skip_serializing_if = "Option::is_none")]
        monitor: Option<Reference>,
        /// What the public sees; the monitor's name when left out.
        #[serde(skip_serializing_if = "Option::is_none")]
        name: Option<String>,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        description: String,
    },
}

impl ComponentChoice {
    fn monitor(&self) -> Option<&Reference> {
        match self {
            Self::Monitor(monitor) => Some(monitor),
            Self::Detailed { monitor, .. } => monitor.as_ref(),
        }
    }

    /// The component without a monitor that it says it is.
    fn claim(&self) -> Option<ComponentId> {
        match self {
            Self::Detailed { id, monitor: None, .. } => *id,
            _ => None,
        }
    }
}

/// Replace a page's sections. Components that are left out are deleted.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct SetSections {
    pub id: PageId,
    pub sections: Vec<SectionChoice>,
}

impl Operation for SetSections {
    const ABOUT: About = About::editor("set_sections")
        .put("/status-pages/{id}/sections")
        .body(Body::Field("sections"));
    type Output = PageView;
}

impl Command for SetSections {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<PageView>> {
        cx.tx.page(self.id).await?.found("status page", self.id)?;
        set(cx, self.id, &self.sections).await?;
        done(cx, self.id, "arranged").await
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Identity {
    Monitor(MonitorId),
    Name(String),
}

fn identity(placement: &Placement) -> Identity {
    let name = || Identity::Name(placement.name.clone().unwrap_or_default());
    placement.monitor_id.map_or_else(name, Identity::Monitor)
}

pub(super) async fn set(
    cx: &mut Writing<'_>,
    page: PageId,
    sections: &[SectionChoice],
) -> Result<()> {
    let old = load(&mut cx.tx, page).await?;
    let labels = labels_for(&mut cx.tx, monitors_of(sections).collect()).await?;
    let layout = resolve(sections, &old, &Directory::in_use(&labels, cx))?;
    save(cx, page, &layout).await
}

pub(crate) fn monitors_of(sections: &[SectionChoice]) -> impl Iterator<Item = &Reference> {
    sections.iter().flat_map(|it| &it.monitors).filter_map(ComponentChoice::monitor)
}

/// The layout that `sections` ask for, with the ids of the components that `old` already has.
pub(crate) fn resolve(
    sections: &[SectionChoice],
    old: &Layout,
    monitors: &Directory<MonitorId>,
) -> Result<Layout, Problems> {
    let old = old.iter().flat_map(|it| &it.1);
    let choices = sections.iter().flat_map(|it| &it.monitors);
    let claimed: HashSet<_> = choices.filter_map(ComponentChoice::claim).map(Some).collect();
    let (claimed, others): (Vec<_>, Vec<_>) =
        old.partition(|it| it.monitor_id.is_none() && claimed.contains(&it.id));
    let mut claimed: HashSet<_> = claimed.into_iter().filter_map(|it| it.id).collect();
    let ids: HashMap<_, _> = others.into_iter().map(|it| (identity(it), it.id)).collect();
    let mut problems = Problems::default();
    let mut layout = Layout::new();
    for (index, section) in sections.iter().enumerate() {
        let mut placements = Vec::new();
        for (place, choice) in section.monitors.iter().enumerate() {
            let (name, description) = match choice.clone() {
                ComponentChoice::Monitor(_) => (None, String::new()),
                ComponentChoice::Detailed { name, description, .. } => (name, description),
            };
            let field = format!("sections[{index}].monitors[{place}]");
            let monitor_id =
                choice.monitor().and_then(|it| problems.keep(monitors.find(&field, it)));
            let name = name.map(|name| name.trim().to_owned());
            let placement = Placement { id: None, monitor_id, name, description };
            let id = choice.claim().filter(|id| claimed.remove(id));
            let id = id.or_else(|| *ids.get(&identity(&placement))?);
            placements.push(Placement { id, ..placement });
        }
        layout.push((section.name.trim().to_owned(), placements));
    }
    problems.into_result().map(|()| layout)
}

pub(crate) async fn load(db: &mut Db, page: PageId) -> Result<Layout> {
    let place = |it: Component| Placement {
        id: Some(it.id),
        monitor_id: it.monitor_id,
        name: it.has_own_name.then_some(it.name),
        description: it.description,
    };
    let sections = db.sections(page).await?.into_iter();
    Ok(sections.map(|it| (it.name, it.components.into_iter().map(place).collect())).collect())
}

pub(super) async fn save(cx: &mut Writing<'_>, page: PageId, layout: &Layout) -> Result<()> {
    check(layout)?;
    let standing = cx.tx.components(page).await?;
    let standing: HashSet<_> = standing.iter().map(|it| &it.description).collect();
    let descriptions = layout.iter().flat_map(|it| &it.1).map(|it| &it.description);
    let prose = descriptions.filter(|it| !standing.contains(it)).join("\n");
    cx.check_public(&[("sections", prose.trim())]).await?;
    Ok(cx.tx.set_layout(page, layout, cx.now).await?)
}

pub(super) fn check(layout: &Layout) -> Result<(), Problems> {
    let mut problems = Problems::default();
    let (mut names, mut placed) = (HashSet::new(), HashSet::new());
    for (index, (name, placements)) in layout.iter().enumerate() {
        problems.text(&format!("sections[{index}].name"), name, 0..=150);
        if !names.insert(name) {
            problems.add(format!("sections[{index}].name"), "is the name of an earlier section");
        }
        for (place, placement) in placements.iter().enumerate() {
            let mut found = component_problems(placement);
            if !placed.insert(identity(placement)) {
                found.add("", "is on this page already");
            }
            problems.extend(found.under(&format!("sections[{index}].monitors[{place}]")));
        }
    }
    if layout.len() > MOST_SECTIONS || placed.len() > MOST_COMPONENTS {
        let reason =
            format!("must be at most {MOST_SECTIONS}, with {MOST_COMPONENTS} components in all");
        problems.add("sections", reason);
    }
    problems.into_result()
}

pub(super) fn component_problems(placement: &Placement) -> Problems {
    let mut problems = Problems::default();
    match &placement.name {
        Some(name) => problems.text("name", name, 1..=150),
        None if placement.monitor_id.is_none() => {
            problems.add("name", "is needed without a monitor")
        }
        None => {}
    }
    problems.text("description", &placement.description, 0..=500);
    problems
}
