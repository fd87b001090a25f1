//! Limits on guessing. An attempt is counted before it is judged, so that guesses made at once all
//! count, and taken back if it was right. Counts are stored, so they hold across restarts and nodes.

use std::net::{IpAddr, Ipv6Addr};
use std::time::Duration;

use belfry_domain::id::UserId;
use belfry_domain::text;
use belfry_net::random;
use belfry_store::Tx;

use crate::{Error, Ops, Result};

const WINDOW: Duration = Duration::from_secs(15 * 60);

/// What is being guessed, each with the failures that it allows in a window.
pub struct Attempt(Vec<(String, u32)>);

impl Attempt {
    /// One address cannot use up a name's allowance, and so cannot lock its owner out.
    pub fn at_password(username: &str, from: IpAddr) -> Self {
        let (name, place) = (username.trim().to_lowercase(), network_of(from));
        Self(vec![
            (format!("both {place} {name}"), 5),
            (format!("address {place}"), 30),
            (format!("name {name}"), 50),
        ])
    }

    /// By someone who is already past the password, or signed in.
    pub fn on_account(user: UserId) -> Self {
        Self(vec![(format!("account {user}"), 5)])
    }

    /// A refused attempt is not counted.
    pub async fn begin(self, ops: &Ops) -> Result<Self> {
        let (mut tx, now) = (ops.store.write_routine().await?, ops.clock.now());
        for (subject, allowed) in &self.0 {
            let (count, until) =
                tx.count_attempt(random::digest(subject), now, now + WINDOW).await?;
            if count > *allowed {
                let wait = text::span(until.since(now));
                return Err(Error::Forbidden(format!("too many attempts; try again in {wait}")));
            }
        }
        tx.commit().await?;
        Ok(self)
    }

    pub async fn succeed(self, tx: &mut Tx) -> Result<()> {
        for (subject, _) in self.0 {
            tx.uncount_attempt(random::digest(subject)).await?;
        }
        Ok(())
    }
}

/// An IPv6 user has a whole /64 to choose from.
pub fn network_of(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}
