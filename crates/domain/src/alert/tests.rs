//! Timelines of one monitor and one channel. Each lists every alert, so a surplus one fails.

use std::collections::HashMap;
use std::time::Duration;

use proptest::prelude::*;

use super::Event::*;
use super::*;
use crate::check::{Certificate, Expiring};
use crate::id::ChannelId;
use crate::monitor::{Rules, Status};
use crate::status::{Context, Decisions, Finding as Found, Input, Reading, State};
use crate::time::DAY;

const CHANNEL: ChannelId = ChannelId(1);
const FIRST_LINE: Link = Link { channel: CHANNEL, escalation: false };

fn at(seconds: u64) -> Time {
    Time::EPOCH + Duration::from_secs(seconds)
}

#[derive(Debug, Clone, Copy)]
enum Step {
    Is(Status),
    DependencyIs(Status),
    MuteUntil(u64),
    Acknowledge,
    ChannelIsOn(bool),
    CertificateExpiresOnDay(u32),
}
use Step::*;

const DOWN: Step = Is(Status::Down);
const UP: Step = Is(Status::Up);

/// The real status machine, driven to the status that a step names.
struct Machine(State);

impl Machine {
    fn reach(&mut self, status: Option<Status>, rules: &Rules, watch: &mut Watch, now: Time) {
        let (paused, in_maintenance) =
            (status == Some(Status::Paused), status == Some(Status::Maintenance));
        let finding = match status {
            Some(Status::Up) => Some(Found::Well),
            Some(Status::Degraded) => Some(Found::Slow(None)),
            Some(Status::Pending) => Some(Found::Wavering),
            Some(Status::Down) => Some(Found::Failing(None)),
            Some(Status::Unknown) => Some(Found::Unseen(None)),
            _ => None,
        };
        let (retries, doubted, message, status_code, response_ms) = <_>::default();
        let reading = finding.map(|finding| Reading {
            at: now,
            finding,
            retries,
            doubted,
            message,
            status_code,
            response_ms,
        });
        let standing = status.map_or(Input::Wake, |_| Input::Standing { paused, in_maintenance });
        let mut decisions = Decisions { last_event_id: now.millis(), ..Decisions::default() };
        for input in [standing].into_iter().chain(reading.as_ref().map(Input::Reading)) {
            self.0.step(input, Context { monitor_id: MonitorId(1), rules, now }, &mut decisions);
        }
        decisions.news.changes.iter().for_each(|change| watch.observe(change));
    }
}

struct Timeline {
    rules: Rules,
    link: Link,
    audience: Audience,
    dependency: Option<Dependency>,
}

impl Default for Timeline {
    fn default() -> Self {
        let audience = Audience { style: Style::Single, urgent_only: false };
        Self { rules: Rules::default(), link: FIRST_LINE, audience, dependency: None }
    }
}

impl Timeline {
    fn with(rules: Rules) -> Self {
        Self { rules, ..Self::default() }
    }

    fn depending(links: &[Link], is_muted: bool) -> Self {
        let (watch, rules) = <_>::default();
        let dependency = Some(Dependency { watch, rules, links: links.to_vec(), is_muted });
        Self { dependency, ..Self::default() }
    }

