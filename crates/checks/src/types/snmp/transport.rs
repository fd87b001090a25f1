//! Carries the SNMP library's requests over a check's own socket, in place of a task of its own.

use std::io;
use std::net::SocketAddr;

use async_snmp::message::V3Message;
use async_snmp::v3::classify_report;
use async_snmp::{Candidate, Error, RequestRegistration, ResponseIdentity, Result, Transport};
use bytes::Bytes;

use crate::types::service::Peer;

impl Transport for Peer {
    async fn send(&self, _: &[u8]) -> Result<()> {
        Err(Error::Config("a check sends nothing that is not answered".into()).boxed())
    }

    async fn request_with<T, F>(
        &self,
        data: &[u8],
        registration: RequestRegistration,
        mut validate: F,
    ) -> Result<T>
    where
        T: Send,
        F: FnMut(Bytes, SocketAddr) -> Result<Candidate<T>> + Send,
    {
        let accept = |datagram: &[u8]| {
            if registration.evaluate_response_identity(datagram, true) == ResponseIdentity::Reject {
                return None;
            }
            match validate(Bytes::copy_from_slice(datagram), self.address) {
                Ok(Candidate::Accept(answer)) => Some(Ok(answer)),
                Ok(Candidate::Reject) => refusal(datagram, self.address).map(Err),
                Err(error) => Some(Err(error)),
            }
        };
        self.ask(data, accept).await.map_err(|failure| {
            Error::Network { target: self.address, source: io::Error::other(failure) }.boxed()
        })?
    }

    fn peer_addr(&self) -> SocketAddr {
        self.address
    }

    fn local_addr(&self) -> SocketAddr {
        self.local_address
    }

    fn is_reliable(&self) -> bool {
        false
    }
}

/// An agent cannot sign its report of a wrong password, so the library ignores it. One that names
/// the request is proof enough to explain a failure, and can never make a check pass.
fn refusal(datagram: &[u8], target: SocketAddr) -> Option<Box<Error>> {
    let message = V3Message::decode(Bytes::copy_from_slice(datagram), Default::default()).ok()?;
    let status = Box::new(classify_report(message.value.pdu()?).ok()?);
    Some(Error::Report { target, status, metadata: Default::default() }.boxed())
}
