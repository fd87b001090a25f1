//! Status pages: their components and settings, beside the page as visitors would see it.

use askama::Template;
use axum::Router;
use axum::extract::Path;
use axum::response::IntoResponse;
use axum::routing::get;
use belfry_domain::id::PageId;
use belfry_domain::monitor::Status;
use belfry_domain::secret::MASK;
use belfry_ops::pages::{
    CreatePage, DeletePage, GetPage, ListPages, PageFields, PageView, SetSections, UpdatePage,
};
use belfry_ops::{Found, Operation, Ops};
use belfry_pages::{CONTENT_SECURITY_POLICY, Document, Placement};
use http::header;
use itertools::Itertools;
use serde_json::{Value, json};

use super::monitor_picker::MonitorPicker;
use super::pieces::Tabs;
use super::{ALL, form};
use crate::web::buttons::button_to;
use crate::web::form::{Field, Fields, Form, FormScreen, Kind};
use crate::web::guard::Outcome;
use crate::web::show::{Count, state};
use crate::web::visit::Visit;

const FIRST: [&str; 5] = ["title", "slug", "description", "published", "responder"];
const ACCESS: [&str; 2] = ["custom_domain", "password"];

pub fn routes() -> Router<Ops> {
    Router::new()
        .route("/pages", get(list))
        .route("/pages/new", form(add))
        .route("/pages/{id}", form(arrange))
        .route("/pages/{id}/settings", form(configure))
        .route("/pages/{id}/delete", button_to::<DeletePage>("pages", "The page is deleted."))
        .route("/pages/{id}/preview/", get(async |Path(id), visit| preview(id, "", visit).await))
        .route(
            "/pages/{id}/preview/{*path}",
            get(async |Path((id, path)): Path<(_, String)>, visit| preview(id, &path, visit).await),
        )
}

pub fn tabs(visit: &Visit, page: &PageView) -> Tabs {
    let tabs = [("Components", ""), ("Settings", "/settings"), ("Subscribers", "/subscribers")];
    Tabs::new(visit, tabs.map(|(label, path)| (label, format!("pages/{}{path}", page.id))))
}

/// Where to open it. Without a public URL it has only a path, which lies under the app's root.
pub fn public_address(page: &PageView) -> &str {
    page.public_url.trim_start_matches('/')
}

#[derive(Template)]
#[template(path = "web/pages.html")]
struct Pages<'a> {
    visit: &'a Visit,
    pages: Vec<PageView>,
}

async fn list(visit: Visit) -> Outcome {
    let pages = visit.query(ListPages { limit: ALL, cursor: None }).await?.data;
    visit.show("Status pages", &Pages { visit: &visit, pages }).await
}

fn fields() -> Fields {
    let modes = [
        ("draft", "Drafts incidents for approval"),
        ("publish", "Publishes incidents by itself"),
        ("off", "Does nothing here"),
    ];
    let modes =
        Kind::One(modes.into_iter().map(|(word, label)| (word.into(), label.into())).collect());
    let rest = Fields::of::<PageFields>().without(&FIRST).without(&["sections"]);
    Fields::of::<PageFields>()
        .only(&FIRST)
        .and(rest.0)
        .with("title", Field::required)
        .with("slug", |it| it.labelled("Address"))
        .with("responder", |it| it.labelled("The responder").helped("").shown_as(modes))
        .with("logo_url", |it| it.shown_as(Kind::Text))
        .with("password", |it| it.helped("Visitors must give it to see the page in any format."))
        .folding("Domain and password", |it| it.is_among(&ACCESS))
        .folding("Look and language", |it| !it.is_among(&FIRST))
}

async fn add(visit: Visit) -> Outcome {
    visit.require::<CreatePage>()?;
    let picker = MonitorPicker::load(&visit, Vec::new()).await?;
    let monitors = Field::new("monitors", "Monitors to show", Kind::Lines).helped(
        "Visitors see their names and states, never their targets. You can rename them next.",
    );
    let fields = fields().only(&["title", "slug", "responder", "published"]);
    let fields = fields
        .with("slug", |it| it.like("From the title"))
        .and([picker.several(monitors, |_| true)]);
    // An only monitor is surely the one. Among more, some may be private.
    let only = picker.monitors.iter().exactly_one().ok().map(|it| it.id);
    let initial = json!({ "published": true, "monitors": picker.keys(only.as_slice()) });
    let mut form = Form::new(&visit, fields, &initial, "Create the page");
    if form.is_submitted() {
        let mut input = form.values.clone();
        let monitors = input.shift_remove("monitors");
        input.insert("sections".into(), json!([{ "name": "Services", "monitors": monitors }]));
        if form.text("slug").is_empty() {
            input["slug"] = slug_of(form.text("title")).into();
        }
        if let Some(page) = form.keep(visit.call(CreatePage::ABOUT, input).await)? {
            return Ok(visit.done(&format!("pages/{}", page["id"]), "The page is ready."));
        }
        form.relocate("sections[0].", "");
    }
    FormScreen::new(&form, "New status page", ("Status pages", "pages")).show(&visit).await
}

