//! Timelines, written with one character for each ten seconds.
//!
//! `.` passes, `s` is slow, `x` and `y` fail for two causes, `!` fails with everything else, `?` is
//! blind, `[` and `]` bound maintenance, `(` and `)` bound a pause, and `_` lets the time pass.

use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;
use proptest::prelude::*;

use super::*;
use crate::Check;
use crate::check::{Blindness, Certificate, Expiring, Outcome};
use crate::id::MonitorId;
use crate::monitor::Rules;
use crate::time::{DAY, MINUTE};

const STEP: Duration = Duration::from_secs(10);

pub(super) fn at(step: usize) -> Time {
    Time::EPOCH + DAY + STEP * step as u32
}

pub(super) fn step_of(time: Time) -> u64 {
    time.since(at(0)).as_secs() / STEP.as_secs()
}

pub(super) fn with_retries(retries: u32) -> Rules {
    Rules { interval_seconds: 10, retries, degraded_after_ms: Some(500), ..Rules::default() }
}

pub(super) fn check(symbol: char, now: Time) -> Check {
    let outcome = match symbol {
        'x' | '!' => Outcome::Failed(Cause::ConnectTimeout),
        'y' => Outcome::Failed(Cause::ServerError),
        '?' => Outcome::Blind(Blindness::Resolver),
        _ => Outcome::Passed,
    };
    let mut check = Check::new(now, outcome, "");
    check.timing.ttfb = if symbol == 's' { 900 } else { 20 };
    check
}

struct Played {
    /// The first letter of the status after each step, with `g` for degraded, `?` for unknown and
    /// `-` for paused.
    statuses: String,
    state: State,
    decisions: Decisions,
}

/// With `restarts`, each step begins from what had to be stored.
fn play_with(rules: Rules, timeline: &str, restarts: bool) -> Played {
    let (mut state, mut decisions) = (State::new(at(0)), Decisions::default());
    let mut stored = serde_json::to_string(&state).unwrap();
    let (mut paused, mut in_maintenance, mut statuses) = (false, false, String::new());
    for (step, symbol) in timeline.chars().enumerate() {
        if restarts {
            state = serde_json::from_str(&stored).unwrap();
        }
        let now = at(step);
        let reading =
            Reading { doubted: symbol == '!', ..Reading::of_check(&check(symbol, now), &rules) };
        match symbol {
            '[' | ']' => in_maintenance = symbol == '[',
            '(' | ')' => paused = symbol == '(',
            _ => {}
        }
        let input = match symbol {
            '[' | ']' | '(' | ')' => Input::Standing { paused, in_maintenance },
            '_' => Input::Wake,
            _ => Input::Reading(&reading),
        };
        if state.step(
            input,
            Context { monitor_id: MonitorId(1), rules: &rules, now },
            &mut decisions,
        ) {
            stored = serde_json::to_string(&state).unwrap();
        }
        statuses.push(['?', 'u', 'g', 'p', 'd', 'm', '-'][state.status as usize]);
    }
    Played { statuses, state, decisions }
}

fn play(retries: u32, timeline: &str) -> Played {
    play_with(with_retries(retries), timeline, false)
}

impl Played {
    /// As they would be stored.
    fn final_events(&self) -> Vec<&Event> {
        let last_versions = self.decisions.events.iter().rev().unique_by(|event| event.id);
        last_versions.sorted_by_key(|event| event.id).collect()
    }

    fn spans(&self) -> String {
        let spans = self.final_events().into_iter().filter(|it| it.ended_at != Some(it.started_at));
        let end = |it: &Event| it.ended_at.map(|at| step_of(at).to_string()).unwrap_or_default();
        spans.map(|it| format!("{} {}..{}", it.kind, step_of(it.started_at), end(it))).join(", ")
    }

    /// The steps at which a change had this property.
    fn steps(&self, has: impl Fn(&Change) -> bool) -> Vec<u64> {
        self.decisions.news.changes.iter().filter(|it| has(it)).map(|it| step_of(it.at)).collect()
    }
}

#[track_caller]
fn expect(retries: u32, timeline: &str, statuses: &str, spans: &str) {
    let played = play(retries, timeline);
    assert_eq!((played.statuses.as_str(), played.spans().as_str()), (statuses, spans));
}

#[test]
fn a_new_monitor_is_unknown_until_it_is_checked() {
    expect(2, "__.", "??u", "");
    assert_eq!(play(2, "_?.").state.watched_since, Some(at(2)));
}

#[test]
fn a_blip_that_a_retry_clears_is_no_downtime() {
    expect(2, ".xx.xx.", "uppuppu", "");
}

#[test]
fn an_outage_dates_from_the_first_check_that_confirmed_it() {
    expect(2, ".xxxx.", "uppddu", "down 1..5");
    expect(0, ".x.", "udu", "down 1..2");
}

#[test]
fn slowness_is_confirmed_as_failure_is() {
    expect(1, ".s.sss.", "uuuuggu", "degraded 3..6");
    expect(1, ".xsxs", "upgpg", "degraded 1..");
}

