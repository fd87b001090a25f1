//! When a push is missed.

use belfry_checks::Mode;
use belfry_domain::Time;
use belfry_domain::time::HOUR;
use serde_json::json;

use crate::{parse, with};

#[test]
fn the_deadline_is_the_next_run_plus_grace() {
    let berlin = |cron| json!({ "cron": cron, "timezone": "Europe/Berlin", "grace_seconds": 60 });
    for (fields, last, deadline) in [
        (json!({}), "2030-01-01T12:00:00", "2030-01-01T13:06:00"),
        (json!({ "grace_seconds": 0 }), "2030-01-01T12:00:00", "2030-01-01T13:00:00"),
        (json!({ "cron": "*/10 * * * *" }), "2030-01-01T12:00:20", "2030-01-01T12:11:00"),
        // A job whose clock is a little ahead.
        (json!({ "cron": "*/10 * * * *" }), "2030-01-01T11:59:58", "2030-01-01T12:11:00"),
        // From a Friday to the Monday.
        (berlin("0 9 * * 1-5"), "2030-01-04T08:05:00", "2030-01-07T08:01:00"),
        // The clock skips 02:30, and later shows it twice.
        (berlin("30 2 * * *"), "2030-03-30T01:30:10", "2030-03-31T01:01:00"),
        (berlin("30 2 * * *"), "2030-10-27T00:30:10", "2030-10-28T01:31:00"),
    ] {
        let settings = parse(with(json!({ "monitor_type": "push" }), fields)).unwrap();
        let Mode::Push(schedule) = settings.mode() else { panic!("{settings:?}") };
        let [last, deadline] =
            [last, deadline].map(|time| format!("{time}Z").parse::<Time>().unwrap());
        assert_eq!(schedule.deadline(last, HOUR), deadline, "{settings:?}");
    }
}
