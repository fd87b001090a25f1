//! What the types that speak a service's own protocol share: its address and login, and a
//! connection that ends with the check.

mod datagram;
mod expectation;
mod location;
mod payload;
mod wire;

use std::time::Duration;

use belfry_domain::check::Phase;
use belfry_domain::{Address, Cause, Problems, Secret};
use belfry_net::Failure;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout_at};

pub(super) use self::datagram::{Peer, ask_any};
pub(super) use self::expectation::{Expectation, ValueFields, unmet};
pub(super) use self::location::{Location, Scheme};
pub(super) use self::payload::{Payload, PayloadFields};
pub(super) use self::wire::{Wire, send};
use super::http::Login;
use super::tcp::DialFields;
use crate::fields::{Group, Optional};
use crate::probe::Probe;
use crate::protocol::Recipient;
use crate::security::{Security, TlsFields};
use crate::stream::Stream;

const LONGEST_CREDENTIAL: usize = 8192;
const LONGEST_QUERY: usize = 8192;
const LONGEST_FAREWELL: Duration = Duration::from_millis(500);

pub(super) type ServiceFields = (LoginFields, (DialFields, TlsFields));

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct LoginFields {
    /// The user to log in as. `http`, `keyword` and `json_query` send it when `auth_method` is
    /// `basic`.
    basic_auth_user: Option<String>,
    /// That user's password. For SNMP v1 and v2c, the community.
    basic_auth_pass: Option<Secret>,
}

impl Group for LoginFields {}

impl LoginFields {
    /// Each field that is given overrules its part of the login in the target.
    pub fn over(&self, in_target: Option<Login>) -> Result<Option<Login>, Problems> {
        let (user, password) = in_target.map(|it| (it.user, it.password)).unwrap_or_default();
        let user = self.basic_auth_user.given().map_or(user, str::to_owned);
        let password = self.basic_auth_pass.given().map_or(password, str::to_owned);
        Problems::of_text("basic_auth_user", &user, 0..=LONGEST_CREDENTIAL)?;
        Problems::of_text("basic_auth_pass", &password, 0..=LONGEST_CREDENTIAL)?;
        Ok((!user.is_empty() || !password.is_empty()).then_some(Login { user, password }))
    }
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct QueryFields {
    /// One SQL statement, run read-only, or one Redis command that reads. `SELECT 1` or `PING` when
    /// null. Its first value is what `value_expected` is compared with.
    query: Option<String>,
}

impl Group for QueryFields {}

impl QueryFields {
    pub fn prepare(&self) -> Result<Option<String>, Problems> {
        let query = self.query.given().map(str::trim).filter(|query| !query.is_empty());
        Problems::of_text("query", query.unwrap_or_default(), 0..=LONGEST_QUERY)?;
        Ok(query.map(str::to_owned))
    }
}

/// A service that is reached over TCP, with or without TLS.
pub(super) struct Service {
    pub location: Location,
    security: Security,
}

impl Service {
    pub fn new(
        target: &Address,
        schemes: &[Scheme],
        (login, (dial, tls)): &ServiceFields,
    ) -> Result<Self, Problems> {
        let location = Location::parse(target.expose(), schemes, dial)?.logging_in(login)?;
        Ok(Self { location, security: tls.prepare()? })
    }

    /// For protocols whose TLS, if any, starts with the connection.
    pub async fn open(&self, probe: &mut Probe<'_>) -> Result<Stream, Failure> {
        let stream = self.location.connect(probe).await?;
        if self.location.is_secure { self.secure(probe, stream).await } else { Ok(stream) }
    }

    pub async fn secure(&self, probe: &mut Probe<'_>, stream: Stream) -> Result<Stream, Failure> {
        let host = &self.location.endpoint.host;
        let stream = probe.secure(stream, &self.security.tls, host, &[]).await?;
        probe.enter(Phase::Ttfb);
        Ok(Stream::new(stream))
    }

    pub fn recipients(&self) -> Vec<Recipient> {
        let Location { endpoint, is_secure, .. } = &self.location;
        vec![self.security.recipient("target", endpoint, *is_secure)]
    }
}

/// Saying goodbye keeps an error out of the server's log. It is not timed, and cannot fail a check.
pub(super) async fn farewell(probe: &mut Probe<'_>, goodbye: impl Future) {
    probe.enter(None);
    timeout_at(probe.deadline.min(Instant::now() + LONGEST_FAREWELL), goodbye).await.ok();
}

/// How long a database should let a query run. It is past the deadline, so that the deadline
/// explains a slow query, and it is set so that slow queries do not pile up on the server.
pub(super) fn query_limit(probe: &Probe<'_>) -> Duration {
    probe.deadline - Instant::now() + Duration::from_secs(1)
}

pub(super) fn not_speaking(protocol: &str) -> Failure {
    Failure::new(Cause::ProtocolError, format!("The reply is not valid {protocol}"))
}

pub(super) fn no_tls() -> Failure {
    Failure::new(Cause::TlsHandshake, "The server does not offer TLS")
}

pub(super) fn hung_up() -> Failure {
    Failure::of_exchange(&std::io::Error::from(std::io::ErrorKind::UnexpectedEof))
}
