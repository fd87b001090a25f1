//! Reading what a server's certificate says, whether or not it is trusted.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use belfry_domain::Time;
use belfry_domain::check::{Certificate, Expiring};
use belfry_domain::text;
use x509_parser::prelude::{GeneralName, X509Certificate, X509Name};

use crate::random::digest;

const LONGEST_NAME: usize = 200;

/// By fingerprint, so that a certificate is parsed once and held once however many monitors see it.
type Known = HashMap<[u8; 32], Arc<Certificate>>;
static KNOWN: LazyLock<Mutex<Known>> = LazyLock::new(Mutex::default);

pub(crate) fn describe(der: &[u8]) -> Option<Arc<Certificate>> {
    let fingerprint = digest(der);
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(certificate) = known.get(&fingerprint) {
        return Some(certificate.clone());
    }
    let parsed = parse(der)?;
    let certificate = Arc::new(Certificate {
        kind: Expiring::Certificate,
        subject: first_name(&parsed).unwrap_or_else(|| short_name(parsed.subject())),
        issuer: short_name(parsed.issuer()),
        expires_at: Time::from_millis(parsed.validity().not_after.timestamp().saturating_mul(1000)),
        fingerprint: hex::encode(fingerprint),
    });
    if known.len() == known.capacity() {
        known.retain(|_, certificate| Arc::strong_count(certificate) > 1);
        let still_used = known.len();
        known.reserve(still_used);
    }
    known.insert(fingerprint, certificate.clone());
    Some(certificate)
}

pub(crate) fn parse(der: &[u8]) -> Option<X509Certificate<'_>> {
    x509_parser::parse_x509_certificate(der).ok().map(|(_, parsed)| parsed)
}

/// Newer certificates have no common name, only alternative ones.
fn first_name(certificate: &X509Certificate) -> Option<String> {
    if certificate.subject().iter_common_name().next().is_some() {
        return None;
    }
    let names = &certificate.subject_alternative_name().ok()??.value.general_names;
    names.iter().find_map(|name| match name {
        GeneralName::DNSName(name) => Some(printable(name)),
        _ => None,
    })
}

pub(crate) fn short_name(name: &X509Name) -> String {
    let common = name.iter_common_name().find_map(|part| part.as_str().ok());
    common.map_or_else(|| printable(&name.to_string()), printable)
}

fn printable(name: &str) -> String {
    text::printable(name, LONGEST_NAME)
}
