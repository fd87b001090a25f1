//! Passes when a host answers one of a few ICMP echoes. It uses the unprivileged kind of socket
//! where the system allows that, and else a raw one.

use std::io;
use std::net::IpAddr;
use std::sync::atomic::{AtomicU16, Ordering};
use std::time::Duration;

use belfry_domain::check::{Blindness, Phase};
use belfry_domain::{Address, Cause, Problems};
use belfry_net::{Failure, Family, Host};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use surge_ping::{Client, Config, ICMP, IcmpPacket, PingIdentifier, PingSequence, SurgeError};
use tokio::sync::OnceCell;
use tokio::time::{Instant, sleep};

use super::tcp::DialFields;
use crate::probe::Probe;
use crate::protocol::{Checking, Prepared, Protocol};

const ECHOES: u32 = 4;
const BETWEEN_ECHOES: Duration = Duration::from_millis(500);
const PAYLOAD: [u8; 56] = [0; 56];
const ECHO_REPLY_V4: u8 = 0;
const ECHO_REPLY_V6: u8 = 129;

struct Ping {
    host: Host,
    family: Family,
}

pub(super) fn prepare(target: &Address, dial: &DialFields) -> Result<Prepared, Problems> {
    let host = Host::parse(target.expose()).ok_or_else(|| {
        Problems::one("target", "must be a name or an IP address, without a port")
    })?;
    Ok(Prepared::polled(Ping { family: dial.family_for(&host)?, host }))
}

impl Protocol for Ping {
    fn host(&self) -> &Host {
        &self.host
    }

    fn check<'a>(&'a self, probe: &'a mut Probe<'_>) -> Checking<'a> {
        Box::pin(async {
            let addresses = probe.resolve(&self.host, self.family).await?;
            probe.enter(Phase::Connect);
            let (sockets, deadline) = (&probe.checker.echo_sockets, probe.deadline);
            let pause = BETWEEN_ECHOES.min((deadline - Instant::now()) / (2 * ECHOES));
            let mut echoes: FuturesUnordered<_> = (addresses.into_iter().cycle().zip(0..ECHOES))
                .map(|(ip, turn)| async move {
                    sleep(pause * turn).await;
                    (ip, sockets.echo(ip, deadline).await)
                })
                .collect();
            let mut failures = Vec::new();
            while let Some((ip, answer)) = echoes.next().await {
                match answer {
                    Ok(round_trip) => {
                        probe.seen.address = Some(ip);
                        probe.settle(round_trip);
                        return Ok(());
                    }
                    Err(failure) => failures.push((ip, failure)),
                }
            }
            let (ip, failure) = belfry_net::most_telling(failures).expect("an echo was tried");
            probe.seen.address = Some(ip);
            Err(failure)
        })
    }
}

/// One socket for each family, shared by all checks, since a raw socket is handed every ICMP packet.
#[derive(Default)]
pub(crate) struct EchoSockets {
    v4: OnceCell<Client>,
    v6: OnceCell<Client>,
    sequence: AtomicU16,
}

impl EchoSockets {
    async fn echo(&self, ip: IpAddr, deadline: Instant) -> Result<Duration, Failure> {
        let (socket, kind) = if ip.is_ipv4() { (&self.v4, ICMP::V4) } else { (&self.v6, ICMP::V6) };
        let open = async || Client::new(&Config::builder().kind(kind).build());
        let client = socket.get_or_try_init(open).await.map_err(|error| unopened(&error, ip))?;
        let mut pinger = client.pinger(ip, PingIdentifier(fastrand::u16(..))).await;
        let sequence = PingSequence(self.sequence.fetch_add(1, Ordering::Relaxed));
        let unreachable = |what| Failure::new(Cause::Unreachable, format!("{ip} {what}"));
        match pinger.timeout(deadline - Instant::now()).ping(sequence, &PAYLOAD).await {
            Ok((packet, round_trip)) if is_echo_reply(&packet) => Ok(round_trip),
            Ok(_) => Err(unreachable("is unreachable, says a router on the way")),
            Err(SurgeError::Timeout { .. }) => Err(unreachable("does not answer pings")),
            Err(SurgeError::IOError(error)) => Err(unsent(&error, ip)),
            Err(error) => Err(Failure::blind(Blindness::Fault, format!("Ping failed: {error}"))),
        }
    }
}

/// The library also hands back the errors that routers send about an echo.
fn is_echo_reply(packet: &IcmpPacket) -> bool {
    match packet {
        IcmpPacket::V4(packet) => packet.get_icmp_type().0 == ECHO_REPLY_V4,
        IcmpPacket::V6(packet) => packet.get_icmpv6_type().0 == ECHO_REPLY_V6,
    }
}

fn unopened(error: &io::Error, ip: IpAddr) -> Failure {
    if error.kind() != io::ErrorKind::PermissionDenied {
        return unsent(error, ip);
    }
    let message = "The system does not let Belfry ping; add its group to the sysctl \
                   net.ipv4.ping_group_range, or grant it CAP_NET_RAW";
    Failure::blind(Blindness::NotPermitted, message)
}

fn unsent(error: &io::Error, ip: IpAddr) -> Failure {
    belfry_net::unsent(error, ip)
        .unwrap_or_else(|| Failure::blind(Blindness::Fault, format!("Ping failed: {error}")))
}
