//! Passes when a time server answers and is itself synchronised. Its clock is called wrong only
//! when no delay on the way could explain the difference.

use belfry_domain::{Address, Cause, Problems, Time};
use belfry_net::{Clock, Failure, Host};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::service::{self, Location, Scheme, ask_any};
use super::tcp::DialFields;
use crate::fields::Group;
use crate::probe::Probe;
use crate::protocol::{Checking, Prepared, Protocol};

const SCHEMES: [Scheme; 1] = [Scheme::plain("ntp", 123)];

// The packet of RFC 5905, section 7.3.
const LENGTH: usize = 48;
const VERSION_4_CLIENT: u8 = 0b00_100_011;
const MODE_SERVER: u8 = 4;
const LEAP_UNSYNCHRONISED: u8 = 3;
const REFERENCE_ID: usize = 12;
const ORIGIN: usize = 24;
const RECEIVE: usize = 32;
const TRANSMIT: usize = 40;
const MILLIS_FROM_1900_TO_1970: i128 = 2_208_988_800_000;

type Packet = [u8; LENGTH];

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct NtpFields {
    /// How far the server's clock may be from Belfry's own, in milliseconds. Any distance when null.
    ntp_max_offset_ms: Option<u32>,
}

impl Group for NtpFields {}

struct Ntp {
    location: Location,
    max_offset: Option<u32>,
}

pub(super) fn prepare(
    target: &Address,
    (ntp, dial): &(NtpFields, DialFields),
) -> Result<Prepared, Problems> {
    let location = Location::parse(target.expose(), &SCHEMES, dial)?;
    location.refuse_path()?;
    Ok(Prepared::polled(Ntp { location, max_offset: ntp.ntp_max_offset_ms }))
}

impl Protocol for Ntp {
    fn host(&self) -> &Host {
        &self.location.endpoint.host
    }

    fn check<'a>(&'a self, probe: &'a mut Probe<'_>) -> Checking<'a> {
        Box::pin(async {
            let asking = ask_any(probe, &self.location, |peer| async move {
                // The server returns this field unread, so it serves to recognise the answer.
                let (mut question, mark) = ([0; LENGTH], fastrand::u64(1..));
                question[0] = VERSION_4_CLIENT;
                question[TRANSMIT..].copy_from_slice(&mark.to_be_bytes());
                let is_answer = |it: &Packet| it[0] & 7 == MODE_SERVER && stamp(it, ORIGIN) == mark;
                let sent = Clock::system().now();
                let answer = peer.ask(&question, |it| it.first_chunk().copied().filter(is_answer));
                Ok((sent, answer.await?, Clock::system().now()))
            });
            let (sent, answer, received) = asking.await?;
            probe.enter(None);
            let stratum = stratum(&answer)?;
            let least = lead(stamp(&answer, TRANSMIT), received);
            let most = lead(stamp(&answer, RECEIVE), sent);
            let offset = least.midpoint(most);
            if let Some(limit) = self.max_offset.map(i64::from)
                && (least > limit || most < -limit)
            {
                let assertion = format!("a clock within {limit} ms of Belfry's");
                return Err(service::unmet(
                    probe,
                    assertion,
                    &format!("an offset of {offset:+} ms"),
                ));
            }
            probe.note = format!("Stratum {stratum}, offset {offset:+} ms");
            Ok(())
        })
    }
}

fn stratum(answer: &Packet) -> Result<u8, Failure> {
    let (cause, what) = match (answer[1], &answer[REFERENCE_ID..][..4]) {
        (0, b"RATE") => (Cause::RateLimited, "asks to be polled less often"),
        (0, b"DENY" | b"RSTR") => (Cause::AuthRejected, "denies access"),
        (stratum @ 1..=15, _) if answer[0] >> 6 != LEAP_UNSYNCHRONISED => return Ok(stratum),
        _ => (Cause::ServerError, "is not synchronised"),
    };
    Err(Failure::new(cause, format!("The time server {what}")))
}

/// Seconds since 1900, with 32 bits of fraction.
fn stamp(packet: &Packet, at: usize) -> u64 {
    u64::from_be_bytes(*packet[at..].first_chunk().expect("a field within the packet"))
}

/// By how many milliseconds `stamp` is ahead of `ours`. Stamps wrap in 2036, and so does this.
fn lead(stamp: u64, ours: Time) -> i64 {
    let ours = (((i128::from(ours.millis()) + MILLIS_FROM_1900_TO_1970) << 32) / 1000) as u64;
    ((i128::from(stamp.wrapping_sub(ours) as i64) * 1000) >> 32) as i64
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_lead_is_right_on_either_side_of_2036(
            ours in 0..4_000_000_000_i64,
            ahead in -2_000_000_000..2_000_000_000_i64,
        ) {
            let stamp = ((ours + ahead + 2_208_988_800) as u64) << 32;
            prop_assert_eq!(lead(stamp, Time::from_millis(ours * 1000)), ahead * 1000);
        }
    }
}