fn slug_of(title: &str) -> String {
    let words = title.split(|it: char| !it.is_ascii_alphanumeric());
    let mut slug = words.filter(|word| !word.is_empty()).join("-");
    slug.truncate(63);
    if slug.is_empty() { "status".into() } else { slug.trim_end_matches('-').into() }
}

#[derive(Template)]
#[template(path = "web/page_editor.html")]
struct Editor<'a> {
    visit: &'a Visit,
    page: &'a PageView,
    form: &'a Form,
}

async fn arrange(Path(id): Path<PageId>, visit: Visit) -> Outcome {
    let page = visit.query(GetPage { id }).await?;
    let shown = page.sections.iter().flatten().flat_map(|section| &section.components);
    let picker =
        MonitorPicker::load(&visit, shown.filter_map(|it| it.monitor_id).collect()).await?;
    let text = |name, label| Field {
        blank: "".into(),
        default: "".into(),
        ..Field::new(name, label, Kind::Text)
    };
    let component = Fields(vec![
        picker.one(Field::new("monitor", "Monitor", Kind::Text), "No monitor", |_| true),
        Field::new("name", "Public name", Kind::Text).like("The monitor's"),
        text("description", "Description"),
        Field::new("id", "", Kind::Id),
    ]);
    let components =
        Field::new("monitors", "Components", Kind::Rows(component, "component".into()));
    let section = Fields(vec![text("name", "Section"), components]);
    let fields =
        Fields(vec![Field::new("sections", "Sections", Kind::Rows(section, "section".into()))]);

    let sections = page.sections.iter().flatten().map(|section| {
        let components = section.components.iter().map(|component| {
            let monitor = component.monitor_id.and_then(|id| picker.find(id));
            json!({
                "id": component.id,
                "monitor": monitor.map(|it| &it.key),
                "name": component.has_own_name.then_some(&component.name),
                "description": component.description,
            })
        });
        json!({ "name": section.name, "monitors": components.collect::<Value>() })
    });
    let mut form =
        Form::new(&visit, fields, &json!({ "sections": sections.collect::<Value>() }), "Save");
    if form.submit::<SetSections>(&visit, json!({ "id": id })).await?.is_some() {
        return Ok(visit.done(&format!("pages/{id}"), "Saved."));
    }
    visit
        .show_form(&page.settings.title, &form, &Editor { visit: &visit, page: &page, form: &form })
        .await
}

async fn configure(Path(id): Path<PageId>, visit: Visit) -> Outcome {
    let page = visit.query(GetPage { id }).await?;
    let mut initial = json!(page.settings);
    initial["password"] = page.password_protected.then_some(MASK).into();
    let mut form = Form::new(&visit, fields(), &initial, "Save");
    if form.submit::<UpdatePage>(&visit, json!({ "id": id })).await?.is_some() {
        return Ok(visit.done(&format!("pages/{id}/settings"), "Saved."));
    }
    visit
        .show_form(&page.settings.title, &form, &Editor { visit: &visit, page: &page, form: &form })
        .await
}

/// The page itself, published or not, under the page's own policy.
async fn preview(id: PageId, path: &str, visit: Visit) -> Outcome {
    let snapshot = visit.ops.preview(&visit.actor, id).await?;
    let document = Document::at(path).filter(|it| it.is_html() || *it == Document::Script);
    let rendered = document
        .and_then(|it| it.render(&snapshot, Placement::Served))
        .found("preview of", path)?;
    let policy = format!("{CONTENT_SECURITY_POLICY}; frame-ancestors 'self'");
    let headers = [
        (header::CONTENT_TYPE, rendered.content_type.into()),
        (header::CONTENT_SECURITY_POLICY, policy),
    ];
    Ok((headers, rendered.body).into_response())
}
