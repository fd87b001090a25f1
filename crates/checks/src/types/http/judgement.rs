//! Whether a reply passes, and if not, why. A wrong status explains a wrong body and a broken body
//! explains a failed assertion, so they are blamed in that order.

use belfry_domain::Cause;
use belfry_domain::check::{Header, Phase, Verdict};
use belfry_domain::secret::MASK;
use belfry_net::Failure;
use http::{HeaderName, HeaderValue, StatusCode, header};

use super::assertion::Assertion;
use super::body::{Appetite, Ending};
use super::evidence::Evidence;
use super::plan::Plan;
use crate::probe::Probe;

const SECRET_NAME_PARTS: [&str; 8] =
    ["cookie", "authorization", "token", "secret", "password", "session", "-key", "apikey"];

pub(super) fn judge(
    plan: &Plan,
    evidence: &Evidence,
    probe: &mut Probe<'_>,
) -> Result<(), Failure> {
    let (reply, status) = (&evidence.answer.reply, evidence.answer.reply.head.status);
    probe.seen.server = reply.head.headers.get(header::SERVER).map(|value| text_of(value).into());

    let objections: Vec<_> = plan.assertions.iter().map(|it| it.objection(evidence)).collect();
    let is_accepted = plan.accepted.as_ref().is_none_or(|set| set.contains(status.as_u16()));
    let failed = || {
        plan.assertions
            .iter()
            .zip(&objections)
            .filter_map(|(it, found)| Some((it, found.as_ref()?)))
    };

    let failure = if !is_accepted || failed().any(|(assertion, _)| assertion.reads_status()) {
        of_status(status)
    } else if plan.assertions.iter().any(Assertion::reads_body)
        && let Ending::Broken(failure) = &evidence.text().ending
    {
        probe.enter(matches!(reply.ending, Ending::Broken(_)).then_some(Phase::Transfer));
        failure.clone()
    } else if let Some((assertion, found)) = failed().next() {
        let message = format!("Expected {assertion}, but found {found}");
        Failure::new(assertion.cause(status.as_u16()), message)
    } else {
        if let Ending::Broken(failure) = &reply.ending {
            probe.note.clone_from(&failure.message);
        }
        return Ok(());
    };

    let on_status = plan.accepted.iter().map(|accepted| {
        (format!("status in {accepted}"), (!is_accepted).then(|| status.as_str().to_owned()))
    });
    let on_assertions = plan.assertions.iter().map(Assertion::to_string).zip(objections);
    probe.detail.verdicts = (on_status.chain(on_assertions))
        .map(|(assertion, found)| Verdict { assertion, passed: found.is_none(), found })
        .collect();
    probe.detail.headers = (reply.head.headers.iter())
        .map(|(name, value)| Header { name: name.to_string(), value: shown(name, text_of(value)) })
        .collect();
    probe.detail.body = Some(reply.text(Appetite::Glance).text).filter(|text| !text.is_empty());
    Err(failure)
}

pub(crate) fn of_status(status: StatusCode) -> Failure {
    let message = format!("HTTP {} {}", status.as_str(), status.canonical_reason().unwrap_or(""));
    Failure::new(Cause::of_http_status(status.as_u16()), message.trim_end())
}

fn text_of(value: &HeaderValue) -> String {
    String::from_utf8_lossy(value.as_bytes()).into_owned()
}

/// A reply's header may carry a secret that is not the monitor's own, such as a new session.
pub(super) fn shown(name: &HeaderName, value: String) -> String {
    match value.split_once('?') {
        _ if SECRET_NAME_PARTS.iter().any(|part| name.as_str().contains(part)) => MASK.into(),
        Some((path, _)) if name == header::LOCATION => format!("{path}?{MASK}"),
        _ => value,
    }
}
