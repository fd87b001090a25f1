use std::sync::Arc;

use super::*;
use crate::check::{Certificate, Expiring, Seen};
use crate::id::MonitorId;
use crate::time::DAY;

fn now() -> Time {
    "2030-01-10T12:00:00Z".parse().unwrap()
}

fn good(address: &str) -> Check {
    Check {
        status_code: Some(200),
        timing: [2, 10, 20, 100, 1].into(),
        seen: Seen {
            address: address.parse().ok(),
            server: Some("nginx".into()),
            ..Seen::default()
        },
        ..Check::new(now(), Outcome::Passed, "")
    }
}

fn failed(cause: Cause, message: &str) -> Check {
    Check { outcome: Outcome::Failed(cause), message: message.into(), ..good("192.0.2.1") }
}

fn after(good: &[Check], check: &Check) -> String {
    let mut memory = Memory::default();
    for check in good {
        memory.learn(check, true);
    }
    let evidence = Evidence { memory: Some(&memory), ..Evidence::default() };
    Diagnosis::new(check, check.outcome.cause(), &check.message, evidence).summary
}

#[test]
fn one_check_alone_gives_the_symptom_and_the_phase_that_broke() {
    let mut check = failed(Cause::TlsHandshake, "");
    check.detail = Some(Detail { phase: Some(Phase::Tls), ..Detail::default() }.into());
    let summary = "No secure connection could be agreed. The TLS handshake failed after 20 ms.";
    assert_eq!(Diagnosis::of_check(&check).summary, summary);
    assert_eq!(Diagnosis::of_check(&good("")).summary, "The check passed.");
}

#[test]
fn the_phase_that_slowed_is_judged_against_the_usual_and_not_by_its_length() {
    let mut check = failed(Cause::ServerError, "HTTP 503");
    check.timing = [90, 10, 20, 130, 1].into();
    let summary = "HTTP 503. The DNS look-up took 90 ms (usually 2 ms).";
    assert_eq!(after(&[good("192.0.2.1")], &check), summary);
    check.timing.dns = 30;
    assert_eq!(after(&[good("192.0.2.1")], &check), "HTTP 503.");
}

#[test]
fn what_differs_from_the_last_good_check_is_named() {
    let mut check = failed(Cause::ServerError, "HTTP 502");
    check.seen.server = Some("cloudflare".into());
    check.seen.redirect = Some("https://example.com/sorry".into());
    assert_eq!(
        after(&[good("192.0.2.9")], &check),
        "HTTP 502. The address was 192.0.2.9 at the last good check, and is now 192.0.2.1. The \
         redirect was none at the last good check, and is now https://example.com/sorry. The \
         Server header was nginx at the last good check, and is now cloudflare."
    );
}

#[test]
fn an_address_that_takes_turns_and_what_was_never_reached_are_not_changes() {
    let mut check = failed(Cause::ConnectionRefused, "Refused");
    (check.status_code, check.seen.server) = (None, None);
    assert_eq!(after(&[good("192.0.2.1"), good("192.0.2.2")], &check), "Refused.");
    assert_eq!(after(&[], &check), "Refused.");
}

#[test]
fn a_new_certificate_is_a_change_and_the_latest_is_remembered() {
    let with = |issuer: &str, mut check: Check| {
        let (subject, issuer, fingerprint) = ("example.com".into(), issuer.into(), String::new());
        check.seen.certificate = Some(Arc::new(Certificate {
            kind: Expiring::Certificate,
            subject,
            issuer,
            fingerprint,
            expires_at: now(),
        }));
        check
    };
    let (good, bad) = (with("A", good("192.0.2.1")), with("B", failed(Cause::TlsUntrusted, "No")));
    let summary = after(std::slice::from_ref(&good), &bad);
    assert!(
        summary.contains("was example.com from A") && summary.contains("now example.com from B"),
        "{summary}"
    );

    let mut memory = Memory::default();
    let learnt = [(&good, true), (&good, true), (&bad, false), (&failed(Cause::Dns, ""), false)];
    assert_eq!(
        learnt.map(|(check, is_good)| memory.learn(check, is_good)),
        [true, false, true, false]
    );
    assert_eq!(memory.certificate, bad.seen.certificate);
}

#[test]
fn only_a_recent_edit_is_a_suspect() {
    let edited = |at| {
        let evidence = Evidence { edited_at: Some(at), ..Evidence::default() };
        Diagnosis::new(&failed(Cause::Dns, ""), None, "Failed", evidence).summary
    };
    assert_eq!(
        edited(now() - HOUR / 2),
        "Failed. The monitor was edited at 2030-01-10T11:30:00.000Z."
    );
    assert_eq!(edited(now() - DAY), "Failed.");
}

#[test]
fn neighbours_share_a_host_an_address_or_a_dependency() {
    let place = |host: &str, address: &str, depends_on: &[i64]| Place {
        host: Some(host.into()),
        address: address.parse().ok(),
        depends_on: depends_on.iter().copied().map(MonitorId).collect(),
    };
    let mut failing = Failing::default();
    failing.insert(MonitorId(1), "Shop", place("shop", "192.0.2.1", &[5, 9]));
    failing.insert(MonitorId(2), "Cart", place("shop", "192.0.2.1", &[]));
    failing.insert(MonitorId(3), "Blog", place("blog", "192.0.2.1", &[]));
    failing.insert(MonitorId(4), "Search", place("search", "", &[9]));
    failing.insert(MonitorId(5), "Gateway", place("gateway", "", &[]));
    failing.insert(MonitorId(6), "Recovered", place("shop", "", &[]));
    failing.remove(MonitorId(6));
    let summary = |failing: &Failing| {
        Diagnosis::of_check(&failed(Cause::Dns, "No"))
            .among(failing.neighbours(MonitorId(1)))
            .summary
    };
    assert_eq!(
        summary(&failing),
        "No. It depends on Gateway, which is failing too. Also failing: Cart (same host), Blog \
         (same address), Search (same dependency)."
    );
    for id in 10..110 {
        failing.insert(MonitorId(id), "Page", place("shop", "", &[]));
    }
    assert!(summary(&failing).ends_with("Page (same host) and 96 more."), "{}", summary(&failing));
}
