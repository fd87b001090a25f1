//! Status pages, and their components in sections.

use belfry_domain::Time;
use belfry_domain::id::{ComponentId, MonitorId, PageId, SectionId};
use belfry_domain::page::PageSettings;
use itertools::Itertools;
use serde::Serialize;

use crate::rows::replacing;
use crate::sql::Record;
use crate::{Db, Json, Result, Sealed, Slice, Tx};

record! {
    pub struct Page {
        pub id: PageId,
        pub settings: Json<PageSettings>,
        pub password: Option<Sealed>,
        pub created_at: Time,
        pub updated_at: Time,
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Section {
    pub id: SectionId,
    pub name: String,
    pub components: Vec<Component>,
}

record! {
    pub struct Component {
        pub id: ComponentId,
        pub page_id: PageId,
        pub section_id: SectionId,
        pub monitor_id: Option<MonitorId>,
        /// What the public sees: its own name, or else its monitor's.
        pub name: String,
        pub has_own_name: bool,
        pub description: String,
        pub created_at: Time,
    }
}

/// A component to add, or to move and change if it has an id.
#[derive(Debug, Clone, PartialEq)]
pub struct Placement {
    pub id: Option<ComponentId>,
    pub monitor_id: Option<MonitorId>,
    pub name: Option<String>,
    pub description: String,
}

/// Sections by name, in order, each with its components in order.
pub type Layout = Vec<(String, Vec<Placement>)>;

const COMPONENTS: &str = "SELECT c.id, page_id, section_id, monitor_id, COALESCE(c.name, m.name),
    c.name IS NOT NULL, c.description, c.created_at
    FROM components c LEFT JOIN monitors m ON m.id = monitor_id";

impl Db {
    pub async fn pages(&mut self, slice: Slice) -> Result<Vec<Page>> {
        let sql = format!("SELECT {} FROM pages WHERE id > $1 ORDER BY id LIMIT $2", Page::COLUMNS);
        self.all(&sql, params![slice.above(), slice.limit]).await
    }

    pub async fn page(&mut self, id: PageId) -> Result<Option<Page>> {
        self.find("pages", "id", id).await
    }

    pub async fn page_by_slug(&mut self, slug: &str) -> Result<Option<Page>> {
        self.find("pages", "slug", slug).await
    }

    pub async fn page_by_domain(&mut self, domain: &str) -> Result<Option<Page>> {
        self.find("pages", "custom_domain", domain).await
    }

    /// How many monitors each page shows. A page that shows none is left out.
    pub async fn page_monitor_counts(&mut self) -> Result<Vec<(PageId, u64)>> {
        self.all("SELECT page_id, COUNT(monitor_id) FROM components GROUP BY 1", params![]).await
    }

    /// Every pair of a page and a monitor that it shows.
    pub async fn shown_monitors(&mut self) -> Result<Vec<(PageId, MonitorId)>> {
        let sql = "SELECT page_id, monitor_id FROM components WHERE monitor_id IS NOT NULL";
        self.all(sql, params![]).await
    }

    /// In the order in which the page shows them.
    pub async fn components(&mut self, page: PageId) -> Result<Vec<Component>> {
        self.all(&format!("{COMPONENTS} WHERE page_id = $1 ORDER BY position"), params![page]).await
    }

    pub async fn component(&mut self, id: ComponentId) -> Result<Option<Component>> {
        self.optional(&format!("{COMPONENTS} WHERE c.id = $1"), params![id]).await
    }

    /// Its page and its name.
    pub async fn section(&mut self, id: SectionId) -> Result<Option<(PageId, String)>> {
        self.optional("SELECT page_id, name FROM sections WHERE id = $1", params![id]).await
    }

    /// On every page.
    pub async fn components_of(&mut self, monitors: &[MonitorId]) -> Result<Vec<Component>> {
        let sql = format!(
            "{COMPONENTS} WHERE monitor_id IN (SELECT value FROM json_each($1)) ORDER BY c.id"
        );
        self.all(&sql, params![Json(monitors)]).await
    }

