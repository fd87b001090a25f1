//! One request for something of one page.

use std::net::IpAddr;
use std::time::Duration;

use axum::body::Body;
use axum::response::{IntoResponse, Response};
use belfry_domain::Time;
use belfry_pages::snapshot::Page;
use belfry_pages::{Dialog, Placement};
use bytes::Bytes;
use http::request::Parts;
use http::{StatusCode, header};

use super::copy::headers_of;
use super::directory::Directory;
use super::edition::Edition;
use crate::sender;

/// Room for a tick beside every component of the largest page.
const LARGEST_FORM: usize = 256 * 1024;

pub struct Visit<'a> {
    pub head: &'a Parts,
    pub edition: &'a Edition,
    pub directory: &'a Directory,
    /// Beneath the page.
    pub path: &'a str,
    pub placement: Placement,
    pub now: Time,
    form: Bytes,
}

impl<'a> Visit<'a> {
    pub fn new(
        head: &'a Parts,
        edition: &'a Edition,
        directory: &'a Directory,
        path: &'a str,
        placement: Placement,
        now: Time,
    ) -> Self {
        Self { head, edition, directory, path, placement, now, form: Bytes::new() }
    }

    /// Says whether it arrived whole and within the limit.
    pub async fn read_form(&mut self, body: Body) -> bool {
        crate::body::read(body, LARGEST_FORM).await.map(|form| self.form = form).is_ok()
    }

    pub fn page(&self) -> &Page {
        &self.edition.publication.snapshot.page
    }

    /// Who is asking, as far as the trusted proxies vouch for it.
    pub fn address(&self) -> Option<IpAddr> {
        Some(
            self.directory
                .proxies
                .client(sender::peer(self.head)?, &sender::hops(&self.head.headers)),
        )
    }

    pub fn fields(&self, name: &'a str) -> impl Iterator<Item = String> {
        values(&self.form, name)
    }

    pub fn dialog(&self, status: StatusCode, dialog: Dialog, detail: Option<&str>) -> Response {
        let rendered = dialog.render(self.page(), self.path, self.placement, detail);
        (status, headers_of(&rendered, "no-store"), rendered.body).into_response()
    }

    pub fn too_many_tries(&self, wait: Duration) -> Response {
        let dialog = self.dialog(StatusCode::TOO_MANY_REQUESTS, Dialog::TooManyTries, None);
        ([(header::RETRY_AFTER, wait.as_secs().max(1))], dialog).into_response()
    }
}

pub fn parameter(head: &Parts, name: &str) -> Option<String> {
    values(head.uri.query()?.as_bytes(), name).next()
}

fn values(encoded: &[u8], name: &str) -> impl Iterator<Item = String> {
    let pairs = url::form_urlencoded::parse(encoded);
    pairs.filter(move |(found, _)| found == name).map(|(_, value)| value.into_owned())
}
