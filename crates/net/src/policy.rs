//! Which addresses may be dialled, which depends on who chose them. It is asked about the very
//! address to be dialled, after resolving, so a name cannot change its answer in between.

use std::net::{IpAddr, Ipv4Addr};
use std::sync::LazyLock;

use belfry_domain::check::Blindness;
use ipnet::IpNet;

use crate::Failure;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Policy {
    /// Lets operators reach link-local addresses and cloud metadata services (`ALLOW_LINK_LOCAL`).
    pub allow_link_local: bool,
}

/// Who chose an address.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Chooser {
    /// Someone who signed in, and may watch private networks.
    Operator,
    /// Anyone at all, who gets public addresses only.
    Visitor,
}

impl Policy {
    pub fn permit(self, ip: IpAddr, chooser: Chooser) -> Result<(), Failure> {
        let reason = match (Class::of(ip), chooser) {
            (Class::Public, _) | (Class::Private, Chooser::Operator) => return Ok(()),
            (Class::LinkLocal, Chooser::Operator) if self.allow_link_local => return Ok(()),
            // Without the address, which would tell a visitor what an internal name stands for.
            (_, Chooser::Visitor) => "The address is not public".to_owned(),
            (Class::LinkLocal, _) => format!(
                "{ip} is a link-local or cloud metadata address; set ALLOW_LINK_LOCAL=true to \
                 allow it"
            ),
            (Class::Group, _) => format!("{ip} is a multicast or broadcast address"),
        };
        Err(Failure::blind(Blindness::NotPermitted, reason))
    }
}

/// Whether `ip` is on the public internet.
pub fn is_public(ip: IpAddr) -> bool {
    Class::of(ip) == Class::Public
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Class {
    Public,
    Private,
    LinkLocal,
    Group,
}

/// The first range that holds an address decides. An address in none is private.
static RANGES: LazyLock<Vec<(IpNet, Class)>> = LazyLock::new(|| {
    let classes = [
        (Class::LinkLocal, "169.254.0.0/16 fe80::/10"),
        // Metadata services outside those: Alibaba, Azure, Oracle, AWS, Google and Oracle again.
        (Class::LinkLocal, "100.100.100.200/32 168.63.129.16/32 192.0.0.192/32"),
        (Class::LinkLocal, "fd00:ec2::/32 fd20:ce::254/128 fd00:c1::a9fe:a9fe/128"),
        (Class::Group, "224.0.0.0/4 255.255.255.255/32 ff00::/8"),
        (Class::Private, "0.0.0.0/8 127.0.0.0/8 10.0.0.0/8 172.16.0.0/12 192.168.0.0/16"),
        (Class::Private, "100.64.0.0/10 192.0.0.0/24 192.88.99.0/24 198.18.0.0/15 240.0.0.0/4"),
        (Class::Private, "192.0.2.0/24 198.51.100.0/24 203.0.113.0/24"),
        (Class::Private, "2001::/23 2001:db8::/32 3fff::/20"),
        (Class::Public, "0.0.0.0/0 2000::/3"),
    ];
    let ranges = classes.into_iter().flat_map(|(class, ranges)| {
        ranges.split(' ').map(move |range| (range.parse().expect("a range"), class))
    });
    ranges.collect()
});

impl Class {
    fn of(ip: IpAddr) -> Self {
        let ip = carried_ipv4(ip).map_or(ip, IpAddr::V4);
        let range = RANGES.iter().find(|(range, _)| range.contains(&ip));
        range.map_or(Self::Private, |(_, class)| *class)
    }
}

/// The IPv4 address that an IPv6 one leads to, by mapping, NAT64 or 6to4.
fn carried_ipv4(ip: IpAddr) -> Option<Ipv4Addr> {
    let IpAddr::V6(ip) = ip else { return None };
    match ip.segments() {
        [0, 0, 0, 0, 0, 0xffff, high, low]
        | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
        | [0x2002, high, low, ..] => Some((u32::from(high) << 16 | u32::from(low)).into()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Whether a visitor, an operator, and an operator with the setting may dial `ip`.
    fn permits(ip: IpAddr) -> [bool; 3] {
        [(true, Chooser::Visitor), (false, Chooser::Operator), (true, Chooser::Operator)]
            .map(|(allow_link_local, who)| Policy { allow_link_local }.permit(ip, who).is_ok())
    }

    #[test]
    fn who_may_dial_what() {
        let (anyone, operators) = ([true; 3], [false, true, true]);
        let (by_setting, nobody) = ([false, false, true], [false; 3]);
        for (addresses, expected) in [
            ("93.184.216.34 172.32.0.1 100.128.0.1 2606:4700::1 64:ff9b::5db8:d822", anyone),
            ("127.0.0.1 0.0.0.0 10.1.2.3 172.31.255.255 192.168.0.1 100.64.0.1", operators),
            ("198.18.0.1 203.0.113.9 240.0.0.1", operators),
            (":: ::1 fd12::1 fec0::1 2001:db8::1 2001::1 ::10.0.0.1 64:ff9b:1::1", operators),
            ("::ffff:127.0.0.1 64:ff9b::a00:1 2002:c0a8:1::", operators),
            ("169.254.169.254 169.254.170.2 100.100.100.200 168.63.129.16", by_setting),
            ("fe80::1 fd00:ec2::254 fd20:ce::254", by_setting),
            ("::ffff:169.254.169.254 64:ff9b::a9fe:a9fe 2002:a9fe:a9fe::1", by_setting),
            ("224.0.0.1 255.255.255.255 ff02::1", nobody),
        ] {
            for address in addresses.split(' ') {
                assert_eq!(permits(address.parse().unwrap()), expected, "{address}");
            }
        }
    }

    proptest! {
        #[test]
        fn an_address_in_ipv6_clothing_is_judged_as_itself(ip: Ipv4Addr) {
            prop_assert_eq!(permits(ip.to_ipv6_mapped().into()), permits(ip.into()));
        }
    }
}
