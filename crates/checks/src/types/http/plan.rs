//! Everything about an HTTP check but its URL, validated and made ready to send.

use std::collections::BTreeMap;

use belfry_domain::word::Word;
use belfry_domain::{Address, Problems, Secret, word_enum};
use bytes::Bytes;
use http::{HeaderMap, HeaderName, HeaderValue, header};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::HttpFields;
use super::assertion::{Assertion, AssertionFields};
use super::auth::{Auth, Login};
use super::exchange::{Route, Version};
use super::oauth::OAuth;
use super::proxy::Proxy;
use super::statuses::Statuses;
use crate::fields::{Group, Optional};

const DEFAULT_STATUSES: &str = "200-399";
const LARGEST_BODY: usize = 64 * 1024;
const MOST_HEADERS: usize = 50;
const LONGEST_HEADER: usize = 8192;
const MOST_REDIRECTS: u32 = 50;
const MOST_ASSERTIONS: usize = 20;

/// Headers whose values say nothing secret. They alone follow a redirect to another origin.
pub(super) const HARMLESS: [HeaderName; 5] = [
    header::USER_AGENT,
    header::ACCEPT,
    header::ACCEPT_ENCODING,
    header::ACCEPT_LANGUAGE,
    header::CACHE_CONTROL,
];

word_enum! {
    enum Method {
        Get = "GET",
        Head = "HEAD",
        Post = "POST",
        Put = "PUT",
        Patch = "PATCH",
        Delete = "DELETE",
        Options = "OPTIONS",
    }
}

