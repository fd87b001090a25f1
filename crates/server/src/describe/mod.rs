//! The API described, from the list of operations: as OpenAPI, as Markdown, and as a page. None of
//! it is secret, so none of it needs a token.

mod markdown;
mod openapi;
pub mod schema;

use std::sync::LazyLock;

use askama::Template;
use axum::Router;
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{Html, IntoResponse};
use axum::routing::get;
use pulldown_cmark::{Event, Options, Parser, Tag};

pub static REFERENCE: LazyLock<String> = LazyLock::new(markdown::reference);
static OPENAPI: LazyLock<String> = LazyLock::new(|| openapi::document().to_string());
static CONFIG_SCHEMA: LazyLock<String> =
    LazyLock::new(|| belfry_ops::config::schema().to_value().to_string());
static PAGE: LazyLock<String> = LazyLock::new(page);

const POLICY: &str = "default-src 'self'; style-src 'unsafe-inline'; frame-ancestors 'none'";

pub fn router() -> Router {
    let file = |media_type, text: &'static LazyLock<String>| {
        get(move || async move { ([(CONTENT_TYPE, media_type)], text.as_str()) })
    };
    let script =
        async || ([(CONTENT_TYPE, "text/javascript")], include_str!("../../assets/api-docs.js"));
    let page = async || ([(CONTENT_SECURITY_POLICY, POLICY)], Html(PAGE.as_str())).into_response();
    Router::new()
        .route("/api/v1/openapi.json", file("application/json", &OPENAPI))
        .route("/api/v1/config/schema.json", file("application/json", &CONFIG_SCHEMA))
        .route("/api-docs.md", file("text/markdown; charset=utf-8", &REFERENCE))
        .route("/api-docs.js", get(script))
        .route("/api-docs", get(page))
}

#[derive(Template)]
#[template(path = "api-docs.html")]
struct Page {
    /// Each subject's anchor and heading.
    subjects: Vec<(String, &'static str)>,
    reference: String,
}

fn page() -> String {
    let anchor = |heading: &str| heading.to_lowercase().replace(' ', "-");
    let events = Parser::new_ext(&REFERENCE, Options::ENABLE_TABLES).into_offset_iter();
    let events = events.map(|(event, source)| match event {
        Event::Start(Tag::Heading { level, classes, attrs, .. }) => {
            let id = anchor(REFERENCE[source].trim_matches(['#', ' ', '\n']));
            Event::Start(Tag::Heading { level, id: Some(id.into()), classes, attrs })
        }
        Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
        other => other,
    });
    let mut reference = String::new();
    pulldown_cmark::html::push_html(&mut reference, events);
    let subjects = belfry_ops::catalogue().iter().map(|(subject, _)| (anchor(subject), *subject));
    Page { subjects: subjects.collect(), reference }.to_string()
}
