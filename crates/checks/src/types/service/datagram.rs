//! Asking over UDP, where one lost packet or one dead address must not fail a check.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use belfry_domain::Cause;
use belfry_domain::check::Phase;
use belfry_net::Failure;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::net::UdpSocket;
use tokio::time::{Instant, sleep, timeout_at};

use super::Location;
use crate::probe::Probe;

const SENDS: u32 = 3;
const MOST_ADDRESSES: u32 = 4;
const HEAD_START: Duration = Duration::from_millis(250);
const LARGEST_DATAGRAM: usize = 65_535;

/// Talks to each of the location's addresses, each a little after the last, until one answers.
pub(in crate::types) async fn ask_any<T, F: Future<Output = Result<T, Failure>>>(
    probe: &mut Probe<'_>,
    location: &Location,
    talk: impl Fn(Peer) -> F,
) -> Result<T, Failure> {
    let addresses = probe.resolve(&location.endpoint.host, location.family).await?;
    probe.enter(Phase::Ttfb);
    let (talk, deadline) = (&talk, probe.deadline);
    let attempt = |(ip, turn)| async move {
        if turn > 0 {
            sleep(HEAD_START * turn).await;
        }
        match Peer::open(SocketAddr::new(ip, location.endpoint.port), deadline).await {
            Ok(peer) => (ip, talk(peer).await),
            Err(failure) => (ip, Err(failure)),
        }
    };
    let mut attempts: FuturesUnordered<_> =
        addresses.into_iter().zip(0..MOST_ADDRESSES).map(attempt).collect();
    let mut failures = Vec::new();
    while let Some((ip, result)) = attempts.next().await {
        probe.seen.address = Some(ip);
        match result {
            Ok(answer) => return Ok(answer),
            Err(failure) => failures.push((ip, failure)),
        }
    }
    let (ip, failure) = belfry_net::most_telling(failures).expect("a resolved host has an address");
    probe.seen.address = Some(ip);
    Err(failure)
}

/// A socket that hears from one address alone.
pub(crate) struct Peer {
    pub address: SocketAddr,
    pub local_address: SocketAddr,
    socket: UdpSocket,
    deadline: Instant,
}

impl Peer {
    async fn open(address: SocketAddr, deadline: Instant) -> Result<Self, Failure> {
        let any: IpAddr = match address {
            SocketAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            SocketAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let opening = async {
            let socket = UdpSocket::bind((any, 0)).await?;
            socket.connect(address).await?;
            Ok(Self { address, local_address: socket.local_addr()?, socket, deadline })
        };
        opening.await.map_err(|error: io::Error| {
            belfry_net::unsent(&error, address.ip()).unwrap_or_else(|| Failure::of_exchange(&error))
        })
    }

    /// Sends `question`, a few times if need be, until `accept` takes a datagram as its answer.
    pub async fn ask<T>(
        &self,
        question: &[u8],
        mut accept: impl FnMut(&[u8]) -> Option<T>,
    ) -> Result<T, Failure> {
        let mut datagram = Vec::with_capacity(LARGEST_DATAGRAM);
        let mut trouble = "did not answer in time";
        for sends_left in (1..=SENDS).rev() {
            self.socket.send(question).await.map_err(|error| self.explain(&error))?;
            let now = Instant::now();
            let until = now + (self.deadline - now) / sends_left;
            while let Ok(received) = timeout_at(until, self.socket.recv_buf(&mut datagram)).await {
                received.map_err(|error| self.explain(&error))?;
                if let Some(answer) = accept(&datagram) {
                    return Ok(answer);
                }
                trouble = "sent something, but not the answer";
                datagram.clear();
            }
        }
        Err(Failure::new(Cause::ResponseTimeout, format!("{} {trouble}", self.address)))
    }

    fn explain(&self, error: &io::Error) -> Failure {
        if error.kind() != io::ErrorKind::ConnectionRefused {
            return Failure::of_exchange(error);
        }
        Failure::new(Cause::ConnectionRefused, format!("Nothing listens on UDP {}", self.address))
    }
}
