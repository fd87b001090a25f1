//! What subscribers are sent: mail in the page's language, and JSON for webhooks.

use askama::Template;
use belfry_domain::Time;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::snapshot::{Affected, Incident, Maintenance, Page};
use crate::words::Words;
use crate::{Document, Placement, json, prose};

pub enum Announcement {
    /// Its latest update.
    Incident(Incident),
    Maintenance(Maintenance),
}

pub struct Message {
    pub subject: String,
    pub text: String,
    pub html: String,
}

#[derive(Template)]
#[template(path = "mail.html")]
struct Mail<'a> {
    page: &'a Page,
    title: String,
    bylines: Vec<String>,
    /// As plain text, and as HTML.
    body: (String, String),
    /// Each is a label and an address. The first is what the mail is for.
    links: Vec<(String, String)>,
}

impl Announcement {
    pub fn affected(&self) -> &[Affected] {
        match self {
            Self::Incident(incident) => &incident.affected,
            Self::Maintenance(item) => &item.affected,
        }
    }

    pub fn message(&self, page: &Page, unsubscribe_url: &str) -> Message {
        let words = Words::of(page.language);
        let (title, byline, body, document) = match self {
            Self::Incident(incident) => {
                // One that was resolved without a word has no update that is still true.
                let latest = incident.updates.first().filter(|it| it.stage == incident.stage);
                (
                    format!("{}: {}", words.stage(incident.stage), incident.title),
                    latest.map(|update| words.byline(update)),
                    latest.map_or("", |update| &update.body),
                    Document::Incident(incident.id),
                )
            }
            Self::Maintenance(item) => (
                item.title.clone(),
                Some(words.turn(item.turn)),
                &*item.description,
                Document::Home,
            ),
        };
        let mail = Mail {
            page,
            title,
            bylines: byline.into_iter().chain(words.affected(self.affected())).collect(),
            body: (prose::text(body), prose::html(body)),
            links: vec![
                (words.get("mail-open"), document.url(page, Placement::Served)),
                (words.get("unsubscribe-button"), unsubscribe_url.to_owned()),
            ],
        };
        mail.message()
    }

    /// In the shape that Standard Webhooks suggests.
    pub fn payload(&self, page: &Page, unsubscribe_url: &str, now: Time) -> Value {
        let (subject, event, details) = match self {
            Self::Incident(incident) => {
                let event = if incident.resolved_at.is_some() { "resolved" } else { "updated" };
                ("incident", event, json::incident(incident, page, Placement::Served))
            }
            Self::Maintenance(item) => ("maintenance", "announced", json::maintenance(item)),
        };
        json!({
            "type": format!("{subject}.{event}"),
            "timestamp": now,
            "data": {
                "page": { "slug": page.slug, "title": page.title, "url": page.url },
                subject: details,
                "unsubscribe_url": unsubscribe_url,
            },
        })
    }
}

impl Message {
    /// Asks the owner of an address whether they want to subscribe.
    pub fn confirmation(page: &Page, confirm_url: &str) -> Self {
        let words = Words::of(page.language);
        let mail = Mail {
            page,
            title: words.get("confirm-title"),
            bylines: vec![words.with("mail-confirm", [("page", page.title.as_str())])],
            body: <_>::default(),
            links: vec![(words.get("confirm-button"), confirm_url.to_owned())],
        };
        mail.message()
    }
}

impl Mail<'_> {
    fn message(&self) -> Message {
        let links = self.links.iter().map(|(label, url)| format!("{label}: {url}")).join("\n");
        let blocks = [&self.title, &self.bylines.join("\n"), &self.body.0, &links];
        Message {
            subject: format!("[{}] {}", self.page.title, self.title).replace(char::is_control, " "),
            text: blocks.into_iter().filter(|block| !block.is_empty()).join("\n\n"),
            html: self.to_string(),
        }
    }
}
