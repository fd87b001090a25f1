//! A request from someone who is signed in, and the frame around what they are shown.

use std::fmt::Display;
use std::ops::Deref;

use askama::Template;
use axum::extract::{FromRequest, Request};
use axum::response::{IntoResponse, Redirect, Response};
use belfry_domain::access::Role;
use belfry_ops::responder::ListDrafts;
use belfry_ops::{About, Actor, Cursor, Error, Operation, Ops, Query, config};
use serde_json::{Map, Value};
use url::Url;

use super::assets::VERSION;
use super::browser::{Browser, SESSION_COOKIE, header_text};
use super::guard::{Failure, Outcome};
use super::live;
use super::notice::Notice;

/// Each place in the navigation: its label, its address, and the paths that lie under it.
const PLACES: [(&str, &str, &[&str]); 7] = [
    ("Monitors", "./", &["", "monitors"]),
    ("Incidents", "incidents", &["incidents", "drafts", "runs"]),
    ("Status pages", "pages", &["pages"]),
    ("Alerts", "channels", &["channels", "sources"]),
    ("Maintenance", "maintenance", &["maintenance"]),
    ("Reports", "reports", &["reports"]),
    ("Settings", "settings", &["settings"]),
];

pub struct Visit {
    browser: Browser,
    pub actor: Actor,
}

impl Deref for Visit {
    type Target = Browser;

    fn deref(&self) -> &Browser {
        &self.browser
    }
}

const LARGEST_FORM: usize = 2 << 20;

impl FromRequest<Ops> for Visit {
    type Rejection = Failure;

    /// A stranger's form is never read.
    async fn from_request(request: Request, ops: &Ops) -> Outcome<Self> {
        let (head, body) = request.into_parts();
        let Self { browser, actor } = Self::resume(Browser::new(ops.clone(), &head)).await?;
        // An admin may paste a configuration, and a form writes a byte as up to three.
        let largest = if actor.role == Role::Admin { 3 * config::LARGEST } else { LARGEST_FORM };
        Ok(Self { browser: browser.with_form(&head, body, largest).await?, actor })
    }
}

impl Visit {
    pub async fn resume(browser: Browser) -> Result<Self, Error> {
        let token = browser.cookie(SESSION_COOKIE).ok_or(Error::Unauthorized)?;
        Ok(Self { actor: browser.ops.resume(token).await?, browser })
    }

    pub fn session(&self) -> &str {
        self.cookie(SESSION_COOKIE).unwrap_or_default()
    }

    pub fn is_editor(&self) -> bool {
        self.actor.role >= Role::Editor
    }

    pub fn is_admin(&self) -> bool {
        self.actor.role >= Role::Admin
    }

    /// For a screen that would be of no use without `O`. The operation checks again.
    pub fn require<O: Operation>(&self) -> Result<(), Error> {
        self.require_role(O::ABOUT.role)
    }

    pub fn require_role(&self, needed: Role) -> Result<(), Error> {
        let Actor { role, .. } = self.actor;
        self.actor.require(needed).map_err(|_| {
            Error::Forbidden(format!("this needs the {needed} role, and yours is {role}"))
        })
    }

    pub async fn query<Q: Query>(&self, query: Q) -> Result<Q::Output, Error> {
        self.require::<Q>()?;
        self.ops.query(&self.actor, query).await
    }

    /// Calls an operation of the catalogue with JSON, as a form gives it.
    pub async fn call(&self, about: About, input: Map<String, Value>) -> Result<Value, Error> {
        self.require_role(about.role)?;
        let entry = belfry_ops::entries().find(|entry| entry.about.name == about.name);
        let entry = entry.expect("forms are for operations of the catalogue");
        Ok(entry.call(&self.ops, &self.actor, input).await?.value())
    }

    pub fn cursor(&self) -> Option<Cursor> {
        self.parameter("cursor").map(Cursor)
    }

    /// The address of the rest of a list.
    pub fn more(&self, cursor: &Option<Cursor>) -> Option<String> {
        cursor.map(|cursor| self.here_with(&[("cursor", &cursor.0.to_string())]))
    }

    pub async fn show(&self, title: &str, content: &(impl Display + Sync)) -> Outcome {
        let drafts = self.query(ListDrafts::default()).await?.data.len();
        let person = Some(Person { visit: self, drafts, notice: Notice::of(self) });
        let frame = Frame { browser: self, title, content: content.to_string(), person };
        let page = frame.render().expect("a frame only writes to memory");
        Ok(live::reply(&self.headers, &page))
    }

    /// Goes to `to`, and says there what was done.
    pub fn done(&self, to: &str, what: impl Into<String>) -> Response {
        self.tell(to, Notice::good(what))
    }

    pub fn tell(&self, to: &str, notice: Notice) -> Response {
        let joint = if to.contains('?') { '&' } else { '?' };
        self.redirect(&format!("{to}{joint}{}", notice.query(self.session())))
    }

    /// Returns to the screen that a form was posted from, which the guard has found to be ours.
    pub fn tell_back(&self, notice: Notice) -> Response {
        let referrer = header_text(&self.headers, "referer").and_then(|url| Url::parse(url).ok());
        let Some(mut url) = referrer else { return self.tell("", notice) };
        url.set_query(Some(&format!(
            "{}&{}",
            url.query().unwrap_or_default(),
            notice.query(self.session())
        )));
        Redirect::to(url.as_str()).into_response()
    }
}

#[derive(Template)]
#[template(path = "web/frame.html")]
pub struct Frame<'a> {
    pub browser: &'a Browser,
    pub title: &'a str,
    pub content: String,
    pub person: Option<Person<'a>>,
}

pub struct Person<'a> {
    visit: &'a Visit,
    drafts: usize,
    notice: Option<Notice>,
}

impl Frame<'_> {
    fn version(&self) -> &'static str {
        &VERSION
    }
}

impl Person<'_> {
    /// Each with whether the visit is there.
    fn places(&self) -> impl Iterator<Item = (&'static str, &'static str, bool)> {
        let path = self.visit.uri.path();
        let first = path.split('/').nth(1).filter(|_| !path.contains("/incidents"));
        let first = first.unwrap_or("incidents");
        PLACES.into_iter().map(move |(label, to, paths)| (label, to, paths.contains(&first)))
    }
}
