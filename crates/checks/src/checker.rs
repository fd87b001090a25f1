//! Runs one check under one deadline. No text leaves here unscrubbed or unbounded.

use std::sync::Arc;
use std::time::Duration;

use belfry_domain::check::{Blindness, Detail, Outcome};
use belfry_domain::text::shorten;
use belfry_domain::{Check, Time, secret};
use belfry_net::Network;
use tokio::time::{Instant, timeout_at};

use crate::Settings;
use crate::probe::Probe;
use crate::types::ping::EchoSockets;

/// Steps that watch the deadline themselves end this much sooner, to be the ones that explain it.
const LAST_WORD: Duration = Duration::from_millis(10);

const LONGEST_MESSAGE: usize = 500;
const LONGEST_VALUE: usize = 200;
const LONGEST_BODY: usize = 2000;
const MOST_HEADERS: usize = 30;

/// Cheap to clone.
#[derive(Clone)]
pub struct Checker {
    pub(crate) network: Network,
    pub(crate) echo_sockets: Arc<EchoSockets>,
}

impl Checker {
    pub fn new(network: Network) -> Self {
        belfry_net::tls::warm_up();
        Self { network, echo_sockets: Arc::default() }
    }

    /// Checks a polled monitor over a new connection. `now` becomes the check's time.
    pub async fn run(&self, settings: &Settings, timeout: Duration, now: Time) -> Check {
        let Some(protocol) = settings.protocol() else {
            let message = format!("Belfry does not poll {} monitors", settings.monitor_type());
            return Check::new(now, Outcome::Blind(Blindness::Fault), message);
        };
        let deadline = Instant::now() + timeout;
        let mut probe = Probe::new(self, deadline - LAST_WORD.min(timeout));
        let result = timeout_at(deadline, protocol.check(&mut probe)).await;
        let result = result.unwrap_or_else(|_| Err(probe.out_of_time()));
        let timing = probe.timing();

        let Probe { note, status_code, mut seen, detail, mut secrets, .. } = probe;
        secrets.extend_from_slice(settings.secrets());
        for text in [&mut seen.server, &mut seen.redirect].into_iter().flatten() {
            *text = tidy(std::mem::take(text).into(), LONGEST_VALUE, &secrets).into();
        }
        let (outcome, message, detail) = match result {
            Ok(()) => (Outcome::Passed, note, None),
            Err(failure) => {
                let detail = failure.outcome.cause().map(|_| tidy_detail(detail, &secrets).into());
                (failure.outcome, failure.message, detail)
            }
        };
        let message = tidy(message, LONGEST_MESSAGE, &secrets);
        Check { at: now, outcome, message, status_code, timing, seen, detail }
    }
}

fn tidy_detail(mut detail: Detail, secrets: &[String]) -> Detail {
    detail.headers.truncate(MOST_HEADERS);
    let headers = detail.headers.iter_mut().flat_map(|it| [&mut it.name, &mut it.value]);
    let verdicts = (detail.verdicts.iter_mut())
        .flat_map(|verdict| verdict.found.iter_mut().chain([&mut verdict.assertion]));
    for text in headers.chain(verdicts) {
        *text = tidy(std::mem::take(text), LONGEST_VALUE, secrets);
    }
    let is_noise = |c: char| c.is_control() && c != '\n' && c != '\t';
    detail.body =
        detail.body.map(|body| excerpt(body, LONGEST_BODY, secrets).replace(is_noise, ""));
    detail
}

/// One line that is safe to store and to print on a terminal.
fn tidy(text: String, limit: usize, secrets: &[String]) -> String {
    let text = excerpt(text, limit, secrets);
    if text.contains(char::is_control) { text.replace(char::is_control, " ") } else { text }
}

/// Scrubs before it cuts, since half a secret can no longer be recognised.
fn excerpt(text: String, limit: usize, secrets: &[String]) -> String {
    if secrets.is_empty() && text.len() <= limit && !text.contains("://") {
        return text;
    }
    shorten(&secret::scrub(&text, secrets), limit).into_owned()
}
