//! The authorization code flow, with PKCE.
//!
//! The ID token comes straight from the token endpoint over verified TLS, which OpenID Connect Core
//! (3.1.3.7) accepts in place of its signature. So plain http is allowed only on loopback.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use belfry_domain::{Time, text};
use belfry_net::{Chooser, Failure, Network, Outbound, Reply, random};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::{Host, Url, form_urlencoded};

use super::Oidc;
use crate::{Error, Result};

pub struct Provider<'a> {
    pub settings: Oidc,
    http: &'a Outbound,
    metadata: Metadata,
    redirect_uri: String,
}

#[derive(Deserialize)]
struct Metadata {
    issuer: String,
    authorization_endpoint: String,
    token_endpoint: String,
    userinfo_endpoint: Option<String>,
    token_endpoint_auth_methods_supported: Option<Vec<String>>,
}

/// The one-time values of a sign-in. All follow from its receipt, so nothing is stored.
pub struct Journey {
    pub state: String,
    nonce: String,
    verifier: String,
}

#[derive(Deserialize)]
struct Tokens {
    id_token: String,
    access_token: String,
}

#[derive(Deserialize)]
struct Claims {
    iss: String,
    aud: Value,
    azp: Option<String>,
    exp: f64,
    nonce: String,
    #[serde(flatten)]
    person: Person,
}

#[derive(Deserialize)]
pub struct Person {
    pub sub: String,
    preferred_username: Option<String>,
    email: Option<String>,
    /// Some providers send it as text.
    #[serde(default)]
    email_verified: Value,
}

impl<'a> Provider<'a> {
    pub async fn discover(
        network: &'a Network,
        issuer: &str,
        settings: Oidc,
        redirect_uri: String,
    ) -> Result<Self> {
        let (http, issuer) = (network.http(Chooser::Operator), issuer.trim_end_matches('/'));
        let request = http.get(&format!("{issuer}/.well-known/openid-configuration"));
        let metadata: Metadata = read(http.send(request).await)?;
        if metadata.issuer.trim_end_matches('/') != issuer {
            return Err(fault(format!("calls itself {}", text::shorten(&metadata.issuer, 200))));
        }
        let endpoints = [&metadata.authorization_endpoint, &metadata.token_endpoint];
        let is_safe = |url: &String| Url::parse(url).is_ok_and(|url| is_protected(&url));
        if !endpoints.into_iter().chain(&metadata.userinfo_endpoint).all(is_safe) {
            return Err(fault("has an endpoint without https"));
        }
        Ok(Self { settings, http, metadata, redirect_uri })
    }

    pub fn issuer(&self) -> &str {
        &self.metadata.issuer
    }

    pub fn authorization_url(&self, journey: &Journey) -> Url {
        let parameters = [
            ("response_type", "code"),
            ("scope", "openid email profile"),
            ("client_id", &self.settings.client_id),
            ("redirect_uri", &self.redirect_uri),
            ("state", &journey.state),
            ("nonce", &journey.nonce),
            ("code_challenge", &hashed(&journey.verifier)),
            ("code_challenge_method", "S256"),
        ];
        Url::parse_with_params(&self.metadata.authorization_endpoint, parameters)
            .expect("it was parsed at discovery")
    }

    pub async fn identify(&self, journey: &Journey, code: &str, now: Time) -> Result<Person> {
        let tokens = self.redeem(journey, code).await?;
        let payload = tokens.id_token.split('.').nth(1).unwrap_or_default();
        let payload = BASE64_URL_SAFE_NO_PAD.decode(payload).unwrap_or_default();
        let claims: Claims =
            serde_json::from_slice(&payload).map_err(|_| fault("sent an unreadable ID token"))?;

        let client = self.settings.client_id.as_str();
        let audience =
            claims.aud.as_array().map_or(std::slice::from_ref(&claims.aud), Vec::as_slice);
        let is_ours = audience.iter().any(|it| it == client)
            && claims.azp.as_deref().is_none_or(|party| party == client);
        if claims.iss != self.issuer() || !is_ours || claims.nonce != journey.nonce {
            return Err(fault("sent an ID token that is not for this sign-in"));
        }
        if claims.exp * 1000.0 <= now.millis() as f64 {
            return Err(fault("sent an ID token that has expired; check both clocks"));
        }

        match self.metadata.userinfo_endpoint.as_ref().filter(|_| claims.person.email.is_none()) {
            None => Ok(claims.person),
            Some(url) => {
                let request = self.http.get(url).bearer_auth(tokens.access_token);
                let person: Person = read(self.http.send(request).await)?;
                Ok(if person.sub == claims.person.sub { person } else { claims.person })
            }
        }
    }

    async fn redeem(&self, journey: &Journey, code: &str) -> Result<Tokens> {
        let (id, secret) = (self.settings.client_id.as_str(), self.settings.client_secret.expose());
        let mut request = self.http.post(&self.metadata.token_endpoint);
        let mut form = vec![
            ("grant_type", "authorization_code"),
            ("code", code),
            ("redirect_uri", &self.redirect_uri),
            ("code_verifier", &journey.verifier),
        ];
        let methods = self.metadata.token_endpoint_auth_methods_supported.as_ref();
        if secret.is_empty() {
            form.push(("client_id", id));
        } else if methods.is_none_or(|all| all.iter().any(|it| it == "client_secret_basic")) {
            let encoded =
                |text: &str| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
            request = request.basic_auth(encoded(id), Some(encoded(secret)));
        } else {
            form.extend([("client_id", id), ("client_secret", secret)]);
        }
        read(self.http.send(request.form(&form)).await)
    }
}

impl Journey {
    pub fn of(receipt: &str) -> Self {
        let derive = |purpose| hashed(&format!("{purpose} {receipt}"));
        Self { state: derive("state"), nonce: derive("nonce"), verifier: derive("verifier") }
    }
}

impl Person {
    pub fn name(&self) -> &str {
        self.preferred_username.as_ref().or(self.email.as_ref()).unwrap_or(&self.sub)
    }

    pub fn verified_email(&self) -> Option<&str> {
        self.email
            .as_deref()
            .filter(|_| self.email_verified == true || self.email_verified == "true")
    }
}

pub fn is_protected(url: &Url) -> bool {
    let is_loopback = match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    };
    url.scheme() == "https" || (url.scheme() == "http" && is_loopback)
}

fn hashed(text: &str) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(random::digest(text))
}

fn read<T: DeserializeOwned>(reply: Result<Reply, Failure>) -> Result<T> {
    let reply = reply.map_err(|failure| fault(format!("cannot be reached: {failure}")))?;
    if !reply.status.is_success() {
        let body: Value = serde_json::from_slice(&reply.body).unwrap_or_default();
        let reason = text::shorten(body["error"].as_str().unwrap_or("no reason"), 60);
        return Err(fault(format!("answered {} ({reason})", reply.status)));
    }
    serde_json::from_slice(&reply.body)
        .map_err(|_| fault("did not answer as OpenID Connect requires"))
}

fn fault(what: impl AsRef<str>) -> Error {
    Error::Upstream(format!("the sign-in provider {}", what.as_ref()))
}
