use proptest::prelude::{Just, Strategy as _, any, prop_oneof, proptest};
use proptest::sample::select;
use proptest::{prop_assert, prop_assert_eq};
use serde_json::{Value, json};

use super::*;
use crate::problem;
use crate::time::{DAY, HOUR, MINUTE};

fn schedule(fields: Value) -> Result<Schedule, crate::Problems> {
    problem::parse::<ScheduleFields>(fields)?.try_into()
}

fn window(fields: Value) -> Window {
    Window {
        id: WindowId(1),
        title: "Upgrade".into(),
        description: String::new(),
        schedule: schedule(fields).unwrap(),
        activated_at: Time::EPOCH,
        deactivated_at: None,
        monitor_ids: Vec::new(),
        status_page_ids: Vec::new(),
    }
}

fn at(minute: &str) -> Time {
    format!("{minute}:00Z").parse().unwrap()
}

/// Each expected turn is its start in UTC and its length in minutes.
#[track_caller]
fn check(fields: Value, after: &str, expected: &[(&str, u32)]) {
    let found: Vec<_> = window(fields).turns_after(at(after)).take(expected.len()).collect();
    let turn = |&(start, minutes)| Turn { start: at(start), end: at(start) + MINUTE * minutes };
    assert_eq!(found, expected.iter().map(turn).collect::<Vec<_>>());
}

fn daily(from: &str, to: &str, zone: &str) -> Value {
    json!({ "strategy": "daily", "time_from": from, "time_to": to, "timezone": zone })
}

#[test]
fn a_manual_window_is_open_from_being_switched_on_until_being_switched_off() {
    let mut window = Window { activated_at: at("2030-01-01T10:00"), ..window(json!({})) };
    let now = at("2030-01-01T11:00");
    assert_eq!((window.state(now), window.next_change(now)), (WindowState::Active, None));

    window.deactivated_at = Some(now);
    assert_eq!(window.state(now), WindowState::Ended);
    let past: Vec<_> = window.turns_after(Time::EPOCH).collect();
    assert_eq!(past, [Turn { start: window.activated_at, end: now }]);
}

#[test]
fn a_single_window_is_scheduled_then_active_then_ended() {
    let (start, end) = (at("2030-01-01T10:00"), at("2030-01-01T11:00"));
    let mut window = window(json!({ "strategy": "once", "start_at": start, "end_at": end }));
    let seen = [start - HOUR, start, end].map(|now| (window.state(now), window.next_change(now)));
    use WindowState::{Active, Ended, Paused, Scheduled};
    assert_eq!(seen, [(Scheduled, Some(start)), (Active, Some(end)), (Ended, None)]);

    window.deactivated_at = Some(start - DAY);
    assert_eq!((window.state(start), window.next_change(start - HOUR)), (Paused, None));
}

#[test]
fn a_daily_window_crosses_midnight_and_follows_summer_time() {
    let expected =
        [("2030-03-29T22:00", 120), ("2030-03-30T22:00", 120), ("2030-03-31T21:00", 120)];
    check(daily("23:00", "01:00", "Europe/Berlin"), "2030-03-29T23:30", &expected);
}

#[test]
fn a_skipped_hour_delays_a_turn_but_never_cancels_it() {
    for (from, to, expected) in [
        ("02:00", "03:00", ("2030-03-31T01:00", 60)),
        ("02:30", "04:00", ("2030-03-31T01:00", 60)),
        ("01:30", "02:30", ("2030-03-31T00:30", 60)),
        ("01:00", "04:00", ("2030-03-31T00:00", 120)),
    ] {
        check(daily(from, to, "Europe/Berlin"), "2030-03-30T12:00", &[expected]);
    }
}

#[test]
fn a_repeated_hour_counts_once() {
    let expected = [("2030-10-27T00:15", 30), ("2030-10-28T01:15", 30)];
    check(daily("02:15", "02:45", "Europe/Berlin"), "2030-10-26T12:00", &expected);
    let cron = json!({
        "strategy": "cron", "cron": "15 2 * * *", "duration_minutes": 30, "timezone": "Europe/Berlin",
    });
    check(cron, "2030-10-26T12:00", &expected);
}

#[test]
fn days_are_chosen_by_the_local_calendar() {
    let on = |mut days: Value| {
        let hours = json!({ "time_from": "08:00", "time_to": "09:00", "timezone": "Asia/Tokyo" });
        days.as_object_mut().unwrap().extend(hours.as_object().unwrap().clone());
        days
    };
    let after = "2030-01-29T00:00";
    let weekly = on(json!({ "strategy": "weekly", "weekdays": "1, 3" }));
    check(weekly, after, &[("2030-01-29T23:00", 60), ("2030-02-03T23:00", 60)]);
    let last = on(json!({ "strategy": "monthly", "month_days": "last" }));
    check(last, after, &[("2030-01-30T23:00", 60), ("2030-02-27T23:00", 60)]);
    let thirtieth = on(json!({ "strategy": "monthly", "month_days": "30" }));
    check(thirtieth, after, &[("2030-01-29T23:00", 60), ("2030-03-29T23:00", 60)]);
    let start_at = at("2029-12-31T20:00");
    let interval = on(json!({ "strategy": "interval", "interval_days": 10, "start_at": start_at }));
    check(interval, after, &[("2030-01-30T23:00", 60), ("2030-02-09T23:00", 60)]);
}

