//! What can be written of a window, and the one way in which it is checked and stored.

use belfry_domain::Problems;
use belfry_domain::id::{MonitorId, PageId, WindowId};
use belfry_domain::maintenance::{Schedule, ScheduleFields, Window};
use belfry_store::{Db, Slice};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::reference::labels_for;
use crate::{Directory, Patch, Reference, Result, Writing};

const READ_ONLY: &[&str] = &["id", "state", "opens_at", "closes_at"];
const LONGEST_TITLE: usize = 200;
const LONGEST_DESCRIPTION: usize = 20_000;

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct WindowFields {
    #[serde(flatten)]
    pub purpose: Purpose,
    #[serde(flatten)]
    pub schedule: ScheduleFields,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Purpose {
    /// Public on the pages that announce the window.
    #[schemars(length(max = LONGEST_TITLE))]
    pub title: String,
    /// In Markdown, and as public as the title.
    #[schemars(length(max = LONGEST_DESCRIPTION))]
    pub description: String,
    /// False ends a manual window, and pauses any other.
    pub active: bool,
    /// The monitors that it covers, by id or name. A group stands for its members too.
    pub monitor_ids: Vec<Reference>,
    /// The status pages that announce it, by id or slug.
    pub status_page_ids: Vec<Reference>,
}

impl Default for Purpose {
    fn default() -> Self {
        Self {
            title: String::new(),
            description: String::new(),
            active: true,
            monitor_ids: Vec::new(),
            status_page_ids: Vec::new(),
        }
    }
}

/// Whatever a window may refer to.
pub struct Names {
    pub monitors: Directory<MonitorId>,
    pub pages: Directory<PageId>,
}

impl Names {
    pub async fn load(db: &mut Db) -> Result<Self> {
        let monitors = Directory::of_monitors(db).await?;
        Self::with(db, monitors).await
    }

    /// Enough for one window.
    pub async fn load_for(cx: &mut Writing<'_>, fields: &WindowFields) -> Result<Self> {
        let labels = labels_for(&mut cx.tx, fields.purpose.monitor_ids.iter().collect()).await?;
        let monitors = Directory::in_use(&labels, cx);
        Self::with(&mut cx.tx, monitors).await
    }

    async fn with(db: &mut Db, monitors: Directory<MonitorId>) -> Result<Self> {
        let pages = db.pages(Slice::ALL).await?.into_iter().map(|it| (it.id, it.settings.0.slug));
        Ok(Self { monitors, pages: Directory::new("status page", pages) })
    }
}

impl WindowFields {
    pub(super) fn of(window: &Window) -> Self {
        let purpose = Purpose {
            title: window.title.clone(),
            description: window.description.clone(),
            active: window.is_switched_on(),
            monitor_ids: window.monitor_ids.iter().map(|id| Reference::Id(id.0)).collect(),
            status_page_ids: window.status_page_ids.iter().map(|id| Reference::Id(id.0)).collect(),
        };
        Self { purpose, schedule: window.schedule.fields().clone() }
    }

    /// The two parts are read apart, since a flattened one could not name the field at fault.
    pub(super) fn patched(self, fields: Map<String, Value>) -> Result<Self, Problems> {
        let own = ["title", "description", "active", "monitor_ids", "status_page_ids"];
        let (purpose, schedule): (Map<_, _>, Map<_, _>) =
            fields.into_iter().partition(|(name, _)| own.contains(&name.as_str()));
        Ok(Self {
            purpose: Patch::from(purpose).apply(&self.purpose)?,
            schedule: Patch::from(schedule).ignoring(READ_ONLY).apply(&self.schedule)?,
        })
    }

    /// Adds a window, or replaces `old`.
    pub(super) async fn save(
        self,
        cx: &mut Writing<'_>,
        old: Option<&Window>,
        names: &Names,
    ) -> Result<Window> {
        let Purpose { title, description, active, monitor_ids, status_page_ids } = self.purpose;
        let mut problems = Problems::default();
        problems.text("title", &title, 1..=LONGEST_TITLE);
        problems.text("description", &description, 0..=LONGEST_DESCRIPTION);
        let monitors = problems.keep(names.monitors.find_all("monitor_ids", &monitor_ids));
        let pages = problems.keep(names.pages.find_all("status_page_ids", &status_page_ids));
        let schedule = problems.keep(Schedule::try_from(self.schedule));
        let (Some(mut monitor_ids), Some(mut status_page_ids), Some(schedule), true) =
            (monitors, pages, schedule, problems.is_empty())
        else {
            return Err(problems.into());
        };
        let is_public_already = old.is_some_and(|old| {
            !old.status_page_ids.is_empty()
                && (&*old.title, &old.description) == (title.trim(), &description)
        });
        if !status_page_ids.is_empty() && !is_public_already {
            cx.check_public(&[("title", &title), ("description", &description)]).await?;
        }
        monitor_ids.sort();
        status_page_ids.sort();

        // A window that is switched on again, or to another strategy, has no past of that kind.
        let continued = old.filter(|old| {
            old.schedule.strategy() == schedule.strategy() && (old.is_switched_on() || !active)
        });
        let deactivated_at = continued.and_then(|old| old.deactivated_at).unwrap_or(cx.now);
        let mut window = Window {
            id: old.map_or(WindowId(0), |old| old.id),
            title: title.trim().to_owned(),
            description,
            schedule,
            activated_at: continued.map_or(cx.now, |old| old.activated_at),
            deactivated_at: (!active).then_some(deactivated_at),
            monitor_ids,
            status_page_ids,
        };
        match old {
            None => window.id = cx.tx.insert_window(&window).await?,
            Some(old) if *old != window => cx.tx.update_window(&window).await?,
            Some(_) => {}
        }
        Ok(window)
    }
}
