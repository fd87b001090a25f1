//! Checks against loopback servers that behave and misbehave.

mod assertions;
mod auth;
mod bodies;
mod browsers;
mod certificates;
mod connections;
mod names;
mod ping;
mod proxies;
mod push;
mod reference;
mod requests;
mod secrets;
mod servers;
mod services;
mod settings;

use std::time::Duration;

use belfry_checks::{Checker, Settings};
use belfry_domain::check::Outcome;
use belfry_domain::{Cause, Check, Problems, Time};
use belfry_net::{Network, Policy};
use serde_json::{Value, json};

use crate::servers::dns::{Answer, Resolver};

/// For checks that end by themselves, however busy the machine is.
const AMPLE: Duration = Duration::from_secs(20);
/// For checks that are meant to run out of time.
const BRIEF: Duration = Duration::from_secs(2);

fn parse(fields: Value) -> Result<Settings, Problems> {
    Settings::parse(serde_json::from_value(fields).unwrap())
}

/// `base` with `more` laid over it.
fn with(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

/// Every name is 127.0.0.1.
async fn checker() -> Checker {
    checker_at(&Resolver::start(|_, _| Answer::records(&["A 127.0.0.1"])).await)
}

fn checker_at(resolver: &Resolver) -> Checker {
    Checker::new(Network::resolving_at(Policy::default(), resolver.address))
}

async fn run_on(checker: &Checker, fields: Value, timeout: Duration) -> Check {
    checker.run(&parse(fields).unwrap(), timeout, Time::EPOCH).await
}

async fn run(fields: Value) -> Check {
    run_on(&checker().await, fields, AMPLE).await
}

async fn run_briefly(fields: Value) -> Check {
    run_on(&checker().await, fields, BRIEF).await
}

fn keyword(target: &str, keyword: &str) -> Value {
    json!({ "monitor_type": "keyword", "target": target, "keyword": keyword })
}

#[track_caller]
fn assert_passed(check: &Check) {
    assert_eq!(check.outcome, Outcome::Passed, "{check:#?}");
}

#[track_caller]
fn assert_failed(check: &Check, cause: Cause, saying: &str) {
    assert_eq!(check.outcome, Outcome::Failed(cause), "{check:#?}");
    assert!(check.message.contains(saying), "{check:#?}");
}
