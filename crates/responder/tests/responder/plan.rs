//! What is published in each situation on a page, and when. A surplus write fails a test too.

use std::time::Duration;

use belfry_domain::id::{IncidentId, MonitorId};
use belfry_domain::signal::Condition::{Degraded, Down, Unobserved, Well};
use belfry_domain::signal::{Signal, Symptom};
use belfry_domain::time::MINUTE;
use belfry_domain::{Cause, Time};
use belfry_responder::Notice;

use crate::rig::{NOTHING, Rig};

#[tokio::test(start_paused = true)]
async fn one_incident_is_opened_made_worse_and_resolved_with_its_duration() {
    let mut rig = Rig::new().await;
    let began = rig.now();
    rig.event(1, Degraded).await;
    assert_eq!(rig.published(), ["new investigating 1=degraded"]);
    rig.event(1, Down).await;
    assert_eq!(rig.published(), ["#1 investigating 1=major"]);
    rig.wait(600).await;
    let lasted = rig.now().since(began);
    rig.event(1, Well).await;
    assert_eq!(rig.published(), ["#1 resolved 1=operational"]);
    assert_eq!(rig.facts().await.duration, Some(lasted));
    assert_eq!(rig.runs().await, ["opened published", "worsened published", "resolved published"]);
}

#[tokio::test(start_paused = true)]
async fn another_component_joins_at_once_with_its_own_start_and_a_new_title() {
    let mut rig = Rig::new().await;
    let first = rig.now();
    rig.event(1, Down).await;
    rig.wait(90).await;
    let second = rig.now();
    rig.event(2, Down).await;
    assert_eq!(rig.published(), ["new investigating 1=major", "#1 investigating 1=major 2=major"]);
    let starts: Vec<_> = rig.facts().await.failing.iter().map(|it| it.since).collect();
    assert_eq!(starts, [Some(first), Some(second)]);
    assert!(rig.incident(1).title.contains("Web"), "{}", rig.incident(1).title);
}

#[tokio::test(start_paused = true)]
async fn signals_within_a_second_are_one_write_and_each_page_gets_its_own() {
    let mut rig = Rig::new().await;
    for monitor in 1..=4 {
        rig.deliver(rig.signal(monitor, Down)).await;
        tokio::time::sleep(Duration::from_millis(700)).await;
    }
    rig.wait(1).await;
    let mut published = rig.published();
    published.sort();
    assert_eq!(
        published,
        ["new investigating 1=major 2=major 3=major", "new investigating 4=major"]
    );
}

#[tokio::test(start_paused = true)]
async fn a_partial_recovery_or_another_symptom_waits_five_minutes() {
    let mut rig = Rig::new().await;
    rig.event(1, Down).await;
    rig.event(2, Down).await;
    rig.published();
    rig.event(2, Well).await;
    rig.wait(290).await;
    assert_eq!(rig.published(), NOTHING);
    rig.wait(70).await;
    assert_eq!(rig.published(), ["#1 investigating 1=major 2=operational"]);

    let symptom = Symptom { cause: Some(Cause::Dns), ..Symptom::default() };
    rig.deliver(Signal { symptom, ..rig.signal(1, Down) }).await;
    rig.wait(200).await;
    assert_eq!(rig.published(), NOTHING);
    rig.wait(160).await;
    assert_eq!(rig.published().len(), 1);
    let trouble = &rig.facts().await.failing[0];
    assert_eq!((trouble.cause, trouble.since), (Some(Cause::Dns), None));
}

#[tokio::test(start_paused = true)]
async fn a_long_outage_gets_short_updates_at_growing_gaps() {
    let rig = Rig::new().await;
    rig.event(1, Down).await;
    rig.wait(4 * 3600).await;
    let state = rig.world.state();
    let gaps = state.writes.windows(2).map(|pair| pair[1].at.since(pair[0].at).as_secs() / 60);
    assert_eq!(gaps.collect::<Vec<_>>(), [30, 60, 120]);
}

#[tokio::test(start_paused = true)]
async fn a_location_that_still_fails_means_monitoring_until_it_does_not() {
    let mut rig = Rig::new().await;
    let set_regions = |rig: &Rig, to| rig.world.state().regions.insert(MonitorId(1), to);
    set_regions(&rig, [Down, Down, Well]);
    rig.event(1, Down).await;
    set_regions(&rig, [Down, Well, Well]);
    rig.event(1, Well).await;
    rig.wait(600).await;
    assert_eq!(rig.published(), ["new investigating 1=partial", "#1 monitoring 1=partial"]);
    rig.world.state().regions.clear();
    rig.wait(600).await;
    assert_eq!(rig.published(), NOTHING, "a read that fails is no recovery");
    set_regions(&rig, [Well; 3]);
    rig.wait(61).await;
    assert_eq!(rig.published(), ["#1 resolved 1=operational"]);
}

#[tokio::test(start_paused = true)]
async fn evidence_that_goes_missing_is_no_change() {
    let mut rig = Rig::new().await;
    rig.world.state().regions.insert(MonitorId(1), [Down, Down, Well]);
    rig.event(1, Down).await;
    rig.world.state().regions.clear();
    rig.wait(900).await;
    assert_eq!(rig.published(), ["new investigating 1=partial"]);
}