    pub async fn sections(&mut self, page: PageId) -> Result<Vec<Section>> {
        let components = self.components(page).await?;
        let mut components = components.into_iter().into_group_map_by(|it| it.section_id);
        let sql = "SELECT id, name FROM sections WHERE page_id = $1 ORDER BY position";
        let sections: Vec<(SectionId, String)> = self.all(sql, params![page]).await?;
        let section = |(id, name)| Section {
            id,
            name,
            components: components.remove(&id).unwrap_or_default(),
        };
        Ok(sections.into_iter().map(section).collect())
    }
}

impl Tx {
    /// Adds a page, or replaces the one with this id.
    pub async fn put_page(
        &mut self,
        id: Option<PageId>,
        settings: &PageSettings,
        password: Option<&Sealed>,
        now: Time,
    ) -> Result<Page> {
        let put = match id {
            None => {
                "INSERT INTO pages (slug, custom_domain, settings, password, updated_at, created_at)
                     VALUES ($1, $2, $3, $4, $5, $5)"
            }
            Some(_) => {
                "UPDATE pages SET (slug, custom_domain, settings, password, updated_at)
                        = ($1, $2, $3, $4, $5) WHERE id = $6"
            }
        };
        let values = row![settings.slug, settings.custom_domain, Json(settings), password, now, id];
        self.one(&format!("{put} RETURNING {}", Page::COLUMNS), &values).await
    }

    /// With their incidents and subscribers.
    pub async fn delete_pages(&mut self, ids: &[PageId]) -> Result<()> {
        self.delete("pages", ids).await
    }

    pub async fn rename_section(&mut self, id: SectionId, name: &str) -> Result<()> {
        let sql = "UPDATE sections SET name = $2 WHERE id = $1";
        self.execute(sql, params![id, name]).await.map(drop)
    }

    /// Components and sections that `layout` leaves out are deleted.
    pub async fn set_layout(&mut self, page: PageId, layout: &Layout, now: Time) -> Result<()> {
        let kept =
            layout.iter().flat_map(|(_, placed)| placed).filter_map(|it| it.id).collect_vec();
        self.keep_only("components", page, &kept).await?;

        let put_section = "INSERT INTO sections (page_id, name, position) VALUES ($1, $2, $3)
                           ON CONFLICT (page_id, name) DO UPDATE SET position = $3 RETURNING id";
        let (mut sections, mut new, mut moved) = (Vec::<SectionId>::new(), Vec::new(), Vec::new());
        for (name, placements) in layout {
            let section = self.one(put_section, params![page, name, sections.len()]).await?;
            sections.push(section);
            for Placement { id, monitor_id, name, description } in placements {
                let position = new.len() + moved.len();
                match id {
                    None => {
                        new.push(row![page, now, section, monitor_id, name, description, position])
                    }
                    Some(id) => {
                        moved.push(row![
                            id,
                            page,
                            now,
                            section,
                            monitor_id,
                            name,
                            description,
                            position
                        ]);
                    }
                }
            }
        }

        const PLACED: &str = "section_id, monitor_id, name, description, position";
        let head = format!("INSERT INTO components (page_id, created_at, {PLACED})");
        self.insert_all::<(), _>(&head, new, "").await?;
        let head = format!("INSERT INTO components (id, page_id, created_at, {PLACED})");
        self.insert_all::<(), _>(&head, moved, &replacing("id", PLACED)).await?;
        self.keep_only("sections", page, &sections).await
    }

    async fn keep_only(&mut self, table: &str, page: PageId, ids: &[impl Serialize]) -> Result<()> {
        let sql = format!(
            "DELETE FROM {table} WHERE page_id = $1 AND id NOT IN (SELECT value FROM json_each($2))"
        );
        self.execute(&sql, params![page, Json(ids)]).await.map(drop)
    }
}
