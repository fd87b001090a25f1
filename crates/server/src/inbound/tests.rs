use belfry_domain::alert::inbound::SourceKind::{self, *};
use belfry_domain::alert::inbound::{Incoming, NAME};
use belfry_domain::monitor::Status;
use belfry_domain::word::Word;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::parse::parse;

/// What `kind` sends when the monitor `name` fails or recovers.
fn webhook(kind: SourceKind, name: &str, is_down: bool, text: &str) -> String {
    let either = |down: Value, up: Value| if is_down { down } else { up };
    let monitor = json!({ "id": 4, "name": name, "url": "https://shop.test/?key=hunter2" });
    let body = match kind {
        Alertmanager | Grafana => json!({ "version": "4", "status": "firing", "alerts": [{
            "status": either(json!("firing"), json!("resolved")), "labels": { "alertname": name },
            "annotations": { "summary": text }, "endsAt": "0001-01-01T00:00:00Z", "values": null,
        }] }),
        OpenStatus => json!({
            "monitor": monitor, "cronTimestamp": 1_893_499_200_000_i64, "errorMessage": text,
            "status": either(json!("error"), json!("recovered")),
        }),
        UptimeKuma => json!({ "monitor": monitor, "msg": "", "heartbeat": {
            "status": u8::from(!is_down), "time": "2030-01-01 12:00:00.000", "msg": text, "ping": null,
        } }),
        VigilantVole => json!({
            "monitor": name, "monitor_id": 4, "event": either(json!("reminder"), json!("up")),
            "status": either(json!("down"), json!("up")), "message": text,
            "occurred_at": "2030-01-01T13:00:00+01:00",
        }),
        Gatus => {
            return format!("{}\n\n{name}\n{text}", if is_down { "TRIGGERED" } else { "RESOLVED" });
        }
    };
    body.to_string()
}

fn read(kind: SourceKind, body: impl ToString) -> Vec<Incoming> {
    parse(kind, body.to_string().as_bytes()).unwrap()
}

fn any_kind() -> impl Strategy<Value = SourceKind> {
    prop::sample::select(SourceKind::ALL)
}

#[test]
fn a_sender_s_time_is_read_as_utc() {
    for kind in [OpenStatus, UptimeKuma, VigilantVole] {
        let at = read(kind, webhook(kind, "Shop", true, ""))[0].at;
        assert_eq!(at, "2030-01-01T12:00:00Z".parse().ok(), "{kind}");
    }
}

#[test]
fn tests_and_news_that_is_no_status_give_no_alert() {
    let grafana = |rule| json!({ "alerts": [{ "status": "firing", "labels": { "alertname": rule, "instance": "Grafana" } }] });
    let ping = json!({ "id": 1, "name": "test", "url": "http://openstat.us" });
    for (kind, body) in [
        (Grafana, grafana("TestAlert")),
        (Grafana, grafana("DatasourceNoData")),
        (OpenStatus, json!({ "monitor": ping, "cronTimestamp": 1, "status": "recovered" })),
        (UptimeKuma, json!({ "heartbeat": null, "monitor": null, "msg": "Belfry Testing" })),
        (UptimeKuma, json!({ "heartbeat": { "status": 3 }, "monitor": { "id": 1, "name": "a" } })),
        (VigilantVole, json!({ "monitor": "a", "monitor_id": null, "status": "test" })),
        (VigilantVole, json!({ "monitor": "a", "monitor_id": 1, "status": "maintenance" })),
    ] {
        assert_eq!(read(kind, &body), [], "{body}");
    }
}

#[test]
fn each_alert_of_a_group_has_its_own_status() {
    let alert = |status, severity| json!({ "status": status, "labels": { "severity": severity } });
    let alerts =
        [alert("firing", "critical"), alert("firing", "warning"), alert("resolved", "page")];
    let alerts = read(Alertmanager, json!({ "status": "firing", "alerts": alerts }));
    let statuses: Vec<_> = alerts.iter().map(|alert| alert.status).collect();
    assert_eq!(statuses, [Status::Down, Status::Degraded, Status::Up]);
    assert_ne!(alerts[0].fingerprint, alerts[1].fingerprint);
}

#[test]
fn another_kind_s_webhook_is_refused() {
    for &kind in SourceKind::ALL {
        let other = if kind == OpenStatus { UptimeKuma } else { OpenStatus };
        assert!(parse(kind, webhook(other, "Shop", true, "").as_bytes()).is_err(), "{kind}");
    }
}

#[test]
fn a_message_holds_nothing_that_a_terminal_would_act_on() {
    let body = webhook(Gatus, "Shop", true, "a\x1b[2J\0b");
    assert_eq!(read(Gatus, body)[0].message, "a [2J b");
}

proptest! {
    #[test]
    fn a_failure_and_its_recovery_are_about_the_same_thing(
        kind in any_kind(),
        name in "[a-z\"\\\\é🔥][a-z \"\\\\é🔥]{0,20}[a-z]",
        text in "(?s).{0,700}",
    ) {
        let text = format!("https://shop.test/?key=hunter2 {text}");
        let [down, up] = [true, false].map(|is_down| read(kind, webhook(kind, &name, is_down, &text)).remove(0));
        prop_assert_eq!((down.status, up.status), (Status::Down, Status::Up));
        prop_assert_eq!(&down.fingerprint, &up.fingerprint);
        prop_assert_eq!(&down.labels[NAME], &name);
        prop_assert!(down.message.chars().count() <= 500 && !down.message.contains('\n'));
        let everything = format!("{down:?}");
        prop_assert!(!everything.contains("hunter2"));
    }

    #[test]
    fn a_damaged_body_is_read_or_refused_with_a_reason(
        kind in any_kind(),
        place in any::<prop::sample::Index>(),
        cut in 0..20_usize,
        noise in prop::collection::vec(any::<u8>(), 0..8),
    ) {
        let mut body = webhook(kind, "Shop", true, "HTTP 503").into_bytes();
        let start = place.index(body.len());
        body.splice(start..body.len().min(start + cut), noise);
        match parse(kind, &body) {
            Ok(alerts) => prop_assert!(alerts.len() <= 1),
            Err(problems) => prop_assert!(!problems.to_string().is_empty()),
        }
    }
}
