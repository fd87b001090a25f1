//! Passes when a port accepts a connection.

use belfry_domain::{Address, Problems};
use belfry_net::{Endpoint, Family, Host};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::fields::Group;
use crate::probe::Probe;
use crate::protocol::{Checking, Prepared, Protocol};

/// The fields of every type that connects to a host.
#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct DialFields {
    /// `auto` races IPv6 and IPv4; the others use that family alone.
    pub ip_family: Family,
}

impl Group for DialFields {}

impl DialFields {
    pub fn family_for(&self, host: &Host) -> Result<Family, Problems> {
        match host {
            Host::Ip(ip) if !self.ip_family.holds(*ip) => Err(Problems::one(
                "ip_family",
                "must be auto or the family of the target's address",
            )),
            _ => Ok(self.ip_family),
        }
    }
}

struct Tcp {
    endpoint: Endpoint,
    family: Family,
}

pub(super) fn prepare(target: &Address, dial: &DialFields) -> Result<Prepared, Problems> {
    let endpoint = Endpoint::parse(target.expose(), None).ok_or_else(|| {
        Problems::one("target", "must be a host and a port, such as db.example.com:5432")
    })?;
    Ok(Prepared::polled(Tcp { family: dial.family_for(&endpoint.host)?, endpoint }))
}

impl Protocol for Tcp {
    fn host(&self) -> &Host {
        &self.endpoint.host
    }

    fn check<'a>(&'a self, probe: &'a mut Probe<'_>) -> Checking<'a> {
        Box::pin(async { probe.connect(&self.endpoint, self.family).await.map(drop) })
    }
}
