//! One check in progress: its deadline, its stopwatch, what it has seen, and the steps that
//! protocols share. All that it notes survives when the deadline cuts the check short.

use std::net::IpAddr;
use std::time::Duration;

use belfry_domain::Cause;
use belfry_domain::check::{Detail, Phase, Seen, Timing};
use belfry_net::tls::{Protocols, Tls, TlsStream};
use belfry_net::{Chooser, Endpoint, Failure, Family, Host};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::time::Instant;

use crate::Checker;

pub(crate) struct Probe<'a> {
    pub checker: &'a Checker,
    /// For steps that can say more about running out of time than the checker can.
    pub deadline: Instant,
    /// What there is to say about a check that passes.
    pub note: String,
    pub status_code: Option<u16>,
    pub seen: Seen,
    /// Filled in on failure. Its phase is the one that is running.
    pub detail: Detail,
    /// Secrets met on the way, such as an access token.
    pub secrets: Vec<String>,
    entered: Instant,
    spent: [Duration; 5],
}

impl<'a> Probe<'a> {
    pub fn new(checker: &'a Checker, deadline: Instant) -> Self {
        Self {
            checker,
            deadline,
            note: String::new(),
            status_code: None,
            seen: Seen::default(),
            detail: Detail::default(),
            secrets: Vec::new(),
            entered: Instant::now(),
            spent: Default::default(),
        }
    }

    /// Ends the running phase and starts `next`, or none.
    pub fn enter(&mut self, next: impl Into<Option<Phase>>) {
        let now = Instant::now();
        if let Some(phase) = std::mem::replace(&mut self.detail.phase, next.into()) {
            self.spent[phase as usize] += now - self.entered;
        }
        self.entered = now;
    }

    /// Ends the running phase with a time that was measured more exactly elsewhere.
    pub fn settle(&mut self, spent: Duration) {
        if let Some(phase) = self.detail.phase.take() {
            self.spent[phase as usize] += spent;
        }
    }

    /// Forgets an exchange that only prepared the check, so that it is not taken for the target's.
    pub fn start_over(&mut self) {
        let secrets = std::mem::take(&mut self.secrets);
        *self = Self { secrets, ..Self::new(self.checker, self.deadline) };
    }

    /// Rounds the running total and not each phase, so that the phases add up to it.
    pub fn timing(&mut self) -> Timing {
        self.enter(self.detail.phase);
        let (mut total, mut counted) = (Duration::ZERO, 0);
        Timing::from(self.spent.map(|spent| {
            total += spent;
            let rounded = u32::try_from((total.as_micros() + 500) / 1000).unwrap_or(u32::MAX);
            rounded - std::mem::replace(&mut counted, rounded)
        }))
    }

    pub async fn resolve(&mut self, host: &Host, family: Family) -> Result<Vec<IpAddr>, Failure> {
        self.enter(Phase::Dns);
        self.seen.address = None;
        self.checker.network.resolve(host, Chooser::Operator, family, self.deadline).await
    }

    pub async fn connect(&mut self, to: &Endpoint, family: Family) -> Result<TcpStream, Failure> {
        let addresses = self.resolve(&to.host, family).await?;
        self.enter(Phase::Connect);
        belfry_net::race(&addresses, to.port, &mut self.seen.address).await
    }

    pub async fn secure<S: AsyncRead + AsyncWrite + Unpin>(
        &mut self,
        stream: S,
        tls: &Tls,
        host: &Host,
        protocols: Protocols,
    ) -> Result<TlsStream<S>, Failure> {
        self.enter(Phase::Tls);
        // Boxed, so that a check without TLS does not carry room for it.
        let (stream, met) = Box::pin(tls.handshake(stream, host, protocols)).await;
        let certificates = self.seen.certificate.take().into_iter().chain(met);
        self.seen.certificate = certificates.min_by_key(|certificate| certificate.expires_at);
        stream
    }

    /// What it means that time ran out in the running phase.
    pub fn out_of_time(&self) -> Failure {
        let (cause, message) = match self.detail.phase {
            Some(Phase::Dns) => (Cause::Dns, "The name was not resolved in time"),
            Some(Phase::Connect) => (Cause::ConnectTimeout, "No connection was made in time"),
            Some(Phase::Tls) => (Cause::TlsHandshake, "The TLS handshake did not finish in time"),
            _ => (
                Cause::ResponseTimeout,
                "The server took the connection but did not answer in time",
            ),
        };
        Failure::new(cause, message)
    }
}
