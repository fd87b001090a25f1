//! Passes when a name has a record of some type, and perhaps a certain one. Never from a cache.

use std::net::{IpAddr, SocketAddr};

use belfry_domain::check::Phase;
use belfry_domain::word::Word;
use belfry_domain::{Address, Cause, Problems, word_enum};
use belfry_net::{Endpoint, Failure, Family, Host};
use hickory_resolver::proto::rr::{RData, RecordType};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::service::unmet;
use crate::fields::{Group, Optional};
use crate::probe::Probe;
use crate::protocol::{Checking, Prepared, Protocol};

const DEFAULT_PORT: u16 = 53;
const LONGEST_EXPECTED: usize = 2048;

word_enum! {
    #[derive(Default)]
    enum Kind {
        #[default]
        A = "A",
        Aaaa = "AAAA",
        Cname = "CNAME",
        Mx = "MX",
        Ns = "NS",
        Txt = "TXT",
        Soa = "SOA",
        Srv = "SRV",
        Caa = "CAA",
    }
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct DnsFields {
    /// The type of record to ask for.
    dns_record_type: Kind,
    /// The server to ask, as a host with an optional port. Belfry's own resolver when null.
    dns_resolver: Option<String>,
    /// A record that must be among the answers: an address, whole words of a record such as a mail
    /// server's name, or any part of a TXT record.
    dns_expected: Option<String>,
}

impl Group for DnsFields {}

struct Question {
    name: Host,
    record_type: RecordType,
    server: Option<Endpoint>,
    expected: Option<String>,
}

pub(super) fn prepare(target: &Address, fields: &DnsFields) -> Result<Prepared, Problems> {
    let name = Host::parse(target.expose()).filter(|host| matches!(host, Host::Name(_)));
    let name =
        name.ok_or_else(|| Problems::one("target", "must be a name, such as example.com"))?;
    let server = fields.dns_resolver.given().map(|text| {
        Endpoint::parse(text.trim(), Some(DEFAULT_PORT)).ok_or_else(|| {
            Problems::one("dns_resolver", "must be a host, with a port unless it is 53")
        })
    });
    let record_type: RecordType = fields.dns_record_type.as_str().parse().expect("a record type");
    let expected = fields.dns_expected.given().map(str::trim).filter(|text| !text.is_empty());
    let mut problems = Problems::default();
    problems.text("dns_expected", expected.unwrap_or_default(), 0..=LONGEST_EXPECTED);
    if record_type.is_ip_addr() && expected.is_some_and(|text| text.parse::<IpAddr>().is_err()) {
        problems.add("dns_expected", "must be one IP address");
    }
    problems.into_result()?;
    let expected = expected.map(str::to_owned);
    Ok(Prepared::polled(Question { name, record_type, server: server.transpose()?, expected }))
}

impl Protocol for Question {
    fn host(&self) -> &Host {
        &self.name
    }

    fn check<'a>(&'a self, probe: &'a mut Probe<'_>) -> Checking<'a> {
        Box::pin(async {
            let records = self.ask(probe).await?;
            let found = records.iter().map(RData::to_string).sorted().join(", ");
            match &self.expected {
                Some(expected) if !records.iter().any(|record| is_match(record, expected)) => {
                    let assertion = format!("{} records include {expected}", self.record_type);
                    Err(unmet(probe, assertion, &found))
                }
                _ => {
                    probe.note = found;
                    Ok(())
                }
            }
        })
    }
}

impl Question {
    async fn ask(&self, probe: &mut Probe<'_>) -> Result<Vec<RData>, Failure> {
        let mut server = None;
        if let Some(Endpoint { host, port }) = &self.server {
            // IPv4 sorts first, and is the family that a machine is likelier to have.
            probe.seen.address = probe.resolve(host, Family::Auto).await?.into_iter().min();
            server = probe.seen.address.map(|ip| SocketAddr::new(ip, *port));
        }
        probe.enter(Phase::Dns);
        let (name, network) = (self.name.to_string(), &probe.checker.network);
        let lookup = network.records(&name, self.record_type, server, probe.deadline).await?;
        let answers = lookup.answers().iter().filter(|it| it.record_type() == self.record_type);
        let records: Vec<_> = answers.map(|record| record.data.clone()).collect();
        if records.is_empty() {
            return Err(Failure::new(
                Cause::Dns,
                format!("{name} has no {} record", self.record_type),
            ));
        }
        probe.enter(None);
        Ok(records)
    }
}

/// Never by a mere part of an address or a name: `10.0.0.1` is not found in `10.0.0.12`.
fn is_match(record: &RData, expected: &str) -> bool {
    let words = |text: &str| {
        let words = text.split_whitespace().map(|word| word.trim_matches(['.', '"']));
        format!(" {} ", words.format(" ")).to_lowercase()
    };
    match (record, record.ip_addr()) {
        (_, Some(ip)) => expected.parse() == Ok(ip),
        (RData::TXT(text), _) => text.to_string().contains(expected),
        _ => words(&record.to_string()).contains(&words(expected)),
    }
}