    /// Reviews after each step and whenever a review asks to be repeated, until `end`.
    fn run(mut self, steps: &[(u64, Step)], end: u64) -> Vec<Alert> {
        let (name, monitor_type, target) = ("Shop".into(), "http".into(), String::new());
        let subject = Some(Subject { id: MonitorId(1), name, monitor_type, target });
        let mut watch = Watch::default();
        watch.subject = subject;
        let mut channels = HashMap::from([(CHANNEL, self.audience)]);
        let (mut steps, mut alerts) = (steps.iter().peekable(), Vec::new());
        let (mut next_at, mut mute) = (None, None);
        let [mut own, mut other] = [(); 2].map(|()| Machine(State::new(Time::EPOCH)));
        loop {
            let next_step = steps.peek().map(|(second, _)| at(*second));
            let now = next_step
                .into_iter()
                .chain(next_at)
                .chain(own.0.wakes_at(&self.rules))
                .min()
                .filter(|&now| now <= at(end));
            let Some(now) = now else { return alerts };
            match steps.next_if(|(second, _)| at(*second) == now).map(|(_, step)| *step) {
                Some(Is(status)) => own.reach(Some(status), &self.rules, &mut watch, now),
                Some(DependencyIs(status)) => {
                    let dependency = self.dependency.as_mut().unwrap();
                    other.reach(Some(status), &dependency.rules, &mut dependency.watch, now);
                }
                Some(ChannelIsOn(is_on)) => {
                    channels = is_on.then_some((CHANNEL, self.audience)).into_iter().collect();
                }
                Some(MuteUntil(second)) => mute = Some(at(second)),
                Some(Acknowledge) => {
                    watch.acknowledged = Some(Acknowledgement { by: "admin".into(), at: now });
                }
                Some(CertificateExpiresOnDay(day)) => {
                    let (subject, issuer, fingerprint) = <_>::default();
                    let expires_at = Time::EPOCH + DAY * day;
                    watch.expiring = Some(Certificate {
                        kind: Expiring::Certificate,
                        subject,
                        issuer,
                        expires_at,
                        fingerprint,
                    });
                }
                None => own.reach(None, &self.rules, &mut watch, now),
            }
            let setting = Setting {
                rules: &self.rules,
                links: &[self.link],
                channels: &channels,
                dependencies: &Vec::from_iter(&self.dependency),
                dependents: &Dependents::default(),
                muted_until: mute.filter(|&until| now < until),
            };
            let review = watch.review(setting, now);
            // As after a restart.
            watch = serde_json::from_str(&serde_json::to_string(&watch).unwrap()).unwrap();
            assert_eq!(watch.review(setting, now).alerts, [], "a second review sends nothing");
            assert!(review.next_at.is_none_or(|next| next > now));
            next_at = review.next_at;
            alerts.extend(review.alerts.into_iter().map(|(_, alert)| alert));
        }
    }

    #[track_caller]
    fn check(self, steps: &[(u64, Step)], expected: &[(u64, Event)]) {
        let alerts = self.run(steps, 100 * DAY.as_secs());
        let sent = alerts.iter().map(|it| (it.at.since(Time::EPOCH).as_secs(), it.event));
        assert_eq!(sent.collect::<Vec<_>>(), expected);
    }
}

#[test]
fn an_outage_is_one_alert_and_one_recovery_with_its_duration() {
    let steps = [(0, UP), (10, Is(Status::Pending)), (20, DOWN), (30, DOWN), (205, UP)];
    let [down, up] = &Timeline::default().run(&steps, 9999)[..] else { panic!() };
    assert_eq!(
        [down.headline(), up.headline()],
        ["Shop is down", "Shop is up again after 3 min 5 s"]
    );
    assert_eq!(down.key, up.key);
}

#[test]
fn a_recovery_counts_every_stage_of_the_trouble() {
    let steps = [(0, UP), (10, DOWN), (7210, Is(Status::Degraded)), (7270, UP)];
    let alerts = Timeline::default().run(&steps, 9999);
    assert_eq!(alerts.last().unwrap().headline(), "Shop is up again after 2 h 1 min");
}

#[test]
fn a_channel_that_was_off_catches_up_under_the_same_key() {
    let (off, on) = (ChannelIsOn(false), ChannelIsOn(true));
    let steps = [(0, UP), (10, DOWN), (20, off), (30, on), (40, off), (50, UP), (60, on)];
    Timeline::default().check(&steps, &[(10, Down), (30, Down), (60, Up)]);
    let alerts = Timeline::default().run(&steps, 9999);
    assert!(alerts.iter().all(|alert| alert.key == alerts[0].key));
}

#[test]
fn a_blip_that_a_retry_clears_is_no_alert() {
    Timeline::default().check(&[(0, Is(Status::Pending)), (60, UP)], &[]);
}

#[test]
fn maintenance_and_blindness_neither_repeat_an_alert_nor_lose_its_recovery() {
    for gap in [Is(Status::Maintenance), Is(Status::Unknown)] {
        let steps = [(0, DOWN), (10, gap), (20, DOWN), (30, Is(Status::Unknown)), (40, UP)];
        Timeline::default().check(&steps, &[(0, Down), (40, Up)]);
    }
}

