//! Making the attempt, and judging the reply.

use std::time::Duration;

use belfry_domain::Secret;
use belfry_domain::alert::Mail;
use belfry_domain::secret::secrets_of;
use belfry_net::{Chooser, Clock, Network, Outbound, Reply};
use http::StatusCode;
use http::header::{AUTHORIZATION, CONTENT_TYPE};
use reqwest::RequestBuilder;
use serde_json::Value;

use crate::{Error, Hook, Message, Settings, signature};

pub(crate) const TIMEOUT: Duration = Duration::from_secs(15);
/// How much of a refusal is read for its reason.
const LONGEST_EXCERPT: usize = 16 * 1024;

#[derive(Clone)]
pub struct Sender {
    pub(crate) network: Network,
    pub(crate) clock: Clock,
}

impl Sender {
    pub fn new(network: Network, clock: Clock) -> Self {
        Self { network, clock }
    }

    pub async fn alert(&self, channel: &Settings, message: &Message) -> Result<(), Error> {
        channel.send(message, self).await.map_err(|error| error.without(secrets_of(channel)))
    }

    /// Sends a subscriber's mail through an email channel's server, as its sender.
    pub async fn mail(&self, via: &Settings, id: &str, mail: &Mail) -> Result<(), Error> {
        let Settings::Email(email) = via else {
            return Err(Error::permanent("Subscribers' mail needs a channel of the kind email"));
        };
        email.send_mail(id, mail, self).await.map_err(|error| error.without(secrets_of(via)))
    }

    /// Posts to a subscriber's webhook, which must be at a public address.
    pub async fn signed_webhook(
        &self,
        url: &Secret,
        secret: &Secret,
        id: &str,
        body: String,
    ) -> Result<(), Error> {
        let http = self.network.http(Chooser::Visitor);
        let request = http.post(url.expose()).header(CONTENT_TYPE, "application/json");
        let now = self.clock.now();
        let request = signature::with_body(request, id, body, Some(secret.expose()), now)?;
        let sent = self.exchange(http, request).await;
        sent.map(drop).map_err(|error| error.without(secrets_of(&[url, secret])))
    }

    /// Tells whatever watches Belfry that it is alive.
    pub async fn heartbeat(&self, url: &Hook) -> Result<(), Error> {
        self.send(self.http().get(url)).await.map_err(|error| error.without(secrets_of(url)))
    }

    pub(crate) fn http(&self) -> &Outbound {
        self.network.http(Chooser::Operator)
    }

    pub(crate) fn post_json(&self, url: &str, body: &Value) -> RequestBuilder {
        self.http().post(url).json(body)
    }

    pub(crate) async fn send(&self, request: RequestBuilder) -> Result<(), Error> {
        self.exchange(self.http(), request).await.map(drop)
    }

    /// Only 2xx is success.
    pub(crate) async fn exchange(
        &self,
        http: &Outbound,
        request: RequestBuilder,
    ) -> Result<StatusCode, Error> {
        let credential = credential_of(&request);
        let reply = http.send(request.timeout(TIMEOUT)).await?;
        let status = reply.status;
        if status.is_success() {
            return Ok(status);
        }
        let excerpt = String::from_utf8_lossy(&reply.body[..reply.body.len().min(LONGEST_EXCERPT)]);
        let colon = if excerpt.trim().is_empty() { "" } else { ": " };
        let message = format!("The server answered {status}{colon}{excerpt}");
        Err(Error {
            message: belfry_domain::secret::scrub(&message, credential.as_slice()),
            is_worth_retrying: status.is_server_error()
                || matches!(status.as_u16(), 408 | 425 | 429),
            retry_after: reply.retry_after(self.clock.now()).or_else(|| wait_in_body(&reply)),
        })
    }
}

/// A Basic credential encodes the user and password together, so it matches no one secret.
fn credential_of(request: &RequestBuilder) -> Option<String> {
    let request = request.try_clone()?.build().ok()?;
    Some(request.headers().get(AUTHORIZATION)?.to_str().ok()?.to_owned())
}

/// Telegram, Discord and Matrix say how long to wait in their JSON.
fn wait_in_body(reply: &Reply) -> Option<Duration> {
    let body: Value = serde_json::from_slice(&reply.body).ok()?;
    let places =
        [("/parameters/retry_after", 1.0), ("/retry_after", 1.0), ("/retry_after_ms", 1e3)];
    let seconds = |(place, per_second)| Some(body.pointer(place)?.as_f64()? / per_second);
    Duration::try_from_secs_f64(places.into_iter().find_map(seconds)?).ok()
}
