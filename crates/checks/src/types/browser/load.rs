//! How a page's load stands, from the browser's events. When a page leads on to another, the later
//! one is what counts.

use std::sync::Arc;

use belfry_domain::check::{Blindness, Certificate, Expiring};
use belfry_domain::text::printable;
use belfry_domain::{Cause, Time};
use belfry_net::Failure;
use http::StatusCode;
use serde_json::Value;

use super::Wait;
use crate::probe::Probe;
use crate::types::http::of_status;

const LONGEST_NAME: usize = 200;

pub(super) struct Load {
    /// The id of the tab's main frame.
    pub frame: Value,
    /// The first that nothing caught.
    pub script_error: Option<String>,
    wait: Wait,
    /// The id of the latest navigation that a server has answered, and that answer.
    page: Option<(Value, Value)>,
    /// The id of the latest navigation to start, and of the latest to finish.
    started: Value,
    finished: Value,
    failure: Option<Failure>,
}

impl Load {
    pub fn new(wait: Wait) -> Self {
        let (frame, started, finished) = Default::default();
        Self { frame, script_error: None, wait, page: None, started, finished, failure: None }
    }

    pub fn notice(&mut self, event: &str, params: &Value) {
        let is_main = params["frameId"] == self.frame;
        let is_page = is_main && params["type"] == "Document";
        let milestone = match self.wait {
            Wait::Load => "load",
            Wait::NetworkIdle => "networkIdle",
        };
        match event {
            "Network.requestWillBeSent" if is_page => self.started = params["loaderId"].clone(),
            "Network.responseReceived" if is_page => {
                self.page = Some((params["loaderId"].clone(), params["response"].clone()));
            }
            // A navigation's request has the navigation's id.
            "Network.loadingFailed" if params["requestId"] == self.started => {
                match (params["canceled"] == true, &self.page) {
                    (true, Some((shown, _))) => self.started = shown.clone(),
                    (true, None) => {}
                    (false, _) => self.failure = params["errorText"].as_str().map(of_network_error),
                }
            }
            "Page.lifecycleEvent" if is_main && params["name"] == milestone => {
                self.finished = params["loaderId"].clone();
            }
            "Runtime.exceptionThrown" if self.script_error.is_none() => {
                let details = &params["exceptionDetails"];
                let thrown = &details["exception"];
                let texts = [&thrown["description"], &thrown["value"], &details["text"]];
                let text = texts.into_iter().find_map(Value::as_str).unwrap_or_default();
                self.script_error = Some(text.lines().next().unwrap_or("an error").to_owned());
            }
            "Inspector.targetCrashed" => {
                self.failure = Some(Failure::blind(Blindness::Fault, "The browser's tab crashed"));
            }
            _ => {}
        }
    }

    pub fn has_page(&self) -> bool {
        self.page.is_some()
    }

    /// Whether it has loaded. An error page is given the time to load, for its screenshot.
    pub fn judge(&self) -> Result<bool, Failure> {
        let is_loaded = self.has_page() && self.finished == self.started;
        let refusal = self.status().filter(|status| status.as_u16() >= 400).map(of_status);
        match (refusal, &self.failure) {
            (Some(refusal), failure) if is_loaded || failure.is_some() => Err(refusal),
            (_, Some(failure)) => Err(failure.clone()),
            (_, None) => Ok(is_loaded),
        }
    }

    pub fn show(&self, probe: &mut Probe<'_>) {
        let Some((_, response)) = &self.page else { return };
        probe.status_code = self.status().map(|status| status.as_u16());
        let address = response["remoteIPAddress"].as_str();
        probe.seen.address = address.and_then(|it| it.trim_matches(['[', ']']).parse().ok());
        probe.seen.certificate = certificate(&response["securityDetails"]).map(Arc::new);
    }

    fn status(&self) -> Option<StatusCode> {
        let code = self.page.as_ref()?.1["status"].as_u64()?;
        StatusCode::from_u16(code.try_into().ok()?).ok()
    }
}

/// The browser does not tell a certificate's fingerprint.
fn certificate(details: &Value) -> Option<Certificate> {
    let name = |field: &str| Some(printable(details[field].as_str()?, LONGEST_NAME));
    Some(Certificate {
        kind: Expiring::Certificate,
        subject: name("subjectName")?,
        issuer: name("issuer")?,
        expires_at: Time::from_millis((details["validTo"].as_f64()? * 1000.0) as i64),
        fingerprint: String::new(),
    })
}

/// Explains one of Chromium's `net::ERR_` names.
pub(super) fn of_network_error(error: &str) -> Failure {
    let message = format!("The browser could not load the page: {error}");
    let cause = match error.trim_start_matches("net::ERR_") {
        "INTERNET_DISCONNECTED" | "NETWORK_CHANGED" | "PROXY_CONNECTION_FAILED" => {
            return Failure::blind(Blindness::Fault, message);
        }
        "UNSAFE_PORT" | "BLOCKED_BY_CLIENT" | "BLOCKED_BY_CLIENT.Inspector" => {
            return Failure::blind(Blindness::NotPermitted, message);
        }
        "NAME_NOT_RESOLVED" | "NAME_RESOLUTION_FAILED" => Cause::Dns,
        "ADDRESS_UNREACHABLE" => Cause::Unreachable,
        "CONNECTION_REFUSED" => Cause::ConnectionRefused,
        "CONNECTION_TIMED_OUT" => Cause::ConnectTimeout,
        "CONNECTION_RESET" | "CONNECTION_CLOSED" | "EMPTY_RESPONSE" => Cause::ConnectionReset,
        "TIMED_OUT" => Cause::ResponseTimeout,
        "TOO_MANY_REDIRECTS" => Cause::RedirectLoop,
        "INVALID_AUTH_CREDENTIALS" => Cause::AuthRejected,
        "ABORTED" | "HTTP_RESPONSE_CODE_FAILURE" => Cause::UnexpectedStatus,
        "CERT_DATE_INVALID" => Cause::TlsExpired,
        "CERT_COMMON_NAME_INVALID" => Cause::TlsNameMismatch,
        name if name.starts_with("CERT_") => Cause::TlsUntrusted,
        name if name.contains("SSL_") => Cause::TlsHandshake,
        _ => Cause::ProtocolError,
    };
    Failure::new(cause, message)
}
