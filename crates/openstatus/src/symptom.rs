//! From what OpenStatus says of a check to a typed cause. Its error text may come from the monitored
//! system, so all that the text can do is pick one of a closed list.

use belfry_domain::Cause;
use belfry_domain::signal::{Condition, Symptom};

/// Phrases in the errors of OpenStatus's checker, which are mostly Go's. The first match wins.
const PHRASES: &[(&str, Cause)] = &[
    ("no such host", Cause::Dns),
    ("server misbehaving", Cause::Dns),
    ("certificate has expired", Cause::TlsExpired),
    ("certificate is valid for", Cause::TlsNameMismatch),
    ("certificate is not valid for", Cause::TlsNameMismatch),
    ("unknown authority", Cause::TlsUntrusted),
    ("tls:", Cause::TlsHandshake),
    ("tls handshake", Cause::TlsHandshake),
    ("connection refused", Cause::ConnectionRefused),
    ("connection reset", Cause::ConnectionReset),
    (": eof", Cause::ConnectionReset),
    ("unexpected eof", Cause::ConnectionReset),
    ("no route to host", Cause::Unreachable),
    ("network is unreachable", Cause::Unreachable),
    ("stopped after 10 redirects", Cause::RedirectLoop),
    ("i/o timeout", Cause::ConnectTimeout),
    ("timeout", Cause::ResponseTimeout),
    ("timed out", Cause::ResponseTimeout),
    ("deadline exceeded", Cause::ResponseTimeout),
];

pub(crate) fn of(
    condition: Condition,
    status_code: Option<u16>,
    latency_ms: Option<f64>,
    error: &str,
) -> Symptom {
    let latency_ms = latency_ms.filter(|ms| (1.0..=f64::from(u32::MAX)).contains(ms));
    let (cause, http_status) = match (condition, status_code) {
        (Condition::Well | Condition::Unobserved, _) => return Symptom::default(),
        (Condition::Degraded, _) => (Some(Cause::Slow), None),
        // It answered with success and still failed, so an assertion did.
        (Condition::Down, Some(200..=299)) => (Some(Cause::WrongContent), None),
        (Condition::Down, Some(code @ 100..=599)) => {
            (Some(Cause::of_http_status(code)), Some(code))
        }
        (Condition::Down, _) => {
            let error = error.to_lowercase();
            (PHRASES.iter().find(|(phrase, _)| error.contains(phrase)).map(|it| it.1), None)
        }
    };
    Symptom { cause, http_status, latency_ms: latency_ms.map(|ms| ms.round() as u32) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_status_code_decides_before_the_text_and_unknown_text_decides_nothing() {
        for (code, error, expected) in [
            (Some(503), "upstream timeout", Some(Cause::ServerError)),
            (Some(200), "", Some(Cause::WrongContent)),
            (Some(0), "Timeout after 45000 ms", Some(Cause::ResponseTimeout)),
            (None, "dial tcp: lookup a.example: no such host", Some(Cause::Dns)),
            (None, "dial tcp 192.0.2.1:443: i/o timeout", Some(Cause::ConnectTimeout)),
            (None, "tls: failed to verify: x509: certificate has expired", Some(Cause::TlsExpired)),
            (None, "the database was deleted", None),
        ] {
            assert_eq!(of(Condition::Down, code, None, error).cause, expected, "{error}");
        }
    }
}
