//! Looking names up. An address is kept no longer than its TTL. Silence about one name is blamed
//! on that name only once the resolver has answered something else.

use std::net::{IpAddr, SocketAddr};
use std::pin::pin;
use std::sync::OnceLock;
use std::time::Duration;

use belfry_domain::check::Blindness;
use belfry_domain::{Cause, word_enum};
use futures_util::future::{Either, select};
use hickory_resolver::config::{NameServerConfig, ResolveHosts, ResolverConfig, ResolverOpts};
use hickory_resolver::lookup::Lookup;
use hickory_resolver::net::runtime::TokioRuntimeProvider;
use hickory_resolver::net::{DnsError, NetError};
use hickory_resolver::proto::op::Query;
use hickory_resolver::proto::rr::{Name, RecordType};
use hickory_resolver::{Hosts, TokioResolver, system_conf};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use crate::{Failure, dial};

/// A name that comes back should be seen again soon, whatever its zone says.
const LONGEST_DENIAL: Duration = Duration::from_secs(5);
const CACHED_ANSWERS: u64 = 4096;
/// How long to wait for an answer before acting on the suspicion that none will come.
const PATIENCE: Duration = Duration::from_millis(500);

word_enum! {
    #[derive(Default)]
    pub enum Family {
        #[default]
        Auto = "auto",
        Ipv4 = "ipv4",
        Ipv6 = "ipv6",
    }
}

impl Family {
    pub fn holds(self, ip: IpAddr) -> bool {
        self == Self::Auto || (self == Self::Ipv4) == ip.is_ipv4()
    }
}

pub(crate) struct Dns {
    config: ResolverConfig,
    options: ResolverOpts,
    hosts: Hosts,
    caching: OnceLock<TokioResolver>,
    uncached: OnceLock<TokioResolver>,
}

impl Dns {
    /// Without a resolver, addresses and the hosts file still work, and other checks are blind.
    pub fn of_system() -> Self {
        let (config, options) = system_conf::read_system_conf().unwrap_or_else(|error| {
            tracing::warn!(%error, "the system names no DNS resolver");
            (ResolverConfig::from_name_servers(Vec::new()), ResolverOpts::default())
        });
        Self::new(config, options, Hosts::from_system().unwrap_or_default())
    }

    pub fn at(address: SocketAddr) -> Self {
        let mut server = NameServerConfig::udp_and_tcp(address.ip());
        server.connections.iter_mut().for_each(|connection| connection.port = address.port());
        let config = ResolverConfig::from_name_servers(vec![server]);
        Self::new(config, ResolverOpts::default(), Hosts::default())
    }

    fn new(config: ResolverConfig, mut options: ResolverOpts, hosts: Hosts) -> Self {
        options.use_hosts_file = ResolveHosts::Never;
        options.negative_max_ttl = Some(LONGEST_DENIAL);
        Self { config, options, hosts, caching: OnceLock::new(), uncached: OnceLock::new() }
    }

    fn resolver(&self, cache_size: u64) -> TokioResolver {
        let mut options = self.options.clone();
        options.cache_size = cache_size;
        TokioResolver::builder_with_config(self.config.clone(), TokioRuntimeProvider::default())
            .with_options(options)
            .build()
            .expect("plain DNS needs nothing that can fail")
    }

    fn uncached(&self) -> &TokioResolver {
        self.uncached.get_or_init(|| self.resolver(0))
    }

    /// At least one address, in the order to try them.
    pub async fn addresses(
        &self,
        host: &str,
        family: Family,
        deadline: Instant,
    ) -> Result<Vec<IpAddr>, Failure> {
        let name = parse(host)?;
        let listed = [RecordType::A, RecordType::AAAA].into_iter().filter_map(|record_type| {
            self.hosts.lookup_static_host(&Query::query(name.clone(), record_type))
        });
        let mut found: Vec<_> = listed.flat_map(|lookup| addresses_in(&lookup)).collect();
        found.retain(|ip| family.holds(*ip));
        if found.is_empty() {
            found = self.witnessed(host, deadline, self.ask(&name, family, deadline)).await?;
        }
        if found.is_empty() {
            return Err(Failure::new(Cause::Dns, format!("{host} has no address")));
        }
        Ok(interleave(found))
    }