#[test]
fn an_urgent_only_channel_does_not_hear_of_slowness() {
    let slow = Is(Status::Degraded);
    let steps = [(0, slow), (10, DOWN), (20, slow), (30, UP)];
    Timeline::default().check(&steps, &[(0, Degraded), (10, Down), (20, Degraded), (30, Up)]);
    let audience = Audience { style: Style::Paging, urgent_only: true };
    Timeline { audience, ..Timeline::default() }.check(&steps, &[(10, Down), (20, Up)]);
}

#[test]
fn reminders_repeat_until_acknowledged_and_the_next_outage_has_them_again() {
    let steps = [(0, DOWN), (300, Acknowledge), (900, UP), (2000, DOWN), (2130, UP)];
    Timeline::with(Rules { resend_interval: 2, ..Rules::default() }).check(
        &steps,
        &[
            (0, Down),
            (120, Reminder),
            (240, Reminder),
            (900, Up),
            (2000, Down),
            (2120, Reminder),
            (2130, Up),
        ],
    );
}

#[test]
fn only_a_long_unacknowledged_outage_escalates() {
    let escalating = || Timeline {
        link: Link { escalation: true, ..FIRST_LINE },
        ..Timeline::with(Rules { escalation_minutes: 10, ..Rules::default() })
    };
    escalating().check(&[(0, DOWN), (700, UP)], &[(600, Escalation), (700, Up)]);
    escalating().check(&[(0, DOWN), (599, UP)], &[]);
    escalating().check(&[(0, DOWN), (60, Acknowledge), (700, UP)], &[]);
}

#[test]
fn flapping_is_one_alert_and_then_how_it_settled() {
    let flaps = |count| (0..count).map(|turn| (turn * 60, [DOWN, UP][turn as usize % 2]));
    let start =
        [(0, Down), (60, Up), (120, Down), (180, Up), (240, Down), (300, Up), (360, Flapping)];
    for (count, last) in [(20, (19 * 60 + 600, Up)), (21, (20 * 60 + 600, Down))] {
        Timeline::default().check(&Vec::from_iter(flaps(count)), &[&start[..], &[last]].concat());
    }
    let undetected = Timeline::with(Rules { flap_detection: false, ..Rules::default() });
    assert_eq!(undetected.run(&Vec::from_iter(flaps(20)), 9999).len(), 20);
}

#[test]
fn a_mute_hides_what_ends_within_it_and_delays_the_rest() {
    let mute = (0, MuteUntil(100));
    Timeline::default().check(&[mute, (10, DOWN), (20, UP)], &[]);
    Timeline::default().check(&[mute, (10, DOWN)], &[(100, Down)]);
    Timeline::default().check(&[(0, DOWN), mute, (20, UP)], &[(0, Down), (100, Up)]);
}

#[test]
fn a_page_is_closed_during_a_mute_and_by_pausing() {
    let audience = Audience { style: Style::Paging, urgent_only: true };
    let paging = || Timeline { audience, ..Timeline::default() };
    paging().check(&[(0, DOWN), (0, MuteUntil(100)), (20, UP)], &[(0, Down), (20, Up)]);
    let paused = [(0, DOWN), (20, Is(Status::Paused)), (30, UP)];
    paging().check(&paused, &[(0, Down), (20, Unwatched)]);
    Timeline::default().check(&paused, &[(0, Down)]);
}

#[test]
fn a_dependency_speaks_for_its_dependent_even_when_checked_later() {
    let [pending, down, up] = [Status::Pending, Status::Down, Status::Up].map(DependencyIs);
    let same_channel = || Timeline::depending(&[FIRST_LINE], false);
    same_channel().check(&[(0, down), (5, DOWN), (200, up), (250, UP)], &[]);
    same_channel().check(&[(0, DOWN), (5, pending), (125, down), (200, UP), (210, up)], &[]);
}

#[test]
fn a_dependent_alerts_when_its_dependency_is_not_the_cause() {
    let [pending, down, up] = [Status::Pending, Status::Down, Status::Up].map(DependencyIs);
    let same_channel = || Timeline::depending(&[FIRST_LINE], false);
    same_channel().check(&[(0, DOWN)], &[(12, Down)]);
    same_channel().check(&[(0, Is(Status::Pending)), (120, DOWN)], &[(120, Down)]);
    same_channel().check(&[(0, DOWN), (5, pending), (65, up)], &[(65, Down)]);
    same_channel().check(&[(0, DOWN), (5, pending)], &[(300, Down)]);
    same_channel().check(&[(0, down), (5, DOWN), (200, up)], &[(272, Down)]);
}

