//! Resolving targets, racing their addresses, and the `dns` type.

use std::net::{Ipv4Addr, Ipv6Addr};
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};
use std::time::Duration;

use belfry_domain::check::{Blindness, Outcome, Phase};
use belfry_domain::{Cause, Check};
use hickory_resolver::proto::op::ResponseCode;
use hickory_resolver::proto::rr::RecordType;
use serde_json::{Value, json};

use crate::servers::dns::{Answer, Resolver};
use crate::servers::{closed_port, deaf_port, raw};
use crate::{
    AMPLE, BRIEF, assert_failed, assert_passed, checker_at, run, run_briefly, run_on, with,
};

fn tcp(port: u16) -> Value {
    json!({ "monitor_type": "tcp", "target": format!("site.test:{port}") })
}

async fn resolving(
    answer: impl Fn(&str, RecordType) -> Answer + Send + 'static,
    fields: Value,
    timeout: Duration,
) -> Check {
    run_on(&checker_at(&Resolver::start(answer).await), fields, timeout).await
}

#[tokio::test]
async fn a_broken_domain_is_the_targets_failure() {
    let (_held, closed) = closed_port();
    for (code, message) in [
        (ResponseCode::NXDomain, "site.test does not exist (NXDOMAIN)"),
        (ResponseCode::ServFail, "answered with SERVFAIL"),
        (ResponseCode::NoError, "site.test has no A record"),
    ] {
        let check = resolving(move |_, _| Answer::Code(code), tcp(closed.port()), AMPLE).await;
        assert_failed(&check, Cause::Dns, message);
        assert_eq!(check.detail.unwrap().phase, Some(Phase::Dns));
    }
}

#[tokio::test]
async fn silence_blinds_belfry_only_when_the_resolver_answers_nothing_else() {
    let (_held, closed) = closed_port();
    let only_this_name = |name: &str, _| match name {
        "." => Answer::Code(ResponseCode::Refused),
        _ => Answer::Silence,
    };
    let (dead, alive, dns_type) = tokio::join!(
        resolving(|_, _| Answer::Silence, tcp(closed.port()), BRIEF),
        resolving(only_this_name, tcp(closed.port()), BRIEF),
        resolving(
            |_, _| Answer::Silence,
            json!({ "monitor_type": "dns", "target": "site.test" }),
            BRIEF
        ),
    );
    assert_eq!([dead.outcome, dns_type.outcome], [Outcome::Blind(Blindness::Resolver); 2]);
    assert_failed(&alive, Cause::Dns, "The name servers of site.test do not answer");
}

#[tokio::test]
async fn a_server_that_ignores_aaaa_does_not_fail_the_check() {
    let answer = |_: &str, record_type| match record_type {
        RecordType::A => Answer::records(&["A 127.0.0.1"]),
        _ => Answer::Silence,
    };
    assert_passed(&resolving(answer, tcp(raw(async |_| ()).await.port()), BRIEF).await);
}

#[tokio::test]
async fn a_dead_family_loses_the_race_unless_it_is_pinned() {
    let both = |_: &str, _| Answer::records(&["A 127.0.0.1", "AAAA ::1"]);
    let port = raw(async |_| ()).await.port();
    let check = resolving(both, tcp(port), AMPLE).await;
    assert_passed(&check);
    assert_eq!(check.seen.address, Some(Ipv4Addr::LOCALHOST.into()));

    let pinned = resolving(both, with(tcp(port), json!({ "ip_family": "ipv6" })), AMPLE).await;
    assert_ne!(pinned.outcome, Outcome::Passed);
    assert_eq!(pinned.seen.address, Some(Ipv6Addr::LOCALHOST.into()));
}

#[tokio::test]
async fn an_address_that_hangs_does_not_hold_up_the_next() {
    let (_held, deaf) = deaf_port("127.0.0.1:0".parse().unwrap()).await;
    let _open = tokio::net::TcpListener::bind(("127.0.0.2", deaf.port())).await.unwrap();
    let two = |_: &str, _| Answer::records(&["A 127.0.0.2", "A 127.0.0.1"]);
    let check = resolving(two, tcp(deaf.port()), AMPLE).await;
    assert_passed(&check);
    assert_eq!(check.seen.address, Some([127, 0, 0, 2].into()));
}

#[tokio::test]
async fn an_answer_is_kept_for_its_ttl_and_no_longer() {
    let (_held, closed) = closed_port();
    for (ttl, later) in [(3600, 1), (1, 2)] {
        let host = Arc::new(AtomicU8::new(1));
        let current = host.clone();
        let resolver =
            Resolver::start(move |_, _| Answer::lasting(ttl, &[&format!("A 127.0.0.{current:?}")]))
                .await;
        let checker = checker_at(&resolver);
        let address = async || run_on(&checker, tcp(closed.port()), AMPLE).await.seen.address;
        assert_eq!(address().await, Some([127, 0, 0, 1].into()));
        host.store(2, Ordering::Relaxed);
        tokio::time::sleep(Duration::from_millis(1100)).await;
        assert_eq!(address().await, Some([127, 0, 0, later].into()));
    }
}

#[tokio::test]
async fn a_dns_monitor_matches_whole_records_and_never_asks_a_cache() {
    let zone = ["A 127.0.0.12", "AAAA ::1", "MX 10 mail.site.test.", "TXT \"v=spf1 -all\""];
    let resolver = Resolver::start(move |_, _| Answer::records(&zone)).await;
    let checker = checker_at(&resolver);
    let cases = [
        ("A", "", None),
        ("A", "127.0.0.12", None),
        ("A", "127.0.0.1", Some(Cause::WrongContent)),
        ("aaaa", "0:0::1", None),
        ("MX", "Mail.site.test", None),
        ("MX", "site.test", Some(Cause::WrongContent)),
        ("TXT", "v=spf1", None),
        ("CAA", "", Some(Cause::Dns)),
    ];
    for (record_type, expected, cause) in cases {
        let fields = json!({
            "monitor_type": "dns", "target": "site.test",
            "dns_record_type": record_type, "dns_expected": expected,
        });
        let check = run_on(&checker, fields, AMPLE).await;
        assert_eq!(check.outcome, cause.map_or(Outcome::Passed, Outcome::Failed), "{check:?}");
    }
    assert!(resolver.questions() >= cases.len());
}

#[tokio::test]
async fn a_dns_server_that_is_named_is_the_one_being_watched() {
    let at = |server: Resolver| json!({ "monitor_type": "dns", "target": "site.test", "dns_resolver": server.address });
    let check = run(at(Resolver::start(|_, _| Answer::records(&["A 127.0.0.9"])).await)).await;
    assert_passed(&check);
    assert_eq!(check.message, "127.0.0.9");

    let check = run_briefly(at(Resolver::start(|_, _| Answer::Silence).await)).await;
    assert_failed(&check, Cause::Dns, "does not answer");
}
