//! A diagnosis in words: the symptom, then the phase, the changes and the neighbours.

use itertools::Itertools;

use super::{Aspect, Diagnosis, Difference, Neighbours, PhaseFinding};
use crate::Cause;
use crate::check::Phase;

pub(super) fn write(diagnosis: &Diagnosis) -> String {
    let symptom = diagnosis.symptom.trim_end_matches('.').to_owned();
    let sentences = [symptom]
        .into_iter()
        .chain(diagnosis.phase.map(phase))
        .chain(diagnosis.changes.iter().map(change))
        .chain(dependencies(&diagnosis.neighbours))
        .chain(others(&diagnosis.neighbours));
    sentences.filter(|it| !it.is_empty()).map(|sentence| sentence + ".").join(" ")
}

/// For a failure that came with no message.
pub(super) fn plainly(cause: Cause) -> &'static str {
    match cause {
        Cause::Dns => "The name did not resolve",
        Cause::Unreachable => "The host is unreachable",
        Cause::ConnectionRefused => "The connection was refused",
        Cause::ConnectTimeout => "Connecting timed out",
        Cause::ConnectionReset => "The connection was reset",
        Cause::TlsExpired => "The certificate has expired",
        Cause::TlsNameMismatch => "The certificate is for another name",
        Cause::TlsUntrusted => "The certificate is not trusted",
        Cause::TlsHandshake => "No secure connection could be agreed",
        Cause::ResponseTimeout => "No complete answer came in time",
        Cause::ServerError => "The server answered with an error",
        Cause::RateLimited => "The server is limiting requests",
        Cause::AuthRejected => "The server rejected the credentials",
        Cause::UnexpectedStatus => "The server answered with an unexpected status",
        Cause::RedirectLoop => "The redirects did not end",
        Cause::WrongContent => "The answer was not as expected",
        Cause::ProtocolError => "The answer broke the protocol",
        Cause::Slow => "The answer was slow",
        Cause::PushMissed => "No push came in time",
        Cause::Reported => "It was reported as failing",
    }
}

fn phase(PhaseFinding { phase, broke, took_ms, usual_ms }: PhaseFinding) -> String {
    let name = match phase {
        Phase::Dns => "The DNS look-up",
        Phase::Connect => "Connecting",
        Phase::Tls => "The TLS handshake",
        Phase::Ttfb => "Waiting for the first byte",
        Phase::Transfer => "Reading the reply",
    };
    let verb = if broke { "failed after" } else { "took" };
    let usual = usual_ms.map(|usual| format!(" (usually {usual} ms)")).unwrap_or_default();
    format!("{name} {verb} {took_ms} ms{usual}")
}

fn change(Difference { what, before, after }: &Difference) -> String {
    let [before, after] = [before, after].map(|it| it.as_deref().unwrap_or("none"));
    let name = match what {
        Aspect::Settings => return format!("The monitor was edited at {after}"),
        Aspect::Address => "address",
        Aspect::Certificate => "certificate",
        Aspect::Redirect => "redirect",
        Aspect::Server => "Server header",
    };
    format!("The {name} was {before} at the last good check, and is now {after}")
}

fn dependencies(neighbours: &Neighbours) -> Option<String> {
    let failing = &neighbours.failing_dependencies;
    let verb = if failing.len() == 1 { "is" } else { "are" };
    let names = failing.iter().map(|it| &it.name).join(", ");
    (!failing.is_empty()).then(|| format!("It depends on {names}, which {verb} failing too"))
}

fn others(neighbours: &Neighbours) -> Option<String> {
    let Neighbours { also_failing, also_failing_count, .. } = neighbours;
    let names =
        also_failing.iter().map(|it| format!("{} (same {})", it.name, it.shares)).join(", ");
    let more = match also_failing_count.saturating_sub(also_failing.len()) {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    (!also_failing.is_empty()).then(|| format!("Also failing: {names}{more}"))
}