word_enum! {
    enum BodyEncoding {
        Json = "json",
        Form = "form",
        Raw = "raw",
    }
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct RequestFields {
    /// The request's method.
    http_method: Method,
    /// Up to 50 request headers, by name. Their values are secret.
    http_headers: Option<BTreeMap<String, Secret>>,
    /// The request's body, up to 64 KiB, sent as written. It is secret.
    http_body: Option<Secret>,
    /// Sets `Content-Type` for the body, unless `http_headers` does. `raw` sets none.
    http_body_encoding: BodyEncoding,
    /// `auto` lets TLS choose HTTP/2 or 1.1. `2` insists, also without TLS.
    http_version: Version,
    /// Codes and ranges that pass, such as `200-299,401`. While this is at its default, assertions
    /// on the status replace it.
    accepted_status_codes: String,
    /// How many redirects to follow. With 0 the redirect itself is judged.
    #[schemars(range(max = 50))]
    max_redirects: u32,
    /// An `http`, `https`, `socks5` or `socks5h` proxy, with an optional login.
    proxy_url: Option<Address>,
    /// Up to 20 conditions on the reply, all of which must hold.
    assertions: Vec<AssertionFields>,
}

impl Group for RequestFields {}

impl Default for RequestFields {
    fn default() -> Self {
        Self {
            http_method: Method::Get,
            http_headers: None,
            http_body: None,
            http_body_encoding: BodyEncoding::Json,
            http_version: Version::Auto,
            accepted_status_codes: DEFAULT_STATUSES.into(),
            max_redirects: 10,
            proxy_url: None,
            assertions: Vec::new(),
        }
    }
}

pub(super) struct Plan {
    pub method: http::Method,
    pub headers: HeaderMap,
    pub body: Bytes,
    pub oauth: Option<OAuth>,
    pub route: Route,
    pub max_redirects: u32,
    /// None when assertions judge the status.
    pub accepted: Option<Statuses>,
    pub assertions: Vec<Assertion>,
}

impl Plan {
    /// `login` is the one in the URL, and `extra` is the assertion of a type built on HTTP.
    pub fn new(
        ((request, auth), (dial, tls)): &HttpFields,
        login: Option<Login>,
        extra: Option<Assertion>,
    ) -> Result<Self, Problems> {
        let mut problems = Problems::default();
        problems.range("max_redirects", request.max_redirects, 0..=MOST_REDIRECTS);
        let assertions = request.assertions(extra, &mut problems);
        let accepted = request.accepted(&assertions, &mut problems);
        let body = request.body(&mut problems);
        let mut headers = request.headers(&mut problems);
        let mut oauth = None;
        match problems.keep(auth.prepare(login, tls)).flatten() {
            Some(Auth::Header(value)) => {
                headers.entry(header::AUTHORIZATION).or_insert(value);
            }
            Some(Auth::OAuth(flow)) => oauth = Some(*flow),
            None => {}
        }
        let proxy = request.proxy_url.as_ref().filter(|url| !url.is_empty());
        let proxy = proxy.and_then(|url| problems.keep(Proxy::parse(url.expose())));
        let Some(security) = problems.keep(tls.prepare()).filter(|_| problems.is_empty()) else {
            return Err(problems);
        };
        Ok(Self {
            method: request.http_method.as_str().parse().expect("a standard method"),
            headers,
            body,
            oauth,
            route: Route { security, family: dial.ip_family, version: request.http_version, proxy },
            max_redirects: request.max_redirects,
            accepted,
            assertions,
        })
    }

    /// A server may echo one cookie or one field of the body alone, or a login as it was sent.
    /// And a reply would be unreadable if `application/json` were masked wherever it stood.
    pub fn refine_secrets(&self, secrets: &mut Vec<String>) {
        let values_of = |name| self.headers.get(name).and_then(|value| value.to_str().ok());
        let plain = HARMLESS.into_iter().chain([header::CONTENT_TYPE, header::HOST]);
        let plain: Vec<_> = plain.filter_map(values_of).collect();
        secrets.retain(|secret| !plain.contains(&secret.as_str()));

        let proxy = self.route.proxy.as_ref().and_then(Proxy::authorization);
        let issuer = self.oauth.as_ref().and_then(OAuth::authorization);
        let logins = [self.headers.get(header::AUTHORIZATION), proxy.as_ref(), issuer];
        secrets.extend(logins.into_iter().filter_map(|value| Some(value?.to_str().ok()?.into())));
        let cookies = values_of(header::COOKIE).unwrap_or_default().split(';');
        secrets.extend(cookies.filter_map(|cookie| Some(cookie.split_once('=')?.1.into())));
        match serde_json::from_slice(&self.body) {
            Ok(json) => collect_texts(json, secrets),
            Err(_) => secrets.extend(url::form_urlencoded::parse(&self.body).map(|it| it.1.into())),
        }
    }
}

fn collect_texts(json: Value, texts: &mut Vec<String>) {
    match json {
        Value::String(text) => texts.push(text),
        Value::Array(items) => items.into_iter().for_each(|item| collect_texts(item, texts)),
        Value::Object(fields) => fields.into_values().for_each(|it| collect_texts(it, texts)),
        _ => {}
    }
}

/// What a browser would send, under Belfry's name.
pub(super) fn default_headers() -> HeaderMap {
    let agent = concat!("Mozilla/5.0 (compatible; Belfry/", env!("CARGO_PKG_VERSION"), ")");
    let headers = [
        (header::USER_AGENT, agent),
        (header::ACCEPT, "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"),
        (header::ACCEPT_ENCODING, "gzip, deflate, br, zstd"),
    ];
    headers.into_iter().map(|(name, value)| (name, HeaderValue::from_static(value))).collect()
}

impl RequestFields {
    fn assertions(&self, extra: Option<Assertion>, problems: &mut Problems) -> Vec<Assertion> {
        if self.assertions.len() > MOST_ASSERTIONS {
            problems.add("assertions", format!("must be at most {MOST_ASSERTIONS}"));
            return Vec::new();
        }
        let listed = self.assertions.iter().enumerate().filter_map(|(index, fields)| {
            problems.keep(fields.prepare().map_err(|it| it.under(&format!("assertions[{index}]"))))
        });
        let all: Vec<_> = extra.into_iter().chain(listed).collect();
        if self.http_method == Method::Head && all.iter().any(Assertion::reads_body) {
            problems.add("http_method", "must not be HEAD when the body is to be checked");
        }
        all
    }

    fn accepted(&self, assertions: &[Assertion], problems: &mut Problems) -> Option<Statuses> {
        let accepted = Statuses::parse(&self.accepted_status_codes);
        if accepted.is_none() {
            let reason = "must be codes and ranges between commas, such as 200-299,401";
            problems.add("accepted_status_codes", reason);
        }
        let is_default = self.accepted_status_codes == DEFAULT_STATUSES;
        accepted.filter(|_| !(is_default && assertions.iter().any(Assertion::reads_status)))
    }

    fn body(&self, problems: &mut Problems) -> Bytes {
        let Some(body) = self.http_body.given() else { return Bytes::new() };
        if body.len() > LARGEST_BODY {
            problems.add("http_body", "must be at most 64 KiB");
        } else if self.http_body_encoding == BodyEncoding::Json
            && self.content_type().is_none_or(|given| given.contains("/json"))
            && serde_json::from_str::<serde::de::IgnoredAny>(body).is_err()
        {
            problems.add("http_body", "must be JSON, unless http_body_encoding is form or raw");
        }
        Bytes::copy_from_slice(body.as_bytes())
    }

    fn content_type(&self) -> Option<&str> {
        let mut given = self.http_headers.iter().flatten();
        given.find(|(name, _)| name.eq_ignore_ascii_case("content-type")).map(|it| it.1.expose())
    }

    fn headers(&self, problems: &mut Problems) -> HeaderMap {
        let mut headers = default_headers();
        let content_type = match self.http_body_encoding {
            BodyEncoding::Json => Some("application/json"),
            BodyEncoding::Form => Some("application/x-www-form-urlencoded"),
            BodyEncoding::Raw => None,
        };
        if let Some(content_type) = content_type.filter(|_| self.http_body.given().is_some()) {
            headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(content_type));
        }
        if self.http_headers.as_ref().is_some_and(|given| given.len() > MOST_HEADERS) {
            problems.add("http_headers", format!("must be at most {MOST_HEADERS}"));
            return headers;
        }
        for (name, value) in self.http_headers.iter().flatten() {
            match parse_header(name, value.expose()) {
                Ok((name, value)) => drop(headers.insert(name, value)),
                Err(reason) => {
                    problems.add(format!("http_headers.{}", name.escape_debug()), reason)
                }
            }
        }
        headers
    }
}

fn parse_header(name: &str, value: &str) -> Result<(HeaderName, HeaderValue), &'static str> {
    let name: HeaderName = name.parse().map_err(|_| "is not a valid header name")?;
    if name == header::CONTENT_LENGTH || name == header::TRANSFER_ENCODING {
        return Err("is set by Belfry from the body");
    }
    if name == header::HOST && value.trim().parse::<http::uri::Authority>().is_err() {
        return Err("must be a host, with an optional port");
    }
    let value = Some(value.trim()).filter(|value| value.len() <= LONGEST_HEADER);
    let value = value.and_then(|value| value.parse().ok());
    Ok((name, value.ok_or("must be one line of at most 8 KiB")?))
}
