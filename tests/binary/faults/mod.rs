//! The real server while its disk, its database, its descriptors or its clock fail it.

#[cfg(feature = "faketime")]
mod clock;
mod site;

use std::fs;
use std::os::unix::fs::FileExt;
use std::time::Duration;

use rustix::process::Resource;
use serde_json::json;
use tokio::time::sleep;

use self::site::Site;

#[tokio::test]
async fn a_full_disk_is_told_and_so_is_an_outage_during_it_and_belfry_recovers() {
    let site = Site::start(&[]).await;
    let limit = site.server().limit(Resource::Fsize, Some(0));
    site.hears("trouble", "disk is full").await;
    let (status, health) = site.healthz().await;
    assert!(status == 503 && health.contains("disk is full"), "{health}");
    assert!(site.try_call("create_tag", json!({ "name": "lost" })).await.is_err());
    site.until("Steady", "up").await;
    site.shop_answers(503);
    site.hears("trouble", "Shop is down").await;

    site.server().limit(Resource::Fsize, limit);
    site.hears("down", "Shop").await;
    site.recovers().await;
}

#[tokio::test]
async fn a_short_lock_delays_an_outage_and_loses_nothing() {
    let site = Site::start(&[]).await;
    let stranger = site.database();
    stranger.execute_batch("BEGIN IMMEDIATE").unwrap();
    site.shop_answers(503);
    sleep(Duration::from_secs(6)).await;
    site.shop_answers(200);
    sleep(Duration::from_secs(6)).await;
    drop(stranger);

    site.hears("down", "Shop").await;
    site.hears("up", "Shop").await;
    site.had_no_false_outage().await;
}

#[tokio::test]
async fn a_long_lock_is_told_and_so_is_an_outage_during_it_and_belfry_recovers() {
    let site = Site::start(&[]).await;
    let stranger = site.database();
    stranger.execute_batch("BEGIN IMMEDIATE").unwrap();
    site.shop_answers(503);
    sleep(Duration::from_secs(25)).await;
    site.hears("trouble", "the database is locked").await;
    assert_eq!(site.healthz().await.0, 503);
    site.hears("trouble", "Shop is down").await;

    drop(stranger);
    site.hears("down", "Shop").await;
    site.recovers().await;
}

/// Only an outage touches that table, so routine writes go on succeeding.
#[tokio::test]
async fn a_damaged_database_is_told_hides_no_outage_and_is_mended_by_a_restore() {
    let mut site = Site::start(&[]).await;
    assert_eq!(site.installation.run(&["backup", "good"], &[]).await.code, Some(0));
    site.stop().await;
    let sql = "SELECT (rootpage - 1) * page_size FROM sqlite_schema, pragma_page_size
               WHERE name = 'events'";
    let page: u32 = site.database().query_row(sql, [], |row| row.get(0)).unwrap();
    let path = site.installation.folder().join("belfry.db");
    let file = fs::File::options().write(true).open(&path).unwrap();
    file.write_all_at(&[0xAB; 512], page.into()).unwrap();

    site.restart().await;
    site.shop_answers(503);
    site.hears("trouble", "the database is damaged").await;
    site.hears("trouble", "Shop is down").await;
    let (status, health) = site.healthz().await;
    assert!(status == 503 && health.contains("damaged"), "{health}");
    site.stop().await;

    for (command, at) in [(&["backup", "bad"][..], page), (&["serve"], 0)] {
        file.write_all_at(&[0xAB; 512], at.into()).unwrap();
        let refused = site.installation.run(command, &[]).await;
        assert!(refused.stderr.contains("move the data aside"), "{}", refused.stderr);
    }
    assert!(!site.installation.folder().join("bad").exists());
    fs::rename(&path, path.with_extension("damaged")).unwrap();
    assert_eq!(site.installation.run(&["restore", "good"], &[]).await.code, Some(0));
    site.restart().await;
    site.hears("down", "Shop").await;
}

#[tokio::test]
async fn single_values_that_are_damaged_hold_up_no_check_and_no_alert() {
    let mut site = Site::start(&[]).await;
    site.stop().await;
    let damage = "UPDATE machine_states SET kept = '{';
                  INSERT INTO reports (monitor_id, report) VALUES (1, '{');
                  INSERT OR REPLACE INTO watches VALUES (1, 1, 0, '{');
                  INSERT INTO journal VALUES (-1, 0, 0, x'0105')";
    site.database().execute_batch(damage).unwrap();
    site.restart().await;
    site.shop_answers(503);
    site.hears("down", "Shop").await;
    let sql = "SELECT COUNT(*) FROM journal WHERE id = -1";
    let is_packed =
        async || (site.database().query_row(sql, [], |row| row.get(0)) == Ok(0)).then_some(());
    belfry_testkit::eventually("packing", is_packed).await;
}

#[tokio::test]
async fn without_file_descriptors_nothing_is_called_down_and_the_operator_hears_afterwards() {
    let site = Site::start(&[]).await;
    let limit = site.server().limit(Resource::Nofile, Some(3));
    site.server().logged("run out of file descriptors").await;
    sleep(Duration::from_secs(10)).await;

    site.server().limit(Resource::Nofile, limit);
    site.hears("trouble", "short of sockets").await;
    site.recovers().await;
    assert_eq!(site.outages("Shop").await, 0);
}
