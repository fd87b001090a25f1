//! Lost events, lost replies, crashes and a wiped disk.

use std::time::Duration;

use belfry_domain::id::MonitorId;
use belfry_domain::signal::Condition::{Down, Well};

use crate::rig::{NOTHING, Rig};
use crate::world::Fault;

#[tokio::test(start_paused = true)]
async fn whatever_befalls_a_write_it_is_published_once() {
    use Fault::*;
    for fault in [Refused, RequestLost, ReplyLost, Late, CrashBefore, CrashDuring, CrashAfter] {
        let mut rig = Rig::new().await;
        for (monitor, condition) in [(1, Down), (2, Down)] {
            rig.world.state().write_faults.push_back(fault);
            rig.event(monitor, condition).await;
            rig.wait(30).await;
        }
        let expected = ["new investigating 1=major", "#1 investigating 1=major 2=major"];
        assert_eq!(rig.published(), expected, "{fault:?}");
        assert_eq!(rig.runs().await, ["opened published", "worsened published"], "{fault:?}");
        assert!(rig.incident(1).title.contains("Web"), "{fault:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn an_unreachable_platform_is_tried_soon_then_every_30_seconds_and_told_what_is_true_by_then()
{
    let mut rig = Rig::new().await;
    rig.responder.settings.answers_only = true;
    rig.start();
    rig.wait(5).await;
    (rig.world.state().is_down, rig.world.state().calls) = (true, Vec::new());
    rig.event(1, Down).await;
    rig.event(2, Down).await;
    rig.event(1, Well).await;
    rig.wait(200).await;
    let calls = rig.world.state().calls.clone();
    let gaps: Vec<_> = calls.windows(2).map(|pair| pair[1].since(pair[0])).collect();
    assert!(gaps[0] < Duration::from_secs(2), "{gaps:?}");
    assert_eq!(gaps.iter().max(), Some(&Duration::from_secs(30)));

    rig.world.state().is_down = false;
    rig.wait(31).await;
    assert_eq!(rig.published(), ["new investigating 2=major"]);
}

#[tokio::test(start_paused = true)]
async fn a_lost_event_is_found_on_the_third_agreeing_reading() {
    let mut rig = Rig::new().await;
    let set = |rig: &Rig, monitor, to| rig.world.state().truth.insert(MonitorId(monitor), to);
    rig.event(1, Down).await;
    rig.published();
    // Any 39 seconds hold two readings at most.
    for condition in [Well, Down].repeat(10) {
        set(&rig, 1, condition);
        rig.wait(39).await;
    }
    assert_eq!(rig.published(), NOTHING);
    set(&rig, 1, Well);
    rig.wait(105).await;
    assert_eq!(rig.published(), ["#1 resolved 1=operational"]);
    assert_eq!(rig.facts().await.duration, None, "the time of the recovery is not known");

    rig.wait(3600).await;
    set(&rig, 1, Down);
    set(&rig, 2, Down);
    rig.wait(350).await;
    assert_eq!(rig.published(), ["new investigating 1=major"], "monitor 2 has never sent a signal");
}

#[tokio::test(start_paused = true)]
async fn after_a_wiped_disk_its_incidents_are_known_by_their_last_line() {
    let mut rig = Rig::new().await;
    rig.event(1, Down).await;
    rig.event(2, Down).await;
    rig.published();
    rig.wipe().await;
    rig.event(1, Down).await;
    rig.event(1, Well).await;
    assert_eq!(rig.published(), NOTHING, "nothing is known of monitor 2");
    rig.world.state().truth.insert(MonitorId(2), Well);
    rig.wait(120).await;
    assert_eq!(rig.published(), ["#1 resolved 1=operational 2=operational"]);

    rig.wipe().await;
    rig.event(2, Down).await;
    assert_eq!(rig.published(), ["#1 investigating 1=operational 2=major"]);
}
