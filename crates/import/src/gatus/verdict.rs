//! What an endpoint's conditions ask of a monitor of its type.

use std::collections::BTreeSet;

use belfry_domain::time::DAY;
use itertools::Itertools;

use super::assertions;
use super::condition::{Condition, Subject};
use crate::item::{Fate, Item};

pub struct Verdict<'a> {
    monitor: &'a mut Item,
    kind: String,
    /// Without a condition on the status, any passes.
    statuses: BTreeSet<u16>,
    domain_days: Option<u64>,
}

impl<'a> Verdict<'a> {
    /// Returns how many days the domain must have left, if a condition says so.
    pub fn apply(monitor: &'a mut Item, conditions: &[String]) -> Option<u64> {
        let kind = monitor.get("monitor_type").as_str().unwrap_or_default().to_owned();
        let mut it = Self { monitor, kind, statuses: (100..=999).collect(), domain_days: None };
        for (number, text) in (1..).zip(conditions) {
            let condition = Condition::parse(text);
            if condition.as_ref().and_then(|condition| it.take(condition)).is_none() {
                // Without such a one, what it waits for would be an outage.
                let is_about_failing = condition.is_some_and(|it| it.subject == Subject::Rcode);
                let fate = if is_about_failing { Fate::Paused } else { Fate::Weaker };
                it.monitor.note(fate, format!("Belfry has no equal of its condition {number}"));
            }
        }
        if it.kind == "http" {
            it.monitor.set("accepted_status_codes", ranges(&it.statuses));
        }
        it.domain_days
    }

    fn take(&mut self, condition: &Condition) -> Option<()> {
        let Self { monitor, kind, statuses, domain_days } = self;
        let holds = condition.judge()?;
        let least = condition.bound().filter(|_| condition.operator.starts_with('>'));
        let most = condition.bound().filter(|_| condition.operator.starts_with('<'));
        let days = least.map(|ms| (ms.max(1) as u64).div_ceil(DAY.as_millis() as u64));
        match (&condition.subject, kind.as_str()) {
            (Subject::Connected, _) => {
                monitor.set("upside_down", (!condition.wanted_truth()?).then_some(true));
            }
            (Subject::Status, "http") => statuses.retain(|code| holds(&code.to_string())),
            // Where there is no HTTP, the status is 0 while all is well.
            (Subject::Status, _) if holds("0") => {}
            (Subject::ResponseTime, "http") if condition.orders() => {
                monitor.assert("time", "", condition.operator, &condition.bound()?.to_string());
            }
            (Subject::ResponseTime, _) => {
                monitor.set("degraded_after_ms", most?.clamp(1, 300_000));
                monitor.note(Fate::Weaker, "a slow answer makes it degraded, and not down");
            }
            (Subject::Certificate, _) => monitor.warn_of_expiry(days?),
            (Subject::Domain, _) => *domain_days = Some(days?),
            (Subject::Rcode, "dns") if holds("NOERROR") && !holds("NXDOMAIN") => {}
            (_, "http") => assertions::assert(monitor, condition)?,
            (Subject::Body(path), "dns") if path.is_empty() => record(monitor, condition)?,
            (Subject::Body(path), "grpc") if path == "$.status" && holds("SERVING") => {}
            (Subject::Body(path), "websocket" | "udp")
                if path.is_empty() && monitor.get("value_expected").is_null() =>
            {
                let (operator, expected) = assertions::on_text(condition)?;
                monitor.set("value_operator", operator).set("value_expected", expected);
            }
            _ => return None,
        }
        Some(())
    }
}

fn record(monitor: &mut Item, condition: &Condition) -> Option<()> {
    let is_any_address =
        monitor.get("dns_record_type") == "A" && condition.operand == "pat(*.*.*.*)";
    let is_text = monitor.get("dns_record_type") == "TXT";
    if condition.operator != "==" || !monitor.get("dns_expected").is_null() {
        return None;
    }
    if !is_any_address {
        monitor.set("dns_expected", condition.literal().or(condition.part().filter(|_| is_text))?);
    }
    Some(())
}

fn ranges(codes: &BTreeSet<u16>) -> String {
    let runs = codes.iter().map(|code| (*code, *code)).coalesce(|run, next| {
        if run.1 + 1 == next.0 { Ok((run.0, next.1)) } else { Err((run, next)) }
    });
    runs.map(|(low, high)| if low == high { low.to_string() } else { format!("{low}-{high}") })
        .join(",")
}
