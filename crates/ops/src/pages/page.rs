//! Adding, reading, changing and deleting a status page.

use std::collections::HashMap;

use belfry_domain::id::PageId;
use belfry_domain::page::PageSettings;
use belfry_domain::{Problems, Secret, problem, secret};
use belfry_store::Store;
use belfry_store::pages::Page;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{PageView, SectionChoice, layout};
use crate::settings::Settings;
use crate::{
    About, Command, Cursor, Done, Error, Found, Limit, List, Operation, Patch, Query, Reading,
    Result, Writing,
};

const READ_ONLY: &[&str] =
    &["id", "password_protected", "public_url", "monitor_count", "created_at", "updated_at"];

/// Vigilant Vole's scripts may send these. A page here shows no tags and counts no visitors.
const WITHOUT_EFFECT: &[&str] = &["show_tags", "analytics"];

/// All that can be written of a page.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct PageFields {
    #[serde(flatten)]
    pub settings: PageSettings,
    /// Visitors must give it to see the page in any format. Null or empty for none.
    #[schemars(length(max = 256))]
    pub password: Option<Secret>,
    /// Kept when left out.
    pub sections: Option<Vec<SectionChoice>>,
}

impl PageFields {
    /// Of a stored page, without its sections.
    pub(crate) fn of(store: &Store, page: &Page) -> Result<Self> {
        let password = page.password.as_ref().map(|sealed| store.unseal(sealed)).transpose()?;
        Ok(Self { settings: page.settings.0.clone(), password, sections: None })
    }

    /// These with `fields` changed. A returned mask keeps the password.
    pub(crate) fn patched(self, mut fields: Map<String, Value>) -> Result<Self, Problems> {
        let password = match fields.shift_remove("password") {
            None => self.password,
            Some(mut given) => {
                secret::restore(&mut given, &secret::reveal(&self.password));
                problem::parse(given).map_err(|problems| problems.under("password"))?
            }
        };
        let password = password.filter(|password: &Secret| !password.is_empty());
        Problems::of_text("password", password.as_ref().map_or("", Secret::expose), 0..=256)?;
        let sections = problem::parse(fields.shift_remove("sections").unwrap_or_default());
        let sections = sections.map_err(|problems| problems.under("sections"))?;
        let settings = Patch::from(fields)
            .ignoring(READ_ONLY)
            .ignoring(WITHOUT_EFFECT)
            .apply(&self.settings)?
            .checked()?;
        Ok(Self { settings, password, sections })
    }
}

/// Adds a page, or replaces the one with this id.
pub(crate) async fn save(
    cx: &mut Writing<'_>,
    id: Option<PageId>,
    fields: PageFields,
) -> Result<PageId> {
    let PageFields { settings, password, sections } = fields;
    let is_another = |page: Page| Some(page.id) != id;
    if cx.tx.page_by_slug(&settings.slug).await?.is_some_and(is_another) {
        return Err(Error::invalid("slug", "is taken by another page"));
    }
    if let Some(domain) = &settings.custom_domain
        && cx.tx.page_by_domain(domain).await?.is_some_and(is_another)
    {
        return Err(Error::invalid("custom_domain", "is taken by another page"));
    }
    // What already stands must not keep an operator from hiding the page.
    let old = match id {
        Some(id) => cx.tx.page(id).await?.map(|page| page.settings.0),
        None => None,
    };
    let old = old.filter(|old| old.published || !settings.published).unwrap_or_default();
    let texts = prose(&settings).into_iter().filter(|text| !prose(&old).contains(text));
    cx.check_public(&Vec::from_iter(texts)).await?;

    let password = password.map(|password| cx.ops.store.seal(&password));
    let id = cx.tx.put_page(id, &settings, password.as_ref(), cx.now).await?.id;
    if let Some(sections) = sections {
        layout::set(cx, id, &sections).await?;
    }
    Ok(id)
}

fn prose(PageSettings { title, description, footer_text, .. }: &PageSettings) -> [(&str, &str); 3] {
    [("title", title), ("description", description), ("footer_text", footer_text)]
}

/// List the status pages, without their sections.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ListPages {
    pub limit: Limit,
    pub cursor: Option<Cursor>,
}

impl Operation for ListPages {
    const ABOUT: About = About::viewer("list_status_pages").get("/status-pages").tool();
    type Output = List<PageView>;
}

impl Query for ListPages {
    async fn run(self, cx: &mut Reading<'_>) -> Result<Self::Output> {
        let slice = self.limit.after(self.cursor);
        let pages = List::new(cx.db.pages(slice).await?, slice, |page| page.id);
        let counts: HashMap<_, _> = cx.db.page_monitor_counts().await?.into_iter().collect();
        let settings = Settings::load(&mut cx.db).await?;
        Ok(pages.map(|page| {
            let count = counts.get(&page.id).copied().unwrap_or(0);
            PageView::new(page, count, &settings)
        }))
    }
}

/// Get one status page with its sections, its components and the monitors behind them.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct GetPage {
    pub id: PageId,
}

impl Operation for GetPage {
    const ABOUT: About = About::viewer("get_status_page").get("/status-pages/{id}").tool();
    type Output = PageView;
}

impl Query for GetPage {
    async fn run(self, cx: &mut Reading<'_>) -> Result<PageView> {
        PageView::load(&mut cx.db, self.id).await
    }
}

/// Add a status page. It needs a `slug` and a `title`.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct CreatePage {
    #[serde(flatten)]
    #[schemars(with = "PageFields")]
    pub fields: Map<String, Value>,
}

impl Operation for CreatePage {
    const ABOUT: About = About::editor("create_status_page").create("/status-pages");
    type Output = PageView;
}

impl Command for CreatePage {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<PageView>> {
        let id = save(cx, None, PageFields::default().patched(self.fields)?).await?;
        done(cx, id, "added").await
    }
}

/// Change some of a status page's fields.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct UpdatePage {
    pub id: PageId,
    #[serde(flatten)]
    pub patch: Patch<PageFields>,
}

impl Operation for UpdatePage {
    const ABOUT: About = About::editor("update_status_page").patch("/status-pages/{id}");
    type Output = PageView;
}

impl Command for UpdatePage {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<PageView>> {
        let page = cx.tx.page(self.id).await?.found("status page", self.id)?;
        let mut fields = self.patch.fields;
        // Sections that come back just as a reply gave them ask for no change.
        let shown = secret::masked(&PageView::load(&mut cx.tx, self.id).await?.sections);
        fields.retain(|name, value| name != "sections" || *value != shown);
        save(cx, Some(self.id), PageFields::of(&cx.ops.store, &page)?.patched(fields)?).await?;
        done(cx, self.id, "changed").await
    }
}

/// Delete a status page, with its incidents and subscribers.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct DeletePage {
    pub id: PageId,
}

impl Operation for DeletePage {
    const ABOUT: About = About::editor("delete_status_page").delete("/status-pages/{id}");
    type Output = ();
}

impl Command for DeletePage {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<()>> {
        let done = done(cx, self.id, "deleted").await?;
        cx.tx.delete_pages(&[self.id]).await?;
        Ok(done.map(drop))
    }
}

pub(super) async fn done(cx: &mut Writing<'_>, id: PageId, verb: &str) -> Result<Done<PageView>> {
    let view = PageView::load(&mut cx.tx, id).await?;
    let summary = format!("{verb} the page {}", view.settings.slug);
    Ok(Done::new(view, summary).on(id))
}
