//! Standard Webhooks: the headers by which a receiver knows a message's sender and its repeats.

use aws_lc_rs::hmac;
use base64::prelude::{BASE64_STANDARD, Engine};
use belfry_domain::{Secret, Time};
use belfry_net::random;
use reqwest::RequestBuilder;

use crate::Error;

const PREFIX: &str = "whsec_";
pub(crate) const MALFORMED: &str = "must be whsec_ and then 24 to 64 bytes in base64";

pub fn new_secret() -> Secret {
    Secret::new(format!("{PREFIX}{}", BASE64_STANDARD.encode(random::token(42))))
}

pub(crate) fn key(secret: &str) -> Option<hmac::Key> {
    let bytes = BASE64_STANDARD.decode(secret.strip_prefix(PREFIX)?).ok()?;
    (24..=64).contains(&bytes.len()).then(|| hmac::Key::new(hmac::HMAC_SHA256, &bytes))
}

/// Gives `request` its body and its id, and a signature if there is a secret.
pub(crate) fn with_body(
    request: RequestBuilder,
    id: &str,
    body: String,
    secret: Option<&str>,
    now: Time,
) -> Result<RequestBuilder, Error> {
    let timestamp = now.millis() / 1000;
    let mut request = request.header("webhook-id", id).header("webhook-timestamp", timestamp);
    if let Some(secret) = secret {
        let key = key(secret).ok_or_else(|| Error::permanent(format!("The secret {MALFORMED}")))?;
        request = request.header("webhook-signature", sign(&key, id, timestamp, &body));
    }
    Ok(request.body(body))
}

fn sign(key: &hmac::Key, id: &str, timestamp: i64, body: &str) -> String {
    let signature = hmac::sign(key, format!("{id}.{timestamp}.{body}").as_bytes());
    format!("v1,{}", BASE64_STANDARD.encode(signature))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signature_equals_the_reference_library_s() {
        let key = key("whsec_MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY=").unwrap();
        assert_eq!(
            sign(&key, "msg_1", 1_700_000_000, r#"{"a":1}"#),
            "v1,rkwp5YuvdrMkcu0ZhuMsXoTg44mHAr1Q0+FFgFpXsjY="
        );
    }

    #[test]
    fn a_new_secret_is_well_formed_and_a_password_is_not() {
        assert!(key(new_secret().expose()).is_some());
        assert!(key("hunter2").is_none() && key("whsec_c2hvcnQ=").is_none());
    }
}