#[test]
fn a_dependency_that_this_channel_will_not_hear_of_hides_nothing() {
    let steps = [(0, DependencyIs(Status::Down)), (5, DOWN)];
    let escalation = Link { escalation: true, ..FIRST_LINE };
    for (links, is_muted) in [(&[][..], false), (&[escalation], false), (&[FIRST_LINE], true)] {
        Timeline::depending(links, is_muted).check(&steps, &[(5, Down)]);
    }
}

#[test]
fn a_dependency_that_escalates_later_does_not_hold_back_an_escalation() {
    let link = Link { escalation: true, ..FIRST_LINE };
    let after = |escalation_minutes| Rules { escalation_minutes, ..Rules::default() };
    for (minutes, alerts) in [(240, &[(305, Escalation)][..]), (5, &[])] {
        let (watch, links) = (Watch::default(), vec![link]);
        let dependency = Some(Dependency { watch, rules: after(minutes), links, is_muted: false });
        let timeline = Timeline { link, dependency, ..Timeline::with(after(5)) };
        timeline.check(&[(0, DependencyIs(Status::Down)), (5, DOWN)], alerts);
    }
}

#[test]
fn a_certificate_s_warning_waits_out_a_mute() {
    let steps = [(0, MuteUntil(86_400)), (10, CertificateExpiresOnDay(14))];
    let [warning] = &Timeline::default().run(&steps, 999_999)[..] else { panic!() };
    assert_eq!(warning.headline(), "The certificate of Shop expires in 13 days");
}

#[test]
fn flapping_between_up_and_slow_pages_nobody() {
    let turn = |turn: u64| (turn * 60, [Is(Status::Degraded), UP][turn as usize % 2]);
    let audience = Audience { style: Style::Paging, urgent_only: true };
    Timeline { audience, ..Timeline::default() }.check(&Vec::from_iter((0..20).map(turn)), &[]);
}

#[test]
fn a_digest_names_each_monitor_once_with_its_latest_news() {
    let alert = |id, event| {
        let (monitor_type, target) = <_>::default();
        let subject = Subject { id: MonitorId(id), name: format!("m{id}"), monitor_type, target };
        Alert::new(event, id.to_string(), About::Monitor(subject), at(0))
    };
    let alerts: Vec<_> = (1..=30).map(|id| alert(id, Down)).chain([alert(1, Up)]).collect();
    let Text { title, body, tone } = Text::digest(&alerts);
    assert_eq!((&*title, tone), ("29 monitors down, 1 up again", Tone::Bad));
    assert!(body.starts_with("29 down:\n• m2\n"), "{body}");
    assert!(body.ends_with("• m26\n• and 4 more\n1 up again:\n• m1: was down"), "{body}");
}

proptest! {
    #[test]
    fn whatever_happens_a_channel_ends_up_knowing_the_truth(
        steps in prop::collection::vec((0..400_u64, 0..3_u8, 0..6_usize), 0..40),
        ends_down in any::<bool>(),
    ) {
        use Status::*;
        let mut second = 0;
        let step = |(wait, kind, status): (u64, u8, usize)| {
            second += wait;
            let status = [Up, Down, Degraded, Pending, Unknown, Maintenance][status];
            (second, [Is(status), DependencyIs(status), MuteUntil(second + wait)][usize::from(kind)])
        };
        let mut steps: Vec<_> = steps.into_iter().map(step).collect();
        steps.extend([(second, DependencyIs(Up)), (second, if ends_down { DOWN } else { UP })]);

        let alerts = Timeline::depending(&[FIRST_LINE], false).run(&steps, second + 9999);
        let last = alerts.last().map_or(Event::Up, |alert| alert.event);
        prop_assert_eq!(last, if ends_down { Event::Down } else { Event::Up });
        for (index, alert) in alerts.iter().enumerate().filter(|(_, it)| it.event.closes()) {
            let before = &alerts[index - 1];
            prop_assert!(before.key == alert.key && !before.event.closes());
        }
    }
}