#[test]
fn degraded_and_down_follow_each_other_without_a_gap() {
    let played = play(1, ".ssxxs.");
    assert_eq!(played.spans(), "degraded 1..3, down 3..5, degraded 5..6");
    let outages = played.decisions.news.changes.iter().filter_map(|change| change.outage);
    assert_eq!(outages.map(|outage| outage.trouble_since).dedup().collect_vec(), [at(1)]);
}

#[test]
fn an_upside_down_monitor_is_down_when_it_passes_and_still_unknown_when_blind() {
    let played = play_with(Rules { upside_down: true, ..with_retries(0) }, "x.?x", false);
    assert_eq!(played.statuses, "ud?u");
    assert_eq!(played.final_events()[0].cause, None);
}

#[test]
fn blindness_is_neither_an_outage_nor_a_recovery() {
    expect(0, ".??.", "u??u", "unknown 1..3");
    let played = play(1, ".xx?x?.");
    assert_eq!(played.statuses, "upd?d?u");
    assert_eq!(played.spans(), "down 1..6, unknown 3..4, unknown 5..6");
    assert_eq!(played.steps(|it| it.began), [2]);
    assert_eq!(played.steps(|it| it.ended.is_some()), [6]);
}

#[test]
fn blindness_is_trouble_only_once_it_is_confirmed() {
    let troubles = [".?", ".??", ".??."].map(|timeline| play(1, timeline).state.trouble);
    assert_eq!(troubles, [None, Some(Trouble::Resolver), None]);
}

#[test]
fn a_failure_during_maintenance_is_an_outage_only_from_the_end_of_the_window() {
    expect(0, ".[x.]", "ummmu", "maintenance 1..4");
    expect(0, ".[xx]x", "ummmdd", "maintenance 1..4, down 4..");
    expect(2, ".[x]xx", "ummppd", "maintenance 1..3, down 3..");
    assert_eq!(play(0, ".[x").state.raw_status, Status::Down);
}

#[test]
fn an_outage_goes_on_through_maintenance_until_a_check_passes() {
    assert_eq!(play(0, "x[x]x").steps(|it| it.began), [0]);
    let played = play(0, "x[.]");
    assert_eq!(played.spans(), "down 0..2, maintenance 1..3");
    assert_eq!(played.steps(|it| it.ended.is_some() && it.to == Status::Maintenance), [2]);
}

#[test]
fn a_pause_ends_an_outage_without_a_recovery_and_forgets_the_count() {
    let played = play(1, "xx(x)xx");
    assert_eq!(played.statuses, "pd--?pd");
    assert_eq!(played.spans(), "down 0..2, paused 2..4, unknown 4..5, down 5..");
    assert!(played.final_events().iter().all(|event| event.kind != EventKind::Up));
}

#[test]
fn a_new_cause_is_news_within_the_same_outage() {
    let played = play(0, "xxyy");
    assert_eq!((played.steps(|_| true), played.steps(|it| it.began)), (vec![0, 2], vec![0]));
    assert_eq!(played.final_events()[0].cause, Some(Cause::ServerError));
}

#[test]
fn a_doubted_outage_is_announced_when_it_outlasts_the_doubt() {
    let played = play(0, ".!?!xx");
    assert_eq!(played.steps(|it| it.doubted), [1, 2, 3]);
    assert_eq!(played.steps(|it| it.began && !it.doubted), [4]);
}

#[test]
fn the_fourth_outage_in_a_while_is_flapping_until_the_status_holds() {
    let played = play(0, "x.x.x.x.x.___________");
    assert_eq!(played.steps(|it| it.flapping == Flapping::Began), [6]);
    assert_eq!(played.steps(|it| it.flapping == Flapping::Continues), [7, 8, 9]);
    assert_eq!(played.steps(|it| it.flapping == Flapping::Ended), [19]);
    assert_eq!(play(0, "x.x.x.x.x.").state.wakes_at(&with_retries(0)), Some(at(19)));

    let far_apart = format!("x{}", ".".repeat(25)).repeat(6);
    assert_eq!(play(0, &far_apart).steps(|it| it.flapping != Flapping::No), [0; 0]);
    let switched_off = Rules { flap_detection: false, ..with_retries(0) };
    assert!(!play_with(switched_off, "x.x.x.x.", false).state.is_flapping());
}

#[test]
fn a_late_reading_decides_nothing_unless_the_clock_was_set_back() {
    let rules = with_retries(0);
    let Played { mut state, mut decisions, .. } = play(0, "_____.");
    let mut fail = |checked: usize, now: usize| {
        let reading = Reading::of_check(&check('x', at(checked)), &rules);
        let context = Context { monitor_id: MonitorId(1), rules: &rules, now: at(now) };
        state.step(Input::Reading(&reading), context, &mut decisions);
        state.status
    };
    assert_eq!([fail(4, 6), fail(2, 2)], [Status::Up, Status::Down]);
    assert!(decisions.news.changes.is_sorted_by(|one, next| one.at < next.at));
}

