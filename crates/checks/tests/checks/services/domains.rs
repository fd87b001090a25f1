//! Registrations, as a stand-in for a registry's RDAP server describes them.

use belfry_domain::check::{Blindness, Expiring, Outcome};
use belfry_domain::{Cause, Time};
use serde_json::{Value, json};

use super::monitor;
use crate::servers::{Scripted, redirect, reply, replying};
use crate::{AMPLE, assert_failed, assert_passed, checker, parse, run, with};

fn record(expiration: Value, status: &str) -> Vec<u8> {
    let card = json!(["vcard", [["version", {}, "text", "4.0"], ["fn", {}, "text", "Names Ltd"]]]);
    let record = json!({
        "status": ["client transfer prohibited", status],
        "entities": [{ "roles": ["abuse"] }, { "roles": ["registrar"], "vcardArray": card }],
        "events": [
            { "eventAction": "registration", "eventDate": "1999-01-01T00:00:00Z" },
            { "eventAction": "expiration", "eventDate": expiration },
        ],
    });
    reply(200, "", record.to_string())
}

fn domain(server: &str) -> Value {
    with(monitor("domain_expiry", "Bücher.test."), json!({ "rdap_url": server }))
}

#[tokio::test]
async fn the_expiry_is_read_through_a_redirect_and_the_registry_is_then_left_alone() {
    let registry = Scripted::start(|_| record(json!("2999-01-01T02:00:00+02:00"), "active")).await;
    let location = registry.url.clone();
    let directory = Scripted::start(move |_| redirect(302, &location)).await;
    let (checker, settings) = (checker().await, parse(domain(&directory.url)).unwrap());
    for _ in 0..2 {
        let check = checker.run(&settings, AMPLE, Time::EPOCH).await;
        assert_passed(&check);
        let it = check.seen.certificate.unwrap();
        assert_eq!((it.kind, &*it.issuer), (Expiring::Domain, "Names Ltd"));
        assert_eq!(Ok(it.expires_at), "2999-01-01T00:00:00Z".parse().map_err(drop));
    }
    assert!(directory.requests()[0].starts_with("GET /domain/xn--bcher-kva.test "));
    assert_eq!(registry.requests().len(), 1);
}

#[tokio::test]
async fn a_registration_that_has_ended_or_has_no_date_fails() {
    for (answer, cause, saying) in [
        (record(json!("2001-01-01T00:00:00Z"), "active"), Cause::Reported, "expired at 2001"),
        (record(json!("2999-01-01T00:00:00Z"), "client hold"), Cause::Reported, "client hold"),
        (record(json!("soon"), "active"), Cause::WrongContent, "no expiry date"),
        (reply(404, "", ""), Cause::Reported, "No registry knows"),
    ] {
        assert_failed(&run(domain(&replying(answer).await)).await, cause, saying);
    }
}

#[tokio::test]
async fn a_registry_in_trouble_says_nothing_about_the_domain() {
    for answer in [reply(429, "", ""), reply(200, "", "<html>")] {
        let check = run(domain(&replying(answer).await)).await;
        assert_eq!(check.outcome, Outcome::Blind(Blindness::Fault));
        assert!(check.message.starts_with("Asking the registry"), "{}", check.message);
    }
}
