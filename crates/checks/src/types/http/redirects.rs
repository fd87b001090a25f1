//! Following redirects as a browser does, with the cookies that are set on the way. Once they lead
//! off the target's origin, the monitor's secrets stay behind for good.

use std::borrow::Cow;

use belfry_domain::Cause;
use belfry_net::Failure;
use bytes::Bytes;
use cookie_store::CookieStore;
use http::response::Parts;
use http::{HeaderMap, HeaderValue, Method, StatusCode, Uri, header};
use itertools::Itertools;
use url::Url;

use super::assertion::Assertion;
use super::body::{Appetite, Reply};
use super::exchange::{Request, Wanted};
use super::place::Place;
use super::plan::{HARMLESS, Plan};
use crate::probe::Probe;

/// The last reply, and where it came from.
pub(super) struct Answer {
    pub reply: Reply,
    pub uri: Uri,
}

/// What the next request is to be.
struct Journey<'a> {
    place: Cow<'a, Place>,
    method: Method,
    headers: Cow<'a, HeaderMap>,
    body: Bytes,
    is_trusted: bool,
    jar: &'a mut CookieStore,
}

pub(super) async fn follow(
    probe: &mut Probe<'_>,
    plan: &Plan,
    home: &Place,
    token: Option<HeaderValue>,
) -> Result<Answer, Failure> {
    let mut headers = Cow::Borrowed(&plan.headers);
    if let Some(token) = token {
        headers.to_mut().insert(header::AUTHORIZATION, token);
    }
    follow_in_session(probe, plan, home, headers, plan.body.clone(), &mut CookieStore::default())
        .await
}

/// With other headers and another body than the plan's, and with the cookies in `jar`. Those that
/// the last reply sets are left for the caller to [`keep_cookies`].
pub(super) async fn follow_in_session(
    probe: &mut Probe<'_>,
    plan: &Plan,
    home: &Place,
    headers: Cow<'_, HeaderMap>,
    body: Bytes,
    jar: &mut CookieStore,
) -> Result<Answer, Failure> {
    let (place, method) = (Cow::Borrowed(home), plan.method.clone());
    let mut journey = Journey { place, method, headers, body, is_trusted: true, jar };
    let reads_body = plan.assertions.iter().any(Assertion::reads_body);
    let appetite = if reads_body { Appetite::Whole } else { Appetite::Glance };
    let wanted = Wanted { appetite, follows_redirects: plan.max_redirects > 0 };
    for _ in 0..=plan.max_redirects {
        let reply = plan.route.exchange(probe, journey.request(plan), wanted).await?;
        let Some(location) = wanted.location(&reply.head) else {
            return Ok(Answer { reply, uri: journey.place.uri.clone() });
        };
        probe.enter(None);
        journey.turn(&reply.head, location, home)?;
        probe.seen.redirect = Some(journey.place.uri.to_string().into());
    }
    let message = format!("Still redirected after {} redirects", plan.max_redirects);
    Err(Failure::new(Cause::RedirectLoop, message))
}

pub(super) fn keep_cookies(jar: &mut CookieStore, head: &Parts, from: &Uri) {
    let url = url_of(from);
    for cookie in head.headers.get_all(header::SET_COOKIE) {
        jar.parse(&String::from_utf8_lossy(cookie.as_bytes()), &url).ok();
    }
}

fn url_of(uri: &Uri) -> Url {
    uri.to_string().parse().expect("a place was made from a URL")
}

impl Journey<'_> {
    fn request(&self, plan: &Plan) -> Request<'_> {
        let mut headers = HeaderMap::clone(&self.headers);
        if self.jar.iter_any().next().is_some() {
            let url = url_of(&self.place.uri);
            let own = headers.get(header::COOKIE).and_then(|value| value.to_str().ok());
            let set =
                self.jar.get_request_values(&url).map(|(name, value)| format!("{name}={value}"));
            let all = own.map(str::to_owned).into_iter().chain(set).join("; ");
            if let Some(all) = all.parse().ok().filter(|_| !all.is_empty()) {
                headers.insert(header::COOKIE, all);
            }
        }
        Request {
            place: &self.place,
            method: self.method.clone(),
            headers,
            body: self.body.clone(),
            version: plan.route.version,
            is_trusted: self.is_trusted,
        }
    }

    fn turn(&mut self, head: &Parts, location: &HeaderValue, home: &Place) -> Result<(), Failure> {
        keep_cookies(self.jar, head, &self.place.uri);
        let next = url_of(&self.place.uri).join(&String::from_utf8_lossy(location.as_bytes()));
        let place = next.ok().as_ref().and_then(Place::of).ok_or_else(|| {
            Failure::new(Cause::ProtocolError, "A redirect leads to no valid http or https URL")
        })?;

        let becomes_get = match head.status {
            StatusCode::SEE_OTHER => self.method != Method::HEAD,
            StatusCode::MOVED_PERMANENTLY | StatusCode::FOUND => self.method == Method::POST,
            _ => false,
        };
        if becomes_get {
            (self.method, self.body) = (Method::GET, Bytes::new());
            self.headers.to_mut().remove(header::CONTENT_TYPE);
        }
        let is_downgrade = self.place.is_secure && !place.is_secure;
        if self.is_trusted && (is_downgrade || !place.is_trusted_by(home)) {
            self.leave_secrets(&place)?;
        }
        self.place = Cow::Owned(place);
        Ok(())
    }

    fn leave_secrets(&mut self, next: &Place) -> Result<(), Failure> {
        if !self.body.is_empty() {
            let message = format!(
                "A redirect asks for the request's body to go to {}, which is not the target",
                next.endpoint
            );
            return Err(Failure::new(Cause::UnexpectedStatus, message));
        }
        let harmless = self.headers.iter().filter(|(name, _)| HARMLESS.contains(name));
        self.headers = Cow::Owned(harmless.map(|(name, it)| (name.clone(), it.clone())).collect());
        self.is_trusted = false;
        Ok(())
    }
}
