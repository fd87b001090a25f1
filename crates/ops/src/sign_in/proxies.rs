//! Who a request is really from. A forwarded header counts only when a trusted proxy wrote it.

use std::net::IpAddr;

use belfry_domain::Problems;
use ipnet::IpNet;

use crate::settings::Settings;
use crate::{Ops, Result};

/// Each is looked at for every request that is counted by its address.
const MOST_NETWORKS: usize = 1000;

#[derive(Debug, Default)]
pub struct Proxies(Vec<IpNet>);

impl Proxies {
    pub fn parse(networks: &[String]) -> Result<Self, Problems> {
        if networks.len() > MOST_NETWORKS {
            let reason = format!("must have at most {MOST_NETWORKS} entries");
            return Err(Problems::one("trusted_proxies", reason));
        }
        let parse = |(index, text): (usize, &String)| {
            let network = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
            network.map_err(|_| {
                let reason = "must be an IP address, or a network such as 10.0.0.0/8";
                Problems::one(format!("trusted_proxies[{index}]"), reason)
            })
        };
        networks.iter().enumerate().map(parse).collect::<Result<_, _>>().map(Self)
    }

    /// The nearest hop that is not a trusted proxy. What lies beyond it is the client's own claim.
    /// `forwarded_for` is every X-Forwarded-For header, joined by commas.
    pub fn client(&self, peer: IpAddr, forwarded_for: &str) -> IpAddr {
        let mut hops = forwarded_for.rsplit(',').map_while(|hop| hop.trim().parse::<IpAddr>().ok());
        let mut client = peer.to_canonical();
        while self.0.iter().any(|proxy| proxy.contains(&client))
            && let Some(hop) = hops.next()
        {
            client = hop.to_canonical();
        }
        client
    }
}

/// What a door must know before it knows its caller.
impl Ops {
    pub async fn proxies(&self) -> Result<Proxies> {
        let settings = Settings::load(&mut self.store.read().await?).await?;
        Ok(Proxies::parse(&settings.trusted_proxies)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_trusted_proxy_wrote_is_believed() {
        let proxies = Proxies::parse(&["10.0.0.0/8".into(), "::1".into()]).unwrap();
        for (peer, header, client) in [
            ("192.0.2.1", "198.51.100.1", "192.0.2.1"),
            ("10.0.0.1", "198.51.100.1", "198.51.100.1"),
            ("::ffff:10.0.0.1", "203.0.113.9, 198.51.100.1, 10.0.0.2", "198.51.100.1"),
            ("::1", "203.0.113.9, nonsense", "::1"),
            ("10.0.0.1", "", "10.0.0.1"),
        ] {
            assert_eq!(proxies.client(peer.parse().unwrap(), header).to_string(), client);
        }
    }
}
