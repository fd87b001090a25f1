//! Passes when an SSH server starts its key exchange; with a host key, when it proves that key; and
//! with a login, when it takes that too. A password goes only to a proven host, and nothing is run.

use std::sync::Arc;

use belfry_domain::{Address, Cause, Problems};
use belfry_net::{Failure, Host};
use russh::client::{self, Config, Handler};
use russh::keys::ssh_key::Fingerprint;
use russh::keys::{Algorithm, PublicKeyOrCertificate};
use russh::{Disconnect, Error};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::io::{DuplexStream, copy_bidirectional, duplex};

use super::http::alongside;
use super::service::{self, Location, LoginFields, Scheme, Wire};
use super::tcp::DialFields;
use crate::fields::{Group, Optional};
use crate::probe::Probe;
use crate::protocol::{Checking, Prepared, Protection, Protocol, Recipient};

const SCHEMES: [Scheme; 1] = [Scheme::plain("ssh", 22)];
const KEY_EXCHANGE_INIT: u8 = 20;
/// A packet's length and its padding's come before its type.
const TYPE_OFFSET: usize = 5;
const PIPE_SIZE: usize = 16 * 1024;

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct SshFields {
    /// The fingerprint of the server's Ed25519 key, such as `SHA256:...`, which it must then prove.
    /// A login needs it. `ssh-keygen -lf /etc/ssh/ssh_host_ed25519_key.pub` prints it.
    ssh_fingerprint: Option<String>,
}

impl Group for SshFields {}

struct Ssh {
    location: Location,
    fingerprint: Option<Fingerprint>,
}

pub(super) fn prepare(
    target: &Address,
    (ssh, (login, dial)): &(SshFields, (LoginFields, DialFields)),
) -> Result<Prepared, Problems> {
    let location = Location::parse(target.expose(), &SCHEMES, dial)?.logging_in(login)?;
    location.refuse_path()?;
    let fingerprint = ssh.ssh_fingerprint.given().map(|text| text.trim().parse()).transpose();
    let fingerprint = fingerprint
        .map_err(|_| Problems::one("ssh_fingerprint", "must be SHA256: and 43 more characters"))?;
    if location.login.is_some() && fingerprint.is_none() {
        let reason = "is required with a login, so that the password goes to no other host";
        return Err(Problems::one("ssh_fingerprint", reason));
    }
    Ok(Prepared::polled(Ssh { location, fingerprint }))
}

impl Protocol for Ssh {
    fn host(&self) -> &Host {
        &self.location.endpoint.host
    }

    fn check<'a>(&'a self, probe: &'a mut Probe<'_>) -> Checking<'a> {
        Box::pin(async {
            let mut stream = self.location.connect(probe).await?;
            let Some(fingerprint) = self.fingerprint else {
                return greet(probe, Wire::new(stream)).await;
            };
            // The library runs a task of its own. It gets a pipe and not the socket, so both end
            // when the check does.
            let (mut near, far) = duplex(PIPE_SIZE);
            let relay = async move { copy_bidirectional(&mut stream, &mut near).await };
            let proving = self.prove(probe, far, fingerprint);
            alongside(relay, proving).await.map_err(|Refusal(failure)| failure)
        })
    }

    fn recipients(&self) -> Vec<Recipient> {
        self.location.recipient(self.fingerprint.map(|it| it.to_string()), Protection::Verified)
    }
}

/// Needs no algorithm in common with the server.
async fn greet(probe: &mut Probe<'_>, mut wire: Wire) -> Result<(), Failure> {
    wire.send(concat!("SSH-2.0-Belfry_", env!("CARGO_PKG_VERSION"), "\r\n").as_bytes()).await?;
    // A server may say other things first, such as that it has too many connections.
    let mut line = wire.line().await?;
    while !line.starts_with("SSH-") {
        line = wire.line().await.map_err(|it| it.within(&format!("After \"{line}\"")))?;
    }
    probe.seen.server = Some(line.into());
    match wire.exactly(TYPE_OFFSET + 1).await?[TYPE_OFFSET] {
        KEY_EXCHANGE_INIT => Ok(()),
        _ => Err(service::not_speaking("SSH 2")),
    }
}

impl Ssh {
    async fn prove(
        &self,
        probe: &mut Probe<'_>,
        stream: DuplexStream,
        fingerprint: Fingerprint,
    ) -> Result<(), Refusal> {
        let mut config = Config::default();
        config.preferred.key = vec![Algorithm::Ed25519].into();
        let mut session =
            client::connect_stream(Arc::new(config), stream, Pinned(fingerprint)).await?;
        if let Some(login) = &self.location.login
            && !session.authenticate_password(&login.user, &login.password).await?.success()
        {
            return Err(Refusal(match session.is_closed() {
                true => service::hung_up(),
                false => Failure::new(Cause::AuthRejected, "The server refused the login"),
            }));
        }
        let goodbye = async {
            session.disconnect(Disconnect::ByApplication, "", "").await?;
            session.await
        };
        service::farewell(probe, goodbye).await;
        Ok(())
    }
}

struct Pinned(Fingerprint);

impl Handler for Pinned {
    type Error = Refusal;

    async fn check_server_key(&mut self, key: &PublicKeyOrCertificate) -> Result<bool, Refusal> {
        let found = key.public_key().fingerprint(self.0.algorithm());
        if found == self.0 {
            return Ok(true);
        }
        let message = format!("The host key is {found}, and not {}", self.0);
        Err(Refusal(Failure::new(Cause::WrongContent, message)))
    }
}

#[derive(Debug)]
struct Refusal(Failure);

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self(match error {
            Error::Disconnect | Error::HUP | Error::SendError | Error::RecvError => {
                service::hung_up()
            }
            Error::IO(error) => Failure::of_exchange(&error),
            error => Failure::new(Cause::ProtocolError, format!("SSH failed: {error}")),
        })
    }
}
