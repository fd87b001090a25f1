//! Connecting to the first of a host's addresses that answers. Belfry is blind only when no
//! attempt could leave this machine, or when it ran short of sockets.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::pin::pin;
use std::time::Duration;

use belfry_domain::Cause;
use belfry_domain::check::{Blindness, Outcome};
use futures_util::StreamExt;
use futures_util::future::poll_immediate;
use futures_util::stream::FuturesUnordered;
use rustix::io::Errno;
use tokio::net::TcpStream;
use tokio::time::sleep;

use crate::Failure;

/// How long one address has to itself before the next is tried beside it, as RFC 8305 advises.
const HEAD_START: Duration = Duration::from_millis(250);

/// Races `addresses`, which come from [`Network::resolve`](crate::Network::resolve). `used`
/// follows the attempts, so it is right even when the caller's deadline ends them.
pub async fn race(
    addresses: &[IpAddr],
    port: u16,
    used: &mut Option<IpAddr>,
) -> Result<TcpStream, Failure> {
    if let [only] = *addresses {
        *used = Some(only);
        return attempt(SocketAddr::new(only, port)).await;
    }
    let mut waiting = addresses.iter().copied();
    let mut attempts = FuturesUnordered::new();
    let mut open = Vec::new();
    let mut failures = Vec::new();
    loop {
        if let Some(ip) = waiting.next() {
            open.push(ip);
            attempts.push(async move { (ip, attempt(SocketAddr::new(ip, port)).await) });
        }
        *used = open.last().copied();
        let finished = tokio::select! {
            finished = attempts.next() => finished,
            () = sleep(HEAD_START), if waiting.len() > 0 => continue,
        };
        let Some((ip, result)) = finished else { break };
        *used = Some(ip);
        open.retain(|other| *other != ip);
        match result {
            Ok(stream) => return Ok(stream),
            Err(failure) => failures.push((ip, failure)),
        }
    }
    let (ip, failure) = most_telling(failures).expect("a resolved host has an address");
    *used = Some(ip);
    Err(failure)
}

/// An address that could not be tried for want of a socket might have answered. One without a
/// route says nothing beside one that was reached.
pub fn most_telling(failures: Vec<(IpAddr, Failure)>) -> Option<(IpAddr, Failure)> {
    failures.into_iter().max_by_key(|(_, failure)| match failure.outcome {
        Outcome::Blind(Blindness::Sockets) => 3,
        Outcome::Failed(Cause::ConnectionRefused) => 2,
        Outcome::Failed(_) => 1,
        _ => 0,
    })
}

async fn attempt(address: SocketAddr) -> Result<TcpStream, Failure> {
    let mut connecting = pin!(TcpStream::connect(address));
    // The same error code means "no route" at once, and "a distant router gave up" later.
    let stream = match poll_immediate(&mut connecting).await {
        Some(Err(error)) => {
            Err(unsent(&error, address.ip()).unwrap_or_else(|| unanswered(&error, address)))
        }
        Some(Ok(stream)) => Ok(stream),
        None => connecting.await.map_err(|error| unanswered(&error, address)),
    }?;
    stream.set_nodelay(true).map_err(|error| Failure::of_exchange(&error))?;
    Ok(stream)
}

/// Asks the system for a route to `address`, which connecting a UDP socket does without sending.
pub(crate) fn has_route(address: SocketAddr) -> Result<(), Failure> {
    let any: IpAddr =
        if address.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
    let routed = UdpSocket::bind((any, 0)).and_then(|socket| socket.connect(address));
    routed.err().and_then(|error| unsent(&error, address.ip())).map_or(Ok(()), Err)
}

/// Why a packet for `ip` could not leave this machine, if `error` says that it could not.
pub fn unsent(error: &io::Error, ip: IpAddr) -> Option<Failure> {
    let (blindness, message) = match Errno::from_io_error(error)? {
        Errno::ADDRNOTAVAIL | Errno::ADDRINUSE | Errno::AGAIN if ip.is_ipv4() => {
            (Blindness::Sockets, "Belfry has run out of local ports".to_owned())
        }
        Errno::NETUNREACH
        | Errno::NETDOWN
        | Errno::HOSTUNREACH
        | Errno::ADDRNOTAVAIL
        | Errno::AFNOSUPPORT => (Blindness::Link, format!("Belfry has no route to {ip}")),
        Errno::ACCESS | Errno::PERM => {
            (Blindness::NotPermitted, format!("The system does not let Belfry reach {ip}"))
        }
        _ => return shortage(error),
    };
    Some(Failure::blind(blindness, message))
}

pub(crate) fn shortage(error: &io::Error) -> Option<Failure> {
    let message = match Errno::from_io_error(error)? {
        Errno::MFILE | Errno::NFILE => "Belfry has run out of sockets; raise its open file limit",
        Errno::NOBUFS | Errno::NOMEM | Errno::NOSPC => "Belfry has run out of memory for sockets",
        _ => return None,
    };
    Some(Failure::blind(Blindness::Sockets, message))
}

fn unanswered(error: &io::Error, address: SocketAddr) -> Failure {
    let (cause, what) = match error.kind() {
        io::ErrorKind::ConnectionRefused => (Cause::ConnectionRefused, "refused the connection"),
        io::ErrorKind::ConnectionReset => (Cause::ConnectionReset, "reset the connection"),
        io::ErrorKind::TimedOut => (Cause::ConnectTimeout, "did not accept the connection"),
        _ => (Cause::Unreachable, "is unreachable"),
    };
    Failure::new(cause, format!("{address} {what}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const V4: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);
    const V6: IpAddr = IpAddr::V6(Ipv6Addr::LOCALHOST);

    #[test]
    fn what_never_left_the_machine_is_not_the_targets_failure() {
        for (errno, ip, expected) in [
            (Errno::MFILE, V4, Some(Blindness::Sockets)),
            (Errno::NOBUFS, V6, Some(Blindness::Sockets)),
            (Errno::ADDRNOTAVAIL, V4, Some(Blindness::Sockets)),
            (Errno::ADDRNOTAVAIL, V6, Some(Blindness::Link)),
            (Errno::NETUNREACH, V4, Some(Blindness::Link)),
            (Errno::PERM, V4, Some(Blindness::NotPermitted)),
            (Errno::CONNREFUSED, V4, None),
        ] {
            let outcome = unsent(&errno.into(), ip).map(|failure| failure.outcome);
            assert_eq!(outcome, expected.map(Outcome::Blind), "{errno}");
        }
    }

    #[test]
    fn a_family_without_a_route_leaves_the_verdict_to_the_other() {
        let local = |errno: Errno| (V6, unsent(&errno.into(), V6).unwrap());
        let remote = |errno: Errno| (V4, unanswered(&errno.into(), (V4, 80).into()));
        for (failures, expected) in [
            ([remote(Errno::NETUNREACH), local(Errno::NETUNREACH)], Some(Cause::Unreachable)),
            (
                [local(Errno::NETUNREACH), remote(Errno::CONNREFUSED)],
                Some(Cause::ConnectionRefused),
            ),
            ([local(Errno::NETUNREACH), local(Errno::NETDOWN)], None),
            ([local(Errno::MFILE), remote(Errno::CONNREFUSED)], None),
        ] {
            assert_eq!(most_telling(failures.into()).unwrap().1.outcome.cause(), expected);
        }
    }
}