#[test]
fn what_is_told_needs_no_retries_and_may_be_degraded() {
    let finding = |cause| {
        let told = Check::new(at(0), Outcome::Failed(cause), "");
        let reading = Reading::of_telling(&told, &with_retries(2));
        (reading.finding, reading.retries)
    };
    assert_eq!(finding(Cause::Reported), (Finding::Failing(Some(Cause::Reported)), 0));
    assert_eq!(finding(Cause::Slow), (Finding::Slow(Some(Cause::Slow)), 0));
}

#[test]
fn a_group_is_as_bad_as_its_worst_member() {
    use Status::*;
    for (members, finding, message) in [
        (&[Up, Paused, Maintenance][..], Finding::Well, ""),
        (&[Up, Unknown], Finding::Unseen(None), "b is unknown"),
        (&[Pending, Unknown], Finding::Wavering, "a is pending"),
        (&[Pending, Degraded], Finding::Slow(None), "b is degraded"),
        (&[Degraded, Down, Down], Finding::Failing(None), "b and 1 more are down"),
        (&[Paused], Finding::Unseen(None), "No member is being checked"),
    ] {
        let reading =
            Reading::of_members(at(0), ["a", "b", "c"].into_iter().zip(members.iter().copied()));
        assert_eq!((reading.finding, reading.message.as_str()), (finding, message));
    }
}

#[test]
fn a_certificate_is_warned_of_once_at_each_stage_even_when_servers_take_turns() {
    let certificate = |days: u32| {
        let (subject, issuer, fingerprint) = <_>::default();
        Arc::new(Certificate {
            kind: Expiring::Certificate,
            subject,
            issuer,
            fingerprint,
            expires_at: at(0) + DAY * days,
        })
    };
    let warnings = |rules: Rules, seen: &dyn Fn(u32) -> Vec<u32>| {
        let (mut state, mut decisions) = (State::new(at(0)), Decisions::default());
        let mut warned_with = Vec::new();
        for day in 0..100 {
            let context =
                Context { monitor_id: MonitorId(1), rules: &rules, now: at(0) + DAY * day };
            for days in seen(day) {
                state.see_certificate(&certificate(days), context, &mut decisions);
            }
            let expiries = decisions.news.expiries.drain(..);
            warned_with.extend(expiries.map(|it| days_left(&it.certificate, context.now)));
        }
        warned_with
    };
    assert_eq!(warnings(Rules::default(), &|_| vec![30, 365, 30]), [14, 7, 3, 1]);
    let renewed = |day| vec![if day < 20 { 30 } else { 110 }];
    assert_eq!(warnings(Rules::default(), &renewed), [14, 14]);
    assert_eq!(warnings(Rules { expiry_notify: false, ..Rules::default() }, &renewed), [0; 0]);
}

#[test]
fn a_push_is_due_a_turn_after_the_last_and_a_started_job_has_its_grace() {
    let turns = |last| (last + MINUTE, STEP);
    let mut expectation = Expectation::new(at(0));
    assert_eq!(expectation.finish(at(3)), None);
    assert_eq!((expectation.deadline(turns), expectation.miss(turns, at(9))), (at(10), None));
    let missed = expectation.miss(turns, at(10)).unwrap();
    assert_eq!((missed.at, missed.message), (at(10), format!("No push since {}", at(3))));
    assert_eq!(expectation.deadline(turns), at(16));

    expectation.start(at(11));
    assert_eq!(expectation.deadline(turns), at(12));
    assert_eq!(expectation.finish(at(12)), Some(STEP));
}

const ANY_TIMELINE: &str = r"[.sxy!?\[\]()_]{0,60}|[.x]{0,12}[.sx?\[\]_]{0,40}";

proptest! {
    #[test]
    fn restarts_change_nothing(timeline in ANY_TIMELINE, retries in 0..3_u32) {
        let [steady, restarted] = [false, true].map(|restarts| {
            let mut played = play_with(with_retries(retries), &timeline, restarts);
            played.decisions.news.changes.iter_mut().for_each(|change| change.message.clear());
            (played.spans(), played.statuses, played.decisions.news.changes)
        });
        prop_assert_eq!(steady, restarted);
    }

    #[test]
    fn outages_never_overlap_and_each_ends_once(timeline in ANY_TIMELINE, retries in 0..3_u32) {
        let played = play(retries, &timeline);
        let outages = played.final_events().into_iter().filter(|event| event.kind.is_outage());
        for (earlier, later) in outages.tuple_windows() {
            prop_assert!(earlier.ended_at.is_some_and(|ended_at| ended_at <= later.started_at));
        }
        let mut open = None;
        for change in &played.decisions.news.changes {
            let now_open = change.outage.map(|outage| outage.id);
            prop_assert_eq!(change.ended.map(|outage| outage.id), open.filter(|_| open != now_open));
            if matches!(change.to, Status::Down | Status::Degraded) {
                prop_assert_eq!(change.outage.map(|outage| outage.status), Some(change.to));
            }
            open = now_open;
        }
    }
}
