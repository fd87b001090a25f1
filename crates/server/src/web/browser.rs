//! A browser's request, before anyone is known to be behind it.

use std::fmt::Display;
use std::net::{IpAddr, Ipv4Addr};
use std::str::FromStr;
use std::time::Duration;

use askama::Template;
use axum::body::Body;
use axum::extract::{FromRequest, OriginalUri, Request};
use axum::response::{Html, IntoResponse, Redirect, Response};
use belfry_ops::{Error, Ops};
use http::request::Parts;
use http::{HeaderMap, HeaderValue, Method, Uri, header};
use itertools::Itertools;
use serde_json::Value;
use url::form_urlencoded;

use super::form::Entries;
use super::guard::{Failure, Outcome};
use super::visit::Frame;
use super::{Banner, notice};
use crate::{body, sender};

pub const SESSION_COOKIE: &str = "belfry_session";

/// From someone who is not signed in: room for a name, a password and a URL.
const LARGEST_STRANGERS_FORM: usize = 16 << 10;

#[derive(Clone)]
pub struct Browser {
    pub ops: Ops,
    pub uri: Uri,
    pub headers: HeaderMap,
    pub query: Entries,
    /// The form, if the request is a POST.
    pub posted: Option<Entries>,
    pub banner: Option<&'static str>,
    peer: IpAddr,
}

impl FromRequest<Ops> for Browser {
    type Rejection = Failure;

    async fn from_request(request: Request, ops: &Ops) -> Outcome<Self> {
        let (head, body) = request.into_parts();
        let browser = Self::new(ops.clone(), &head);
        browser.with_form(&head, body, LARGEST_STRANGERS_FORM).await
    }
}

impl Browser {
    pub fn new(ops: Ops, head: &Parts) -> Self {
        Self {
            ops,
            uri: head.extensions.get().map_or(&head.uri, |OriginalUri(uri)| uri).clone(),
            headers: head.headers.clone(),
            query: Entries::parse(head.uri.query().unwrap_or_default().as_bytes()),
            posted: None,
            banner: head.extensions.get::<Banner>().map(|banner| banner.0),
            peer: sender::peer(head).unwrap_or(Ipv4Addr::UNSPECIFIED.into()),
        }
    }

    pub async fn with_form(mut self, head: &Parts, body: Body, largest: usize) -> Outcome<Self> {
        if head.method == Method::POST {
            let body = body::read(body, largest).await;
            let body = body.map_err(|(status, message)| Failure { status, message })?;
            self.posted = Some(Entries::parse(&body));
        }
        Ok(self)
    }

    /// A query parameter that is present, not blank and well formed.
    pub fn parameter<T: FromStr>(&self, name: &str) -> Option<T> {
        self.query.last(name).map(str::trim).filter(|text| !text.is_empty())?.parse().ok()
    }

    /// The value of a field that decides which others its form has: as posted, or else at first.
    pub fn chosen<T: FromStr>(&self, name: &str, initial: &Value) -> Option<T> {
        let posted = self.posted.as_ref().and_then(|posted| posted.last(name));
        posted.or(initial[name].as_str())?.parse().ok()
    }

    pub fn host(&self) -> Option<&str> {
        sender::authority(&self.headers, &self.uri)
    }

    pub async fn address(&self) -> Result<IpAddr, Error> {
        Ok(self.ops.proxies().await?.client(self.peer, &sender::hops(&self.headers)))
    }

    /// Belfry's whole address, for showing to someone who is to copy it.
    pub async fn home(&self) -> Result<String, Error> {
        let here = || format!("http://{}", self.host().unwrap_or_default());
        Ok(self.ops.public_url().await?.unwrap_or_else(here))
    }

    /// The way from this request's address up to the app's root.
    pub fn root(&self) -> String {
        format!("./{}", "../".repeat(self.uri.path().matches('/').count() - 1))
    }

    /// This address from the app's root, with some parameters set, or removed by an empty value.
    pub fn here_with(&self, changes: &[(&str, &str)]) -> String {
        let is_kept = |name: &str| {
            !notice::PARAMETERS.contains(&name) && changes.iter().all(|(it, _)| *it != name)
        };
        let kept = self.query.iter().filter(|(name, _)| is_kept(name));
        let parameters = kept.chain(changes.iter().copied()).sorted().collect_vec();
        link(&format!(".{}", self.uri.path()), &parameters)
    }

    /// `to` starts at the app's root, and cannot lead out of it.
    pub fn redirect(&self, to: &str) -> Response {
        let path = to.trim_start_matches("./");
        let is_inside = !path.split('?').next().unwrap_or_default().contains(['.', '%', '\\'])
            && path.bytes().all(|byte| byte.is_ascii_graphic());
        let path = if is_inside { path.trim_start_matches('/') } else { "" };
        Redirect::to(&format!("{}{path}", self.root())).into_response()
    }

    pub fn ask_to_sign_in(&self, comes_back: bool) -> Response {
        let next = Some(self.here_with(&[])).filter(|next| comes_back && next != "./");
        self.redirect(&link("sign-in", &[("next", &next.unwrap_or_default())]))
    }

    /// A screen without the navigation.
    pub fn show_alone(&self, title: &str, content: &impl Display) -> Response {
        let frame = Frame { browser: self, title, content: content.to_string(), person: None };
        Html(frame.render().expect("a frame only writes to memory")).into_response()
    }

    pub fn cookie(&self, name: &str) -> Option<&str> {
        sender::cookies(&self.headers, name).next()
    }

    /// Call it only from an address just beneath the root. The cookie has no `Path`, so a browser
    /// gives it that address's folder, which is the app's own under any sub-path.
    pub async fn set_cookie(
        &self,
        response: &mut Response,
        name: &str,
        value: &str,
        lifetime: Duration,
    ) -> Result<(), Error> {
        let origin = match header_text(&self.headers, "origin") {
            Some(origin) => origin.to_owned(),
            None => self.home().await?,
        };
        let secure = if origin.starts_with("https:") { "; Secure" } else { "" };
        let seconds = lifetime.as_secs();
        let cookie = format!("{name}={value}; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}");
        let cookie = HeaderValue::try_from(cookie).expect("a token is letters and digits");
        response.headers_mut().append(header::SET_COOKIE, cookie);
        Ok(())
    }
}

/// `path` with those of `parameters` that have a value.
pub fn link(path: &str, parameters: &[(&str, &str)]) -> String {
    let given = parameters.iter().filter(|(_, value)| !value.is_empty());
    match form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish().as_str() {
        "" => path.to_owned(),
        query => format!("{path}?{query}"),
    }
}

pub fn header_text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}
