//! Lanes, while their channels are edited.

use std::time::Duration;

use belfry_domain::Time;
use belfry_domain::alert::{Alert, Event, Style};
use belfry_store::alerts::{ChannelFields, Wanted};
use belfry_testkit::TestDatabase;

#[tokio::test]
async fn a_channel_can_be_deleted_while_an_attempt_on_it_is_recorded() {
    let (database, now) = (TestDatabase::new().await, Time::EPOCH);
    let store = database.open().await;
    let channel = ChannelFields {
        name: "Ops".into(),
        kind: "webhook".into(),
        style: Style::Single,
        active: true,
        urgent_only: false,
        is_default: false,
        sealed: store.seal(&()),
    };
    let mut tx = store.edit().await.unwrap();
    let channel = tx.insert_channel(&channel, now).await.unwrap();
    let alert = Alert::notice(Event::Notice, "key", "Title", "", now);
    tx.queue_alerts(&[(channel, alert)], now).await.unwrap();
    let wanted = Wanted { now, busy: Vec::new(), most_subscribers: 0 };
    let lane = tx.due_lanes(&wanted).await.unwrap()[0].id;
    tx.commit().await.unwrap();

    let mut recording = store.write_routine().await.unwrap();
    recording.keep_owner_of(lane).await.unwrap();
    recording.note_attempt(lane, &[], None, now).await.unwrap();
    let record = async {
        // Time for the deletion to take what locks it can.
        tokio::time::sleep(Duration::from_millis(200)).await;
        recording.schedule_lane(lane, now, None).await?;
        recording.commit().await
    };
    let delete = async {
        let mut tx = store.edit().await?;
        tx.delete_channels(&[channel]).await?;
        tx.commit().await
    };
    tokio::try_join!(record, delete).unwrap();
    assert!(store.read().await.unwrap().lane(lane).await.unwrap().is_none());
}
