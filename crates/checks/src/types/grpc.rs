//! Passes when a gRPC server's standard health service says `SERVING`. Its two messages have one
//! field each, which is too little to be worth a protobuf library.

use belfry_domain::{Address, Cause, Problems};
use belfry_net::{Failure, Host};
use http::HeaderMap;
use percent_encoding::percent_decode;
use serde_json::json;

use super::http::{Client, HeaderFields};
use super::service::{self, Location, Scheme, ServiceFields};
use crate::probe::Probe;
use crate::protocol::{Checking, Prepared, Protocol, Recipient};

const SCHEMES: [Scheme; 2] = [Scheme::plain("grpc", 50051), Scheme::secure("grpcs", 443)];
const METHOD: &str = "/grpc.health.v1.Health/Check";
/// A length up to this is one byte in protobuf.
const LONGEST_SERVICE: u8 = 127;
const FIRST_FIELD_AS_TEXT: u8 = 0x0a;
const FIRST_FIELD_AS_NUMBER: u8 = 0x08;
/// A byte that says whether the message is compressed, and its length.
const PREFIX_LENGTH: usize = 5;

struct Grpc {
    client: Client,
    request: Vec<u8>,
}

pub(super) fn prepare(
    target: &Address,
    (headers, (login, (dial, tls))): &(HeaderFields, ServiceFields),
) -> Result<Prepared, Problems> {
    let location = Location::parse(target.expose(), &SCHEMES, dial)?.logging_in(login)?;
    let length = u8::try_from(location.path.len()).ok().filter(|it| *it <= LONGEST_SERVICE);
    let length = length.ok_or_else(|| {
        Problems::one("target", format!("must name a service of at most {LONGEST_SERVICE} bytes"))
    })?;
    let request =
        [&[0, 0, 0, 0, length + 2, FIRST_FIELD_AS_TEXT, length], location.path.as_bytes()];
    let (request, url) = (request.concat(), location.http_origin() + METHOD);
    let call = json!({ "http_method": "POST", "http_version": "2" });
    let client = Client::new(("target", &url), location.login, &(call, headers, dial, tls))?
        .sending(&[("content-type", "application/grpc"), ("te", "trailers")]);
    Ok(Prepared::polled(Grpc { client, request }))
}

impl Protocol for Grpc {
    fn host(&self) -> &Host {
        self.client.host()
    }

    fn check<'a>(&'a self, probe: &'a mut Probe<'_>) -> Checking<'a> {
        Box::pin(async {
            let (headers, body) = self.client.call(probe, &self.request).await?;
            probe.enter(None);
            // HTTP says 200 whatever the health, and would mislead beside a failure.
            probe.status_code = None;
            judge_call(&headers)?;
            let health = match body.get(PREFIX_LENGTH..) {
                Some([FIRST_FIELD_AS_NUMBER, 1, ..]) => return Ok(()),
                Some([FIRST_FIELD_AS_NUMBER, 2, ..]) => "NOT_SERVING",
                Some([] | [FIRST_FIELD_AS_NUMBER, ..]) => "UNKNOWN",
                _ => return Err(service::not_speaking("gRPC")),
            };
            Err(Failure::new(Cause::ServerError, format!("The service's health is {health}")))
        })
    }

    fn recipients(&self) -> Vec<Recipient> {
        self.client.recipients()
    }

    fn refine_secrets(&self, secrets: &mut Vec<String>) {
        self.client.refine_secrets(secrets);
    }
}

fn judge_call(headers: &HeaderMap) -> Result<(), Failure> {
    let status = headers.get("grpc-status").and_then(|status| status.to_str().ok());
    let status = status.ok_or_else(|| service::not_speaking("gRPC"))?;
    let (cause, meaning) = match status {
        "0" => return Ok(()),
        "5" => (Cause::UnexpectedStatus, "The server knows no such service"),
        "7" | "16" => (Cause::AuthRejected, "The server refused the credentials"),
        "8" => (Cause::RateLimited, "The server is out of resources"),
        "12" => (Cause::UnexpectedStatus, "The server has no health service"),
        _ => (Cause::ServerError, "The call failed"),
    };
    let said = headers.get("grpc-message").map_or(&[][..], |message| message.as_bytes());
    let said = format!("gRPC status {status} {}", percent_decode(said).decode_utf8_lossy());
    Err(Failure::new(cause, format!("{meaning} ({})", said.trim_end())))
}
