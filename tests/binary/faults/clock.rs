//! The time of day is set from outside, through libfaketime, while the steady clock runs on.

use std::fs;

use serde_json::json;

use super::site::Site;

/// Each jump is from the true time, and then back to it.
async fn jump_and_return(offset: &str, [there, back]: [&str; 2]) {
    let folder = tempfile::tempdir().unwrap();
    let (file, next) = (folder.path().join("clock"), folder.path().join("next"));
    let set =
        |offset: &str| fs::write(&next, offset).and_then(|()| fs::rename(&next, &file)).unwrap();
    set("+0");
    let site = Site::start(&[
        ("LD_PRELOAD", std::env::var("LIBFAKETIME").expect("e2e/faults/run sets it")),
        ("FAKETIME_TIMESTAMP_FILE", file.display().to_string()),
        ("FAKETIME_NO_CACHE", "1".into()),
        ("FAKETIME_DONT_FAKE_MONOTONIC", "1".into()),
    ])
    .await;
    let shop = json!({ "id": site.monitor("Shop").await["id"] });
    let first_check = site.call("list_heartbeats", shop.clone()).await["data"][0]["id"].take();
    site.add_job("Hourly", 3600).await;
    site.add_job("Forgetful", 10).await;

    set(offset);
    site.hears("notice", there).await;
    site.hears("down", "Forgetful").await;
    site.shop_answers(503);
    site.hears("down", "Shop").await;

    set("+0");
    site.hears("notice", back).await;
    site.shop_answers(200);
    site.hears("up", "Shop").await;
    site.had_no_false_outage().await;
    assert_eq!((site.outages("Hourly").await, site.healthz().await.0), (0, 200));
    site.call("get_heartbeat", json!({ "id": shop["id"], "heartbeat_id": first_check })).await;
}

#[tokio::test]
async fn a_clock_that_jumps_forward_misses_no_push_prunes_nothing_and_delays_no_alert() {
    jump_and_return("+400d", ["forward by", "back by"]).await;
}

#[tokio::test]
async fn a_clock_that_jumps_back_hides_no_missed_push_and_delays_no_alert() {
    jump_and_return("-3h", ["back by", "forward by"]).await;
}