#[test]
fn a_repeating_window_stays_between_its_start_and_its_end() {
    let mut fields = daily("10:00", "12:00", "UTC");
    fields["start_at"] = json!(at("2030-01-01T11:00"));
    fields["end_at"] = json!(at("2030-01-02T10:30"));
    assert_eq!(window(fields.clone()).state(at("2030-01-02T10:30")), WindowState::Ended);
    check(fields, "2020-01-01T00:00", &[("2030-01-01T11:00", 60), ("2030-01-02T10:00", 30)]);
}

#[test]
fn each_mistake_names_its_field() {
    let cron = |cron| json!({ "strategy": "cron", "cron": cron, "duration_minutes": 5 });
    for (fields, expected) in [
        (json!({ "strategy": "once" }), "start_at: is required when the strategy is once"),
        (daily("25:00", "01:00", "UTC"), "time_from: must be a time of day"),
        (daily("01:00", "02:00", "Mars/Olympus"), "timezone: is not an IANA zone"),
        (json!({ "strategy": "weekly", "weekdays": "0" }), "weekdays: must list days"),
        (json!({ "strategy": "monthly", "month_days": "1,,2" }), "month_days: must list days"),
        (cron("* * * * * *"), "cron: must be five fields"),
        (cron("0 0 30 2 *"), "cron: names no date that exists"),
    ] {
        let error = schedule(fields).unwrap_err().to_string();
        assert!(error.starts_with(expected), "{error}");
    }
}

/// Zones whose clocks jump by half an hour, at midnight, by two hours, and by a whole day.
const ZONES: &[&str] = &[
    "UTC",
    "Europe/Berlin",
    "America/New_York",
    "Australia/Lord_Howe",
    "America/Santiago",
    "Antarctica/Troll",
    "Pacific/Apia",
];

fn any_time_of_day() -> impl proptest::strategy::Strategy<Value = String> {
    (prop_oneof![0..4, 0..24], 0..4)
        .prop_map(|(hour, quarter)| format!("{hour:02}:{:02}", quarter * 15))
}

fn any_repeating_window() -> impl proptest::strategy::Strategy<Value = Window> {
    let strategy = select(&["daily", "weekly", "interval", "monthly", "cron"][..]);
    let cron = prop_oneof![Just("30 2 * * *"), Just("*/20 * * * *"), Just("0 0 * * 0")];
    let hours = (any_time_of_day(), any_time_of_day());
    (strategy, select(ZONES), hours, 1..8, cron, 1..300).prop_map(
        |(strategy, zone, (from, to), number, cron, minutes)| {
            window(json!({
                "strategy": strategy, "timezone": zone, "time_from": from, "time_to": to,
                "weekdays": format!("{number},7"), "month_days": format!("{number},last"),
                "interval_days": number, "cron": cron, "duration_minutes": minutes,
                "start_at": at("2010-01-01T00:00"),
            }))
        },
    )
}

/// Within a day and a half of one of the zones' jumps.
fn any_time_near_a_jump() -> impl proptest::strategy::Strategy<Value = Time> {
    let days = ["2030-03-31", "2030-10-27", "2030-03-10", "2030-11-03", "2030-04-07", "2011-12-30"];
    (select(days.to_vec()), 0..4320u32)
        .prop_map(|(day, minutes)| at(&format!("{day}T00:00")) - DAY + MINUTE * minutes)
}

proptest! {
    #[test]
    fn the_turns_do_not_depend_on_when_they_are_asked_for(
        window in any_repeating_window(),
        now in any_time_near_a_jump(),
    ) {
        let from_earlier = window.turns_after(now - 3 * DAY).filter(|turn| turn.end > now);
        let expected: Vec<_> = from_earlier.take(5).collect();
        prop_assert_eq!(window.turns_after(now).take(5).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn the_state_holds_until_the_next_change(
        window in any_repeating_window(),
        now in any_time_near_a_jump(),
        share in 0.0..1.0,
    ) {
        let change = window.next_change(now).unwrap();
        prop_assert!(change > now);
        prop_assert_eq!(window.state(now + change.since(now).mul_f64(share)), window.state(now));
        prop_assert!(window.is_open(now) || window.is_open(change));
    }

    #[test]
    fn a_daily_window_has_one_turn_for_each_day_of_a_year(
        zone in select(ZONES),
        from in any_time_of_day(),
        to in any_time_of_day(),
    ) {
        let window = window(daily(&from, &to, zone));
        let turns: Vec<_> = window.turns_after(at("2030-01-15T00:00")).take(366).collect();
        prop_assert_eq!(turns[365].start.since(turns[0].start), 365 * DAY);
        prop_assert!(turns.is_sorted_by(|earlier, later| earlier.start < later.start));
    }

    #[test]
    fn any_text_is_refused_or_gives_a_schedule_that_survives_storage(
        text in prop_oneof![any::<String>(), "[0-9*,/L# -]{0,16}"],
        strategy in select(&["weekly", "monthly", "cron"][..]),
    ) {
        let fields = json!({
            "strategy": strategy, "weekdays": text, "month_days": text, "cron": text,
            "time_from": "01:00", "time_to": "02:00", "duration_minutes": 5,
        });
        if let Ok(schedule) = schedule(fields) {
            prop_assert_eq!(serde_json::from_value::<Schedule>(json!(schedule)).unwrap(), schedule);
        }
    }
}
