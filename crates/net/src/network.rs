//! The one handle on the network. Every address that it gives out has passed the policy.

use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, OnceLock};

use belfry_domain::Cause;
use belfry_domain::check::{Blindness, Outcome};
use hickory_resolver::lookup::Lookup;
use hickory_resolver::proto::rr::RecordType;
use tokio::time::Instant;

use crate::dns::Dns;
use crate::{Chooser, Failure, Family, Host, Outbound, Policy};

/// Cheap to clone.
#[derive(Clone)]
pub struct Network {
    policy: Policy,
    dns: Arc<Dns>,
    /// For operators and for visitors, each made when it is first wanted.
    outbound: Arc<[OnceLock<Outbound>; 2]>,
}

impl Network {
    /// Resolves as the system's configuration says.
    pub fn new(policy: Policy) -> Self {
        Self::with_dns(policy, Arc::new(Dns::of_system()))
    }

    /// Resolves at `resolver` alone.
    pub fn resolving_at(policy: Policy, resolver: SocketAddr) -> Self {
        Self::with_dns(policy, Arc::new(Dns::at(resolver)))
    }

    fn with_dns(policy: Policy, dns: Arc<Dns>) -> Self {
        Self { policy, dns, outbound: Arc::default() }
    }

    pub fn policy(&self) -> Policy {
        self.policy
    }

    /// The HTTP client for everything but checks.
    pub fn http(&self, chooser: Chooser) -> &Outbound {
        // The client gets a handle of its own, since this one would hold itself alive.
        self.outbound[chooser as usize]
            .get_or_init(|| Outbound::new(Self::with_dns(self.policy, self.dns.clone()), chooser))
    }

    /// The permitted addresses of `host`, at least one, in the order to try them.
    pub async fn resolve(
        &self,
        host: &Host,
        chooser: Chooser,
        family: Family,
        deadline: Instant,
    ) -> Result<Vec<IpAddr>, Failure> {
        let mut addresses = match host {
            Host::Ip(ip) if family.holds(*ip) => vec![*ip],
            Host::Ip(ip) => {
                return Err(Failure::new(Cause::Unreachable, format!("{ip} is not {family}")));
            }
            // Boxed, so that a check of an address does not carry a resolver's state.
            Host::Name(name) => Box::pin(self.dns.addresses(name, family, deadline)).await?,
        };
        let mut refusal = None;
        addresses.retain(|ip| {
            self.policy.permit(*ip, chooser).map_err(|failure| refusal = Some(failure)).is_ok()
        });
        refusal.filter(|_| addresses.is_empty()).map_or(Ok(addresses), Err)
    }

    /// Asks afresh for the records of `name`, at `server` or else at Belfry's own resolver. A
    /// server that is named is what is being watched, so its silence is its own failure.
    pub async fn records(
        &self,
        name: &str,
        record_type: RecordType,
        server: Option<SocketAddr>,
        deadline: Instant,
    ) -> Result<Lookup, Failure> {
        let Some(server) = server else {
            return self.dns.records(name, record_type, deadline).await;
        };
        self.policy.permit(server.ip(), Chooser::Operator)?;
        crate::dial::has_route(server)?;
        Dns::at(server).records(name, record_type, deadline).await.map_err(|failure| {
            if failure.outcome == Outcome::Blind(Blindness::Resolver) {
                Failure::new(Cause::Dns, format!("The DNS server {server} does not answer"))
            } else {
                failure
            }
        })
    }
}
