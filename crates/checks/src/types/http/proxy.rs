//! Reaching a target through a proxy. The proxy is part of Belfry's own way out, so when it cannot
//! be used the check is blind. Only what it reports about the target is the target's failure.

use belfry_domain::check::{Blindness, Outcome, Phase};
use belfry_domain::{Cause, Problems};
use belfry_net::{Chooser, Endpoint, Failure, Host};
use bytes::Bytes;

use http::{HeaderValue, StatusCode, header};
use http_body_util::Empty;
use hyper_util::rt::TokioIo;
use tokio::time::timeout_at;
use tokio_socks::tcp::Socks5Stream;
use url::Url;

use super::auth::Login;
use super::exchange::{Route, alongside, explain};
use super::place::Place;
use crate::probe::Probe;
use crate::protocol::Recipient;
use crate::security::Security;
use crate::stream::Stream;

const SOCKS_PORT: u16 = 1080;
const LONGEST_URL: usize = 2048;

pub(super) struct Proxy {
    kind: Kind,
    endpoint: Endpoint,
    login: Option<Login>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Http,
    Https,
    /// Belfry resolves the target's name.
    Socks,
    /// The proxy does.
    SocksResolving,
}

impl Proxy {
    pub fn parse(text: &str) -> Result<Self, Problems> {
        let read = || {
            let url = Url::parse(text).ok().filter(|_| text.len() <= LONGEST_URL)?;
            let kind = match url.scheme() {
                "http" => Kind::Http,
                "https" => Kind::Https,
                "socks5" => Kind::Socks,
                "socks5h" => Kind::SocksResolving,
                _ => return None,
            };
            let port = url.port_or_known_default().unwrap_or(SOCKS_PORT);
            let endpoint = Endpoint { host: Host::parse(url.host_str()?)?, port };
            Some(Self { kind, endpoint, login: Login::of_url(&url) })
        };
        let reason = "must be an http, https, socks5 or socks5h URL, such as http://proxy:3128";
        read().ok_or_else(|| Problems::one("proxy_url", reason))
    }

    pub fn recipient(&self, security: &Security) -> Recipient {
        security.recipient("proxy", &self.endpoint, self.kind == Kind::Https)
    }

    pub fn authorization(&self) -> Option<HeaderValue> {
        self.login.as_ref().map(Login::header)
    }

    /// Whether a request for `place` is handed to the proxy itself, and not sent through a tunnel.
    pub fn forwards(&self, place: &Place) -> bool {
        matches!(self.kind, Kind::Http | Kind::Https) && !place.is_secure
    }

    /// A stream on which to speak to `place`.
    pub async fn open(
        &self,
        probe: &mut Probe<'_>,
        route: &Route,
        place: &Place,
    ) -> Result<Stream, Failure> {
        let mut target = place.endpoint.clone();
        if self.kind == Kind::Socks {
            // IPv4 sorts first, and is the family that a proxy is likelier to have.
            let addresses = probe.resolve(&target.host, route.family).await?;
            target.host = addresses.into_iter().min().map_or(target.host, Host::Ip);
        } else if let Host::Ip(ip) = target.host {
            probe.checker.network.policy().permit(ip, Chooser::Operator)?;
        }
        let stream = self.reach(probe, route).await?;
        probe.enter(Phase::Connect);
        match self.kind {
            _ if self.forwards(place) => Ok(stream),
            Kind::Http | Kind::Https => self.tunnel(stream, &target).await,
            Kind::Socks | Kind::SocksResolving => self.socks(stream, &target).await,
        }
    }

    async fn reach(&self, probe: &mut Probe<'_>, route: &Route) -> Result<Stream, Failure> {
        let (deadline, seen) = (probe.deadline, probe.seen.clone());
        let reaching = async {
            let stream = probe.connect(&self.endpoint, Default::default()).await?;
            if self.kind != Kind::Https {
                return Ok(Stream::new(stream));
            }
            let tls = route.security.tls.anonymous();
            Ok(Stream::new(probe.secure(stream, &tls, &self.endpoint.host, &[]).await?))
        };
        let reached = timeout_at(deadline, reaching).await;
        // The proxy's address and certificate say nothing about the target.
        probe.seen = seen;
        reached.unwrap_or_else(|_| Err(probe.out_of_time())).map_err(unusable)
    }

    async fn tunnel(&self, stream: Stream, target: &Endpoint) -> Result<Stream, Failure> {
        let authority = target.to_string();
        let mut request = http::Request::connect(&authority).header(header::HOST, &authority);
        if let Some(login) = self.authorization() {
            request = request.header(header::PROXY_AUTHORIZATION, login);
        }
        let request = request.body(Empty::<Bytes>::new()).expect("an endpoint is an authority");
        let broken = |error| unusable(explain(error));
        let handshake = hyper::client::conn::http1::handshake(TokioIo::new(stream));
        let (mut sender, connection) = handshake.await.map_err(broken)?;
        alongside(connection.with_upgrades(), async {
            let response = sender.send_request(request).await.map_err(broken)?;
            let status = response.status();
            let message = format!("The proxy answered {status} for {target}");
            match status {
                StatusCode::GATEWAY_TIMEOUT => Err(Failure::new(Cause::ConnectTimeout, message)),
                _ if status.is_server_error() => Err(Failure::new(Cause::Unreachable, message)),
                _ if !status.is_success() => Err(Failure::blind(Blindness::NotPermitted, message)),
                _ => {
                    let tunnel = hyper::upgrade::on(response).await.map_err(broken)?;
                    Ok(Stream::new(TokioIo::new(tunnel)))
                }
            }
        })
        .await
    }

    async fn socks(&self, stream: Stream, target: &Endpoint) -> Result<Stream, Failure> {
        use tokio_socks::Error;

        let to = (target.host.to_string(), target.port);

        let opened = match &self.login {
            Some(Login { user, password }) => {
                Socks5Stream::connect_with_password_and_socket(stream, to, user, password).await
            }
            None => Socks5Stream::connect_with_socket(stream, to).await,
        };
        opened.map(Socks5Stream::into_inner).map_err(|error| {
            let message = format!("The proxy did not connect to {target}: {error}");
            match error {
                Error::ConnectionRefused => Failure::new(Cause::ConnectionRefused, message),
                Error::TtlExpired => Failure::new(Cause::ConnectTimeout, message),
                Error::HostUnreachable
                | Error::NetworkUnreachable
                | Error::GeneralSocksServerFailure => Failure::new(Cause::Unreachable, message),
                Error::Io(_) => Failure::blind(Blindness::Link, message),
                _ => Failure::blind(Blindness::NotPermitted, message),
            }
        })
    }
}

fn unusable(mut failure: Failure) -> Failure {
    if failure.outcome.cause().is_some() {
        failure.outcome = Outcome::Blind(Blindness::Link);
    }
    failure.within("Proxy")
}
