//! What holds for every screen: only Belfry's own pages may post to it, no other script runs in it,
//! and a failure is a page that says what happened.

use askama::Template;
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use belfry_ops::{Error, Ops};
use http::header::{self, HeaderValue};
use http::{HeaderMap, Method, StatusCode};
use url::Url;

use super::browser::{Browser, header_text};
use super::show::Sentence;
use super::visit::Visit;

const HEADERS: [(header::HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
         connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'self'; \
         frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

pub type Outcome<T = Response> = Result<T, Failure>;

/// [`guard`] turns it into a page.
#[derive(Debug, Clone)]
pub struct Failure {
    pub status: StatusCode,
    pub message: String,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let (status, message) = match &error {
            Error::BadRequest(_) => (StatusCode::BAD_REQUEST, None),
            Error::Unauthorized => (StatusCode::UNAUTHORIZED, None),
            Error::Forbidden(_) => (StatusCode::FORBIDDEN, None),
            Error::NotFound(_) => (StatusCode::NOT_FOUND, None),
            Error::Conflict(_) => (StatusCode::CONFLICT, None),
            Error::Invalid(_) => (StatusCode::UNPROCESSABLE_ENTITY, None),
            Error::Upstream(_) => (StatusCode::BAD_GATEWAY, None),
            Error::Store(cause) => {
                tracing::error!(%cause, "a screen could not use the database");
                (
                    StatusCode::SERVICE_UNAVAILABLE,
                    Some("the database failed; Belfry's log says how"),
                )
            }
        };
        Self { status, message: message.map_or_else(|| error.to_string(), Into::into) }
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.status, axum::Extension(self)).into_response()
    }
}

#[derive(Template)]
#[template(path = "web/failure.html")]
struct FailurePage {
    title: &'static str,
    message: String,
}

pub async fn guard(State(ops): State<Ops>, request: Request, next: Next) -> Response {
    let (head, body) = request.into_parts();
    let browser = Browser::new(ops, &head);
    let mut response = if head.method.is_safe() || is_from_our_pages(&browser, &head.headers).await
    {
        next.run(Request::from_parts(head.clone(), body)).await
    } else {
        let reason = "this form was not sent from Belfry's own pages; behind a proxy, pass the \
                      Host header on or set the public URL";
        Failure::from(Error::Forbidden(reason.into())).into_response()
    };
    if let Some(failure) = response.extensions_mut().remove::<Failure>() {
        response = explain(browser, &head.method, failure).await;
    }
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

/// No page can forge either header. Browsers send Sec-Fetch-Site only to https and to localhost.
async fn is_from_our_pages(browser: &Browser, headers: &HeaderMap) -> bool {
    if let Some(site) = header_text(headers, "sec-fetch-site") {
        return site == "same-origin";
    }
    let Some(origin) = header_text(headers, "origin") else { return false };
    if origin.split_once("://").is_some_and(|(_, host)| Some(host) == browser.host()) {
        return true;
    }
    let public_url = browser.ops.public_url().await.ok().flatten();
    let public_url = public_url.and_then(|url| Url::parse(&url).ok());
    public_url.is_some_and(|url| url.origin().ascii_serialization() == origin)
}

async fn explain(
    browser: Browser,
    method: &Method,
    Failure { status, message }: Failure,
) -> Response {
    let title = match status {
        StatusCode::UNAUTHORIZED => return browser.ask_to_sign_in(method == Method::GET),
        StatusCode::FORBIDDEN => "Not allowed",
        StatusCode::NOT_FOUND => "Not found",
        _ => "That did not work",
    };
    let page = FailurePage { title, message };
    let framed = match Visit::resume(browser.clone()).await {
        Ok(visit) => visit.show(title, &page).await.ok(),
        Err(_) => None,
    };
    (status, framed.unwrap_or_else(|| browser.show_alone(title, &page))).into_response()
}
