use aws_lc_rs::hmac;
use base64::prelude::{BASE64_STANDARD, Engine};
use belfry_domain::alert::Event;
use belfry_notify::Kind::Webhook;
use serde_json::json;

use crate::service::{LINK, SECRET, alert, down, request};

#[tokio::test]
async fn the_default_payload_has_every_key_even_when_it_is_null() {
    let sent = request(Webhook, json!({}), alert(Event::Reminder, "Shop", "HTTP 503")).await;
    let expected = json!({
        "monitor": "Shop", "monitor_id": 7, "monitor_type": "http", "target": "https://shop.test/",
        "event": "reminder", "status": "down", "message": "HTTP 503",
        "summary": "Shop is still down: HTTP 503", "url": LINK, "downtime_seconds": null,
        "expires_in_days": null, "occurred_at": "2030-01-01T12:00:00.000Z", "id": "msg_1",
        "key": "monitor-7-1", "cause": "server_error", "diagnosis": null, "dependents": [],
        "dependent_count": 0,
    });
    assert_eq!(sent.fields(), expected);
    assert_eq!([&sent.headers["x-key"], &sent.headers["webhook-id"]], [SECRET, "msg_1"]);
}

#[tokio::test]
async fn openstatus_s_payload_leaves_out_what_is_unknown() {
    let sent = request(Webhook, json!({ "payload": "openstatus" }), down()).await;
    let expected = json!({
        "monitor": { "id": 7, "name": "Shop", "url": "https://shop.test/" },
        "cronTimestamp": 1_893_499_200_000_i64, "status": "error", "statusCode": 503,
        "errorMessage": "HTTP 503",
    });
    assert_eq!(sent.fields(), expected);
}

#[tokio::test]
async fn a_template_s_values_cannot_change_its_structure() {
    let text = "\", \"b\": \"{{id}}&c=\n";
    let awkward = || alert(Event::Down, "Shop", text);
    let template = r#"{"a": {"b": "{{ message }}", "n": {{downtime_seconds}}}}"#;
    let sent = request(Webhook, json!({ "body_template": template }), awkward()).await;
    assert_eq!(sent.fields(), json!({ "a": { "b": text, "n": null } }));

    let form = json!({ "body_template": "a={{message}}", "content_type": "form", "method": "put" });
    let sent = request(Webhook, form, awkward()).await;
    assert_eq!((sent.method.as_str(), sent.fields()), ("PUT", json!({ "a": text })));
}

#[tokio::test]
async fn a_receiver_can_verify_the_signature() {
    let secret = format!("whsec_{}", BASE64_STANDARD.encode([7; 32]));
    let sent = request(Webhook, json!({ "secret": secret }), down()).await;
    let header = |name| sent.headers[name].to_str().unwrap();
    let signed = format!("{}.{}.{}", header("webhook-id"), header("webhook-timestamp"), sent.body);
    let signature =
        BASE64_STANDARD.decode(header("webhook-signature").strip_prefix("v1,").unwrap());
    let key = hmac::Key::new(hmac::HMAC_SHA256, &[7; 32]);
    hmac::verify(&key, signed.as_bytes(), &signature.unwrap()).unwrap();
}
