//! Passes when an SNMP agent answers a `GET` of one object with a value.

mod credentials;
mod transport;

use std::time::Duration;

use async_snmp::v3::ReportStatus;
use async_snmp::{ClientBuilder, Error, ErrorStatus, Oid, Retry, Value};
use belfry_domain::check::Outcome;
use belfry_domain::{Address, Cause, Problems};
use belfry_net::{Failure, Host};

use self::credentials::{Credentials, SnmpFields};
use super::service::{Expectation, Location, LoginFields, Peer, Scheme, ValueFields, ask_any};
use super::tcp::DialFields;
use crate::probe::Probe;
use crate::protocol::{Checking, Prepared, Protocol, Recipient};

const SCHEMES: [Scheme; 1] = [Scheme::plain("snmp", 161)];
const SYSTEM_UPTIME: &str = "1.3.6.1.2.1.1.3.0";
/// Beyond any deadline, since the peer does the repeating and the waiting.
const PATIENCE: Duration = Duration::from_secs(3600);

struct Snmp {
    location: Location,
    credentials: Credentials,
    object: Oid,
    expectation: Expectation,
}

pub(super) fn prepare(
    target: &Address,
    ((snmp, value), (login, dial)): &((SnmpFields, ValueFields), (LoginFields, DialFields)),
) -> Result<Prepared, Problems> {
    let location = Location::parse(target.expose(), &SCHEMES, dial)?.logging_in(login)?;
    let object = Some(location.path.trim_start_matches('.')).filter(|path| !path.is_empty());
    let object = Oid::parse(object.unwrap_or(SYSTEM_UPTIME)).ok();
    let object = object.filter(|oid| oid.validate_for_wire().is_ok()).ok_or_else(|| {
        Problems::one(
            "target",
            format!("must have a numeric OID as its path, such as {SYSTEM_UPTIME}"),
        )
    })?;
    let (credentials, expectation) = (snmp.prepare(&location)?, value.prepare()?);
    Ok(Prepared::polled(Snmp { location, credentials, object, expectation }))
}

impl Protocol for Snmp {
    fn host(&self) -> &Host {
        &self.location.endpoint.host
    }

    fn check<'a>(&'a self, probe: &'a mut Probe<'_>) -> Checking<'a> {
        Box::pin(async {
            let answer = ask_any(probe, &self.location, |peer| self.get(peer)).await;
            let value = answer.map_err(|mut failure| {
                if failure.outcome == Outcome::Failed(Cause::ResponseTimeout) {
                    failure.message += "; agents also ignore a wrong community or privacy password";
                }
                failure
            })?;
            probe.enter(None);
            let value = value?;
            if value.is_none() && !self.expectation.is_set() {
                let message = format!("The agent has no value at {}", self.object);
                return Err(Failure::new(Cause::WrongContent, message));
            }
            self.expectation.judge(probe, value.as_deref())
        })
    }

    fn recipients(&self) -> Vec<Recipient> {
        self.location.recipient(None, self.credentials.protection)
    }
}

impl Snmp {
    /// The outer failure is that the agent did not answer, and the inner one is its answer.
    async fn get(&self, peer: Peer) -> Result<Result<Option<String>, Failure>, Failure> {
        let builder = ClientBuilder::new(self.credentials.auth.clone());
        let builder = builder.request_timeout(PATIENCE).retry(Retry::none());
        let asking = async { builder.build_with_transport(peer)?.get(&self.object).await };
        let error = match asking.await {
            Ok(response) => {
                let found = response.varbinds.iter().find(|it| it.oid == self.object);
                return Ok(Ok(found.and_then(|it| text_of(&it.value))));
            }
            Err(error) => error,
        };
        match root(&error) {
            Error::Network { source, .. } => Err(Failure::of_exchange(source)),
            Error::Snmp { status: ErrorStatus::NoSuchName, .. } => Ok(Ok(None)),
            error => Ok(Err(explain(error))),
        }
    }
}

fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::Null | Value::NoSuchObject | Value::NoSuchInstance | Value::EndOfMibView => None,
        Value::TimeTicks(hundredths) => Some(hundredths.to_string()),
        value => Some(value.to_string()),
    }
}

fn root(error: &Error) -> &Error {
    match error {
        Error::SharedOperation { source } => root(source),
        Error::Exchange { source, .. } => root(source),
        error => error,
    }
}

fn explain(error: &Error) -> Failure {
    let (cause, what) = match error {
        Error::Report { status, .. } => match **status {
            ReportStatus::UnknownUserName { .. } => (Cause::AuthRejected, "does not know the user"),
            ReportStatus::WrongDigest { .. } => (Cause::AuthRejected, "refused the password"),
            ReportStatus::DecryptionError { .. } => {
                (Cause::AuthRejected, "refused the privacy password")
            }
            ReportStatus::UnsupportedSecurityLevel { .. } => {
                (Cause::AuthRejected, "wants other passwords for this user")
            }
            _ => return Failure::new(Cause::ProtocolError, error.to_string()),
        },
        Error::Auth { .. } | Error::Snmp { status: ErrorStatus::AuthorizationError, .. } => {
            (Cause::AuthRejected, "refused the login")
        }
        Error::Snmp { .. } => return Failure::new(Cause::ServerError, error.to_string()),
        _ => return Failure::of_exchange(error),
    };
    Failure::new(cause, format!("The agent {what}"))
}
