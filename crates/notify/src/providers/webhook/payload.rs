//! The bodies that other tools' receivers already understand.

use belfry_domain::alert::{Alert, Event};
use serde_json::{Value, json};

use crate::Message;

/// Vigilant Vole's keys, then Belfry's own. Every key is always present.
pub fn standard(message: &Message) -> Value {
    let alert = &message.alert;
    let monitor = alert.monitor();
    let status = match alert.event {
        Event::Reminder | Event::Escalation => Event::Down,
        event => event,
    };
    json!({
        "monitor": alert.name(),
        "monitor_id": monitor.map(|monitor| monitor.id),
        "monitor_type": monitor.map_or("", |monitor| &monitor.monitor_type),
        "target": monitor.map_or("", |monitor| &monitor.target),
        "event": alert.event,
        "status": status,
        "message": Some(&alert.finding.message).filter(|text| !text.is_empty()),
        "summary": alert.summary(),
        "url": message.link,
        "downtime_seconds": alert.seconds,
        "expires_in_days": alert.expires_in_days,
        "occurred_at": alert.at,
        "id": message.id,
        "key": alert.key,
        "cause": alert.finding.cause,
        "diagnosis": alert.finding.diagnosis,
        "dependents": alert.dependents.names,
        "dependent_count": alert.dependents.count,
    })
}

pub fn openstatus_status(event: Event) -> Option<&'static str> {
    match event {
        Event::Down | Event::Escalation | Event::Flapping => Some("error"),
        Event::Degraded => Some("degraded"),
        Event::Up | Event::Test => Some("recovered"),
        _ => None,
    }
}

/// What is unknown is left out, never null.
pub fn openstatus(alert: &Alert) -> Value {
    let finding = &alert.finding;
    let (monitor, status_code, latency) = match alert.monitor() {
        Some(it) => {
            let monitor = json!({ "id": it.id, "name": it.name, "url": it.target });
            (monitor, finding.status_code, finding.response_ms.filter(|&ms| ms > 0))
        }
        // Receivers know OpenStatus's test by exactly these values.
        None => {
            (json!({ "id": 1, "name": "test", "url": "http://openstat.us" }), Some(200), Some(1337))
        }
    };
    let status = openstatus_status(alert.event);
    let error = Some(&finding.message).filter(|text| !text.is_empty() && status == Some("error"));
    let mut body = json!({
        "monitor": monitor,
        "cronTimestamp": alert.at.millis(),
        "status": status,
        "statusCode": status_code,
        "latency": latency,
        "errorMessage": error,
    });
    body.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, it| !it.is_null()));
    body
}