#[tokio::test(start_paused = true)]
async fn a_relapse_reopens_the_incident_and_then_takes_ten_quiet_minutes() {
    let mut rig = Rig::new().await;
    rig.event(1, Down).await;
    rig.event(1, Well).await;
    rig.wait(29 * 60).await;
    rig.published();
    rig.event(1, Down).await;
    rig.event(1, Well).await;
    rig.wait(590).await;
    assert_eq!(rig.published(), ["#1 investigating 1=major", "#1 monitoring 1=operational"]);
    rig.wait(70).await;
    assert_eq!(rig.published(), ["#1 resolved 1=operational"]);
    assert!(rig.facts().await.duration.unwrap() < MINUTE, "the time between does not count");

    rig.event(2, Down).await;
    rig.event(2, Well).await;
    rig.wait(31 * 60).await;
    rig.event(1, Down).await;
    let expected =
        ["new investigating 2=major", "#2 resolved 2=operational", "new investigating 1=major"];
    assert_eq!(rig.published(), expected);
}

#[tokio::test(start_paused = true)]
async fn flapping_is_not_narrated_flap_by_flap() {
    let mut rig = Rig::new().await;
    for condition in [Down, Well].repeat(60) {
        rig.event(1, condition).await;
        rig.wait(8).await;
    }
    assert_eq!(rig.world.state().incidents.len(), 1);
    assert_eq!(rig.published().len(), 11, "two for each five minutes, after the first five");
}

#[tokio::test(start_paused = true)]
async fn an_unobserved_monitor_holds_the_incident_and_the_operator_is_told_once() {
    let mut rig = Rig::new().await;
    rig.event(1, Down).await;
    rig.event(2, Down).await;
    rig.published();
    rig.event(1, Unobserved).await;
    rig.event(2, Well).await;
    rig.wait(3 * 3600).await;
    assert_eq!(rig.published(), ["#1 investigating 2=operational"]);
    assert_eq!(rig.facts().await.unobserved, ["API"]);
    let held = Notice::Held { incident: IncidentId(1), components: vec!["API".into()] };
    assert_eq!(rig.world.state().notices, [held]);
    rig.event(1, Well).await;
    assert_eq!(rig.published(), ["#1 resolved 1=operational 2=operational"]);
}

#[tokio::test(start_paused = true)]
async fn a_component_taken_off_the_page_is_not_said_to_have_recovered() {
    let mut rig = Rig::new().await;
    rig.event(1, Down).await;
    rig.world.state().components.remove(0);
    rig.wait(3600).await;
    assert_eq!(rig.published(), ["new investigating 1=major"]);
    assert_eq!(rig.world.state().notices.len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_component_that_is_put_back_under_a_new_id_can_still_recover() {
    let mut rig = Rig::new().await;
    rig.event(1, Down).await;
    rig.world.state().components[0].1.id.0 = 9;
    rig.wait(60).await;
    assert_eq!(rig.published(), ["new investigating 1=major"]);
    rig.event(1, Well).await;
    let [resolution] = &rig.published()[..] else { panic!("one more write") };
    assert!(resolution.contains("resolved"), "{resolution}");
}

#[tokio::test(start_paused = true)]
async fn a_failure_in_maintenance_is_reported_only_if_it_outlasts_the_window() {
    let mut rig = Rig::new().await;
    let maintain = |rig: &Rig, until| {
        rig.world.state().components.iter_mut().for_each(|(_, it)| it.maintenance_until = until);
    };
    maintain(&rig, Some(rig.now() + MINUTE * 10));
    rig.event(1, Down).await;
    rig.event(2, Down).await;
    // Its recovery is never announced, as happens during maintenance.
    rig.world.state().regions.insert(MonitorId(2), [Well; 3]);
    rig.wait(596).await;
    assert_eq!(rig.published(), NOTHING);
    maintain(&rig, None);
    rig.wait(3).await;
    assert_eq!(rig.published(), ["new investigating 1=major"]);
}

#[tokio::test(start_paused = true)]
async fn repeats_late_events_and_monitors_on_no_page_change_nothing() {
    let mut rig = Rig::new().await;
    let overtaken = rig.signal(1, Down);
    rig.wait(5).await;
    rig.event(1, Well).await;
    rig.deliver(overtaken).await;
    rig.event(4, Down).await;
    assert_eq!(rig.published(), NOTHING);

    let ancient = Signal { at: Time::EPOCH, ..rig.signal(2, Down) };
    for _ in 0..3 {
        rig.deliver(ancient.clone()).await;
        rig.wait(400).await;
    }
    assert_eq!(rig.published(), ["new investigating 2=major"]);
    assert_eq!(rig.facts().await.failing[0].since, None);
}

#[tokio::test(start_paused = true)]
async fn a_change_while_evidence_is_read_is_what_gets_published() {
    let mut rig = Rig::new().await;
    rig.world.state().evidence_takes = Duration::from_secs(3);
    rig.event(1, Down).await;
    rig.event(1, Well).await;
    rig.wait(10).await;
    rig.event(2, Degraded).await;
    rig.event(2, Down).await;
    rig.wait(60).await;
    assert_eq!(rig.published(), ["new investigating 2=major"]);
}

#[tokio::test(start_paused = true)]
async fn a_component_that_fails_for_the_first_time_has_not_returned() {
    let rig = Rig::new().await;
    rig.world.state().regions.insert(MonitorId(1), [Down, Well, Well]);
    for (monitor, condition) in [(1, Down), (1, Well), (2, Down)] {
        rig.event(monitor, condition).await;
    }
    assert_eq!(
        rig.runs().await,
        ["opened published", "monitoring published", "worsened published"]
    );
}

#[tokio::test(start_paused = true)]
async fn requests_are_not_said_to_succeed_while_a_location_is_down() {
    let rig = Rig::new().await;
    rig.world.state().regions.insert(MonitorId(1), [Down, Degraded, Degraded]);
    rig.event(1, Degraded).await;
    let message = &rig.incident(1).updates[0].message;
    assert!(message.contains("degraded performance") && !message.contains("succeed"), "{message}");
}
