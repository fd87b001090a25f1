//! The OAuth 2 client-credentials grant (RFC 6749, section 4.4). A token is kept in memory, by the
//! settings that earned it, until shortly before it expires.

use std::sync::Mutex;
use std::time::Duration;

use belfry_domain::{Address, Cause, Problems};
use belfry_net::Failure;
use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Method, header};
use serde_json::Value;
use tokio::time::Instant;
use url::form_urlencoded;

use super::auth::{AuthFields, ClientAuth, Login, bearer};
use super::body::Appetite;
use super::exchange::{Request, Route, Version, Wanted};
use super::place::Place;
use super::plan::default_headers;
use crate::fields::Optional;
use crate::probe::Probe;

const DEFAULT_LIFETIME_SECONDS: u64 = 300;
const LONGEST_LIFETIME_SECONDS: u64 = 86_400;

pub(super) struct OAuth {
    pub place: Place,
    headers: HeaderMap,
    form: Bytes,
    kept: Mutex<Option<Token>>,
}

#[derive(Clone)]
struct Token {
    header: HeaderValue,
    until: Instant,
}

impl OAuth {
    pub fn new(fields: &AuthFields) -> Result<Self, Problems> {
        let url = fields.oauth_token_url.as_ref().map_or("", Address::expose);
        let (_, place) = Place::parse("oauth_token_url", url)?;
        let id = fields.oauth_client_id.required("oauth_client_id")?;
        let secret = fields.oauth_client_secret.required("oauth_client_secret")?;

        let mut headers = default_headers();
        headers.insert(header::ACCEPT, HeaderValue::from_static("application/json"));
        let content_type = HeaderValue::from_static("application/x-www-form-urlencoded");
        headers.insert(header::CONTENT_TYPE, content_type);
        let mut form = form_urlencoded::Serializer::new(String::new());
        form.append_pair("grant_type", "client_credentials");
        form.extend_pairs(fields.oauth_scope.given().map(|scope| ("scope", scope)));
        form.extend_pairs(fields.oauth_audience.given().map(|audience| ("audience", audience)));
        if fields.oauth_client_auth == ClientAuth::Post {
            form.extend_pairs([("client_id", id), ("client_secret", secret)]);
        } else {
            // Section 2.3.1 has both parts form-encoded before they are joined.
            let [user, password] =
                [id, secret].map(|part| form_urlencoded::byte_serialize(part.as_bytes()).collect());
            headers.insert(header::AUTHORIZATION, Login { user, password }.header());
        }
        Ok(Self { place, headers, form: form.finish().into(), kept: Mutex::default() })
    }

    pub fn authorization(&self) -> Option<&HeaderValue> {
        self.headers.get(header::AUTHORIZATION)
    }

    pub fn kept(&self, probe: &mut Probe<'_>) -> Option<HeaderValue> {
        let token = self.kept.lock().ok()?.clone().filter(|token| token.until > Instant::now())?;
        Some(token.hand_to(probe))
    }

    pub async fn renew(
        &self,
        probe: &mut Probe<'_>,
        route: &Route,
    ) -> Result<HeaderValue, Failure> {
        let token = self.ask(probe, route).await;
        if let Ok(mut kept) = self.kept.lock() {
            *kept = token.clone().ok();
        }
        // The issuer's status and certificate must not be taken for the target's.
        (probe.status_code, probe.seen) = Default::default();
        Ok(token.map_err(|failure| failure.within("OAuth token endpoint"))?.hand_to(probe))
    }

    async fn ask(&self, probe: &mut Probe<'_>, route: &Route) -> Result<Token, Failure> {
        let request = Request {
            place: &self.place,
            method: Method::POST,
            headers: self.headers.clone(),
            body: self.form.clone(),
            version: Version::Auto,
            is_trusted: true,
        };
        let deadline = probe.deadline;
        let wanted = Wanted { appetite: Appetite::Whole, follows_redirects: false };
        let exchange = route.exchange(probe, request, wanted);
        let reply = tokio::time::timeout_at(deadline, exchange).await;
        let reply = reply.unwrap_or_else(|_| Err(probe.out_of_time()))?;
        probe.enter(None);

        let answer: Value =
            serde_json::from_str(&reply.text(Appetite::Whole).text).unwrap_or_default();
        let status = reply.head.status;
        if !status.is_success() {
            let code = status.as_u16();
            let cause = if code == 400 { Cause::AuthRejected } else { Cause::of_http_status(code) };
            let error = answer["error"].as_str().map_or(String::new(), |it| format!(" ({it})"));
            return Err(Failure::new(cause, format!("HTTP {code}{error}")));
        }
        let header = answer["access_token"].as_str().and_then(bearer);
        let header = header
            .ok_or_else(|| Failure::new(Cause::ProtocolError, "The reply holds no access token"))?;
        // Some issuers write the number as text.
        let lifetime = &answer["expires_in"];
        let seconds = lifetime.as_u64().or_else(|| lifetime.as_str()?.parse().ok());
        let seconds = seconds.unwrap_or(DEFAULT_LIFETIME_SECONDS).min(LONGEST_LIFETIME_SECONDS);
        Ok(Token { header, until: Instant::now() + Duration::from_secs(seconds) * 9 / 10 })
    }
}

impl Token {
    fn hand_to(self, probe: &mut Probe<'_>) -> HeaderValue {
        probe.secrets.push(String::from_utf8_lossy(self.header.as_bytes()).into_owned());
        self.header
    }
}
