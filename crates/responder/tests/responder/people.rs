//! The responder among people, and with its publishing turned off.

use belfry_domain::id::{ComponentId, IncidentId, PageId};
use belfry_domain::incident::Impact::{DegradedPerformance, MajorOutage};
use belfry_domain::incident::ResponderMode;
use belfry_domain::incident::Stage::{Identified, Investigating, Resolved};
use belfry_domain::signal::Condition::{Degraded, Down, Well};
use belfry_domain::signal::Signal;
use belfry_responder::platform::Incident;
use belfry_responder::{CannotAdopt, Error, Notice, Settings};

use crate::rig::{NOTHING, Rig};

const OURS: IncidentId = IncidentId(1);

#[tokio::test(start_paused = true)]
async fn a_component_that_a_person_reports_is_theirs_and_the_others_are_not() {
    for impact in [None, Some(MajorOutage)] {
        let mut rig = Rig::new().await;
        rig.world.person_writes(None, Investigating, &[(1, impact)]);
        rig.event(1, Down).await;
        rig.event(2, Down).await;
        rig.event(1, Well).await;
        rig.event(2, Well).await;
        assert_eq!(rig.published(), ["new investigating 2=major", "#2 resolved 2=operational"]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_persons_incident_about_something_else_or_something_milder_does_not_count() {
    let mut rig = Rig::new().await;
    rig.world.person_writes(None, Investigating, &[(2, None)]);
    rig.world.person_writes(None, Investigating, &[(1, Some(DegradedPerformance))]);
    rig.event(1, Degraded).await;
    assert_eq!(rig.published(), NOTHING);
    rig.event(1, Down).await;
    assert_eq!(rig.published(), ["new investigating 1=major"]);
}

#[tokio::test(start_paused = true)]
async fn an_incident_that_a_person_writes_into_is_theirs_and_its_recovery_is_told() {
    let mut rig = Rig::new().await;
    rig.event(1, Down).await;
    rig.world.person_writes(Some(OURS), Identified, &[(1, Some(DegradedPerformance))]);
    rig.wait(3600).await;
    rig.event(1, Well).await;
    rig.event(2, Down).await;
    rig.wait(600).await;
    assert_eq!(rig.published(), ["new investigating 1=major", "new investigating 2=major"]);
    let recovered = Notice::Recovered { incident: OURS, title: rig.incident(1).title };
    assert_eq!(rig.world.state().notices, [recovered]);
}

#[tokio::test(start_paused = true)]
async fn any_edit_is_writing_into_it() {
    let edits: [fn(&mut Incident); 4] = [
        |it| it.title = "Checkout is down".into(),
        |it| it.stage = Identified,
        |it| it.updates[0].message.insert_str(0, "Sorry! "),
        |it| it.components.extend([(ComponentId(2), None)]),
    ];
    for edit in edits {
        let mut rig = Rig::new().await;
        rig.event(1, Down).await;
        rig.world.state().incidents.entry(OURS).and_modify(|(_, incident)| edit(incident));
        rig.event(1, Well).await;
        rig.wait(600).await;
        assert_eq!(rig.published(), ["new investigating 1=major"]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_person_who_writes_while_words_are_chosen_is_not_written_over() {
    let mut rig = Rig::new().await;
    rig.event(1, Down).await;
    rig.world.state().evidence_takes = std::time::Duration::from_secs(3);
    rig.event(1, Well).await;
    rig.world.person_writes(Some(OURS), Identified, &[]);
    rig.wait(600).await;
    assert_eq!(rig.published(), ["new investigating 1=major"]);
}

#[tokio::test(start_paused = true)]
async fn a_persons_resolution_or_deletion_stands_until_the_monitor_changes() {
    for (is_ours, is_deleted) in [(true, false), (true, true), (false, false), (false, true)] {
        let mut rig = Rig::new().await;
        if !is_ours {
            rig.world.person_writes(None, Investigating, &[(1, None)]);
        }
        rig.event(1, Degraded).await;
        rig.published();
        rig.world.person_writes(Some(OURS), Resolved, &[]);
        rig.world.state().incidents.retain(|_, _| !is_deleted);
        rig.wait(7200).await;
        rig.start();
        rig.event(1, Degraded).await;
        assert_eq!(rig.published(), NOTHING);
        rig.event(1, Down).await;
        assert_eq!(rig.published(), ["new investigating 1=major"]);
    }
}

#[tokio::test(start_paused = true)]
async fn an_incident_handed_over_is_updated_without_losing_its_stage_and_resolved() {
    let mut rig = Rig::new().await;
    let theirs = rig.world.person_writes(None, Identified, &[(1, None)]);
    let other = rig.world.person_writes(None, Identified, &[]);
    rig.event(1, Down).await;
    assert_eq!(rig.responder.incidents_of_others().await.unwrap().len(), 2);
    rig.responder.adopt(PageId(1), theirs).await.unwrap();
    let refused = rig.responder.adopt(PageId(1), other).await;
    assert!(
        matches!(refused, Err(Error::CannotAdopt(CannotAdopt::HasAnother(id))) if id == theirs)
    );
    rig.wait(2).await;
    rig.event(1, Well).await;
    assert_eq!(rig.published(), ["#1 identified 1=major", "#1 resolved 1=operational"]);
    assert_eq!(rig.runs().await[0], "opened published", "nothing has become worse");
}

#[tokio::test(start_paused = true)]
async fn when_told_to_it_adopts_any_incident_that_covers_the_monitor() {
    let mut rig = Rig::with(Settings { adopts_any: true, ..Settings::default() }).await;
    rig.event(2, Well).await;
    rig.world.person_writes(None, Investigating, &[(2, None)]);
    rig.world.person_writes(None, Investigating, &[(1, None)]);
    rig.event(1, Well).await;
    rig.wait(600).await;
    assert_eq!(rig.published(), ["#2 resolved 1=operational"]);
}

#[tokio::test(start_paused = true)]
async fn a_dry_run_plans_it_all_and_going_live_publishes_what_is_true_then() {
    let mut rig = Rig::with(Settings { dry_run: true, ..Settings::default() }).await;
    for (monitor, condition) in [(1, Degraded), (1, Down), (1, Well), (2, Down)] {
        rig.event(monitor, condition).await;
    }
    let steps = ["opened", "worsened", "resolved", "opened"].map(|step| format!("{step} dry_run"));
    assert_eq!(rig.runs().await, steps);
    assert_eq!(rig.published(), NOTHING);

    rig.responder.settings.dry_run = false;
    rig.start();
    rig.wait(2).await;
    assert_eq!(rig.published(), ["new investigating 2=major"]);
}

#[tokio::test(start_paused = true)]
async fn a_page_that_is_not_publishing_gets_drafts_or_nothing() {
    for (mode, drafts) in [(ResponderMode::Off, 0), (ResponderMode::Draft, 1)] {
        let mut rig = Rig::new().await;
        rig.world.state().mode = mode;
        rig.event(1, Down).await;
        rig.wait(3600).await;
        assert_eq!(rig.published(), NOTHING);
        assert_eq!(rig.runs().await, ["opened drafted"].repeat(drafts));
        assert_eq!(rig.world.state().notices.len(), drafts);
    }
}

#[tokio::test(start_paused = true)]
async fn a_doubted_failure_is_held_as_a_draft_until_the_doubt_lifts() {
    let mut rig = Rig::new().await;
    rig.deliver(Signal { is_doubted: true, ..rig.signal(1, Down) }).await;
    rig.wait(600).await;
    assert_eq!(rig.published(), NOTHING);
    rig.event(1, Down).await;
    assert_eq!(rig.runs().await, ["opened drafted", "opened published"]);
}

#[tokio::test(start_paused = true)]
async fn nothing_has_lasted_while_a_component_that_a_person_took_still_fails() {
    let mut rig = Rig::new().await;
    rig.event(1, Down).await;
    rig.event(2, Down).await;
    rig.world.person_writes(None, Investigating, &[(2, None)]);
    rig.published();
    rig.event(1, Well).await;
    rig.wait(400).await;
    assert_eq!(rig.published(), ["#1 investigating 1=operational"]);
    assert_eq!(rig.facts().await.duration, None);
}
