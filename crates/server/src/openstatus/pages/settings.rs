//! A page's own settings.

use belfry_domain::id::PageId;
use belfry_domain::incident::Language;
use belfry_domain::page::Theme;
use belfry_domain::secret::MASK;
use belfry_ops::pages::{CreatePage, UpdatePage};
use belfry_ops::{Error, Found, Reading, Result, Writing};
use belfry_store::pages::Page;
use belfry_store::{Db, Slice};
use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::openstatus::given;
use crate::openstatus::paging::Part;
use crate::openstatus::refusal::{refuse, renaming, required};

const NAMES: &[(&str, &str)] = &[("custom_domain", "customDomain"), ("favicon_url", "icon")];
const PUBLIC: &str = "public";
const PROTECTED: &str = "password_protected";
const SYSTEM: &str = "system";

pub(super) fn show(page: &Page) -> Value {
    let settings = &page.settings.0;
    json!({
        "id": page.id,
        "title": settings.title,
        "description": settings.description,
        "slug": settings.slug,
        "customDomain": settings.custom_domain,
        "published": settings.published,
        "accessType": if page.password.is_some() { PROTECTED } else { PUBLIC },
        "password": page.password.as_ref().map(|_| MASK),
        "theme": if settings.theme == Theme::Auto { json!(SYSTEM) } else { json!(settings.theme) },
        "icon": settings.favicon_url,
        "defaultLocale": settings.language,
        "locales": [settings.language],
        "allowIndex": page.password.is_none(),
        "createdAt": page.created_at,
        "updatedAt": page.updated_at,
    })
}

pub async fn get(db: &mut Db, id: PageId) -> Result<Value> {
    Ok(json!({ "statusPage": show(&db.page(id).await?.found("status page", id)?) }))
}

pub async fn list(cx: &mut Reading<'_>, part: Part) -> Result<Value> {
    let mut pages = cx.db.pages(Slice::ALL).await?;
    pages.reverse();
    let shown = part.of(&pages).iter().map(show).collect_vec();
    Ok(json!({ "statusPages": shown, "totalSize": pages.len() }))
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Wanted {
    id: Option<PageId>,
    title: Option<String>,
    description: Option<String>,
    slug: Option<String>,
    default_locale: Option<Language>,
    locales: Vec<Language>,
    icon: Option<String>,
    custom_domain: Option<String>,
    theme: Option<String>,
    access_type: Option<String>,
    password: Option<String>,
    homepage_url: String,
    contact_url: String,
    auth_email_domains: Vec<String>,
    allowed_ip_ranges: String,
    allow_index: Option<bool>,
    custom_theme: Option<Map<String, Value>>,
}

impl Wanted {
    fn fields(self, has_password: bool) -> Result<Map<String, Value>> {
        let (gate, links) = ("a page is public or has a password", "links go in the footer's text");
        let access = self.access_type.as_deref();
        let languages = self.default_locale.iter().chain(&self.locales).unique().collect_vec();
        let is_hidden = self.allow_index == Some(false);
        let is_protected = access.map_or(has_password, |access| access == PROTECTED);
        refuse(&[
            ("homepageUrl", !self.homepage_url.is_empty(), links),
            ("contactUrl", !self.contact_url.is_empty(), links),
            ("accessType", !matches!(access, None | Some(PUBLIC | PROTECTED)), gate),
            ("authEmailDomains", !self.auth_email_domains.is_empty(), gate),
            ("allowedIpRanges", !self.allowed_ip_ranges.is_empty(), gate),
            (
                "allowIndex",
                is_hidden && !is_protected,
                "only a page with a password is not indexed",
            ),
            ("customTheme", self.custom_theme.is_some_and(|it| !it.is_empty()), "a page takes CSS"),
            ("locales", languages.len() > 1, "a page has one language"),
        ])?;
        let password = match (access, self.password.filter(|it| !it.is_empty() && it != MASK)) {
            (Some(PUBLIC), Some(_)) => {
                return Err(Error::invalid("password", "must be left out of a public page"));
            }
            (Some(PUBLIC), None) => Some(String::new()),
            (Some(_), None) if !has_password => required("password", None)?,
            (_, password) => password,
        };
        Ok(given(json!({
            "title": self.title,
            "description": self.description,
            "slug": self.slug,
            "language": languages.first(),
            "favicon_url": self.icon,
            "custom_domain": self.custom_domain,
            "theme": self.theme.map(|it| if it == SYSTEM { Theme::Auto.to_string() } else { it }),
            "password": password,
        })))
    }
}

/// OpenStatus has no unpublished page, and no way to publish one.
pub async fn create(cx: &mut Writing<'_>, wanted: Wanted) -> Result<Value> {
    let mut fields = wanted.fields(false)?;
    fields.insert("published".into(), true.into());
    let id = cx.perform(CreatePage { fields }).await.map_err(renaming(NAMES))?.id;
    get(&mut cx.tx, id).await
}

pub async fn update(cx: &mut Writing<'_>, wanted: Wanted) -> Result<Value> {
    let id = required("id", wanted.id)?;
    let old = cx.tx.page(id).await?.found("status page", id)?;
    let patch = wanted.fields(old.password.is_some())?.into();
    cx.perform(UpdatePage { id, patch }).await.map_err(renaming(NAMES))?;
    get(&mut cx.tx, id).await
}
