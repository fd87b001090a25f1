//! Passes when a UDP port answers a datagram. Silence fails, since a dead host is silent too.

use belfry_domain::{Address, Problems};
use belfry_net::Host;

use super::service::{Expectation, Location, Payload, PayloadFields, Scheme, ValueFields, ask_any};
use super::tcp::DialFields;
use crate::probe::Probe;
use crate::protocol::{Checking, Prepared, Protection, Protocol, Recipient};

const SCHEMES: [Scheme; 1] = [Scheme::plain("udp", 0)];

struct Udp {
    location: Location,
    payload: Payload,
    expectation: Expectation,
}

pub(super) fn prepare(
    target: &Address,
    ((payload, value), dial): &((PayloadFields, ValueFields), DialFields),
) -> Result<Prepared, Problems> {
    let location = Location::parse(target.expose(), &SCHEMES, dial)?;
    location.refuse_path()?;
    Ok(Prepared::polled(Udp {
        location,
        payload: payload.prepare()?,
        expectation: value.prepare()?,
    }))
}

impl Protocol for Udp {
    fn host(&self) -> &Host {
        &self.location.endpoint.host
    }

    fn check<'a>(&'a self, probe: &'a mut Probe<'_>) -> Checking<'a> {
        Box::pin(async {
            let payload = &self.payload;
            let reply = ask_any(probe, &self.location, |peer| async move {
                peer.ask(&payload.bytes, |reply| Some(payload.text_of(reply))).await
            });
            let reply = reply.await?;
            self.expectation.judge(probe, Some(&reply))
        })
    }

    fn recipients(&self) -> Vec<Recipient> {
        self.location.recipient(None, Protection::Plain)
    }
}
