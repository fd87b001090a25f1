//! Passes when a container runs and its own health check, if it has one, does not fail. The daemon
//! is the one that the operator names, and is only ever asked to describe that one container.

use std::io;
use std::path::{Path, PathBuf};

use belfry_domain::check::{Blindness, Phase};
use belfry_domain::{Address, Cause, Problems};
use belfry_net::{Failure, Host};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::net::UnixStream;

use super::http::Client;
use super::service::{self, Location, Scheme};
use super::tcp::DialFields;
use crate::fields::Group;
use crate::probe::Probe;
use crate::protocol::{Checking, Prepared, Protocol, Recipient};
use crate::security::TlsFields;
use crate::stream::Stream;

const SCHEMES: [Scheme; 3] =
    [Scheme::plain("tcp", 2375), Scheme::plain("http", 2375), Scheme::secure("https", 2376)];

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct DockerFields {
    /// The daemon, which must be named: `unix:///var/run/docker.sock`, `tcp://host:2375`, or
    /// `https://host:2376`.
    docker_host: Option<Address>,
}

impl Group for DockerFields {}

struct Docker {
    container: String,
    client: Client,
    socket: Option<PathBuf>,
}

pub(super) fn prepare(
    target: &Address,
    (docker, (dial, tls)): &(DockerFields, (DialFields, TlsFields)),
) -> Result<Prepared, Problems> {
    let container = target.expose().trim_start_matches('/').to_owned();
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_.-".contains(c);
    if !container.starts_with(|c: char| c.is_ascii_alphanumeric())
        || !container.chars().all(is_allowed)
    {
        return Err(Problems::one("target", "must be a container's name or id"));
    }
    let daemon = docker.docker_host.as_ref().map_or("", Address::expose);
    let socket = Some(daemon.strip_prefix("unix://").unwrap_or(daemon));
    let socket = socket.map(PathBuf::from).filter(|path| path.is_absolute());
    let origin = match (&socket, Location::parse(daemon, &SCHEMES, dial)) {
        (Some(_), _) => "http://localhost".to_owned(),
        (None, Ok(it)) if it.login.is_none() && it.path.is_empty() => it.http_origin(),
        _ => {
            let reason = "must be unix:///path/to/socket, tcp://host:port or https://host:port";
            return Err(Problems::one("docker_host", reason));
        }
    };
    let url = format!("{origin}/containers/{container}/json");
    let client = Client::for_json(("docker_host", &url), &(dial, tls))?;
    Ok(Prepared::polled(Docker { container, client, socket }))
}

impl Protocol for Docker {
    fn host(&self) -> &Host {
        self.client.host()
    }

    fn check<'a>(&'a self, probe: &'a mut Probe<'_>) -> Checking<'a> {
        Box::pin(async {
            let description = self.inspect(probe).await;
            // A container's description holds its environment, and so its secrets.
            probe.detail.body = None;
            match (description, probe.status_code.take()) {
                (Ok(description), _) => judge(&description["State"], probe),
                (Err(_), Some(404)) => {
                    let message = format!("Docker has no container {}", self.container);
                    Err(Failure::new(Cause::Reported, message))
                }
                (Err(failure), _) => Err(failure.within("Asking Docker")),
            }
        })
    }

    fn recipients(&self) -> Vec<Recipient> {
        self.client.recipients()
    }
}

impl Docker {
    async fn inspect(&self, probe: &mut Probe<'_>) -> Result<Value, Failure> {
        let Some(path) = &self.socket else { return self.client.json(probe).await };
        probe.enter(Phase::Connect);
        let stream = UnixStream::connect(path).await.map_err(|error| unopened(&error, path))?;
        probe.enter(Phase::Ttfb);
        self.client.json_over(probe, Stream::new(stream)).await
    }
}

fn unopened(error: &io::Error, path: &Path) -> Failure {
    let path = path.display();
    match error.kind() {
        io::ErrorKind::PermissionDenied => {
            Failure::blind(Blindness::NotPermitted, format!("Belfry may not open {path}"))
        }
        io::ErrorKind::NotFound | io::ErrorKind::ConnectionRefused => {
            Failure::new(Cause::ConnectionRefused, format!("Nothing listens at {path}"))
        }
        _ => Failure::of_exchange(error),
    }
}

fn judge(state: &Value, probe: &mut Probe<'_>) -> Result<(), Failure> {
    let status = state["Status"].as_str().ok_or_else(|| service::not_speaking("for Docker"))?;
    let health = &state["Health"];
    let what = match (status, health["Status"].as_str()) {
        ("running", Some("unhealthy")) => {
            let latest = health["Log"].as_array().and_then(|log| log.last()?["Output"].as_str());
            probe.detail.body = latest.map(str::to_owned);
            "is unhealthy".to_owned()
        }
        // A container that keeps crashing is `starting` each time, and must not look recovered.
        ("running", Some("starting")) => "has not yet passed its health check".to_owned(),
        ("running", _) => return Ok(()),
        ("exited", _) if state["OOMKilled"] == true => "ran out of memory".to_owned(),
        ("exited", _) => format!("exited with code {}", state["ExitCode"]),
        ("created", _) => "has never been started".to_owned(),
        (status, _) => format!("is {status}"),
    };
    Err(Failure::new(Cause::Reported, format!("The container {what}")))
}
