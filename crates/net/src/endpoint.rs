//! Hosts and ports, parsed once. Every spelling of an IP address becomes that address, so none
//! slips past the policy as a name.

use std::fmt;
use std::net::IpAddr;

use url::Url;

const LONGEST_NAME: usize = 253;
const LONGEST_LABEL: usize = 63;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Host {
    /// Lower-case ASCII.
    Name(Box<str>),
    Ip(IpAddr),
}

impl Host {
    pub fn parse(text: &str) -> Option<Self> {
        if let Ok(ip) = text.parse() {
            return Some(Self::Ip(ip));
        }
        match url::Host::parse(text).ok()? {
            url::Host::Ipv4(ip) => Some(Self::Ip(ip.into())),
            url::Host::Ipv6(ip) => Some(Self::Ip(ip.into())),
            url::Host::Domain(name) => is_name(&name).then(|| Self::Name(name.into())),
        }
    }
}

fn is_name(name: &str) -> bool {
    let name = name.strip_suffix('.').unwrap_or(name);
    let is_label = |label: &str| {
        (1..=LONGEST_LABEL).contains(&label.len())
            && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
    };
    name.len() <= LONGEST_NAME && name.split('.').all(is_label)
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => name.fmt(f),
            Self::Ip(ip) => ip.fmt(f),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Endpoint {
    pub host: Host,
    pub port: u16,
}

impl Endpoint {
    /// Reads `host:port` or `[ipv6]:port`, or a host alone if there is a default port.
    pub fn parse(text: &str, default_port: Option<u16>) -> Option<Self> {
        if let Some(host) = Host::parse(text) {
            return Some(Self { host, port: default_port? });
        }
        let (host, port) = text.rsplit_once(':')?;
        Some(Self { host: Host::parse(host)?, port: port.parse().ok().filter(|port| *port > 0)? })
    }

    pub fn of_url(url: &Url) -> Option<Self> {
        Some(Self { host: Host::parse(url.host_str()?)?, port: url.port_or_known_default()? })
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.host {
            Host::Ip(IpAddr::V6(ip)) => write!(f, "[{ip}]:{}", self.port),
            host => write!(f, "{host}:{}", self.port),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn endpoints_are_read_in_their_usual_spellings() {
        for (text, expected) in [
            ("DB.example.com:5432", Some("db.example.com:5432")),
            ("bücher.example", Some("xn--bcher-kva.example:443")),
            ("my_service:80", Some("my_service:80")),
            ("::1", Some("[::1]:443")),
            ("[::1]:22", Some("[::1]:22")),
            ("0x7f.1:22", Some("127.0.0.1:22")),
            ("2130706433", Some("127.0.0.1:443")),
            ("example.com:0", None),
            ("example.com:65536", None),
            ("example..com", None),
            ("https://example.com", None),
            ("", None),
        ] {
            let read = Endpoint::parse(text, Some(443)).map(|endpoint| endpoint.to_string());
            assert_eq!(read.as_deref(), expected, "{text}");
        }
        assert_eq!(Endpoint::parse("example.com", None), None);
    }

    proptest! {
        #[test]
        fn an_endpoint_reads_back_as_it_prints(text in r"[a-fé0-9.:\[\]]{0,16}") {
            if let Some(endpoint) = Endpoint::parse(&text, Some(1)) {
                prop_assert_eq!(Endpoint::parse(&endpoint.to_string(), None), Some(endpoint));
            }
        }
    }
}
