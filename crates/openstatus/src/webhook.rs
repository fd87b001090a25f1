//! The event that OpenStatus posts when a monitor changes state.

use belfry_domain::id::MonitorId;
use belfry_domain::secret::{scrub, secrets_of};
use belfry_domain::signal::{Condition, Signal, Source};
use belfry_domain::text::shorten;
use belfry_domain::{Address, Problems, Time, problem, word_enum};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::symptom;

/// The most that is kept of each text in an event.
const TEXT_KEPT: usize = 500;

/// Optional fields are left out and never null. Unknown fields are ignored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Event {
    pub monitor: Monitor,
    /// The scheduler's tick, in Unix milliseconds.
    pub cron_timestamp: i64,
    pub status: Status,
    #[serde(default, deserialize_with = "not_null", skip_serializing_if = "Option::is_none")]
    pub status_code: Option<u16>,
    /// In milliseconds.
    #[serde(default, deserialize_with = "not_null", skip_serializing_if = "Option::is_none")]
    pub latency: Option<f64>,
    #[serde(default, deserialize_with = "not_null", skip_serializing_if = "Option::is_none")]
    pub error_message: Option<String>,
    /// Belfry's own addition: the event is made up, and must not be published.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub mock: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Monitor {
    pub id: MonitorId,
    pub name: String,
    pub url: String,
}

word_enum! {
    pub enum Status {
        Error = "error",
        Degraded = "degraded",
        Recovered = "recovered",
    }
}

fn not_null<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    from: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(from).map(Some)
}

impl Event {
    pub fn parse(body: &[u8]) -> Result<Self, Problems> {
        match serde_json::from_slice(body) {
            Ok(object @ Value::Object(_)) => problem::parse(object),
            Ok(_) => Err(Problems::one("body", "must be a JSON object")),
            Err(error) => Err(Problems::one("body", format!("is not JSON: {error}"))),
        }
    }

    /// Whether this is what OpenStatus's "test" button sends. Monitor 1 may be real, so every
    /// field has to match.
    pub fn is_test_ping(&self) -> bool {
        let Monitor { id, name, url } = &self.monitor;
        (id.0, name.as_str(), url.as_str()) == (1, "test", "http://openstat.us")
            && (self.status, self.status_code) == (Status::Recovered, Some(200))
            && self.latency == Some(1337.0)
    }

    /// The signal keeps no login or query value from the monitor's URL.
    pub fn into_signal(self) -> Signal {
        let condition = match self.status {
            Status::Error => Condition::Down,
            Status::Degraded => Condition::Degraded,
            Status::Recovered => Condition::Well,
        };
        let target = Address::new(&self.monitor.url);
        let secrets = secrets_of(&target);
        let kept = |text: &str| shorten(&scrub(text, &secrets), TEXT_KEPT).into_owned();
        let message = self.error_message.unwrap_or_default();
        let at = Time::from_millis(self.cron_timestamp);
        Signal {
            symptom: symptom::of(condition, self.status_code, self.latency, &message),
            name: kept(&self.monitor.name),
            target: kept(&target.to_string()),
            message: kept(&message),
            ..Signal::new(self.monitor.id, condition, at, Source::Webhook)
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn event_with(changes: Value) -> Result<Event, Problems> {
        let mut body = json!({
            "monitor": { "id": 1, "name": "test", "url": "http://openstat.us" },
            "cronTimestamp": 1_900_000_000_000i64,
            "status": "recovered",
            "statusCode": 200,
            "latency": 1337,
        });
        body.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        Event::parse(body.to_string().as_bytes())
    }

    #[test]
    fn a_mistake_names_its_field() {
        for (changes, expected) in [
            (json!({ "monitor": { "name": "", "url": "" } }), "monitor.id: is required"),
            (json!({ "cronTimestamp": "now" }), "cronTimestamp: must be a whole number"),
            (json!({ "latency": null }), "latency: must be a number"),
            (json!({ "status": "up" }), "status: `up` is not one of error, degraded, recovered"),
        ] {
            assert_eq!(event_with(changes).unwrap_err().to_string(), expected);
        }
    }

    #[test]
    fn only_the_whole_test_ping_is_one() {
        assert!(event_with(json!({ "unknown": 1 })).unwrap().is_test_ping());
        assert!(!event_with(json!({ "latency": 1336 })).unwrap().is_test_ping());
    }

    #[test]
    fn a_signal_holds_no_secret_of_the_url() {
        let url = "https://ann:hunter2@api.example.com/?key=k3y-k3y";
        let changes = json!({
            "monitor": { "id": 2, "name": "API", "url": url },
            "errorMessage": "bad key k3y-k3y for hunter2",
        });
        let signal = format!("{:?}", event_with(changes).unwrap().into_signal());
        assert!(!signal.contains("hunter2") && !signal.contains("k3y"), "{signal}");
    }

    proptest! {
        #[test]
        fn any_event_becomes_a_signal(at: i64, latency in -1e30..1e30, code: u16, text: String) {
            let changes = json!({
                "monitor": { "id": 2, "name": text, "url": text },
                "cronTimestamp": at, "latency": latency, "statusCode": code,
                "status": "error", "errorMessage": text,
            });
            let signal = event_with(changes).unwrap().into_signal();
            prop_assert!(signal.symptom.http_status.is_none_or(|code| (100..600).contains(&code)));
        }
    }
}