    async fn ask(
        &self,
        name: &Name,
        family: Family,
        deadline: Instant,
    ) -> Result<Vec<IpAddr>, NetError> {
        let resolver = self.caching.get_or_init(|| self.resolver(CACHED_ANSWERS));
        let ask = |record_type| async move {
            resolver.lookup(name.clone(), record_type).await.map(|lookup| addresses_in(&lookup))
        };
        let (v4, v6) = (pin!(ask(RecordType::A)), pin!(ask(RecordType::AAAA)));
        // Some servers never answer for AAAA, so it gets little time once A has come. A gets all
        // that can be spared, because IPv6 alone is of no use to a machine without it.
        let (v4, v6) = match family {
            Family::Ipv4 => return v4.await,
            Family::Ipv6 => return v6.await,
            Family::Auto => match select(v4, v6).await {
                Either::Left((Ok(v4), v6)) => (Ok(v4), within(patience(deadline), v6).await),
                Either::Left((v4, v6)) => (v4, within(half_left(deadline), v6).await),
                Either::Right((Ok(v6), v4)) => (within(half_left(deadline), v4).await, Ok(v6)),
                Either::Right((v6, v4)) => (v4.await, v6),
            },
        };
        match (v4, v6) {
            (Err(error), Err(_)) => Err(error),
            (v4, v6) => Ok(v4.into_iter().chain(v6).flatten().collect()),
        }
    }

    /// The records of one type, asked afresh and without the search list.
    pub async fn records(
        &self,
        host: &str,
        record_type: RecordType,
        deadline: Instant,
    ) -> Result<Lookup, Failure> {
        let mut name = parse(host)?;
        name.set_fqdn(true);
        self.witnessed(host, deadline, self.uncached().lookup(name, record_type)).await
    }

    /// Awaits `lookup`. While it is slow, asks for the root's name servers, which any resolver
    /// answers or refuses at once, to learn whether the resolver is there at all.
    async fn witnessed<T>(
        &self,
        host: &str,
        deadline: Instant,
        lookup: impl Future<Output = Result<T, NetError>>,
    ) -> Result<T, Failure> {
        let witness = async {
            sleep(patience(deadline)).await;
            let answer = self.uncached().lookup(Name::root(), RecordType::NS).await;
            matches!(answer, Ok(_) | Err(NetError::Dns(_)))
        };
        let (answer, resolver_answers) =
            match select(pin!(timeout_at(deadline, lookup)), pin!(witness)).await {
                Either::Left((answer, _)) => (answer, false),
                Either::Right((resolver_answers, lookup)) => (lookup.await, resolver_answers),
            };
        let answer = answer.unwrap_or(Err(NetError::Timeout));
        answer.map_err(|error| explain(&error, host, resolver_answers))
    }
}

fn parse(host: &str) -> Result<Name, Failure> {
    Name::from_str_relaxed(host)
        .map_err(|_| Failure::new(Cause::Dns, format!("{host} is not a valid name")))
}

fn half_left(deadline: Instant) -> Duration {
    deadline.saturating_duration_since(Instant::now()) / 2
}

fn patience(deadline: Instant) -> Duration {
    half_left(deadline).min(PATIENCE)
}

async fn within<T>(
    limit: Duration,
    lookup: impl Future<Output = Result<T, NetError>>,
) -> Result<T, NetError> {
    timeout(limit, lookup).await.unwrap_or(Err(NetError::Timeout))
}

fn addresses_in(lookup: &Lookup) -> Vec<IpAddr> {
    lookup.answers().iter().filter_map(|record| record.data.ip_addr()).collect()
}

/// IPv6 and IPv4 in turn. Sorted, so that a rotating answer does not look like a change of address.
fn interleave(mut addresses: Vec<IpAddr>) -> Vec<IpAddr> {
    addresses.sort();
    addresses.dedup();
    let (v4, v6) = addresses.split_at(addresses.partition_point(IpAddr::is_ipv4));
    let turns = (0..v4.len().max(v6.len())).flat_map(|turn| [v6.get(turn), v4.get(turn)]);
    turns.flatten().copied().collect()
}

fn explain(error: &NetError, host: &str, resolver_answers: bool) -> Failure {
    if let NetError::Io(error) = error
        && let Some(shortage) = dial::shortage(error)
    {
        return shortage;
    }
    let message = match error {
        _ if error.is_nx_domain() => format!("{host} does not exist (NXDOMAIN)"),
        NetError::Dns(DnsError::NoRecordsFound(none)) => {
            format!("{host} has no {} record", none.query.query_type())
        }
        NetError::Dns(DnsError::ResponseCode(code)) => {
            format!("The lookup of {host} was answered with {}", format!("{code:?}").to_uppercase())
        }
        NetError::Busy => {
            return Failure::blind(Blindness::Overloaded, "Belfry has too many DNS lookups open");
        }
        _ if error.is_transport_error() && !resolver_answers => {
            return Failure::blind(Blindness::Resolver, "Belfry's DNS resolver does not answer");
        }
        NetError::Timeout => format!("The name servers of {host} do not answer"),
        _ => format!("The lookup of {host} failed: {error}"),
    };
    Failure::new(Cause::Dns, message)
}
